#include "kernels/cpu/buckets/clearance_map.hpp"

#include <array>
#include <limits>
#include <utility>

#include "kernels/backend/zone_squares.hpp"

namespace strew::cpu {
namespace {

using Vec = rules::Vec<float>;

constexpr double kPixelsPerObject = 500;
constexpr double kMaxPixelsAcross = 8192;  // So that floats place a point to a thousandth of a pixel.

/// Painting one object costs about as much as this many draws.
constexpr double kDrawsPerObject = 3000;

/// From a pixel's middle to its corner, and a little for rounding.
constexpr float kPixelReach = 0.72F;

/// The distance from the boundary of a convex, anticlockwise polygon; negative inside.
float signed_distance(const std::vector<Vec>& corners, Vec point) {
  float nearest_squared = std::numeric_limits<float>::max();
  bool inside = true;
  Vec from = corners.back();
  for (const Vec to : corners) {
    const Vec side = to - from;
    const Vec offset = point - from;
    const Vec across = offset - side * std::clamp(dot(offset, side) / std::max(dot(side, side), 1e-30F), 0.0F, 1.0F);
    nearest_squared = std::min(nearest_squared, dot(across, across));
    inside = inside && cross(side, offset) > 0;
    from = to;
  }
  return inside ? -std::sqrt(nearest_squared) : std::sqrt(nearest_squared);
}

bool pivots_matter_most(const rules::Layer& layer) {
  return !layer.pair_constraint.footprints || std::ranges::all_of(layer.slots.shares, [&](const rules::Share& share) {
    return 2.4F * layer.footprints.list[share.footprint].outer * layer.slots.max_scale <
           layer.pair_constraint.least().pivot_gap;
  });
}

}  // namespace

std::unique_ptr<ClearanceMap> ClearanceMap::if_worthwhile(const rules::Layer& layer, double draws) {
  const std::optional<rules::Box> zone = zone_bounds(layer.static_constraints);
  if (!zone || !layer.pair_constraint.applies() || draws < kDrawsPerObject * layer.expected_objects + 1e5)
    return nullptr;
  // The map is one plane, and knows only the upright shapes that the layer deals.
  if (layer.pair_constraint.stacked || layer.posing.applies() ||
      (layer.extremes.max_lean > 0 && !pivots_matter_most(layer)) || !layer.slots.sites.empty())
    return nullptr;
  const std::int64_t rim = rules::ticks_beyond(layer.hash.usual_radius);
  const rules::Box bounds{zone->low - rules::Position{rim, rim}, zone->high + rules::Position{rim, rim}};
  const rules::Vec<double> extent = rules::to_units<double>(bounds.high - bounds.low);
  const double pixel = std::max(1 / std::sqrt(kPixelsPerObject * layer.expected_density),
                                std::max(extent.x, extent.y) / kMaxPixelsAcross);
  const double pixels = extent.x * extent.y / (pixel * pixel);
  if (pixels > draws / 4 || pixel > static_cast<double>(layer.hash.usual_radius) / 2) return nullptr;
  return std::make_unique<ClearanceMap>(layer, bounds, pixel);
}

ClearanceMap::Inscribed ClearanceMap::inscribe(const rules::Footprints& footprints, std::uint32_t index) {
  constexpr std::uint32_t kMaxCorners = 12;
  constexpr std::size_t kMaxSpokes = 4;
  const rules::Footprint& footprint = footprints.list[index];
  Inscribed inscribed;
  if (footprint.form == rules::Form::kRound) return {{}, {{{}, footprint.outer}}};
  const bool arc = footprint.form == rules::Form::kHalfDisc;
  const std::uint32_t count = arc ? kMaxCorners : std::min(footprint.corner_count, kMaxCorners);
  Vec middle;
  for (std::uint32_t i = 0; i < count; ++i) {
    inscribed.corners.push_back(arc ? rules::direction<float>(i * ((1U << 31) / (count - 1))) * footprint.outer
                                    : footprints.corners[footprint.first_corner + i * footprint.corner_count / count]);
    middle = middle + inscribed.corners.back() * (1 / static_cast<float>(count));
  }
  const auto add_disc = [&](Vec centre) {
    // The table's facing is off by up to half its step, which moves the centre.
    const float error = std::sqrt(dot(centre, centre)) * 4 / (1 << kFacingBits);
    inscribed.discs.push_back({centre, -signed_distance(inscribed.corners, centre) - error});
  };
  add_disc(middle);
  const std::size_t spokes = std::min<std::size_t>(count, kMaxSpokes);
  for (const float share : {0.5F, 0.95F}) {
    for (std::size_t i = 0; i < spokes; ++i) {
      add_disc(middle + (inscribed.corners[i * (count - 1) / (spokes - 1)] - middle) * share);
    }
  }
  return inscribed;
}

ClearanceMap::ClearanceMap(const rules::Layer& layer, const rules::Box& bounds, double pixel)
    : footprints_(layer.footprints),
      of_pivots_(pivots_matter_most(layer)),
      origin_(bounds.low),
      pixels_per_unit_(static_cast<float>(1 / pixel)),
      furthest_(std::min(2 * layer.hash.usual_radius * pixels_per_unit_, 24.0F)),
      size_{std::ceil(in_pixels(bounds.high).x), std::ceil(in_pixels(bounds.high).y)},
      columns_(static_cast<std::size_t>(size_.x)),
      levels_(columns_ * static_cast<std::size_t>(size_.y), kUnknown),
      inscribed_(footprints_.list.size) {
  for (std::uint32_t i = 0; i < 1U << kFacingBits; ++i)
    facings_.push_back(rules::direction<float>((2 * i + 1) << (31 - kFacingBits)));
  for (const rules::Share& share : layer.slots.shares) {
    inscribed_[share.footprint] = inscribe(footprints_, of_pivots_ ? 0 : share.footprint);
    max_discs_ = std::max(max_discs_, inscribed_[share.footprint].discs.size());
  }
}

void ClearanceMap::add(const rules::Body& body) {
  const Vec pivot = in_pixels(body.at);
  const float scale = body.scale * pixels_per_unit_;
  const float outer = of_pivots_ ? 0 : footprints_.list[body.footprint].outer * scale;
  std::vector<Vec> corners = inscribed_[body.footprint].corners;
  for (Vec& corner : corners) corner = turned(corner, body.facing * scale);
  const float reach = outer + furthest_;
  const auto clamped = [](float value, float size) { return static_cast<int>(std::clamp(value, 1.0F, size - 1)); };
  for (int row = clamped(pivot.y - reach, size_.y); row < clamped(pivot.y + reach + 1, size_.y); ++row) {
    for (int column = clamped(pivot.x - reach, size_.x); column < clamped(pivot.x + reach + 1, size_.x); ++column) {
      const Vec offset = Vec{static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F} - pivot;
      const float distance =
          corners.empty() ? std::sqrt(dot(offset, offset)) - outer : signed_distance(corners, offset);
      const float level = (distance + kPixelReach + rules::kSlack * outer) * kLevelsPerPixel + 1;
      std::int16_t& known = levels_[index_of(column, row)];
      known = std::min(known, static_cast<std::int16_t>(std::clamp<float>(level, -kUnknown, kUnknown)));
    }
  }
}

// Tests one inscribed disc at a time over all the candidates that are left, with no branch on what each finds.
std::span<rules::DrawnCandidate> ClearanceMap::filter(std::span<rules::DrawnCandidate> candidates,
                                                      const rules::PairConstraint& widest) const {
  const rules::PairConstraint pair_constraint = widest.least();
  if (of_pivots_ ? pair_constraint.pivot_gap == 0 : !pair_constraint.footprints) return candidates;
  const float gap = (of_pivots_ ? pair_constraint.pivot_gap : pair_constraint.edge_gap) * pixels_per_unit_;
  constexpr std::size_t kBatch = 256;
  std::size_t all_kept = 0;
  for (std::size_t first = 0; first < candidates.size(); first += kBatch) {
    const std::span<const rules::DrawnCandidate> batch =
        candidates.subspan(first, std::min(kBatch, candidates.size() - first));
    std::array<Vec, kBatch> pivots;
    std::array<Vec, kBatch> axes;
    std::array<std::uint8_t, kBatch> left;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const rules::Candidate& candidate = batch[i].candidate;
      pivots[i] = in_pixels(candidate.at);
      axes[i] = facings_[candidate.yaw >> (32 - kFacingBits)] * (candidate.scale * pixels_per_unit_);
      left[i] = static_cast<std::uint8_t>(i);
    }
    std::size_t count = batch.size();
    for (std::size_t turn = 0; turn < max_discs_; ++turn) {
      for (const std::uint8_t i : std::span(left).first(std::exchange(count, 0))) {
        const rules::Candidate& candidate = batch[i].candidate;
        const std::vector<Disc>& discs = inscribed_[candidate.footprint].discs;
        assert(!discs.empty());
        const Disc& disc = discs[std::min(turn, discs.size() - 1)];
        const float radius = disc.radius * (candidate.scale * pixels_per_unit_);
        left[count] = i;
        count += surely_within(pivots[i] + turned(disc.centre, axes[i]), radius + gap) ? 0U : 1U;
      }
    }
    for (const std::uint8_t i : std::span(left).first(count)) candidates[all_kept++] = batch[i];
  }
  return candidates.first(all_kept);
}

}  // namespace strew::cpu
