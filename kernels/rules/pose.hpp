// One attempt of a slot of any kind: where it is drawn, which floor it takes, and how it stands there.
//
// A candidate takes several forms, each of which follows from its slot and its draw. `Candidate` is a position, yaw,
// scale and footprint in plan. `DrawnCandidate` adds the number of the draw, from which the rest can be made again.
// `PosedCandidate` has the body that the narrow phase tests. Each engine's `QuantizedCandidate` is rounded for its
// broad phase.
#pragma once

#include "kernels/geometry/section.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::rules {

/// An attempt that misses its ground is *redrawn*, by rejection sampling. A *draw* is numbered by its attempt in the
/// low bits, and by its redraw in the high bits. `draw_candidate` and `pose_of` go on from any draw until one hits, so
/// a bare attempt is a valid draw for them.
constexpr int kRedrawShift = 21;
constexpr std::uint32_t kMaxRedraws = (1U << (32 - kRedrawShift)) - 1;
constexpr std::uint32_t kNextRedraw = 1U << kRedrawShift;

/// An attempt that is made again so many times the expected number all but never ends in a miss.
constexpr std::uint32_t kRedraws = 16;

STREW_HOST_DEVICE std::uint32_t attempt_of(std::uint32_t draw) { return draw % kNextRedraw; }
STREW_HOST_DEVICE std::uint32_t redraw_of(std::uint32_t draw) { return draw >> kRedrawShift; }

/// Everything about one attempt of a slot.
struct Pose {
  Slot slot;
  Candidate candidate;
  GroundedPose grounded;  // Upright at no height, if the attempt found no floor.
  std::uint32_t draw = 0;
};

STREW_HOST_DEVICE std::uint64_t child_id(const Slots& slots, std::uint32_t anchor, std::uint32_t index) {
  assert(index < slots.anchors[anchor].end_slot && (anchor == 0 || index >= slots.anchors[anchor - 1].end_slot));
  return slots.anchors[anchor].first_id + (index - (anchor > 0 ? slots.anchors[anchor - 1].end_slot : 0));
}

STREW_HOST_DEVICE Slot any_slot_at(const Slots& slots, std::uint32_t index) {
  if (slots.request == Request::kCount || slots.in_cells()) return slot_at(slots, index);
  Slot slot = count_slot(slots, index);
  if (slots.request == Request::kSites) {
    slot.id = slots.sites[index].id;
    slot.anchor = slots.sites[index].anchor;
  } else {
    slot.anchor = slots.anchor_of[index];
    slot.id = child_id(slots, slot.anchor, index);
  }
  if (slot.anchor != kNoAnchor) slot.zone = slots.anchors[slot.anchor].zone;
  return slot;
}

/// The drawn traits, with any that the slot's site gives in their place.
STREW_HOST_DEVICE Traits as_listed(const Slots& slots, std::uint32_t index, Traits base) {
  if (slots.request != Request::kSites) return base;
  const Site& site = slots.sites[index];
  return {site.has(Site::kScale) ? site.scale : base.scale,
          site.has(Site::kFootprint) ? site.footprint : base.footprint};
}

STREW_HOST_DEVICE Traits any_traits_of(const Slots& slots, const Slot& slot) {
  return as_listed(slots, slot.index, traits_of(slots, slot));
}

/// The site that this attempt draws from, if any.
STREW_HOST_DEVICE const Site* site_of(const Slots& slots, const Slot& slot, std::uint32_t attempt) {
  if (slots.request != Request::kSites || (slots.retries_roam && attempt > 0)) return nullptr;
  return slots.sites[slot.index].has(Site::kAt) ? &slots.sites[slot.index] : nullptr;
}

/// A point of a ring about the origin, uniform by area, and a few ticks inside both edges.
STREW_HOST_DEVICE Position in_ring(double min_radius, double max_radius, Words words) {
  const double inset = min(4 / kTicksPerUnit + 1e-8 * max_radius, (max_radius - min_radius) / 2);
  const double radius =
      std::sqrt(min_radius * min_radius + fraction_of(words.b) * (max_radius * max_radius - min_radius * min_radius));
  return nearest_ticks(direction<double>(words.c) * clamped(radius, min_radius + inset, max_radius - inset));
}

STREW_HOST_DEVICE const Anchor* support_of(const Slots& slots, const Slot& slot) {
  if (slots.supports.empty() || slot.anchor == kNoAnchor) return nullptr;
  return slots.supports[slot.anchor].body.serial == kNoBody ? nullptr : &slots.supports[slot.anchor];
}

STREW_HOST_DEVICE Section top_face_of(const Footprints& footprints, Body parent) {
  const double height = footprints.list[parent.footprint].top;
  parent.footprint = static_cast<std::uint16_t>(footprints.list[parent.footprint].top_face);
  return {footprints, parent, height};
}

/// Where a draw falls in plan, and whether that is on what it draws from.
struct Aim {
  Position at;
  bool hit = true;
};

STREW_ENTRY_POINT Aim aim_on_top(const Layer& layer, const Body& parent, Words words);

/// For an upright parent that has floors of its own.
STREW_ENTRY_POINT Aim aim_over_floors(const Layer& layer, const Body& parent, Words words);

/// For a posed layer: the first attempt from this one on that does not plainly lack room in its parent.
STREW_ENTRY_POINT std::uint32_t next_hopeful_attempt(const Layer& layer, const Slot& slot, Traits traits,
                                                     std::uint32_t attempt);

/// For a layer with no tracks and no faces.
STREW_INLINE Aim aim_of(const Layer& layer, const Slot& slot, const Site* site, Words words, std::uint32_t draw) {
  const Slots& slots = layer.slots;
  if (site != nullptr)
    return {nearest_ticks(site->at) + (slots.jitter > 0 ? in_ring(0, slots.jitter, words) : Position{})};
  if (slots.request == Request::kOnTop) return aim_on_top(layer, slots.anchors[slot.anchor].body, words);
  if (slots.request == Request::kAround) {
    if (slots.has_sector) words.c = slots.anchors[slot.anchor].yaw + slots.sector.drawn_by(words.c);
    return {slots.anchors[slot.anchor].body.at + in_ring(slots.min_radius, slots.max_radius, words)};
  }
  return {position_from(slots, slot, words, draw)};
}

/// For a layer with tracks. A footprint that cannot keep its `gap` there is aimed at `kNowhere`.
STREW_ENTRY_POINT Aim aim_along(const Layer& layer, const Slot& slot, Words words, std::uint32_t draw);

/// For a layer that is on faces: where the pivot is, which may be off the face.
STREW_ENTRY_POINT Aim aim_on_faces(const Layer& layer, const Slot& slot, Words words, std::uint32_t draw);

STREW_INLINE Aim any_aim_of(const Layer& layer, const Slot& slot, const Site* site, Words words, std::uint32_t draw) {
  if (layer.slots.tracks.empty() && layer.slots.faces.empty()) return aim_of(layer, slot, site, words, draw);
  return layer.slots.faces.empty() ? aim_along(layer, slot, words, draw) : aim_on_faces(layer, slot, words, draw);
}

/// The level that the `kLevel` word picks for a draw that has no site. A draw that names a missing level misses, so
/// that floors are drawn from evenly by area.
STREW_HOST_DEVICE std::uint32_t level_from(const FloorChoice& choice, std::uint32_t word) {
  return low_word(scaled(word, choice.numbers.size));
}

STREW_ENTRY_POINT Floor floor_for(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                  std::uint32_t draw);

/// True if the layer's draws fall here and there on one heightmap that is too large for the nearer caches.
STREW_HOST_DEVICE bool floors_need_fetching(const Layer& layer) {
  constexpr std::uint32_t kCachedPixels = 1 << 17;
  const std::uint32_t sheet = layer.ground_constraints.choice.sheet;
  return layer.slots.request == Request::kCount && sheet != FloorChoice::kSeveral &&
         layer.ground.surfaces[sheet].heights.values.size > kCachedPixels;
}

/// Prefetches the floor at a point, for a layer whose `floors_need_fetching`.
STREW_INLINE void fetch_floor(const Layer& layer, Position at) {
  const Raster& heights = layer.ground.surfaces[layer.ground_constraints.choice.sheet].heights;
  if (holds(heights.bounds, at)) fetch_cell(heights, chart_at(heights.map, to_units<double>(at)).pixel);
}

/// A counter for random words that go by the place, and not by the slot.
STREW_HOST_DEVICE std::uint64_t counter_of(Position at) {
  return static_cast<std::uint64_t>(at.x) ^ (static_cast<std::uint64_t>(at.y) << 32);
}

/// The counter of a draw's `kMask` words. A cell's slot keeps one threshold, so that a thin mask costs it no retries.
/// Any other draw has its own.
STREW_HOST_DEVICE std::uint64_t mask_counter(const Slots& slots, std::uint64_t id, Position at) {
  return slots.in_cells() ? id : counter_of(at);
}

/// A ranked slot passes a mask where the density that is left is above its rank.
STREW_HOST_DEVICE double threshold_of_rank(const Slots& slots, std::uint32_t rank) {
  return rank * slots.ranks.per_rank;
}

/// `passes_mask` for a layer that has strata, given the mask's chance. An attempt's last redraw passes wherever any
/// draw could.
STREW_ENTRY_POINT bool passes_strata(const Layer& layer, const Slot& slot, Position at, const Floor& floor,
                                     std::uint32_t draw, double chance);

/// The draw of `has_room`, which tries a place for a site.
constexpr std::uint32_t kTrialDraw = kMaxRedraws << kRedrawShift;

/// A packed layer follows its mask by the choice of its sites, so those pass wherever the mask is above 0.
STREW_HOST_DEVICE bool is_packed_site(const Slots& slots, std::uint32_t index, std::uint32_t draw) {
  return slots.retries_roam && attempt_of(draw) == 0 && (draw == kTrialDraw || slots.sites[index].has(Site::kAt));
}

/// `floor` is needed only if the layer's `mask_reads_floor`.
STREW_HOST_DEVICE bool passes_mask(const Layer& layer, const Slot& slot, Position at, const Floor& floor,
                                   std::uint32_t draw) {
  const Slots& slots = layer.slots;
  if (slots.strata.applies)
    return passes_strata(layer, slot, at, floor, draw,
                         chance_of(layer.fields, layer.footprints, layer.ground_constraints.mask, at, floor));
  if (layer.ground_constraints.mask.empty()) return true;
  const double threshold = slots.is_ranked() ? threshold_of_rank(slots, slot.rank)
                           : is_packed_site(slots, slot.index, draw)
                               ? 0
                               : fraction_of(random_words(slots.key, Stream::kMask, counter_of(at), 0).a);
  return chance_of(layer.fields, layer.footprints, layer.ground_constraints.mask, at, floor, threshold) > threshold;
}

/// The draw that an attempt ends with.
struct FinalDraw {
  Position at;
  Words words;
  std::uint32_t draw = 0;
  Floor floor;
};

/// Redraws until a draw finds a floor and passes the mask, or the redraws run out. `words` are the words of `draw`.
STREW_ENTRY_POINT FinalDraw final_draw_of(const Layer& layer, const Slot& slot, std::uint32_t draw, Words words);

/// The direction from which the yaw of a layer that faces something is measured. Only `Facing::To::kNearest` reads
/// `floor`.
STREW_ENTRY_POINT Vec<double> way_to_face(const Layer& layer, const Slot& slot, Position at, const Floor& floor);

/// The yaw of a draw from this range, in a layer with no tracks.
STREW_HOST_DEVICE Angle yaw_of(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                               const YawRange& range) {
  const Angle base = range.drawn_by(final_draw.words.d);
  const Site* site = site_of(layer.slots, slot, attempt_of(final_draw.draw));
  if (site != nullptr && site->has(Site::kYaw)) return site->yaw + (site->anchor == kNoAnchor ? 0 : base);
  if (layer.slots.facing.to == Facing::To::kNothing)
    return base + (site != nullptr && site->has(Site::kHeading) ? site->yaw : 0);
  return base + angle_of(way_to_face(layer, slot, final_draw.at, final_draw.floor));
}

STREW_HOST_DEVICE Angle yaw_of(const Layer& layer, const Slot& slot, const FinalDraw& final_draw) {
  return yaw_of(layer, slot, final_draw, layer.slots.yaw);
}

/// The candidate of a final draw that has its floor, in a layer that `varies`. `traits` are the slot's.
STREW_ENTRY_POINT Candidate varied_candidate(const Layer& layer, const Slot& slot, Traits traits,
                                             const FinalDraw& final_draw);

/// How one body of a layer with species stands. Its lean and its depth are drawn by its place.
STREW_ENTRY_POINT Grounding grounding_of(const Layer& layer, const Body& upright);

/// `GroundedPose::lean` alone.
STREW_HOST_DEVICE Vec<double> lean_of(const Layer& layer, const Candidate& candidate, const Floor& floor) {
  return lean_on(floor, layer.mix.empty()
                            ? layer.ground_constraints.grounding
                            : grounding_of(layer, {.at = candidate.at, .footprint = candidate.footprint}));
}

/// Writes each species' weight at a draw, times its own mask, or 0 where its limits refuse it. Returns the sum of the
/// weights alone.
STREW_ENTRY_POINT double local_shares(const Layer& layer, const Slot& slot, const FinalDraw& final_draw, float* shares);

/// Whether a placed object stays, in a layer that `thins`.
STREW_ENTRY_POINT bool survives_thinning(const Layer& layer, std::uint32_t index, std::uint32_t draw);

/// Whether the slot's object stands on the floors of another's own shape.
STREW_HOST_DEVICE bool stands_in_mesh(const Layer& layer, const Slot& slot) {
  const Anchor* support = layer.posing.applies() ? support_of(layer.slots, slot) : nullptr;
  return support != nullptr && layer.footprints.solids[support->body.footprint].is_mesh;
}

/// The floor of a draw that is on faces, or `stands_in_mesh`.
STREW_ENTRY_POINT Floor floor_in_space(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                       std::uint32_t draw);

/// A posed layer's candidate, with the footprint of the way that it lies in this attempt.
STREW_ENTRY_POINT Candidate in_its_stance(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                                          Candidate candidate);

/// `grounded_on` for a posed layer.
STREW_ENTRY_POINT GroundedPose posed_on(const Layer& layer, const Body& upright, const Floor& floor);

/// Stands a body on its floor. The body stays upright at no height if the floor was not found.
STREW_ENTRY_POINT GroundedPose grounded_on(const Layer& layer, const Body& upright, const Floor& floor, bool sink);

/// With `whole`, the body is sunk even where no rule would notice: for output.
STREW_ENTRY_POINT Pose pose_of(const Layer& layer, const Slot& slot, Traits traits, std::uint32_t draw,
                               bool whole = false);

STREW_HOST_DEVICE Pose pose_of(const Layer& layer, std::uint32_t index, std::uint32_t draw, bool whole = false) {
  const Slot slot = any_slot_at(layer.slots, index);
  return pose_of(layer, slot, any_traits_of(layer.slots, slot), draw, whole);
}

/// A candidate with the number of its final draw, from which the floor and the pose follow when a rule needs them. A
/// round footprint is not turned to face anything, since no rule could tell.
struct DrawnCandidate {
  Candidate candidate;
  std::uint32_t draw = 0;

  STREW_HOST_DEVICE std::uint32_t attempt() const { return attempt_of(draw); }
};

/// The candidate of a draw that is known to be its attempt's final one. `words` are the words of `draw`.
STREW_ENTRY_POINT DrawnCandidate candidate_of_final_draw(const Layer& layer, const Slot& slot, Traits traits,
                                                         std::uint32_t draw, Words words);

/// Throws one dart: the candidate of a slot's attempt, redrawn as often as it needs.
STREW_HOST_DEVICE DrawnCandidate draw_candidate(const Layer& layer, const Slot& slot, Traits traits,
                                                std::uint32_t draw) {
  const Words words = random_words(layer.slots.key, Stream::kPose, slot.id, draw);
  if (layer.planar) return {candidate_from(layer.slots, slot, traits, words, draw), draw};
  if (redraw_of(draw) >= layer.slots.redraws) return candidate_of_final_draw(layer, slot, traits, draw, words);
  const FinalDraw final_draw = final_draw_of(layer, slot, draw, words);
  if (varies(layer)) return {varied_candidate(layer, slot, traits, final_draw), final_draw.draw};
  return candidate_of_final_draw(layer, slot, traits, final_draw.draw, final_draw.words);
}

STREW_HOST_DEVICE DrawnCandidate draw_candidate(const Layer& layer, std::uint32_t index, std::uint32_t draw) {
  const Slot slot = layer.planar ? slot_at(layer.slots, index) : any_slot_at(layer.slots, index);
  return draw_candidate(layer, slot, layer.planar ? traits_of(layer.slots, slot) : any_traits_of(layer.slots, slot),
                        draw);
}

/// As `draw_candidate`, but faster, for a draw that is known to be its attempt's final one.
STREW_HOST_DEVICE DrawnCandidate candidate_of_final_draw(const Layer& layer, std::uint32_t index, std::uint32_t draw) {
  if (layer.planar) return draw_candidate(layer, index, draw);
  const Slot slot = any_slot_at(layer.slots, index);
  return candidate_of_final_draw(layer, slot, any_traits_of(layer.slots, slot), draw,
                                 random_words(layer.slots.key, Stream::kPose, slot.id, draw));
}

/// The footprint of the asset that a slot has in an attempt, or in a final draw.
STREW_HOST_DEVICE std::uint16_t footprint_of(const Layer& layer, std::uint32_t index, std::uint32_t draw) {
  if (layer.mix.by_place)
    return asset_footprint_of(layer.footprints, draw_candidate(layer, index, draw).candidate.footprint);
  return any_traits_of(layer.slots, any_slot_at(layer.slots, index)).footprint;
}

STREW_ENTRY_POINT Floor floor_of(const Layer& layer, const DrawnCandidate& drawn);

/// A candidate's body on its floor.
STREW_ENTRY_POINT Body standing_body(const Layer& layer, const DrawnCandidate& drawn, bool sink);

/// A candidate's body as the pair constraint sees it: on its floor only if it can lean, be on another level than the
/// rest or meet them by its true shape. Only `same_level` can tell whether the body is sunk.
STREW_HOST_DEVICE Body body_of(const Layer& layer, const DrawnCandidate& drawn, bool sink = true) {
  if (layer.planar ||
      (layer.ground_constraints.max_lean == 0 && !layer.pair_constraint.stacked && !layer.pair_constraint.true_shapes))
    return body_of(layer.footprints, drawn.candidate);
  return standing_body(layer, drawn, sink && layer.pair_constraint.stacked);
}

/// A candidate as the narrow phase and the conflict resolvers need it: its body, and its place in its round's order.
struct PosedCandidate {
  Body body;
  std::uint64_t order = 0;
};

STREW_HOST_DEVICE PosedCandidate posed_candidate(const Layer& layer, const DrawnCandidate& drawn) {
  return {body_of(layer, drawn), order_of(drawn.candidate)};
}

STREW_HOST_DEVICE PosedCandidate posed_candidate(const Layer& layer, std::uint32_t index, std::uint32_t draw) {
  return posed_candidate(layer, draw_candidate(layer, index, draw));
}

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/rules/pose.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
