#include "host/world/tiles.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/rules/slots.hpp"

namespace strew::world {

using rules::Position;

Tiles::Tiles(std::int64_t cell, int coordinate_bits, const Box& ticks)
    : cell_(cell),
      period_(std::int64_t{1} << std::max(coordinate_bits, 0)),
      whole_area_(area_of(squares_of(ticks, cell))) {
  if (!is_empty(ticks)) pending_.push_back(squares_of(ticks, cell));
}

std::optional<Box> Tiles::next(const std::function<bool(const Box&)>& will_do) {
  if (pending_.empty()) return std::nullopt;
  while (!will_do(ticks_of(pending_.back(), cell_)) && cut()) {
  }
  return ticks_of(pending_.back(), cell_);
}

bool Tiles::cut() {
  assert(!pending_.empty());
  // Where ids come round again, the two halves would not keep to their order.
  const Box blocks = squares_of(pending_.back(), rules::kBlockCells);
  if (std::max(blocks.high.x - blocks.low.x, blocks.high.y - blocks.low.y) >= period_) return false;
  return cut_along(&Position::y, rules::kBlockCells) || cut_along(&Position::x, rules::kBlockCells) ||
         cut_along(&Position::y, 1) || cut_along(&Position::x, 1);
}

bool Tiles::cut_along(std::int64_t Position::* axis, std::int64_t unit) {
  Box lower = pending_.back();
  Box upper = lower;
  const std::int64_t first = floor_divide(lower.low.*axis, unit);
  const std::int64_t last = floor_divide(lower.high.*axis, unit);
  if (first == last) return false;
  const std::int64_t min_id = floor_divide(last + period_ / 2, period_) * period_ - period_ / 2;
  const bool wraps = unit > 1 && min_id > first;
  upper.low.*axis = (wraps ? min_id : first + (last - first + 1) / 2) * unit;
  lower.high.*axis = upper.low.*axis - 1;
  assert(!is_empty(lower) && !is_empty(upper));
  pending_.back() = wraps ? lower : upper;
  pending_.push_back(wraps ? upper : lower);
  return true;
}

double Tiles::share_passed() const {
  double left = 0;
  for (const Box& box : pending_) left += area_of(box);
  return left > 0 ? 1 - left / whole_area_ : 1;
}

}  // namespace strew::world
