#include "src/write/preview/canvas.hpp"

#include <array>
#include <cassert>
#include <cmath>

#include "src/write/preview/crossings.hpp"
#include "src/write/preview/png.hpp"

namespace strew::preview {

using model::Point;

Canvas::Canvas(int width, int height)
    : memory_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height)),
      pixels_(memory_.data()),
      stride_(width),
      width_(width),
      height_(height) {}

void Canvas::fill_rectangle(Point low, Point high, Colour colour) {
  for (int y = clamped_floor(low.y, height_); y < clamped_floor(high.y, height_); ++y)
    blend(clamped_floor(low.x, width_), clamped_floor(high.x, width_), y, colour, 1);
}

void Canvas::fill_polygon(const model::Polygon& polygon, Colour colour) {
  constexpr int kLines = 4;
  const std::vector<Crossing> crossings = crossings_of(polygon, width_, height_, kLines);
  std::array<bool, kLines> inside{};
  int lines = 0;  // How many scanlines are inside the polygon.
  for (auto next = crossings.begin(); next != crossings.end();) {
    const int x = next->x / Crossing::kSteps;
    const std::uint16_t y = next->row;
    int cover = lines * Crossing::kSteps;
    for (; next != crossings.end() && next->row == y && next->x / Crossing::kSteps == x; ++next) {
      const int change = inside.at(next->line) ? -1 : 1;
      inside.at(next->line) = change > 0;
      lines += change;
      cover += change * (Crossing::kSteps - next->x % Crossing::kSteps);
    }
    blend(x, x + 1, y, colour, static_cast<float>(cover) / (kLines * Crossing::kSteps));
    assert(lines == 0 || (next != crossings.end() && next->row == y));  // Every span closes within its row.
    if (lines > 0) blend(x + 1, next->x / Crossing::kSteps, y, colour, static_cast<float>(lines) / kLines);
  }
}

void Canvas::fill_capsule(const model::Capsule& capsule, Colour colour) {
  const Point along{capsule.to.x - capsule.from.x, capsule.to.y - capsule.from.y};
  const double squared_length = std::max(along.x * along.x + along.y * along.y, 1e-12);
  const double reach = capsule.radius + 0.5;
  const auto x_at = [&](double y) {
    return capsule.from.x + along.x * std::clamp((y - capsule.from.y) / along.y, 0.0, 1.0);
  };
  const auto [top, bottom] = std::minmax(capsule.from.y, capsule.to.y);
  for (int y = clamped_floor(top - reach + 0.5, height_); y < clamped_floor(bottom + reach + 0.5, height_); ++y) {
    const auto [left, right] = std::minmax(
        {along.y == 0 ? capsule.from.x : x_at(y + 0.5 - reach), along.y == 0 ? capsule.to.x : x_at(y + 0.5 + reach)});
    const int end = clamped_floor(right + reach + 0.5, width_);
    for (int x = clamped_floor(left - reach + 0.5, width_); x < end;) {
      const Point offset{x + 0.5 - capsule.from.x, y + 0.5 - capsule.from.y};
      const double share = std::clamp((offset.x * along.x + offset.y * along.y) / squared_length, 0.0, 1.0);
      const Point across{offset.x - share * along.x, offset.y - share * along.y};
      const double depth = reach - std::sqrt(across.x * across.x + across.y * across.y);
      // The depth changes by 1 a pixel at most, so the edge is no nearer than this.
      const int run = std::abs(depth) < 2 ? 1 : clamped_floor(std::abs(depth), width_);
      blend(x, x + run, y, colour, static_cast<float>(std::min(depth, 2 * capsule.radius)));
      x += run;
    }
  }
}

void Canvas::stroke(const model::Polygon& polygon, double width, Colour colour) {
  model::for_each_side(polygon, [&](Point from, Point to) { fill_capsule({from, to, width / 2}, colour); });
}

void Canvas::paste(const Canvas& top) {
  assert(top.width_ == width_ && top.height_ == height_);
  for (int y = 0; y < height_; ++y) std::transform(top.row(y), top.row(y) + width_, row(y), row(y), over);
}

std::string Canvas::encode() const {
  return encode_png(pixels_, static_cast<std::size_t>(width_), static_cast<std::size_t>(height_),
                    static_cast<std::size_t>(stride_));
}

}  // namespace strew::preview
