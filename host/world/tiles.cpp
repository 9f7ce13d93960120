#include "host/world/tiles.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "kernels/rules/slots.hpp"

namespace strew::world {

using rules::Position;

Tiles::Tiles(std::int64_t cell, rules::IdLayout ids, const Box& ticks)
    : cell_(cell),
      interleaved_(ids.interleaved),
      period_(ids.interleaved ? (std::int64_t{1} << std::clamp(ids.coordinate_bits + ids.step_shift, 0, 62)) / cell
                              : std::int64_t{1} << std::max(ids.coordinate_bits, 0)),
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
  if (interleaved_) return cut_morton_codes();
  // Where ids come round again, the two halves would not keep to their order.
  const Box blocks = squares_of(pending_.back(), rules::kBlockCells);
  if (std::max(blocks.high.x - blocks.low.x, blocks.high.y - blocks.low.y) >= period_) return false;
  return cut_along(&Position::y, rules::kBlockCells) || cut_along(&Position::x, rules::kBlockCells) ||
         cut_along(&Position::y, 1) || cut_along(&Position::x, 1);
}

bool Tiles::cut_morton_codes() {
  const Box cells = pending_.back();
  if (2 * std::max(cells.high.x - cells.low.x, cells.high.y - cells.low.y) >= period_) return false;
  const auto first_difference = [&](std::int64_t Position::* axis) {
    return std::bit_floor(static_cast<std::uint64_t>((cells.low.*axis ^ cells.high.*axis) & (period_ - 1)));
  };
  const auto axis = first_difference(&Position::x) > first_difference(&Position::y) ? &Position::x : &Position::y;
  const auto bit = static_cast<std::int64_t>(first_difference(axis));
  if (bit == 0) return false;
  cut_at(axis, cells.high.*axis & -bit, (cells.high.*axis & bit) == 0);
  return true;
}

bool Tiles::cut_along(std::int64_t Position::* axis, std::int64_t unit) {
  const std::int64_t first = floor_divide(pending_.back().low.*axis, unit);
  const std::int64_t last = floor_divide(pending_.back().high.*axis, unit);
  if (first == last) return false;
  const std::int64_t min_id = floor_divide(last + period_ / 2, period_) * period_ - period_ / 2;
  const bool wraps = unit > 1 && min_id > first;
  cut_at(axis, (wraps ? min_id : first + (last - first + 1) / 2) * unit, wraps);
  return true;
}

void Tiles::cut_at(std::int64_t Position::* axis, std::int64_t first_of_upper, bool upper_comes_first) {
  Box lower = pending_.back();
  Box upper = lower;
  upper.low.*axis = first_of_upper;
  lower.high.*axis = first_of_upper - 1;
  assert(!is_empty(lower) && !is_empty(upper));
  pending_.back() = upper_comes_first ? lower : upper;
  pending_.push_back(upper_comes_first ? upper : lower);
}

double Tiles::share_passed() const {
  double left = 0;
  for (const Box& box : pending_) left += area_of(box);
  return left > 0 ? 1 - left / whole_area_ : 1;
}

}  // namespace strew::world
