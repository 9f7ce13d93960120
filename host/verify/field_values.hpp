// The verifier's own evaluation of fields, by interval arithmetic in doubles: it gives every value that a field may
// have at a row, so that rounding and the edges of pixels and features count in the row's favour.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

using Interval = model::Range<double>;

/// The values that the field may have at the object's pivot, if it stands on `floor`. With no floor, terrain may be
/// anything. `kNoField` is 1.
Interval values_on(const World& world, const Placed& object, const std::optional<Hit>& floor, model::FieldId id);

/// Like `values_on`, but slower, and on any floor that the object may be taken to stand on: on a crease, either side.
Interval values_about(const World& world, const Placed& object, model::FieldId id);

/// True if `accepts(interval)` holds for the field at the object. It must hold for a wider interval too.
template <typename Accepts>
bool may_be(const World& world, const Placed& object, const std::optional<Hit>& floor, model::FieldId id,
            Accepts accepts) {
  return accepts(values_on(world, object, floor, id)) || accepts(values_about(world, object, id));
}

/// Calls `visit(layer, reach)` for each `distance` to a layer that is part of the field.
template <typename Visit>
void for_each_layer_measured(const model::Scene& scene, model::FieldId id, Visit visit) {
  model::for_each_source(scene.fields, id, [&](const model::Field& field) {
    if (field.source == model::FieldSource::kDistance && field.target == model::Target::kLayer)
      visit(field.index, field.reach());
  });
}

/// The fields that any rule or attribute of the layer reads.
std::vector<model::FieldId> fields_of(const model::Layer& layer);

}  // namespace strew::verify
