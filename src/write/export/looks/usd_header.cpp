// OpenUSD is too large a library to ask for three values.
#include "src/write/export/looks/usd_header.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "src/files/file_io.hpp"
#include "src/files/words.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kMaxUsdSectionBytes = 256 << 20;

[[noreturn]] void fail_as_no_usd() { throw std::runtime_error("is damaged, or is no USD file that strew can read"); }

/// Takes bytes and little-endian numbers off the front of a text.
struct ByteCursor {
  std::string_view rest;

  std::string_view take(std::uint64_t size) {
    if (size > rest.size()) fail_as_no_usd();
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  template <typename Number = std::uint64_t>
  Number next() {
    Number number{};
    take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  /// A length, a byte that counts further chunks, and one block of LZ4.
  std::string next_unpacked() {
    ByteCursor block{take(next())};
    if (block.next<std::uint8_t>() != 0) fail_as_no_usd();
    const auto length = [&](std::size_t start) {
      for (std::size_t more = start == 15 ? 255 : 0; more == 255; start += more) more = block.next<std::uint8_t>();
      return start;
    };
    std::string bytes;
    while (!block.rest.empty()) {
      const std::size_t token = block.next<std::uint8_t>();
      bytes += block.take(length(token / 16));
      if (block.rest.empty()) break;
      const std::size_t back = block.next<std::uint16_t>();
      const std::size_t end = bytes.size() + length(token % 16) + 4;
      if (back == 0 || back > bytes.size() || end > kMaxUsdSectionBytes) fail_as_no_usd();
      while (bytes.size() < end) bytes += bytes[bytes.size() - back];
    }
    return bytes;
  }
};

/// The commonest step, two bits for the size of each step, and then the other steps.
std::vector<std::uint32_t> crate_integers(const std::string& bytes, std::uint64_t count) {
  ByteCursor cursor{bytes};
  const auto common = cursor.next<std::int32_t>();
  const std::string_view codes = cursor.take(count / 4 + (count % 4 > 0 ? 1 : 0));
  std::vector<std::uint32_t> integers;
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int code = static_cast<std::uint8_t>(codes[i / 4]) >> (2 * (i % 4)) & 3;
    const std::int32_t step = code == 0   ? common
                              : code == 1 ? cursor.next<std::int8_t>()
                              : code == 2 ? cursor.next<std::int16_t>()
                                          : cursor.next<std::int32_t>();
    integers.push_back(value += static_cast<std::uint32_t>(step));
  }
  return integers;
}

/// `read(offset, size)` gives bytes of the file. Only its root has fields of the names that are looked for.
UsdHeader crate_header(const auto& read) {
  const auto number_at = [&](std::uint64_t offset) { return ByteCursor{read(offset, 8)}.next(); };
  const std::uint64_t contents = number_at(16);
  std::map<std::string, std::string> sections;
  for (std::uint64_t i = 0, at = contents + 8; i < std::min<std::uint64_t>(number_at(contents), 16); ++i, at += 32) {
    const std::string name = read(at, 7);
    if (name.starts_with("TOKENS") || (name.starts_with("FIELDS") && name.back() == '\0'))
      sections[name.substr(0, 6)] = read(number_at(at + 16), std::min(number_at(at + 24), kMaxUsdSectionBytes));
  }
  ByteCursor token_section{sections["TOKENS"]};
  token_section.take(16);
  const std::string joined = token_section.next_unpacked();
  const std::vector<std::string_view> tokens = files::split(joined, '\0');
  const auto token = [&](std::uint64_t index) { return index < tokens.size() ? tokens[index] : ""; };
  ByteCursor fields{sections["FIELDS"]};
  const std::uint64_t count = fields.next();
  const std::vector<std::uint32_t> names = crate_integers(fields.next_unpacked(), count);
  const std::string all_values = fields.next_unpacked();
  ByteCursor values{all_values};
  UsdHeader header;
  for (const std::uint32_t name : names) {
    const std::uint64_t value = values.next();
    const std::uint64_t payload = value % (std::uint64_t{1} << 48);
    const bool is_inline = (value >> 62 & 1) != 0;
    if (token(name) == "defaultPrim") header.has_default_prim = true;
    if (token(name) == "upAxis") header.y_up = token(payload) == "Y";
    if (token(name) == "metersPerUnit") {
      header.metres_per_unit = is_inline
                                   ? static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(payload)))
                                   : std::bit_cast<double>(number_at(payload));
    }
  }
  return header;
}

UsdHeader text_header(std::string_view text) {
  UsdHeader header;
  std::string head;
  for (const std::string_view line : files::split(text, '\n')) {
    const std::vector<std::string_view> quoted = files::split(line, '"');
    if (line.starts_with("def ") && quoted.size() > 2) {
      header.first_prim = quoted[1];
      break;
    }
    if (!line.starts_with('#')) head.append(line).append(" ");
  }
  std::ranges::replace_if(
      head, [](char letter) { return std::string_view("=;()\"'").find(letter) != std::string_view::npos; }, ' ');
  std::string_view rest = head;
  for (std::string_view word; !(word = files::next_word(rest)).empty();) {
    if (word == "defaultPrim") header.has_default_prim = true;
    if (word == "upAxis") header.y_up = files::next_word(rest) == "Y";
    if (word == "metersPerUnit") header.metres_per_unit = files::parse_number(files::next_word(rest));
  }
  return header;
}

}  // namespace

UsdHeader read_usd_header(const std::filesystem::path& path) {
  const files::InputFile file(path);
  std::uint64_t start = 0;
  const auto read = [&](std::uint64_t offset, std::uint64_t size) {
    return offset < file.size() && start + offset < file.size() ? file.text(start + offset, size) : std::string();
  };
  // A package's first file is its root, and none is compressed.
  if (const std::string zip = read(0, 30); zip.starts_with("PK")) {
    ByteCursor lengths{zip};
    lengths.take(26);
    start = 30 + std::uint64_t{lengths.next<std::uint16_t>()};
    start += lengths.next<std::uint16_t>();
  }
  const bool is_crate = read(0, 8) == "PXR-USDC";
  if (!is_crate && read(0, 5) != "#usda") fail_as_no_usd();
  const UsdHeader header = is_crate ? crate_header(read) : text_header(read(0, 1 << 20));
  if (const double unit = header.metres_per_unit.value_or(1); !std::isnormal(unit) || unit < 0) fail_as_no_usd();
  return header;
}

}  // namespace strew::exports
