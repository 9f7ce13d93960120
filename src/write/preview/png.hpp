#pragma once

#include <cstdint>
#include <string>

namespace strew::preview {

/// The most that `encode_png` takes for a pixel: no code of deflate's is over two bytes long.
constexpr std::size_t kMaxPngBytes = 6;

/// Pixels are 0x..BBGGRR, and rows are `stride` pixels apart.
std::string encode_png(const std::uint32_t* pixels, std::size_t width, std::size_t height, std::size_t stride);

}  // namespace strew::preview
