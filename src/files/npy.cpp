#include "src/files/npy.hpp"

#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <map>

#include "src/files/words.hpp"

namespace strew::files {
namespace {

constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
constexpr std::size_t kPreamble = kMagic.size() + 2;
constexpr std::size_t kHeaderBytes = 448;

struct Field {
  std::string_view name;
  std::string_view type;
  std::size_t offset;
};

constexpr std::array<Field, 17> kFields{{{"id", "<u8", offsetof(Row, id)},
                                         {"layer", "<u2", offsetof(Row, layer)},
                                         {"asset", "<i4", offsetof(Row, asset)},
                                         {"x", "<f8", offsetof(Row, x)},
                                         {"y", "<f8", offsetof(Row, y)},
                                         {"z", "<f8", offsetof(Row, z)},
                                         {"qx", "<f4", offsetof(Row, qx)},
                                         {"qy", "<f4", offsetof(Row, qy)},
                                         {"qz", "<f4", offsetof(Row, qz)},
                                         {"qw", "<f4", offsetof(Row, qw)},
                                         {"scale", "<f4", offsetof(Row, scale)},
                                         {"attempt", "<u4", offsetof(Row, attempt)},
                                         {"relaxed", "<f4", offsetof(Row, relaxed)},
                                         {"surface", "<i4", offsetof(Row, surface)},
                                         {"clearance", "<f4", offsetof(Row, clearance)},
                                         {"tags", "|u1", offsetof(Row, tags)},
                                         {"parent", "<i8", offsetof(Row, parent)}}};

/// The text between `open` and the next `close`, after which `text` then starts.
std::string_view take_between(std::string_view& text, std::string_view open, char close) {
  const std::size_t start = text.find(open);
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, start + open.size());
  if (end == std::string_view::npos) return text = {};
  const std::string_view found = text.substr(start + open.size(), end - start - open.size());
  text.remove_prefix(end + 1);
  return found;
}

std::size_t size_of(std::string_view type) {
  return type.size() < 3 ? 0 : parse_whole_number(type.substr(2)).value_or(0) % 256;
}

}  // namespace

std::string npy_header(std::uint64_t rows) {
  std::string fields;
  for (const Field& field : kFields)
    fields += fmt::format("{}('{}', '{}')", fields.empty() ? "" : ", ", field.name, field.type);
  constexpr std::size_t kLength = kHeaderBytes - kPreamble;
  std::string header = std::string(kMagic) + static_cast<char>(kLength % 256) + static_cast<char>(kLength / 256) +
                       fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},), }}", fields, rows);
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

NpyRows parse_npy(std::string_view bytes, const Location& where) {
  if (!bytes.starts_with(kMagic) || bytes.size() < kPreamble)
    throw InputError(where, "is not a NumPy file of format 1.0");
  const std::size_t length =
      static_cast<std::uint8_t>(bytes[8]) + (std::size_t{static_cast<std::uint8_t>(bytes[9])} << 8);
  std::string_view header = bytes.substr(kPreamble, length);
  const std::string_view stored = bytes.substr(kPreamble + header.size());
  std::string_view list = take_between(header, "'descr': [", ']');
  const std::optional<std::uint64_t> count = parse_whole_number(take_between(header, "'shape': (", ','));

  std::map<std::string_view, Field> found;
  std::size_t row_size = 0;
  while (!list.empty()) {
    const std::string_view name = take_between(list, "('", '\'');
    const std::string_view type = take_between(list, ", '", '\'');
    found[name] = {name, type, row_size};
    row_size += size_of(type);
  }
  for (const Field& field : kFields) {
    if (found[field.name].type != field.type)
      throw InputError(where, fmt::format("has no field '{}' of type {}", field.name, field.type));
  }
  if (!count || row_size == 0 || stored.size() % row_size != 0 || stored.size() / row_size != *count) {
    throw InputError(where, "is not as long as its header says");
  }
  std::vector<Row> rows(*count);
  for (const Field& field : kFields) {
    const char* from = stored.data() + found[field.name].offset;
    const std::size_t size = size_of(field.type);
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::memcpy(reinterpret_cast<char*>(&rows[i]) + field.offset, from + i * row_size, size);
  }
  return {std::move(rows), stored};
}

}  // namespace strew::files
