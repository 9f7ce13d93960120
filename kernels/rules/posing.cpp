// The large functions of pose.hpp for a posed layer. The host compiles them once, and each CUDA file includes them.
#include "kernels/rules/free_pose.hpp"
#include "kernels/rules/grounded_pose.hpp"
#include "kernels/rules/support_floors.hpp"

namespace strew::rules {
namespace {

/// A slot keeps its stance for so many attempts, so that a crowd favours none. Then it may try another.
constexpr std::uint32_t kAttemptsInAStance = 32;

/// Which of a parent's floors a draw takes, from the top. None is past the last.
STREW_HOST_DEVICE std::uint32_t pick_support_floor(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                                   std::uint32_t draw, const SupportFloors& floors) {
  const FloorChoice& choice = layer.ground_constraints.choice;
  if (choice.pick == Pick::kLowest) return floors.size() - 1;
  if (choice.pick == Pick::kNumbered) {
    const std::uint32_t index =
        site != nullptr ? site->level
                        : level_from(choice, random_words(layer.slots.key, Stream::kLevel, slot.id, draw).a);
    return floors.size() - 1 - choice.numbers[index];
  }
  if (layer.slots.request == Request::kOnTop) return 0;
  // Beside its parent, a child keeps to a floor that could be the parent's own.
  const Body& parent = layer.slots.anchors[slot.anchor].body;
  double nearest =
      kSkinsInAStep * layer.ground.skin + length(to_units<double>(at - parent.at)) * kMaxSupportSteepness / 2;
  if (layer.footprints.list[parent.footprint].is_free) nearest = kInfinity;
  std::uint32_t picked = floors.size();
  for (std::uint32_t i = 0; i < floors.size(); ++i) {
    if (std::fabs(floors.z(i) - parent.ground) >= nearest) continue;
    nearest = std::fabs(floors.z(i) - parent.ground);
    picked = i;
  }
  return picked;
}

/// Drops a body that stands on the plane of one of its parent's floors onto the floors themselves. `sunk` is then how
/// far it is under where it would rest, and `gap` is infinite if there is nothing to rest on.
STREW_HOST_DEVICE void settle(const Layer& layer, const Grounding& grounding, GroundedPose& grounded) {
  const Anchor& support = layer.slots.supports[grounded.floor.word - 1];
  const Position at = grounded.body.at;
  const double on_plane = grounded.z - grounded.clearance;
  const double rise = rise_to_rest(BodyInSpace(layer.footprints, grounded.body, on_plane, at),
                                   BodyInSpace(layer.footprints, support.body, support.z, at), layer.ground.skin);
  if (rise == -kInfinity) {
    grounded.gap = kInfinity;
    return;
  }
  if (rise != 0 && !grounding.by_pivot && !grounding.embed) {
    grounded.z += rise;
    grounded.clearance += rise;
    set_heights(layer.footprints, grounded);
  }
  grounded.sunk = rise - grounded.clearance;
}

}  // namespace

STREW_ENTRY_POINT Aim aim_on_faces(const Layer& layer, const Slot& slot, Words words, std::uint32_t draw) {
  const Position on_face = point_in_zone(layer.slots, 0, words);
  if (!layer.posing.leaves_faces) return {on_face};
  // The pivot follows from the body. Where the body also follows from the pivot, by its species or its scale, the two
  // are iterated until they agree.
  constexpr int kMaxIterations = 24;
  const Floor floor = floor_on_faces(layer.slots, words);
  const Traits traits = traits_of(layer.slots, slot);
  Position at = on_face;
  STREW_ROLLED
  for (int i = 0; i < kMaxIterations; ++i) {
    const Candidate candidate = varied_candidate(layer, slot, traits, {at, words, draw, floor});
    const Hold hold = hold_of(layer, candidate.footprint, floor);
    const double offset = offset_from_face(hold, base_of(layer.footprints, candidate.footprint, candidate.scale));
    const Position pivot = on_face + nearest_ticks(hold.axis.plan() * offset);
    if (layer.mix.empty()) return {pivot};
    if (length(to_units<double>(pivot - at)) <= 1e-6 * std::fabs(offset) + 2 / kTicksPerUnit) return {at};
    at = pivot;
  }
  return {to_ticks({kNowhere, 0})};
}

STREW_ENTRY_POINT Floor floor_in_space(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                       std::uint32_t draw) {
  const Slots& slots = layer.slots;
  if (!slots.faces.empty()) return floor_on_faces(slots, random_words(slots.key, Stream::kPose, slot.id, draw));
  const Anchor& support = slots.supports[slot.anchor];
  const SupportFloors floors(BodyInSpace(layer.footprints, support.body, support.z, at), layer.ground.skin);
  const std::uint32_t picked = pick_support_floor(layer, slot, site, at, draw, floors);
  if (picked >= floors.size()) return {};
  Floor floor = floors[picked];
  floor.part = support.part;
  floor.surface = support.surface;
  floor.word = layer.posing.floats ? word_of_free_draw(slots, slot, draw) : slot.anchor + 1;
  return floor;
}

STREW_ENTRY_POINT Candidate in_its_stance(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                                          Candidate candidate) {
  const Posing& posing = layer.posing;
  const std::uint32_t asset = asset_footprint_of(layer.footprints, candidate.footprint);
  const Span<Share> own = posing.of_asset(asset);
  const std::uint32_t word =
      own.size > 1
          ? random_words(layer.slots.key, Stream::kRest, slot.id, attempt_of(final_draw.draw) / kAttemptsInAStance).a
          : 0;
  candidate.footprint = static_cast<std::uint16_t>(
      own[first_past(own.size, [&](std::uint32_t i) { return own[i].last_ticket >= word; })].footprint);
  if (!posing.rests || candidate.veto != Reason::kNone || layer.static_constraints.pinned) return candidate;
  const bool is_bedded = layer.mix.empty() ? layer.ground_constraints.grounding.embed : layer.mix.of(asset).embed;
  if (!is_bedded && length(final_draw.floor.slant.gradient) >
                        static_cast<double>(layer.footprints.solids[candidate.footprint].max_steepness))
    candidate.veto = Reason::kSlope;
  return candidate;
}

STREW_ENTRY_POINT GroundedPose posed_on(const Layer& layer, const Body& upright, const Floor& floor) {
  if (layer.footprints.list[upright.footprint].is_free) return free_pose(layer, upright, floor);
  const Grounding grounding = layer.mix.empty() ? layer.ground_constraints.grounding : grounding_of(layer, upright);
  GroundedPose grounded = stand(layer.footprints, layer.ground, grounding, upright, floor, true);
  if (floor.word > 0 && !layer.pair_constraint.is_free) settle(layer, grounding, grounded);
  return grounded;
}

}  // namespace strew::rules
