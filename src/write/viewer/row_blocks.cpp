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

std::vector<files::AddedField> attribute_fields(const files::RowFile& rows) {
  std::vector<files::AddedField> fields;
  std::ranges::copy_if(rows.added_fields(), std::back_inserter(fields), &files::AddedField::is_float32);
  return fields;
}

std::vector<std::array<std::string, 2>> block_fields(const files::RowFile& rows) {
  const std::size_t attributes = attribute_fields(rows).size();
  std::vector<std::array<std::string, 2>> fields;
  fields.reserve(files::kRowFields.size() + 1 + attributes);
  for (const files::RowField& field : files::kRowFields)
    fields.push_back({std::string(field.name), std::string(field.type.substr(1))});
  fields.push_back({"level", "u1"});
  for (std::size_t i = 0; i < attributes; ++i) fields.push_back({std::to_string(i), "f4"});
  return fields;
}

void RowBlocks::add(const files::RowChunk& chunk, std::size_t i, std::size_t level) {
  bytes_ += bytes_of({&chunk.rows[i], 1});
  bytes_ += static_cast<char>(level);
  for (const files::AddedField& field : attributes_) bytes_ += source_->bytes_of(field, chunk, i);
  if (++count_ == kRowsPerBlock) flush();
}

/// Shuffles a block's bytes by position before compressing, so that bytes which hardly vary cost next to nothing.
void RowBlocks::flush() {
  if (count_ == 0) return;
  const std::size_t row_size = bytes_.size() / count_;
  std::string planes(bytes_.size(), '\0');
  for (std::size_t row = 0; row < count_; ++row) {
    for (std::size_t byte = 0; byte < row_size; ++byte) planes[byte * count_ + row] = bytes_[row * row_size + byte];
  }
  file_->print("<script type=\"application/octet-stream\" class=\"rows\" data-count=\"{}\">{}</script>\n", count_,
               base64(deflated(planes)));
  bytes_.clear();
  count_ = 0;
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
