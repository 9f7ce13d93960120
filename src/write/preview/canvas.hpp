#pragma once

#include <cstdint>
#include <string>

#include "host/model/geometry.hpp"
#include "kernels/core/page_buffer.hpp"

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
  Canvas(int width, int height);

  /// A canvas that draws on a rectangle of this canvas, which must outlive it.
  Canvas part(int left, int top, int width, int height) { return {row(top) + left, stride_, width, height}; }

  int width() const { return width_; }
  int height() const { return height_; }

  /// Blends a colour into pixels `first` to `end` - 1 of a row. Threads may blend different pixels at once.
  void blend(int first, int end, int y, Colour colour, float opacity) {
    if (y < 0 || y >= height_ || opacity <= 0) return;
    const auto share = static_cast<Pixel>(std::min(opacity, 1.0F) * kWhole);
    const Pixel top = scaled(opaque(colour), share);
    Pixel* const pixels = row(y);
    first = std::max(first, 0);
    end = std::min(end, width_);
    if (share == kWhole) {
      for (int x = first; x < end; ++x) pixels[x] = top;
    } else {
      for (int x = first; x < end; ++x) pixels[x] = over(top, pixels[x]);
    }
  }

  void clear(Colour colour) { fill_rectangle({}, {1.0 * width_, 1.0 * height_}, colour); }
  void fill_rectangle(model::Point low, model::Point high, Colour colour);
  void fill_polygon(const model::Polygon& polygon, Colour colour);
  void fill_capsule(const model::Capsule& capsule, Colour colour);
  void stroke(const model::Polygon& polygon, double width, Colour colour);

  /// Composites a canvas of the same size over this canvas.
  void paste(const Canvas& top);

  /// The picture as a PNG file. Every pixel must be opaque by then.
  std::string encode() const;

 private:
  using Pixel = std::uint32_t;  // 0xAABBGGRR, premultiplied.
  static constexpr Pixel kWhole = 256;

  static Pixel opaque(Colour colour) {
    return 0xFF000000 | static_cast<Pixel>(colour.blue) << 16 | static_cast<Pixel>(colour.green) << 8 |
           static_cast<Pixel>(colour.red);
  }

  /// Scales two channels in each multiplication. Rounding down keeps `over` from carrying from one channel into the
  /// next.
  static Pixel scaled(Pixel pixel, Pixel share) {
    constexpr Pixel kEven = 0x00FF00FF;
    return ((pixel & kEven) * share >> 8 & kEven) | ((pixel >> 8 & kEven) * share & ~kEven);
  }

  static Pixel over(Pixel top, Pixel bottom) { return top + scaled(bottom, kWhole - (top >> 24)); }

  Canvas(Pixel* pixels, std::ptrdiff_t stride, int width, int height)
      : pixels_(pixels), stride_(stride), width_(width), height_(height) {}

  Pixel* row(int y) const { return pixels_ + y * stride_; }

  PageBuffer<Pixel> memory_;  // Empty in a canvas that `part` made.
  Pixel* pixels_;
  std::ptrdiff_t stride_;
  int width_;
  int height_;
};

}  // namespace strew::preview
