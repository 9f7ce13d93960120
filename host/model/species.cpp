#include <algorithm>

#include "host/model/layer.hpp"

namespace strew::model {

Species Layer::species_at(std::size_t i) const {
  if (!species.empty()) return species[i];
  return {.spacing = spacing.distance,
          .scale = scale,
          .yaw = yaw,
          .yaw_step = yaw_step,
          .align = ground_constraints.align,
          .embed = ground_constraints.embed};
}

std::vector<FieldId> Layer::placing_fields() const {
  std::vector<FieldId> ids{ground_constraints.mask, density_field()};
  for (const Species& one : species) ids.insert(ids.end(), {one.weight_by, one.mask, one.spacing_by, one.scale_by});
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  std::erase(ids, kNoField);
  return ids;
}

void settle_species(std::span<const Field> fields, Layer& layer) {
  if (layer.species.empty()) return;
  GroundConstraints& ground = layer.ground_constraints;
  layer.scale = {kUnlimited, kMinScale};
  layer.min_spacing = kUnlimited;
  layer.spacing.distance = layer.max_lean = ground.align = 0;
  ground.embed = false;
  for (const Species& one : layer.species) {
    const Range<double> by = bounds_of(fields, one.scale_by);
    layer.scale = {std::min(layer.scale.min, std::max(one.scale.min * by.min, kMinScale)),
                   std::max(layer.scale.max, by.max < kUnlimited ? one.scale.max * by.max : kUnlimited)};
    Range<double> spacing = bounds_of(fields, one.spacing_by);
    // A `fill` leaves bare the places where its spacing has no value.
    if (layer.saturates() && spacing.min <= 0) spacing.min = bounds_of(fields, one.spacing_by, Gaps::kLeftOut).min;
    layer.min_spacing = std::min(layer.min_spacing, std::max(one.spacing * spacing.min, 0.0));
    layer.spacing.distance = std::max(layer.spacing.distance, one.spacing * spacing.max);
    layer.max_lean = std::max(layer.max_lean, one.lean.max);
    ground.align = std::max(ground.align, one.align);
    ground.embed = ground.embed || one.embed || one.sink.max > 0;
  }
}

}  // namespace strew::model
