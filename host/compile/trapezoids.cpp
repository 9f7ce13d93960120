#include "host/compile/trapezoids.hpp"

#include <tuple>

namespace strew::compile {
namespace {

struct Side {
  model::Point low;
  model::Point high;
  double middle_x = 0;          // In the slab that the sweep is at.
  const Side* right = nullptr;  // The other side of the piece that this one is the left of, since the height below.
  double since = 0;

  double x_at(double y) const {
    return y == high.y ? high.x : low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x);
  }
};

void end_piece(Side& left, double top, std::vector<rules::Trapezoid>& pieces) {
  if (left.right == nullptr) return;
  const rules::Trapezoid piece{
      left.since, top, left.x_at(left.since), left.right->x_at(left.since), left.x_at(top), left.right->x_at(top)};
  if (area_of(piece) > 0) pieces.push_back(piece);
  left.right = nullptr;
}

/// Sweeps upwards. A piece grows for as long as the same two sides face each other.
void cut(const model::Polygon& polygon, std::vector<rules::Trapezoid>& pieces) {
  std::vector<Side> sides;
  std::vector<double> heights;
  model::for_each_side(polygon, [&](model::Point a, model::Point b) {
    if (a.y != b.y) sides.push_back({a.y < b.y ? a : b, a.y < b.y ? b : a});
    heights.push_back(a.y);
  });
  std::ranges::sort(sides, {}, [](const Side& side) { return std::tie(side.low.y, side.low.x, side.high); });
  std::ranges::sort(heights);
  heights.erase(std::ranges::unique(heights).begin(), heights.end());

  std::vector<Side*> crossing;
  auto next = sides.begin();
  for (std::size_t level = 0; level < heights.size(); ++level) {
    const double y = heights[level];
    for (Side* side : crossing) {
      if (side->high.y <= y) end_piece(*side, y, pieces);
    }
    std::erase_if(crossing, [&](const Side* side) { return side->high.y <= y; });
    for (; next != sides.end() && next->low.y <= y; ++next) crossing.push_back(&*next);
    for (Side* side : crossing) side->middle_x = side->x_at(y) + side->x_at(heights[level + 1]);
    if (!std::ranges::is_sorted(crossing, {}, &Side::middle_x)) std::ranges::stable_sort(crossing, {}, &Side::middle_x);
    for (std::size_t i = 0; i < crossing.size(); ++i) {
      const Side* right = i % 2 == 0 ? crossing[i + 1] : nullptr;
      if (crossing[i]->right == right) continue;
      end_piece(*crossing[i], y, pieces);
      crossing[i]->right = right;
      crossing[i]->since = y;
    }
  }
}

}  // namespace

std::vector<rules::Trapezoid> cut_into_trapezoids(const std::vector<model::Polygon>& polygons) {
  std::vector<rules::Trapezoid> pieces;
  for (const model::Polygon& polygon : polygons) cut(polygon, pieces);
  std::ranges::sort(pieces, {}, [](const rules::Trapezoid& piece) {
    return std::tie(piece.bottom, piece.bottom_left, piece.top, piece.top_left, piece.bottom_right, piece.top_right);
  });
  return pieces;
}

}  // namespace strew::compile
