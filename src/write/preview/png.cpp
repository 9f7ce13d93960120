#include "src/write/preview/png.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

namespace strew::preview {
namespace {

constexpr std::size_t kRowsInStrip = 32;
constexpr std::uint32_t kLongestChunk = 1 << 16;

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void add_chunk(std::string& file, std::string_view type, std::string_view data) {
  const std::size_t start = file.append(big_endian(data.size())).size();
  file.append(type).append(data);
  file += big_endian(crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(&file[start]), file.size() - start));
}

/// Applies PNG's filter "up": each sample less the sample above it. Writes a byte past the row's end.
std::uint8_t* filter_row(const std::uint32_t* row, const std::uint32_t* above, std::size_t width, std::uint8_t* into) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint32_t kHighBits = 0x80808080;  // These bits keep each byte from borrowing from the next.
  *into++ = 2;
  if (std::equal(row, row + width, above)) return std::fill_n(into, 3 * width, 0);
  for (std::size_t x = 0; x < width; ++x, into += 3) {
    const std::uint32_t change = ((row[x] | kHighBits) - (above[x] & ~kHighBits)) ^ (~(row[x] ^ above[x]) & kHighBits);
    std::memcpy(into, &change, sizeof change);
  }
  return into;
}

}  // namespace

// Compresses with ISA-L, since libpng and zlib would take longer than all the rest of a small run.
std::string encode_png(const std::uint32_t* pixels, std::size_t width, std::size_t height, std::size_t stride) {
  std::string file = "\x89PNG\r\n\x1A\n";
  file.reserve(kMaxPngBytes * width * height + kLongestChunk);
  add_chunk(file, "IHDR", big_endian(width) + big_endian(height) + std::string{8, 2, 0, 0, 0});  // 8 bits, RGB.
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  const std::vector<std::uint32_t> black(width);
  std::vector<std::uint8_t> strip(kRowsInStrip * (1 + 3 * width) + 1);
  std::string chunk(kLongestChunk, '\0');
  for (std::size_t y = 0; stream->internal_state.state != ZSTATE_END;) {
    if (stream->avail_in == 0) {
      std::uint8_t* end = stream->next_in = strip.data();
      for (const std::size_t foot = std::min(y + kRowsInStrip, height); y < foot; ++y)
        end = filter_row(pixels + y * stride, y == 0 ? black.data() : pixels + (y - 1) * stride, width, end);
      stream->avail_in = static_cast<std::uint32_t>(end - strip.data());
      stream->end_of_stream = y == height ? 1 : 0;
    }
    stream->next_out = reinterpret_cast<std::uint8_t*>(chunk.data());
    stream->avail_out = kLongestChunk;
    if (isal_deflate(stream.get()) != COMP_OK) throw std::runtime_error("cannot encode the preview");
    add_chunk(file, "IDAT", {chunk.data(), kLongestChunk - stream->avail_out});
  }
  add_chunk(file, "IEND", "");
  return file;
}

}  // namespace strew::preview
