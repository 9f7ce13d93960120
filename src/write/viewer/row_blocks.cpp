#include "src/write/viewer/row_blocks.hpp"

#include <zlib.h>

#include "host/report/rows.hpp"
#include "src/files/npy.hpp"

namespace strew::viewer {
namespace {

constexpr std::size_t kRowsPerBlock = 50000;

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

std::vector<std::array<std::string_view, 2>> block_fields() {
  std::vector<std::array<std::string_view, 2>> fields;
  fields.reserve(files::kRowFields.size() + 1);
  for (const files::RowField& field : files::kRowFields) fields.push_back({field.name, field.type.substr(1)});
  fields.push_back({"level", "u1"});
  return fields;
}

void RowBlocks::add(const Row& row, std::size_t level) {
  rows_.push_back(row);
  levels_ += static_cast<char>(level);
  if (rows_.size() == kRowsPerBlock) flush();
}

/// Shuffles a block's bytes by position before compressing, so that bytes which hardly vary cost next to nothing.
void RowBlocks::flush() {
  if (rows_.empty()) return;
  const std::string_view bytes = bytes_of(rows_);
  std::string planes(bytes.size(), '\0');
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (std::size_t byte = 0; byte < sizeof(Row); ++byte)
      planes[byte * rows_.size() + row] = bytes[row * sizeof(Row) + byte];
  }
  file_->print("<script type=\"application/octet-stream\" class=\"rows\" data-count=\"{}\">{}</script>\n", rows_.size(),
               base64(deflated(planes + levels_)));
  rows_.clear();
  levels_.clear();
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view three = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < three.size(); ++i)
      bits |= std::uint32_t{static_cast<std::uint8_t>(three[i])} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= three.size() ? kDigits[(bits >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

}  // namespace strew::viewer
