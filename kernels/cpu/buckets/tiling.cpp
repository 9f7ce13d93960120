#include "kernels/cpu/buckets/tiling.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "kernels/backend/draw_boxes.hpp"
#include "kernels/backend/size_classes.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew::cpu {
namespace {

/// The maximum buckets along a tile's side. With the widest rim on both sides, a tile still fits 16 bits of steps.
constexpr std::uint32_t kMaxBuckets = 120;

/// Objects to a bucket. More would often overflow its lanes; fewer would waste memory. Objects that stand shoulder to
/// shoulder, or come from cells, vary little in number, so their buckets can be fuller.
constexpr double kHeaviestLoad = 4.5;
constexpr double kLightestLoad = 2.5;
constexpr double kSaturatedLoad = 5.8;

/// An object on a seam costs about as much time as the memory of this many buckets.
constexpr double kBucketsPerSeamObject = 6;

/// In steps: more than all rounding of positions.
constexpr float kReachPadding = 6;

/// More than the error with which a draw is put in its tile.
constexpr std::int64_t kEdgeTicks = 4;

/// The side of a bucket, in ticks. Twice the reach gives a 2 x 2 window; the load may call for more or less.
double bucket_side(const rules::Layer& layer, double density_on_level) {
  const double across_reach = 4 * static_cast<double>(layer.hash.usual_radius) * 1.025;
  const auto core = static_cast<double>(std::max(sure_conflict_distance(layer, layer.extremes.usual_lean), 0.0F));
  const double saturation = std::min(density_on_level * core * core / 0.7, 1.0);  // Discs stop at 0.7.
  const std::uint32_t levels = layer.ground_constraints.choice.levels();
  // Levels are not kept apart in a bucket, and their numbers vary each by itself.
  const double fullest = levels > 1 ? kHeaviestLoad : kSaturatedLoad;
  const double lightest = std::lerp(layer.slots.in_cells() ? kHeaviestLoad : kLightestLoad, fullest, saturation);
  const double density = density_on_level * levels;
  const double fitting =
      std::clamp(across_reach, std::sqrt(lightest / density), std::sqrt(std::max(lightest, kHeaviestLoad) / density));
  const double side = std::max(fitting, across_reach / (kWidestWindow - 1));
  return std::clamp(side * rules::kTicksPerUnit, 1024.0, rules::kLargestCoordinate * rules::kTicksPerUnit);
}

/// The columns and rows of the squares that the boxes meet, row by row. Nothing if they are more than `limit`.
std::optional<std::vector<rules::Position>> tiles_under(std::span<const Box> boxes, rules::Position origin,
                                                        std::int64_t side, std::size_t limit) {
  std::set<std::pair<std::int64_t, std::int64_t>> found;
  Box done = kNoBox;
  for (const Box& box : boxes) {
    if (covers(done, grown(box, kEdgeTicks))) continue;
    const Box squares = squares_of(grown({box.low - origin, box.high - origin}, kEdgeTicks), side);
    for (std::int64_t row = squares.low.y; row <= squares.high.y; ++row) {
      for (std::int64_t column = squares.low.x; column <= squares.high.x; ++column) {
        found.emplace(row, column);
        if (found.size() > limit) return std::nullopt;
      }
    }
    done = {ticks_of(squares, side).low + origin, ticks_of(squares, side).high + origin};
  }
  std::vector<rules::Position> indices;
  indices.reserve(found.size());
  for (const auto& [row, column] : found) indices.push_back({column, row});
  return indices;
}

/// The columns and rows of the zones' squares where something may be placed, row by row. Nothing if they are more than
/// `limit`.
std::optional<std::vector<rules::Position>> viable_tiles(const rules::Layer& layer, rules::Position origin,
                                                         std::int64_t side, std::size_t limit) {
  const auto squares = zone_squares(layer.static_constraints, origin, side,
                                    limit + layer.static_constraints.grid.cell_classes.size / 64);
  if (!squares) return std::nullopt;
  const float radius = largest_outer_radius(layer);
  std::vector<rules::Position> indices;
  for (const ZoneSquare& square : *squares) {
    if (indices.empty() || is_viable(layer.static_constraints.grid, grown(square.reached, kEdgeTicks), radius))
      indices.push_back(square.index);
  }
  return indices.size() <= limit ? std::optional(std::move(indices)) : std::nullopt;
}

}  // namespace

Tiling::Tiling(const rules::Layer& layer, rules::Position origin, std::int64_t side, double bucket,
               const std::vector<rules::Position>& indices)
    : origin_(origin),
      side_(static_cast<double>(side)),

      tiles_per_tick_(1 / static_cast<double>(side)),
      steps_per_tick_(kStepsPerBucket / static_cast<float>(bucket)) {
  shape_.reach = 2 * layer.hash.usual_radius * steps_per_unit() + kReachPadding;
  shape_.window = std::max(2U, static_cast<std::uint32_t>(std::ceil(2 * shape_.reach / kStepsPerBucket)) + 1);
  shape_.rim = shape_.reach + kReachPadding;
  shape_.side = static_cast<float>(side) * steps_per_tick_;
  // The widest vectors read a window's buckets in pairs.
  shape_.stride =
      static_cast<std::uint32_t>((shape_.side + 2 * kReachPadding) / kStepsPerBucket) + ((shape_.window + 1) & ~1U);
  assert(shape_.window <= kWidestWindow && shape_.side + 2 * shape_.rim < 65535);
  seam_low_ = indices.size() > 1 ? shape_.rim + shape_.reach : 0;
  seam_high_ = shape_.rim + shape_.side + (indices.size() > 1 ? -shape_.reach : shape_.reach);

  for (const rules::Position index : indices) last_ = {std::max(last_.x, index.x), std::max(last_.y, index.y)};
  row_stride_ = (last_.x + 1) | 1;
  entries_.resize(std::bit_ceil(2 * indices.size() + 2));
  entry_mask_ = entries_.size() - 1;
  for (const rules::Position index : indices) {
    entries_[entry_for(index.x, index.y)] = {index, size()};
    origins_.push_back(origin + index * side);
  }
  is_rectangle_ =
      std::ssize(indices) == (last_.x + 1) * (last_.y + 1) &&
      std::ranges::is_sorted(indices, {}, [](rules::Position index) { return std::pair(index.y, index.x); });
}

void Tiling::find_all(std::span<const std::int32_t> columns, const std::int32_t* rows, std::uint32_t* tiles) const {
  if (!is_rectangle_) {
    for (std::size_t i = 0; i < columns.size(); ++i) tiles[i] = find(columns[i], rows[i]);
    return;
  }
  const auto [across, up] = rules::convert<std::uint32_t>(last_ + rules::Position{1, 1});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto column = static_cast<std::uint32_t>(columns[i]);
    const auto row = static_cast<std::uint32_t>(rows[i]);
    tiles[i] = (row * across + column) | (column < across ? 0 : kNoTile) | (row < up ? 0 : kNoTile);
  }
}

Tiling Tiling::fitted(const rules::Layer& layer, const Atlas& atlas, std::uint32_t max_buckets) {
  const bool in_zones = draws_from_zone(layer.slots);
  Box bounds = in_zones ? zone_bounds(layer.static_constraints).value_or(kNoBox) : kNoBox;
  for (const Box& box : atlas.boxes()) bounds = rules::merged(bounds, grown(box, kEdgeTicks));
  if (is_empty(bounds)) bounds = {};
  const auto extent = static_cast<double>(std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y) + 1);
  const double density = std::max(layer.expected_density, atlas.moves() ? layer.expected_objects / atlas.area() : 0);
  double bucket = std::max(bucket_side(layer, density), 2 * extent / kMaxAcross);

  // Enough tiles for every thread, unless that would make them all seam.
  const double shared_out =
      std::sqrt(layer.expected_objects / kLightestLoad / (8 * static_cast<double>(thread_count())));
  const double wanted = std::min({std::max(shared_out, 40.0), double{kMaxBuckets}, static_cast<double>(max_buckets)});
  double buckets = std::ceil(extent / std::ceil(extent / (wanted * bucket)) / bucket);

  // A thin or scattered zone leaves most of its tiles empty: take smaller tiles while that pays, and if they still take
  // too much memory, larger buckets.
  const double bucket_budget = 0.75 * layer.expected_objects +
                               (layer.slots.request == rules::Request::kFill ? 0.5 * layer.slots.count : 0) + 65536;
  std::optional<Tiling> best;
  double min_cost = 0;
  while (true) {
    const auto side = static_cast<std::int64_t>(std::ceil(buckets * bucket));
    const double per_tile = (buckets + 3) * (buckets + 3);
    const std::size_t limit = static_cast<std::size_t>(bucket_budget / per_tile) + 4;
    if (const auto indices = in_zones ? viable_tiles(layer, bounds.low, side, limit)
                                      : tiles_under(atlas.boxes(), bounds.low, side, limit)) {
      const double on_seams =
          8 * static_cast<double>(layer.hash.usual_radius) * rules::kTicksPerUnit / static_cast<double>(side);
      const double all = per_tile * static_cast<double>(indices->size());
      const double cost = all + kBucketsPerSeamObject * on_seams * layer.expected_objects;
      if (best && cost >= min_cost) return *std::move(best);
      best = Tiling(layer, bounds.low, side, bucket, *indices);
      min_cost = cost;
      if (all < layer.expected_objects / 2 + 4096) return *std::move(best);
    }
    if (buckets > 12) {
      buckets = std::ceil(buckets / 2);
    } else if (best) {
      return *std::move(best);
    } else {
      bucket *= 1.5;
    }
  }
}

std::optional<Tiling> Tiling::of_cell_blocks(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  const std::int64_t side = slots.cell * rules::kBlockCells;
  const double bucket = bucket_side(layer, layer.expected_density);
  const double block_area = area_of({{0, 0}, {side, side}}) * layer.ground_constraints.choice.levels();
  const double legal_area = layer.expected_objects / layer.expected_density;
  const bool mostly_empty = slots.blocks.size > 4 && legal_area < block_area * slots.blocks.size / 8;
  const double buckets = static_cast<double>(side) / bucket;
  if (mostly_empty || buckets > kMaxBuckets || buckets < 8) return std::nullopt;
  rules::Position origin = slots.blocks[0].origin;
  for (const rules::CellBlock& block : slots.blocks)
    origin = {std::min(origin.x, block.origin.x), std::min(origin.y, block.origin.y)};
  std::vector<rules::Position> indices;
  for (const rules::CellBlock& block : slots.blocks)
    indices.push_back({(block.origin.x - origin.x) / side, (block.origin.y - origin.y) / side});
  return Tiling(layer, origin, side, bucket, indices);
}

}  // namespace strew::cpu
