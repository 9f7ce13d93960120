// The pose of a free body: one that floats over its floor, or stands on a face at any angle.
#pragma once

#include "kernels/geometry/body_in_space.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::rules {

STREW_HOST_DEVICE std::uint32_t word_of_free_draw(const Slots& slots, const Slot& slot, std::uint32_t draw) {
  return random_words(slots.key, Stream::kFloat, slot.id, draw).a;
}

/// A unit vector.
STREW_HOST_DEVICE Point3 normal_of(const Floor& floor) {
  const Point3 up = at_height(-floor.slant.gradient, 1);
  return up * ((floor.faces_down ? -1 : 1) / length(up));
}

/// The words of a draw on faces. Each slot of a `fill` keeps to its own share of their area, as it would to a cell.
STREW_HOST_DEVICE Words on_own_faces(const Slots& slots, const Slot& slot, Words words) {
  if (slots.saturates) words.a = low_word(((std::uint64_t{slot.index} << 32) | words.a) / slots.count);
  return words;
}

/// The face that a draw falls on, at that point. `words` are the draw's.
STREW_HOST_DEVICE Floor floor_on_faces(const Slots& slots, Words words) {
  const Patch& patch = patch_in_zone(slots, 0, words);
  const FacePatch& face = slots.faces[static_cast<std::uint32_t>(&patch - slots.patches.data)];
  return {.slant = {face.z + dot(face.rises, steps_in(patch, words)), face.gradient},
          .part = face.part,
          .surface = face.surface,
          .found = patch.triangle,
          .faces_down = face.faces_down,
          .word = words.b ^ words.c};
}

/// A free body's `lean`, for this unit axis. Straight down is a half turn about x.
STREW_HOST_DEVICE Vec<double> free_lean(Point3 axis) {
  const double aside = length(axis.plan());
  if (aside < 1e-9) return axis.z > 0 ? Vec<double>{} : Vec<double>{0, -1};
  // The cosine and the sine of half the tilt, times one factor, by whichever form loses no digits.
  const Vec<double> half = axis.z > 0 ? Vec<double>{1 + axis.z, aside} : Vec<double>{aside, 1 - axis.z};
  return axis.plan() * (half.y / (length(half) + half.x) / aside);
}

/// How a free body is held: its species' settings, and its unit axis.
struct Hold {
  Grounding grounding;
  Point3 axis;
};

/// For a body that does not tumble.
STREW_HOST_DEVICE Hold hold_of(const Layer& layer, std::uint16_t footprint, const Floor& floor) {
  // A lean and a depth are drawn by place, but here the place follows from them. The draw's word stands in for it.
  Hold hold{layer.mix.empty() ? layer.ground_constraints.grounding
                              : grounding_of(layer, {.at = {floor.word, 0}, .footprint = footprint}),
            normal_of(floor)};
  if (hold.grounding.align < 1) {
    const double aside = length(hold.axis.plan());
    const Vec<double> way =
        direction<double>(static_cast<Angle>(hold.grounding.align * angle_of({hold.axis.z, aside})));
    hold.axis = at_height(aside > 0 ? hold.axis.plan() * (way.y / aside) : Vec<double>{0, -way.y}, way.x);
  }
  const Vec<double> tilt = hold.grounding.tilt;
  if (tilt.x != 0 || tilt.y != 0)
    hold.axis = axes_of(tilt_of(free_lean(hold.axis), true)) * at_height(tilt, rise_of(tilt));
  return hold;
}

/// From an asset's pivot down to its base, at this scale. Negative if the base is under the pivot.
STREW_HOST_DEVICE double base_of(const Footprints& footprints, std::uint16_t footprint, float scale) {
  return footprints.list[asset_footprint_of(footprints, footprint)].bottom * static_cast<double>(scale);
}

/// How far along its axis a body's pivot is from the point of the face that it stands on.
STREW_HOST_DEVICE double offset_from_face(const Hold& hold, double base) {
  return (hold.grounding.by_pivot ? 0 : -base) - hold.grounding.depth;
}

STREW_HOST_DEVICE GroundedPose free_pose(const Layer& layer, const Body& upright, const Floor& floor) {
  const Posing& posing = layer.posing;
  const Words words = posing.floats ? random_words(layer.slots.key, Stream::kStance, floor.word, 1) : Words{};
  Hold hold{layer.ground_constraints.grounding, {}};
  if (posing.tumbles) {
    // An even axis and an even yaw make an even rotation.
    const double z = 1 - 2 * fraction_of(words.a);
    hold.axis = at_height(direction<double>(words.b) * std::sqrt(1 - z * z), z);
  } else {
    hold = hold_of(layer, upright.footprint, floor);
  }
  GroundedPose grounded{.body = upright, .floor = floor, .lean = free_lean(hold.axis)};
  grounded.body.lean = convert<float>(grounded.lean);
  if (posing.floats) {
    grounded.clearance = posing.lift.drawn_by(words.c);
    grounded.z = floor.slant.z + grounded.clearance;
    if (!hold.grounding.by_pivot)
      grounded.z += BodyInSpace(layer.footprints, grounded.body, 0, upright.at).mesh().reach_along({0, 0, -1});
  } else {
    const double base = base_of(layer.footprints, upright.footprint, upright.scale);
    grounded.clearance = offset_from_face(hold, base) + base;
    grounded.z = floor.slant.z + hold.axis.z * offset_from_face(hold, base);
  }
  grounded.body.ground = grounded.z;
  return grounded;
}

}  // namespace strew::rules
