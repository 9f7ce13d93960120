// The large functions of pose.hpp. The host compiles them once, and each CUDA file includes them.
#include "kernels/rules/pose.hpp"

#include "kernels/geometry/nearest.hpp"
#include "kernels/rules/floor_lookup.hpp"
#include "kernels/rules/free_pose.hpp"
#include "kernels/rules/grounded_pose.hpp"

namespace strew::rules {
namespace {

STREW_HOST_DEVICE Candidate candidate_of(const Layer& layer, const Slot& slot, Traits traits,
                                         const FinalDraw& final_draw, Angle yaw) {
  return {final_draw.at, slot.index, yaw, traits.scale, traits.footprint, priority_from(layer.slots, final_draw.words)};
}

}  // namespace

STREW_ENTRY_POINT Aim aim_on_top(const Layer& layer, const Body& parent, Words words) {
  const Footprints& footprints = layer.footprints;
  if (layer.posing.applies() && parent.upright() && !footprints.solids[parent.footprint].shelves.empty())
    return aim_over_floors(layer, parent, words);
  const Section top = top_face_of(footprints, parent);
  const Vec<double> low{top.furthest({-1, 0}).x, top.furthest({0, -1}).y};
  const Vec<double> size = Vec<double>{top.furthest({1, 0}).x, top.furthest({0, 1}).y} - low;
  const Vec<double> point = low + Vec<double>{size.x * fraction_of(words.b), size.y * fraction_of(words.c)};
  return {parent.at + nearest_ticks(top.offset(point)), top.holds(point, 0)};
}

STREW_ENTRY_POINT Floor floor_for(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                  std::uint32_t draw) {
  if (layer.posing.applies() && (!layer.slots.faces.empty() || stands_in_mesh(layer, slot)))
    return floor_in_space(layer, slot, site, at, draw);
  Floor floor = look_up_floor(layer, slot, site, at, draw,
                              [&](const FloorChoice& choice, const FloorWish& wish, FloorClass /*known*/) {
                                return choose_floor(layer.ground, choice, at, wish);
                              });
  if (layer.posing.floats) floor.word = word_of_free_draw(layer.slots, slot, draw);
  return floor;
}

STREW_ENTRY_POINT Floor floor_of(const Layer& layer, const DrawnCandidate& drawn) {
  const FloorChoice& choice = layer.ground_constraints.choice;
  if (choice.sheet != FloorChoice::kSeveral && layer.slots.supports.empty() && layer.site_choices.empty() &&
      !layer.posing.floats)
    return floor_of_sheet(layer.ground, choice.sheet, drawn.candidate.at);
  const Slot slot = any_slot_at(layer.slots, drawn.candidate.slot);
  return floor_for(layer, slot, site_of(layer.slots, slot, drawn.attempt()), drawn.candidate.at, drawn.draw);
}

STREW_ENTRY_POINT FinalDraw final_draw_of(const Layer& layer, const Slot& slot, std::uint32_t draw, Words words) {
  assert(layer.slots.redraws <= kMaxRedraws);
  const Site* site = site_of(layer.slots, slot, attempt_of(draw));
  while (true) {
    const Aim aim = any_aim_of(layer, slot, site, words, draw);
    const Floor floor = floor_for(layer, slot, site, aim.at, draw);
    if (site != nullptr || redraw_of(draw) >= layer.slots.redraws ||
        (aim.hit && floor.found && passes_mask(layer, slot, aim.at, floor, draw))) {
      return {aim.at, words, draw, floor};
    }
    draw += kNextRedraw;
    words = random_words(layer.slots.key, Stream::kPose, slot.id, draw);
  }
}

STREW_ENTRY_POINT Vec<double> way_to_face(const Layer& layer, const Slot& slot, Position at, const Floor& floor) {
  const Facing& facing = layer.slots.facing;
  if (facing.to == Facing::To::kPoint) return facing.point - to_units<double>(at);
  if (facing.to == Facing::To::kParent) return to_units<double>(layer.slots.anchors[slot.anchor].body.at - at);
  if (facing.to == Facing::To::kRegion) return way_to_nearest(facing.outline, at);
  const HeightInterval interval{floor.slant.z, floor.slant.z, floor.slant.z, floor.on_deck};
  return way_to_nearest(facing.bodies, at, interval, layer.ground.level_gap);
}

STREW_ENTRY_POINT GroundedPose grounded_on(const Layer& layer, const Body& upright, const Floor& floor, bool sink) {
  if (!floor.found) return {.body = upright, .floor = floor, .lean = {}};
  if (layer.posing.applies()) return posed_on(layer, upright, floor);
  if (!layer.mix.empty())
    return stand(layer.footprints, layer.ground, grounding_of(layer, upright), upright, floor, sink);
  return stand(layer.footprints, layer.ground, layer.ground_constraints.grounding, upright, floor, sink);
}

STREW_ENTRY_POINT Pose pose_of(const Layer& layer, const Slot& slot, Traits traits, std::uint32_t draw, bool whole) {
  const FinalDraw final_draw =
      final_draw_of(layer, slot, draw, random_words(layer.slots.key, Stream::kPose, slot.id, draw));
  const Candidate candidate = varies(layer)
                                  ? varied_candidate(layer, slot, traits, final_draw)
                                  : candidate_of(layer, slot, traits, final_draw, yaw_of(layer, slot, final_draw));
  return {slot, candidate,
          grounded_on(layer, body_of(layer.footprints, candidate), final_draw.floor,
                      whole || layer.ground_constraints.heights_matter),
          final_draw.draw};
}

STREW_ENTRY_POINT DrawnCandidate candidate_of_final_draw(const Layer& layer, const Slot& slot, Traits traits,
                                                         std::uint32_t draw, Words words) {
  const Site* site = site_of(layer.slots, slot, attempt_of(draw));
  FinalDraw final_draw{any_aim_of(layer, slot, site, words, draw).at, words, draw, {}};
  if (varies(layer)) {
    final_draw.floor = floor_for(layer, slot, site, final_draw.at, draw);
    return {varied_candidate(layer, slot, traits, final_draw), draw};
  }
  if (layer.footprints.list[traits.footprint].form == Form::kRound)
    return {candidate_of(layer, slot, traits, final_draw, 0), draw};
  if (layer.slots.facing.to == Facing::To::kNearest)
    final_draw.floor = floor_for(layer, slot, site, final_draw.at, draw);
  return {candidate_of(layer, slot, traits, final_draw, yaw_of(layer, slot, final_draw)), draw};
}

STREW_ENTRY_POINT Body standing_body(const Layer& layer, const DrawnCandidate& drawn, bool sink) {
  const Body upright = body_of(layer.footprints, drawn.candidate);
  return grounded_on(layer, upright, floor_of(layer, drawn), sink).body;
}

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/rules/posing.cpp"     // NOLINT(bugprone-suspicious-include)
#include "kernels/rules/variation.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
