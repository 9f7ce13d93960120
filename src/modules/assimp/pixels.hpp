// Decodes and encodes images.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace strew::assimp {

using Pixel = std::array<std::uint8_t, 4>;  // Red, green, blue and alpha.

/// From the top row down. It starts as one white pixel.
struct Pixels {
  std::size_t width = 1;
  std::size_t height = 1;
  std::vector<Pixel> values = std::vector<Pixel>(1, Pixel{255, 255, 255, 255});

  bool has_holes() const {
    return std::ranges::any_of(values, [](const auto& pixel) { return pixel[3] < 128; });
  }
};

inline bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }
inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }

/// Reads only the header. Throws std::runtime_error with the cause, as `decode_image` does.
bool png_has_alpha(std::string_view bytes);

/// PNG, JPEG, TGA or BMP.
Pixels decode_image(std::string_view bytes);

std::string as_png(const Pixels& pixels);

}  // namespace strew::assimp
