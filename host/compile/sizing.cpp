#include "host/compile/sizing.hpp"

#include <numbers>

#include "host/compile/footprints.hpp"
#include "host/compile/ground_sample.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/ranked_cells.hpp"
#include "kernels/backend/draw_boxes.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::compile {
namespace {

/// About where random packing stops, for discs and for most other shapes.
constexpr double kSaturatedCover = 0.55;

/// Where no ground sample says otherwise, objects that lean further than this, 15 degrees, are taken to be few.
constexpr float kUsualLean = 0.26F;

/// The largest of `radius_of(pair constraint, outer radius)` that is not far above both the smallest and the gaps
/// between objects.
template <typename RadiusOf>
float usual_radius(const rules::Layer& layer, float lean, RadiusOf radius_of) {
  const rules::Slots& slots = layer.slots;
  const auto radius = [&](const rules::Share& share, float scale) {
    return radius_of(layer.pair_constraint, layer.footprints.list[share.footprint].outer_at(lean) * scale);
  };
  const auto least_radius = [&](const rules::Share& share) {
    return radius_of(layer.pair_constraint.least(),
                     layer.footprints.list[share.footprint].outer_at(lean) * slots.min_scale);
  };
  float smallest = std::numeric_limits<float>::max();
  for (const rules::Share& share : rules::footprints_of(layer)) smallest = std::min(smallest, least_radius(share));
  const float limit = std::max(2 * smallest, static_cast<float>(0.75 / std::sqrt(layer.expected_density)));
  float usual = 0;
  float largest = 0;
  for (const rules::Share& share : rules::footprints_of(layer)) {
    largest = std::max(largest, radius(share, slots.max_scale));
    if (least_radius(share) <= limit) usual = std::max(usual, std::min(radius(share, slots.max_scale), limit));
  }
  return usual > 0 ? usual : std::min(limit, largest);
}

/// True if, however far they lean, it is the spacing between pivots that keeps the layer's objects apart.
bool leans_within_spacing(const rules::Layer& layer) {
  return std::ranges::all_of(rules::footprints_of(layer), [&](const rules::Share& share) {
    const float outer =
        layer.footprints.list[share.footprint].outer_at(layer.ground_constraints.max_lean) * layer.slots.max_scale;
    const rules::PairConstraint least = layer.pair_constraint.least();
    return 2 * least.personal_radius(outer) <= least.pivot_gap;
  });
}

void set_usual_radius(rules::Layer& layer) {
  rules::HashLevels& hash = layer.hash;
  hash.usual_radius =
      usual_radius(layer, layer.extremes.usual_lean,
                   [](const rules::PairConstraint& pair, float outer) { return pair.personal_radius(outer); });
  if (hash.usual_radius == 0) hash.usual_radius = hash.largest_radius;
  // The largest object searches the finest cells too, so there must not be too many of those under it.
  hash.usual_radius = std::max(hash.usual_radius, hash.largest_radius / 128);
  const bool even = spreads_evenly(layer.slots);
  const double cell =
      std::max(2 * static_cast<double>(hash.usual_radius), even ? 0.7 / std::sqrt(layer.expected_density) : 0);
  hash.shift = std::max(std::ilogb(cell * rules::kTicksPerUnit * 0.999) + 1, 4);
}

double capped_area(double area, double zone_area) {
  return std::max(zone_area > 0 ? std::min(area, zone_area) : area, 1e-9);
}

}  // namespace

double drawn_area(const rules::Layer& layer, double squared_radii, double zone_area) {
  const rules::Slots& slots = layer.slots;
  if (slots.request != rules::Request::kSites && slots.tracks.empty()) {
    const double in_ring = slots.max_radius * slots.max_radius - slots.min_radius * slots.min_radius;
    const bool around = slots.request == rules::Request::kAround;
    return capped_area(std::numbers::pi * (around ? slots.anchors.size * in_ring : 0.8 * 0.8 * squared_radii),
                       zone_area);
  }
  model::Bounds bounds;
  // Points in a row, or all in one place, still take up ground.
  float widest = 0;
  for (const rules::Share& share : rules::footprints_of(layer))
    widest = std::max(
        widest, layer.pair_constraint.personal_radius(layer.footprints.list[share.footprint].outer * slots.max_scale));
  for (const rules::Site& site : slots.sites) {
    if (site.at.x < rules::kNowhere) bounds.add({site.at.x, site.at.y}, slots.jitter + static_cast<double>(widest));
  }
  for_each_track_box(slots, [&](const Box& box) {
    for (const rules::Vec<double> corner : {rules::to_units<double>(box.low), rules::to_units<double>(box.high)})
      bounds.add({corner.x, corner.y}, static_cast<double>(widest));
  });
  return capped_area(bounds.empty() ? 1 : (bounds.high.x - bounds.low.x) * (bounds.high.y - bounds.low.y), zone_area);
}

double claimed_area(const model::Layer& layer, const rules::PairConstraint& pair_constraint,
                    const model::Asset& asset) {
  const rules::PairConstraint least = pair_constraint.least();
  const auto pivot_gap = static_cast<double>(least.pivot_gap);
  // A fill ends up mostly with its smallest.
  const double scale = layer.saturates() ? layer.scale.min : (layer.scale.min + layer.scale.max) / 2;
  return std::max(std::numbers::pi / 4 * pivot_gap * pivot_gap,
                  pair_constraint.footprints ? grown_area(asset, scale, static_cast<double>(least.edge_gap) / 2) : 0);
}

double mean_claim(const model::Scene& scene, const model::Layer& layer, const rules::PairConstraint& pair_constraint) {
  if (layer.assets.empty()) return claimed_area(layer, pair_constraint, {});
  const std::vector<double> fractions = fractions_of(layer);
  double mean = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i)
    mean += fractions[i] * claimed_area(layer, pair_constraint, scene.assets[layer.assets[i].asset]);
  return mean;
}

double expected_objects(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled,
                        double legal_area) {
  const auto cell = static_cast<double>(compiled.slots.cell) / rules::kTicksPerUnit;
  const double asked = !layer.in_cells() || cell == 0 ? compiled.slots.count
                       : compiled.slots.is_ranked()   ? ranked_density(compiled.slots) * legal_area
                                                      : legal_area / (cell * cell);
  const auto capacity_for = [&](const model::Asset& asset) {
    const double claimed = layer.is_packed() || layer.has_sites() || layer.floats
                               ? 0
                               : claimed_area(layer, compiled.pair_constraint, asset);
    return claimed > 0 ? std::min(asked, kSaturatedCover * legal_area / claimed) : asked;
  };
  if (layer.assets.empty()) return capacity_for({});
  const std::vector<double> fractions = fractions_of(layer);
  double each_alone = 0;
  double smallest_alone = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const double room = capacity_for(scene.assets[layer.assets[i].asset]);
    each_alone += std::min(fractions[i] * asked, room);
    smallest_alone = std::max(smallest_alone, room);
  }
  return std::min(each_alone, smallest_alone);
}

void size_indexes(const model::Scene& scene, const model::Layer& layer, double zone_area, rules::Layer& compiled,
                  DeviceStore* store) {
  constexpr std::uint32_t kTrials = 256;
  const GroundSample sample = compiled.slots.count > 16 * kTrials
                                  ? sample_ground(compiled, kTrials, store)
                                  : GroundSample{.legal_share = 1, .usual_lean = kUsualLean};
  const double share = std::max(sample.legal_share, 1.0 / kTrials);
  const double legal_area = zone_area > 0 ? share * zone_area : 1;
  compiled.expected_objects = std::max(expected_objects(scene, layer, compiled, legal_area), 1.0);
  compiled.expected_density = compiled.expected_objects / legal_area;

  rules::HashLevels& hash = compiled.hash;
  const auto allow_for = [&](rules::Span<rules::Share> footprints, float scale) {
    for (const rules::Share& one : footprints) {
      const float outer =
          compiled.footprints.list[one.footprint].outer_at(compiled.ground_constraints.max_lean) * scale;
      hash.largest_radius = std::max(hash.largest_radius, compiled.pair_constraint.personal_radius(outer));
    }
  };
  allow_for(rules::footprints_of(compiled), compiled.slots.max_scale);
  for (const rules::Site& site : compiled.slots.sites) {
    if (!site.has(rules::Site::kFootprint | rules::Site::kScale)) continue;
    const rules::Traits traits = rules::any_traits_of(
        compiled.slots,
        rules::any_slot_at(compiled.slots, static_cast<std::uint32_t>(&site - compiled.slots.sites.data)));
    const rules::Share own{0, traits.footprint};
    allow_for(
        compiled.posing.applies() ? compiled.posing.of_asset(traits.footprint) : rules::Span<rules::Share>{&own, 1},
        traits.scale);
  }
  compiled.extremes.lean_affects_pairs =
      compiled.ground_constraints.max_lean > 0 && (!compiled.slots.sites.empty() || !leans_within_spacing(compiled));
  if (compiled.extremes.lean_affects_pairs)
    compiled.extremes.usual_lean = std::min(compiled.ground_constraints.max_lean, 1.1F * sample.usual_lean);
  set_usual_radius(compiled);
}

void narrow_leans(float max_lean, rules::Layer& layer) {
  rules::Extremes& extremes = layer.extremes;
  if (extremes.max_lean == 0) return;
  extremes.max_lean = max_lean;
  // Slightly looser bounds for all cost less than looking out for the few that lean further.
  if (max_lean <= 1.5F * extremes.usual_lean + 0.05F) extremes.usual_lean = max_lean;
  set_usual_radius(layer);
}

float usual_outer_radius(const rules::Layer& layer) {
  // A draw's cell class is read before its species or its stance is known.
  if (!layer.mix.empty() || layer.posing.applies()) return largest_outer_radius(layer);
  return usual_radius(layer, 0, [](const rules::PairConstraint& /*pair*/, float outer) { return outer; });
}

}  // namespace strew::compile
