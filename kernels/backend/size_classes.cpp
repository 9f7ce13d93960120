#include "kernels/backend/size_classes.hpp"

#include <algorithm>
#include <map>

namespace strew {

std::vector<SizeClass> size_classes(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  std::map<std::uint32_t, SizeClass> found;
  const auto add = [&](std::uint32_t footprint, float min_scale, float max_scale) {
    SizeClass& known = found.try_emplace(footprint, SizeClass{footprint, min_scale, max_scale}).first->second;
    known = {footprint, std::min(known.min_scale, min_scale), std::max(known.max_scale, max_scale)};
  };
  float min_dealt = slots.min_scale;
  float max_dealt = slots.max_scale;
  for (const rules::Site& site : slots.sites) {
    const bool scaled = site.has(rules::Site::kScale);
    if (site.has(rules::Site::kFootprint) && !layer.posing.applies()) {
      add(site.footprint, scaled ? site.scale : slots.min_scale, scaled ? site.scale : slots.max_scale);
    } else if (scaled) {
      min_dealt = std::min(min_dealt, site.scale);
      max_dealt = std::max(max_dealt, site.scale);
    }
  }
  for (const rules::Share& share : rules::footprints_of(layer)) add(share.footprint, min_dealt, max_dealt);
  std::vector<SizeClass> classes;
  classes.reserve(found.size());
  for (const auto& [footprint, size] : found) classes.push_back(size);
  return classes;
}

LevelLimits level_limits(const rules::Layer& layer, float lean) {
  const rules::Extremes& extremes = layer.extremes;
  const float rise = rules::rise_of(rules::Vec<float>{lean, 0});
  float outer = 0;
  for (const SizeClass& size : size_classes(layer))
    outer = std::max(outer, layer.footprints.list[size.footprint].outer * size.max_scale);
  // From the lowest that any object reaches under its floor to the highest over it. A lean swings the rim of the base
  // down and that of the top up, and moves the pivot along the axis.
  const float span = extremes.height + 2 * outer * lean + 3 * extremes.axis * (1 / rise - rise);
  const float error = layer.levels.error;
  return {layer.levels.same_within - 2 * error, std::max(1.001F * span, layer.levels.apart_beyond) + 3 * error};
}

float min_inner_radius(const rules::Layer& layer, float lean) {
  auto min_inner = static_cast<float>(rules::kLargestCoordinate);
  for (const SizeClass& size : size_classes(layer)) {
    const float inner = inner_at(layer.footprints.list[size.footprint], lean);
    min_inner = std::min(min_inner, inner * (inner < 0 ? size.max_scale : size.min_scale));
  }
  return min_inner;
}

float sure_conflict_distance(const rules::Layer& layer, float lean) {
  return layer.pair_constraint.surely_within(min_inner_radius(layer, lean));
}

float largest_personal_radius(const rules::Layer& layer, float lean) {
  float outer = 0;
  for (const SizeClass& size : size_classes(layer))
    outer = std::max(outer, layer.footprints.list[size.footprint].outer_at(lean) * size.max_scale);
  return layer.pair_constraint.personal_radius(outer);
}

bool has_large_objects(const rules::Layer& layer) {
  return layer.extremes.max_lean > layer.extremes.usual_lean ||
         largest_personal_radius(layer, layer.extremes.usual_lean) > layer.hash.usual_radius;
}

}  // namespace strew
