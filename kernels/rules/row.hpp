// The row that is written for a placed object. All of it follows from the object's position, slot and final draw.
#pragma once

#include "kernels/rules/context.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// What a layer's rows hold that no rule of placing reads. It goes to the device as a `Layer` does.
struct RowFormat {
  std::uint16_t layer = 0;      // The layer's index in the scene.
  double plane_z = 0;           // The height of the scene's first surface, for a layer whose rows are flat.
  Span<Quaternion> laid_down;   // By footprint: the asset's own `rotate`. Empty if no asset of the layer has one.
  Span<std::int32_t> surfaces;  // By part of the ground: a row's `surface`.
};

/// The fields of the public `strew::Row`, in its order but with their natural alignment.
struct Row {
  std::uint64_t id = 0;
  std::uint16_t layer = 0;
  std::int32_t asset = -1;
  double x = 0;
  double y = 0;
  double z = 0;
  float qx = 0;
  float qy = 0;
  float qz = 0;
  float qw = 1;
  float scale = 1;
  std::uint32_t attempt = 0;
  float relaxed = 0;
  std::int32_t surface = 0;
  float clearance = 0;
  std::uint8_t tags = 0;
  std::int64_t parent = -1;
};

/// True if each object stands upright on one endless level plane, so that `upright_row` is its whole row.
STREW_HOST_DEVICE bool rows_are_flat(const Layer& layer, const RowFormat& format) {
  return layer.planar && !layer.ground_constraints.matters && !layer.ground_constraints.grounding.by_pivot &&
         format.laid_down.empty();
}

/// The pivot of an attempt as its row has it: a given point is written as it was given, and not rounded to ticks.
STREW_INLINE Vec<double> written_pivot(const Slots& slots, std::uint32_t index, std::uint32_t attempt, Position at) {
  const Site* site = slots.jitter == 0 ? site_of(slots, {.cell_origin = {}, .index = index}, attempt) : nullptr;
  return site != nullptr ? site->at : to_units<double>(at);
}

/// The cosine and sine of half the yaw, which are the w and z of its quaternion.
STREW_INLINE Vec<double> half_turn_of(Angle yaw) { return direction<double>(yaw / 2); }

/// The row of an upright object whose base is on one endless level plane.
STREW_INLINE Row upright_row(const Layer& layer, const RowFormat& format, std::uint64_t id, Vec<double> pivot,
                             Traits traits, std::uint32_t attempt, Vec<double> half_turn) {
  return {.id = id,
          .layer = format.layer,
          .asset = traits.footprint - 1,
          .x = pivot.x,
          .y = pivot.y,
          .z = format.plane_z - layer.footprints.list[traits.footprint].bottom * static_cast<double>(traits.scale),
          .qz = static_cast<float>(half_turn.y),
          .qw = static_cast<float>(half_turn.x),
          .scale = traits.scale,
          .attempt = attempt,
          .relaxed = relaxed_share(layer, attempt)};
}

/// Gives an `upright_row` its tilt, height, surface and tags. Adding 0 turns a negative zero into a positive one.
STREW_INLINE void put_on_ground(const Layer& layer, const RowFormat& format, const GroundedPose& grounded,
                                Vec<double> half_turn, Row& row) {
  const Body& body = grounded.body;
  Quaternion rotation{0, 0, half_turn.y, half_turn.x};
  if (!body.upright()) rotation = tilt_of(grounded.lean, layer.footprints.list[body.footprint].is_free) * rotation;
  if (layer.posing.applies()) {
    const Solid& solid = layer.footprints.solids[body.footprint];
    row.asset = solid.asset_footprint - 1;
    if (!solid.laid_down.is_identity()) rotation = rotation * solid.laid_down;
  } else if (!format.laid_down.empty() && !format.laid_down[body.footprint].is_identity()) {
    rotation = rotation * format.laid_down[body.footprint];
  }
  row.z = grounded.z + 0;
  row.qx = static_cast<float>(rotation.x) + 0;
  row.qy = static_cast<float>(rotation.y) + 0;
  row.qz = static_cast<float>(rotation.z);
  row.qw = static_cast<float>(rotation.w);
  row.surface = format.surfaces[grounded.floor.part];
  row.clearance = static_cast<float>(grounded.clearance) + 0;
  const ContextRule& context = layer.ground_constraints.context;
  if (context.radius > 0)
    row.tags = tags_of(layer.footprints, layer.ground, body, grounded.floor, context, kAllTags).surely;
}

/// The row of an object of any layer, once its floor is known. `traits` and `yaw` are those that it has unless the
/// layer `varies`.
STREW_INLINE Row grounded_row(const Layer& layer, const RowFormat& format, const Slot& slot, Traits traits,
                              const FinalDraw& final_draw, Angle yaw, Vec<double> half_turn) {
  if (varies(layer)) {
    const Candidate varied = varied_candidate(layer, slot, traits, final_draw);
    traits = {varied.scale, varied.footprint};
    yaw = varied.yaw;
    half_turn = half_turn_of(yaw);
  }
  const std::uint32_t attempt = attempt_of(final_draw.draw);
  Row row = upright_row(layer, format, slot.id, written_pivot(layer.slots, slot.index, attempt, final_draw.at), traits,
                        attempt, half_turn);
  const Body upright = body_of(layer.footprints, {final_draw.at, 0, yaw, traits.scale, traits.footprint});
  put_on_ground(layer, format, grounded_on(layer, upright, final_draw.floor, true), half_turn, row);
  if (slot.anchor != kNoAnchor) row.parent = static_cast<std::int64_t>(layer.slots.anchors[slot.anchor].id);
  return row;
}

/// A placed slot's final draw, with its floor. `words` are the words of `draw`.
STREW_INLINE FinalDraw placed_draw(const Layer& layer, const Slot& slot, Position at, std::uint32_t draw, Words words) {
  return {at, words, draw, floor_for(layer, slot, site_of(layer.slots, slot, attempt_of(draw)), at, draw)};
}

/// `row_of` for a layer whose `rows_are_flat`. It needs none of the large rules.
STREW_HOST_DEVICE Row flat_row_of(const Layer& layer, const RowFormat& format, Position at, std::uint32_t index,
                                  std::uint32_t draw) {
  assert(rows_are_flat(layer, format));
  const Slot slot = slot_at(layer.slots, index);
  const Angle yaw = yaw_from(layer.slots, random_words(layer.slots.key, Stream::kPose, slot.id, draw));
  return upright_row(layer, format, slot.id, to_units<double>(at), traits_of(layer.slots, slot), attempt_of(draw),
                     half_turn_of(yaw));
}

/// `row_of` for a layer whose rows are not flat.
STREW_HOST_DEVICE Row grounded_row_of(const Layer& layer, const RowFormat& format, Position at, std::uint32_t index,
                                      std::uint32_t draw) {
  const Slot slot = any_slot_at(layer.slots, index);
  const FinalDraw final_draw =
      placed_draw(layer, slot, at, draw, random_words(layer.slots.key, Stream::kPose, slot.id, draw));
  const Angle yaw = yaw_of(layer, slot, final_draw);
  return grounded_row(layer, format, slot, any_traits_of(layer.slots, slot), final_draw, yaw, half_turn_of(yaw));
}

/// The row of the slot `index`, which its final draw `draw` placed at `at`.
STREW_HOST_DEVICE Row row_of(const Layer& layer, const RowFormat& format, Position at, std::uint32_t index,
                             std::uint32_t draw) {
  return rows_are_flat(layer, format) ? flat_row_of(layer, format, at, index, draw)
                                      : grounded_row_of(layer, format, at, index, draw);
}

}  // namespace strew::rules
