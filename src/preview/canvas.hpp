#pragma once

#include <cstdint>
#include <string>

#include "host/geometry.hpp"

namespace strew::preview {

struct Colour {
  float red = 0;
  float green = 0;
  float blue = 0;

  static constexpr Colour of(std::uint32_t rgb) {
    return {static_cast<float>(rgb >> 16), static_cast<float>((rgb >> 8) & 0xFF), static_cast<float>(rgb & 0xFF)};
  }
  constexpr Colour darkened() const { return {0.6F * red, 0.6F * green, 0.6F * blue}; }
};

/// An anti-aliased picture that starts out transparent. Coordinates are pixels from the top left.
class Canvas {
 public:
  Canvas(int width, int height) : width_(width), height_(height), pixels_(index_of(0, height)) {}

  int width() const { return width_; }
  int height() const { return height_; }

  void blend(int x, int y, Colour colour, float opacity);
  void fill_rectangle(model::Point low, model::Point high, Colour colour);
  void fill_polygon(const model::Polygon& polygon, Colour colour);
  void fill_capsule(const model::Capsule& capsule, Colour colour);
  void stroke(const model::Polygon& polygon, double width, Colour colour);
  void paste(const Canvas& top, int left_edge, int top_edge);

  /// As a PNG file. Every pixel must be opaque by then.
  std::string encode() const;

 private:
  /// Premultiplied.
  struct Pixel {
    Colour colour;
    float opacity = 0;

    void cover_with(const Pixel& top);
  };

  std::size_t index_of(int x, int y) const {
    return static_cast<std::size_t>(y) * static_cast<std::size_t>(width_) + static_cast<std::size_t>(x);
  }

  int width_;
  int height_;
  std::vector<Pixel> pixels_;
};

}  // namespace strew::preview
