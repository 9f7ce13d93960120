#include "src/modules/assimp/truncation.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "src/files/words.hpp"

namespace strew::assimp {
namespace {

using files::next_word;

std::string_view next_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

template <typename T>
bool read_number(std::string_view word, T& number) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(std::to_address(word.begin()), std::to_address(word.end()), number);
  return error == std::errc() && end == std::to_address(word.end());
}

/// The bytes up to the last face of a binary STL file; 0 if the file is text or lacks faces.
std::size_t binary_stl_size(std::string_view bytes) {
  std::uint32_t faces = 0;
  if (bytes.size() >= 84) std::memcpy(&faces, &bytes[80], sizeof faces);
  const std::size_t size = 84 + std::size_t{50} * faces;
  return size == bytes.size() || (faces > 0 && size < bytes.size() && bytes.size() - size < 1024) ? size : 0;
}

bool text_stl_is_whole(std::string_view bytes) {
  const std::string_view tail = bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 1024));
  return tail.find("endsolid") != std::string_view::npos || tail.find("ENDSOLID") != std::string_view::npos;
}

/// Walks a PLY body as its header describes it.
class PlyBody {
 public:
  PlyBody(std::string_view bytes, std::string_view format) : rest_(bytes), format_(format) {}

  /// Skips one value, and returns it if it is a whole number. Returns nothing at the end of the file.
  std::optional<std::uint64_t> take(std::string_view type) {
    std::uint64_t value = 0;
    if (format_ == "ascii") {
      const std::string_view word = next_word(rest_);
      read_number(word, value);
      return word.empty() ? std::nullopt : std::optional(value);
    }
    const std::size_t size = type.ends_with("char") || type.ends_with('8')     ? 1
                             : type.ends_with("short") || type.ends_with("16") ? 2
                             : type == "double" || type.ends_with("64")        ? 8
                                                                               : 4;
    if (rest_.size() < size) return std::nullopt;
    for (std::size_t i = 0; i < size; ++i)
      value = (value << 8) | static_cast<unsigned char>(rest_[format_ == "binary_big_endian" ? i : size - 1 - i]);
    rest_.remove_prefix(size);
    return value;
  }

  /// `property` is a header line after its first word.
  bool pass(std::string_view property) {
    const std::string_view type = next_word(property);
    if (type != "list") return take(type).has_value();
    const std::optional<std::uint64_t> count = take(next_word(property));
    const std::string_view item = next_word(property);
    for (std::uint64_t i = 0; count && i < *count; ++i) {
      if (!take(item)) return false;
    }
    return count.has_value();
  }

 private:
  std::string_view rest_;
  std::string_view format_;
};

bool ply_is_whole(std::string_view bytes) {
  std::string_view format;
  std::vector<std::pair<std::uint64_t, std::vector<std::string_view>>> elements;
  for (std::string_view kind; kind != "end_header";) {
    if (bytes.empty()) return false;
    std::string_view line = next_line(bytes);
    kind = next_word(line);
    if (kind == "format") format = next_word(line);
    if (kind == "element" && !next_word(line).empty()) read_number(next_word(line), elements.emplace_back().first);
    if (kind == "property" && !elements.empty()) elements.back().second.push_back(line);
  }
  PlyBody body(bytes, format);
  for (const auto& [count, properties] : elements) {
    if (count > bytes.size()) return false;
    for (std::uint64_t i = 0; i < count && !properties.empty(); ++i) {
      if (!std::ranges::all_of(properties, [&](std::string_view property) { return body.pass(property); }))
        return false;
    }
  }
  return true;
}

/// Assimp makes room for as many vertices and faces as the header says. Each takes two bytes at least.
bool off_is_whole(std::string_view bytes) {
  const auto max = static_cast<double>(bytes.size()) / 2;
  for (int counts = 2; counts > 0 && !bytes.empty();) {
    std::string_view line = next_line(bytes);
    line = line.substr(0, line.find('#'));
    if (const std::size_t mark = line.find("OFF"); mark != std::string_view::npos) {
      if (line.substr(0, mark).ends_with('n')) ++counts;  // The dimension comes first.
      line.remove_prefix(mark + 3);
    }
    for (std::string_view word; counts > 0 && !(word = next_word(line)).empty(); --counts) {
      if (double count = 0; !read_number(word, count) || count > max) return false;
    }
  }
  return true;
}

}  // namespace

std::string_view check_not_truncated(std::string_view extension, std::string_view bytes) {
  if (extension == ".stl" && binary_stl_size(bytes) > 0) return bytes.substr(0, binary_stl_size(bytes));
  if ((extension == ".stl" && !text_stl_is_whole(bytes)) || (extension == ".ply" && !ply_is_whole(bytes)) ||
      ((extension == ".off" || bytes.starts_with("OFF\n")) && !off_is_whole(bytes))) {
    throw std::runtime_error("is truncated, or is not what its name says");
  }
  return bytes;
}

}  // namespace strew::assimp
