#include "src/preview/canvas.hpp"

#include <png.h>

#include <cmath>
#include <stdexcept>
#include <utility>

namespace strew::preview {
namespace {

using model::Point;

constexpr int kScanlinesPerRow = 4;

/// The pixel, or scanline, that holds a coordinate, kept within 0 to `limit`.
int clamped_floor(double coordinate, int limit) {
  return static_cast<int>(std::clamp(coordinate, 0.0, static_cast<double>(limit)));
}

/// Where the polygon's sides cross each scanline's middle, by scanline and then by x.
std::vector<std::pair<int, double>> crossings_of(const model::Polygon& polygon, int height) {
  std::vector<std::pair<int, double>> crossings;
  model::for_each_side(polygon, [&](Point a, Point b) {
    const auto scanline = [&](double y) {
      return clamped_floor(y * kScanlinesPerRow + 0.5, height * kScanlinesPerRow);
    };
    for (int line = scanline(std::min(a.y, b.y)); line < scanline(std::max(a.y, b.y)); ++line) {
      crossings.emplace_back(line, a.x + ((line + 0.5) / kScanlinesPerRow - a.y) / (b.y - a.y) * (b.x - a.x));
    }
  });
  std::ranges::sort(crossings);
  return crossings;
}

}  // namespace

void Canvas::Pixel::cover_with(const Pixel& top) {
  const float kept = 1 - top.opacity;
  colour = {top.colour.red + kept * colour.red, top.colour.green + kept * colour.green,
            top.colour.blue + kept * colour.blue};
  opacity = top.opacity + kept * opacity;
}

void Canvas::blend(int x, int y, Colour colour, float opacity) {
  if (x < 0 || y < 0 || x >= width_ || y >= height_ || opacity <= 0) return;
  pixels_[index_of(x, y)].cover_with({{colour.red * opacity, colour.green * opacity, colour.blue * opacity}, opacity});
}

void Canvas::fill_rectangle(Point low, Point high, Colour colour) {
  for (int y = clamped_floor(low.y, height_); y < clamped_floor(high.y, height_); ++y) {
    for (int x = clamped_floor(low.x, width_); x < clamped_floor(high.x, width_); ++x)
      pixels_[index_of(x, y)] = {colour, 1};
  }
}

void Canvas::fill_polygon(const model::Polygon& polygon, Colour colour) {
  const std::vector<std::pair<int, double>> crossings = crossings_of(polygon, height_);
  if (crossings.empty()) return;
  const auto [leftmost, rightmost] = std::ranges::minmax(crossings, {}, &std::pair<int, double>::second);
  const int first = clamped_floor(leftmost.second, width_);
  std::vector<float> cover(static_cast<std::size_t>(clamped_floor(rightmost.second + 1, width_) - first));
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    const double left = crossings[i].second;
    const double right = crossings[i + 1].second;
    for (int x = clamped_floor(left, width_); x < clamped_floor(right + 1, width_); ++x) {
      cover[static_cast<std::size_t>(x - first)] +=
          static_cast<float>(std::min(right, x + 1.0) - std::max<double>(left, x));
    }
    const int row = crossings[i].first / kScanlinesPerRow;
    if (i + 2 < crossings.size() && crossings[i + 2].first / kScanlinesPerRow == row) continue;
    int x = first;
    for (float& covered : cover) blend(x++, row, colour, std::exchange(covered, 0.0F) / kScanlinesPerRow);
  }
}

void Canvas::fill_capsule(const model::Capsule& capsule, Colour colour) {
  const Point along{capsule.to.x - capsule.from.x, capsule.to.y - capsule.from.y};
  const double squared_length = std::max(along.x * along.x + along.y * along.y, 1e-12);
  const double reach = capsule.radius + 1;
  const auto x_at = [&](double y) {
    return capsule.from.x + along.x * std::clamp((y - capsule.from.y) / along.y, 0.0, 1.0);
  };
  const auto [top, bottom] = std::minmax(capsule.from.y, capsule.to.y);
  for (int y = clamped_floor(top - reach, height_); y < clamped_floor(bottom + reach + 1, height_); ++y) {
    const auto [left, right] = std::minmax(
        {along.y == 0 ? capsule.from.x : x_at(y - reach), along.y == 0 ? capsule.to.x : x_at(y + 1 + reach)});
    for (int x = clamped_floor(left - reach, width_); x < clamped_floor(right + reach + 1, width_); ++x) {
      const Point offset{x + 0.5 - capsule.from.x, y + 0.5 - capsule.from.y};
      const double share = std::clamp((offset.x * along.x + offset.y * along.y) / squared_length, 0.0, 1.0);
      const Point across{offset.x - share * along.x, offset.y - share * along.y};
      const double depth = capsule.radius + 0.5 - std::sqrt(across.x * across.x + across.y * across.y);
      blend(x, y, colour, static_cast<float>(std::min({depth, 2 * capsule.radius, 1.0})));
    }
  }
}

void Canvas::stroke(const model::Polygon& polygon, double width, Colour colour) {
  model::for_each_side(polygon, [&](Point from, Point to) { fill_capsule({from, to, width / 2}, colour); });
}

void Canvas::paste(const Canvas& top, int left_edge, int top_edge) {
  for (int y = 0; y < top.height_; ++y) {
    for (int x = 0; x < top.width_; ++x)
      pixels_[index_of(left_edge + x, top_edge + y)].cover_with(top.pixels_[top.index_of(x, y)]);
  }
}

std::string Canvas::encode() const {
  std::vector<std::uint8_t> samples(3 * pixels_.size());
  auto next = samples.begin();
  for (const Pixel& pixel : pixels_) {
    for (const float value : {pixel.colour.red, pixel.colour.green, pixel.colour.blue}) {
      *next++ = static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
    }
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width_);
  image.height = static_cast<png_uint_32>(height_);
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = 2 * samples.size() + 4096;  // Far more than the worst that deflate does.
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, samples.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode the preview: ") + static_cast<const char*>(image.message));
  }
  file.resize(size);
  return file;
}

}  // namespace strew::preview
