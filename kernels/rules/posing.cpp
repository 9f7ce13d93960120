// The large functions of pose.hpp for a posed layer. The host compiles them once, and each CUDA file includes them.
#include "kernels/rules/free_pose.hpp"
#include "kernels/rules/grounded_pose.hpp"
#include "kernels/rules/shelves.hpp"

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

STREW_OUT_OF_LINE Floor floor_in_mesh(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                      std::uint32_t draw) {
  const Anchor& support = layer.slots.supports[slot.anchor];
  const BodyInSpace parent(layer.footprints, support.body, support.z, at);
  const SupportFloors floors(parent, layer.ground.skin);
  const std::uint32_t picked = pick_support_floor(layer, slot, site, at, draw, floors);
  if (picked >= floors.size()) return {};
  const bool is_too_high =
      layer.ground_constraints.choice.pick == Pick::kLowest &&
      parent.frame().own(Point3{0, 0, floors.z(picked)}).z > top_of_bottom(parent.solid(), layer.ground.skin);
  return is_too_high ? Floor{} : floors[picked];
}

/// True if the layer's children stand upright on a shelf, and so may be refused by their outlines alone.
STREW_HOST_DEVICE bool stands_upright_on_shelves(const Layer& layer) {
  return !layer.posing.floats && !layer.static_constraints.pinned && (layer.mix.empty() || layer.posing.rests);
}

STREW_HOST_DEVICE bool has_no_room_on_shelf(const Layer& layer, const Slot& slot, const Candidate& candidate,
                                            const Floor& floor) {
  const ShelvesAbout shelves(layer, slot, candidate.at);
  Body body = body_of(layer.footprints, candidate);
  body.ground = floor.slant.z;
  const Shelf* shelf = shelves.under(body);
  return shelf != nullptr && shelves.has_no_room_for(*shelf, body);
}

STREW_HOST_DEVICE std::uint16_t stance_in(const Layer& layer, const Slot& slot, std::uint32_t asset,
                                          std::uint32_t attempt) {
  const Span<Share> own = layer.posing.of_asset(asset);
  const std::uint32_t word =
      own.size > 1 ? random_words(layer.slots.key, Stream::kRest, slot.id, attempt / kAttemptsInAStance).a : 0;
  return static_cast<std::uint16_t>(
      own[first_past(own.size, [&](std::uint32_t i) { return own[i].last_ticket >= word; })].footprint);
}

/// As `rise_to_rest`. A child with all its feet on a shelf stays there.
STREW_HOST_DEVICE double rise_of_child(const Layer& layer, const GroundedPose& grounded) {
  const Body& body = grounded.body;
  const Slot slot{.cell_origin = {}, .anchor = grounded.floor.word - 1};
  const Anchor& support = layer.slots.supports[slot.anchor];
  const ShelvesAbout shelves(layer, slot, body.at);
  const Shelf* shelf = shelves.under(body);
  if (shelf != nullptr && shelves.holds_feet(shelf->clear, body)) return 0;
  return rise_to_rest(BodyInSpace(layer.footprints, body, grounded.z - grounded.clearance, body.at),
                      BodyInSpace(layer.footprints, support.body, support.z, body.at), layer.ground.skin,
                      layer.posing.rests);
}

/// Drops a body that stands on the plane of one of its parent's floors onto the floors themselves. `sunk` is then how
/// far it is under where it would rest, and `gap` is infinite if there is nothing to rest on.
STREW_HOST_DEVICE void settle(const Layer& layer, const Grounding& grounding, GroundedPose& grounded) {
  const double rise = rise_of_child(layer, grounded);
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
  const Position on_face = point_in_zone(layer.slots, 0, on_own_faces(layer.slots, slot, words));
  if (!layer.posing.leaves_faces) return {on_face};
  // The pivot follows from the body. Where the body also follows from the pivot, by its species or its scale, the two
  // are iterated until they agree.
  constexpr int kMaxIterations = 24;
  const Floor floor = floor_on_faces(layer.slots, on_own_faces(layer.slots, slot, words));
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

STREW_ENTRY_POINT Aim aim_over_floors(const Layer& layer, const Body& parent, Words words) {
  const Vec<double> own = point_over_floors(layer, layer.footprints.solids[parent.footprint], words);
  const Vec<double> facing = convert<double>(parent.facing) * static_cast<double>(parent.scale);
  return {parent.at + nearest_ticks(facing * own.x + left_of(facing) * own.y)};
}

STREW_ENTRY_POINT std::uint32_t next_hopeful_attempt(const Layer& layer, const Slot& slot, Traits traits,
                                                     std::uint32_t attempt) {
  const Slots& slots = layer.slots;
  if (slots.request != Request::kOnTop || !stands_in_mesh(layer, slot) || !stands_upright_on_shelves(layer) ||
      !layer.mix.empty() || is_masked(layer) || slots.facing.to != Facing::To::kNothing)
    return attempt;
  const Body& parent = slots.supports[slot.anchor].body;
  // Far more than a draw's rounding to ticks and floats can move it.
  const double room = 8 / kTicksPerUnit + 1e-4 * static_cast<double>(outer_radius(layer.footprints, parent));
  ShelvesAbout shelves(layer, slot, parent.at);
  Body body{.at = {}, .scale = traits.scale, .footprint = stance_in(layer, slot, traits.footprint, attempt)};
  for (; attempt < attempt_budget(layer); ++attempt) {
    if (attempt % kAttemptsInAStance == 0) body.footprint = stance_in(layer, slot, traits.footprint, attempt);
    const Words words = random_words(slots.key, Stream::kPose, slot.id, attempt);
    shelves.aim(words);
    const Shelf* shelf = shelves.picked(room);
    if (shelf == nullptr) break;
    if (shelves.is_too_near_fence(*shelf, body, room)) continue;
    body = body_of(layer.footprints, Candidate{{}, 0, slots.yaw.drawn_by(words.d), body.scale, body.footprint});
    if (!shelves.has_no_room_for(*shelf, body, room)) break;
  }
  return attempt;
}

STREW_ENTRY_POINT Floor floor_in_space(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                       std::uint32_t draw) {
  const Slots& slots = layer.slots;
  if (!slots.faces.empty())
    return floor_on_faces(slots, on_own_faces(slots, slot, random_words(slots.key, Stream::kPose, slot.id, draw)));
  const Anchor& support = slots.supports[slot.anchor];
  const ShelvesAbout shelves(layer, slot, at);
  if (shelves.is_beyond_floors()) return {};
  const Shelf* shelf = shelves.picked();
  Floor floor = shelf != nullptr
                    ? Floor{.slant = {shelves.z_of(*shelf), {}}, .found = true, .on_deck = true, .on_top = true}
                    : floor_in_mesh(layer, slot, site, at, draw);
  floor.part = support.part;
  floor.surface = support.surface;
  floor.word = layer.posing.floats ? word_of_free_draw(slots, slot, draw) : slot.anchor + 1;
  return floor;
}

STREW_ENTRY_POINT Candidate in_its_stance(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                                          Candidate candidate) {
  const Posing& posing = layer.posing;
  const std::uint32_t asset = asset_footprint_of(layer.footprints, candidate.footprint);
  candidate.footprint = stance_in(layer, slot, asset, attempt_of(final_draw.draw));
  if (final_draw.floor.on_top && stands_upright_on_shelves(layer) &&
      has_no_room_on_shelf(layer, slot, candidate, final_draw.floor))
    candidate.veto = Reason::kZone;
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
