// What the place of a draw decides: its species, scale, yaw and spacing, and whether its slot may stand there. The host
// compiles this file once, and each CUDA file includes it.
#include "kernels/rules/context.hpp"
#include "kernels/rules/pose.hpp"
#include "kernels/rules/proximity_in_space.hpp"

namespace strew::rules {
namespace {

/// No object is smaller.
constexpr float kMinScale = 1e-6F;

/// `yaw_of` for any layer. Unless its objects face something, those on tracks turn with them.
STREW_HOST_DEVICE Angle any_yaw_of(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                                   const YawRange& range) {
  const Slots& slots = layer.slots;
  const bool follows_track = !slots.tracks.empty() && slots.facing.to == Facing::To::kNothing;
  return yaw_of(layer, slot, final_draw, range) +
         (follows_track ? point_along(slots.tracks, slot.index, final_draw.words.a).heading() : 0);
}

/// One draw of a layer, with whichever species it may turn out to be.
class SpeciesAt {
 public:
  STREW_HOST_DEVICE SpeciesAt(const Layer& layer, const Slot& slot, const FinalDraw& final_draw)
      : layer_(&layer),
        slot_(&slot),
        draw_(&final_draw),
        site_(layer.slots.request == Request::kSites ? &layer.slots.sites[slot.index] : nullptr),
        words_(random_words(layer.slots.key, Stream::kTraits, slot.id, 0)) {}

  STREW_HOST_DEVICE bool lists_its_asset() const { return site_ != nullptr && site_->has(Site::kFootprint); }

  /// The draw as one species. Its `veto` is set if it has no size or spacing here.
  STREW_OUT_OF_LINE Candidate as(const Species& species) const {
    const Slots& slots = layer_->slots;
    const PairConstraint& pair = layer_->pair_constraint;
    Candidate candidate{.at = draw_->at,
                        .slot = slot_->index,
                        .yaw = any_yaw_of(*layer_, *slot_, *draw_, species.yaw),
                        .footprint = species.footprint,
                        .priority = priority_from(slots, draw_->words)};
    if (site_ != nullptr && site_->has(Site::kScale)) {
      candidate.scale = site_->scale;
    } else {
      const double scale = scale_from(species.min_scale, species.max_scale, words_.b) * value(species.scale_by);
      candidate.scale = static_cast<float>(clamped<double>(scale, slots.min_scale, slots.max_scale));
      if (!(scale >= double{kMinScale})) candidate.veto = Reason::kMask;
    }
    if (layer_->posing.applies()) candidate = in_its_stance(*layer_, *slot_, *draw_, candidate);
    if (!pair.varies()) return candidate;
    const double spacing = species.spacing * value(species.spacing_by);
    const float widest = pair.spacing();
    candidate.spacing = static_cast<float>(clamped<double>(spacing, widest * pair.min_share, widest));
    if (slots.saturates && !(spacing >= 0.999 * widest * pair.min_share)) candidate.veto = Reason::kMask;
    return candidate;
  }

  /// The first of the species' own limits that it breaks here.
  STREW_OUT_OF_LINE Reason broken_limit(const Species& species) const {
    const Layer& layer = *layer_;
    if (!species.has_limits) return Reason::kNone;
    if (const Reason reason = floor_reason(species.limits, draw_->floor); reason != Reason::kNone) return reason;
    const auto wanted = static_cast<std::uint8_t>(species.context.require | species.context.avoid);
    const bool heights_matter = layer.ground_constraints.heights_matter;
    bool needs_body = heights_matter && (wanted != 0 || species.first_target < species.end_target);
    for (std::uint32_t i = species.first_target; i < species.end_target; ++i)
      needs_body = needs_body || !layer.fields.targets[i].from_pivot;
    const Body body =
        needs_body ? grounded_on(layer, body_of(layer.footprints, as(species)), draw_->floor, heights_matter).body
                   : Body{.at = draw_->at};
    if (wanted != 0 &&
        !suits(species.context, tags_of(layer.footprints, layer.ground, body, draw_->floor, species.context, wanted)))
      return Reason::kContext;
    for (std::uint32_t i = species.first_target; i < species.end_target; ++i) {
      const Proximity& rule = layer.fields.targets[i];
      const InScope scope{rule.reason, body.interval(), layer.ground.level_gap, rule.region.owners, {}};
      const float relaxed = relaxed_share(layer, attempt_of(draw_->draw));
      if (!(layer.in_space ? keeps_in_space(layer, rule, body, relaxed, scope)
                           : keeps(layer.footprints, rule, body, relaxed, scope)))
        return rule.reason;
    }
    return Reason::kNone;
  }

  STREW_HOST_DEVICE double weight_of(const Species& species) const {
    const double weight = species.weight * value(species.weight_by);
    return weight > 0 ? weight : 0;
  }

  /// Draws among the species that may stand here, by weight. A pick that its own limits refuse is struck off and
  /// another is drawn, so most species' limits are never tested. Sets `veto` if none is left.
  STREW_HOST_DEVICE const Species& choose(Reason& veto) const {
    const Span<Species> all = layer_->mix.species;
    Array<float, kMaxSpecies> weights;
    for (std::uint32_t i = 0; i < all.size; ++i) weights[i] = static_cast<float>(min(weight_of(all[i]), 1e35));
    veto = Reason::kMask;
    std::uint32_t picked = 0;
    for (std::uint32_t word = words_.a;; word = hashed(word + kPhiloxKeyStep0)) {
      double total = 0;
      for (std::uint32_t i = 0; i < all.size; ++i) total += static_cast<double>(weights[i]);
      if (total == 0) return all[picked];
      const double lot = fraction_of(word) * total;
      picked = 0;
      for (auto sum = static_cast<double>(weights[0]); sum <= lot;) sum += static_cast<double>(weights[++picked]);
      veto = broken_limit(all[picked]);
      if (veto == Reason::kNone) return all[picked];
      weights[picked] = 0;
    }
  }

  STREW_HOST_DEVICE double mask_of(const Species& species) const {
    return chance_of(layer_->fields, layer_->footprints, species.mask, draw_->at, draw_->floor);
  }

  /// As the layer's own mask does, an asset's has one threshold for a cell's slot, and else one for each draw.
  STREW_HOST_DEVICE bool passes_own_mask(const Species& species) const {
    const Slots& slots = layer_->slots;
    return species.mask.empty() ||
           mask_of(species) >
               fraction_of(random_words(slots.key, Stream::kMask, mask_counter(slots, slot_->id, draw_->at), 0).b);
  }

  /// The sum of the weights of the species that may stand here. `visit(i, weight)` is called for each of those.
  template <typename Visit>
  STREW_HOST_DEVICE double share_out(Visit visit) const {
    double total = 0;
    for (std::uint32_t i = 0; i < layer_->mix.species.size; ++i) {
      const Species& species = layer_->mix.species[i];
      const double weight = weight_of(species);
      if (weight == 0 || broken_limit(species) != Reason::kNone) continue;
      total += weight;
      visit(i, weight);
    }
    return total;
  }

 private:
  STREW_HOST_DEVICE double value(Field field) const {
    return field.empty() ? 1 : value_of(layer_->fields, layer_->footprints, field, draw_->at, draw_->floor);
  }

  const Layer* layer_;
  const Slot* slot_;
  const FinalDraw* draw_;
  const Site* site_;
  Words words_;
};

}  // namespace

STREW_ENTRY_POINT Candidate varied_candidate(const Layer& layer, const Slot& slot, Traits traits,
                                             const FinalDraw& final_draw) {
  const Mix& mix = layer.mix;
  if (mix.empty()) {
    const Candidate plain{final_draw.at, slot.index,       any_yaw_of(layer, slot, final_draw, layer.slots.yaw),
                          traits.scale,  traits.footprint, priority_from(layer.slots, final_draw.words)};
    return layer.posing.applies() ? in_its_stance(layer, slot, final_draw, plain) : plain;
  }
  const SpeciesAt here(layer, slot, final_draw);
  // Strata have tested a species' limits and mask with the draw, and a finished `fill` is thinned.
  const bool is_vetted = layer.slots.strata.deals_species;
  Reason veto = Reason::kNone;
  const bool chooses = mix.by_place && !is_vetted && !here.lists_its_asset() && final_draw.floor.found;
  const Species& species = chooses ? here.choose(veto) : mix.of(traits.footprint);
  if (!chooses && !is_vetted && final_draw.floor.found) veto = here.broken_limit(species);
  Candidate candidate = here.as(species);
  if (veto == Reason::kNone && !is_vetted && !layer.slots.saturates && !here.passes_own_mask(species))
    veto = Reason::kMask;
  if (veto != Reason::kNone) candidate.veto = veto;
  return candidate;
}

STREW_ENTRY_POINT Aim aim_along(const Layer& layer, const Slot& slot, Words words, std::uint32_t draw) {
  const Slots& slots = layer.slots;
  const TrackPoint point = point_along(slots.tracks, slot.index, words.a);
  const Position jitter = slots.jitter > 0 ? in_ring(0, slots.jitter, words) : Position{};
  Position at = nearest_ticks(point.at);
  if (!slots.tracks.by_footprint()) return {at + jitter};

  // The pivot follows from the body. Where the body also follows from the pivot, by its species, its scale or what it
  // faces, the two are iterated until they agree.
  constexpr int kMaxIterations = 24;
  const bool body_follows_pivot = !layer.mix.empty() || slots.facing.to != Facing::To::kNothing;
  const Traits traits = traits_of(slots, slot);
  STREW_ROLLED
  for (int i = 0; i < kMaxIterations; ++i) {
    const Floor floor = body_follows_pivot ? floor_for(layer, slot, nullptr, at + jitter, draw) : Floor{};
    const Body body =
        body_of(layer.footprints, varied_candidate(layer, slot, traits, {at + jitter, words, draw, floor}));
    // Enough for the rules to accept a body that touches a solid shape, as they lean towards refusing.
    const double size = static_cast<double>(outer_radius(layer.footprints, body)) + point.piece->gap;
    const double spare = (layer.touching.exact ? 0.25 : 2) * static_cast<double>(kSlack) * size + 8 / kTicksPerUnit;
    const double push = push_for_gap(slots.tracks, layer.footprints, point, body, spare);
    if (push == kInfinity) break;
    const Position pushed = nearest_ticks(point.at + point.outwards() * push);
    if (!body_follows_pivot) return {pushed + jitter};
    if (length(to_units<double>(pushed - at)) < spare / 4) return {at + jitter};
    at = pushed;
  }
  return {to_ticks({kNowhere, 0})};
}

STREW_ENTRY_POINT Grounding grounding_of(const Layer& layer, const Body& upright) {
  const Species& species = layer.mix.of(asset_footprint_of(layer.footprints, upright.footprint));
  Grounding grounding = layer.ground_constraints.grounding;
  grounding.align = species.align;
  grounding.embed = species.embed;
  grounding.tilt = {};
  grounding.depth = 0;
  if (species.lean.max == 0 && species.sink.max == 0) return grounding;
  const Words words = random_words(layer.slots.key, Stream::kStance, counter_of(upright.at), 0);
  const auto lean = static_cast<Angle>(species.lean.drawn_by(words.a) * kAnglesPerTurn);
  grounding.tilt = direction<double>(words.b) * direction<double>(lean).y;
  grounding.depth = species.sink.drawn_by(words.c);
  return grounding;
}

STREW_ENTRY_POINT double local_shares(const Layer& layer, const Slot& slot, const FinalDraw& final_draw,
                                      float* shares) {
  const Span<Species> all = layer.mix.species;
  const SpeciesAt here(layer, slot, final_draw);
  for (std::uint32_t i = 0; i < all.size; ++i) shares[i] = 0;
  return here.share_out([&](std::uint32_t i, double weight) {
    shares[i] = static_cast<float>(min(weight * here.mask_of(all[i]), 1e35));
  });
}

STREW_ENTRY_POINT bool passes_strata(const Layer& layer, const Slot& slot, Position at, const Floor& floor,
                                     std::uint32_t draw, double chance) {
  if (chance == 0) return false;
  const Slots& slots = layer.slots;
  const Strata& strata = slots.strata;
  const bool is_lenient = redraw_of(draw) >= slots.redraws || strata.ignores_strength_at(attempt_of(draw));
  const std::uint32_t ticket = deals_tickets(slots) ? slots.tickets(slot.index) : slot.index;
  const std::uint32_t kind =
      strata.deals_species ? layer.mix.by_footprint[traits_from(slots, {.a = ticket}).footprint] : 0;
  if (!is_lenient && strata.has_bands() && attempt_of(draw) < strata.free_from) {
    const std::uint32_t band = strata.band_of_ticket(kind, ticket);
    if (Strata::bin_of(chance) / strata.bins_per_band != band) return false;
    chance *= double{Strata::kBins} / ((band + 1) * strata.bins_per_band);
  }
  const double threshold = is_lenient ? 0 : fraction_of(random_words(slots.key, Stream::kMask, counter_of(at), 0).a);
  if (!strata.deals_species || chance <= threshold) return chance > threshold;
  // The yaw and scale that a limit may depend on come from the draw's own words.
  const FinalDraw final_draw{at, random_words(slots.key, Stream::kPose, slot.id, draw), draw, floor};
  const SpeciesAt here(layer, slot, final_draw);
  double own = 0;
  const double total = here.share_out([&](std::uint32_t i, double weight) { own = i == kind ? weight : own; });
  return own > 0 && chance * own * here.mask_of(layer.mix.species[kind]) > threshold * total * strata.max_share(kind);
}

STREW_ENTRY_POINT bool survives_thinning(const Layer& layer, std::uint32_t index, std::uint32_t draw) {
  const Slot slot = slot_at(layer.slots, index);
  const Words words = random_words(layer.slots.key, Stream::kPose, slot.id, draw);
  const Position at = any_aim_of(layer, slot, nullptr, words, draw).at;
  const bool needs_floor = layer.thinning.reads_floor || !layer.mix.empty();
  const FinalDraw final_draw{at, words, draw, needs_floor ? floor_for(layer, slot, nullptr, at, draw) : Floor{}};
  const double threshold = fraction_of(random_words(layer.slots.key, Stream::kMask, slot.id, 0).a);
  if (!(chance_of(layer.fields, layer.footprints, layer.thinning, at, final_draw.floor, threshold) > threshold))
    return false;
  if (layer.mix.empty()) return true;
  const Candidate candidate = varied_candidate(layer, slot, traits_of(layer.slots, slot), final_draw);
  return SpeciesAt(layer, slot, final_draw)
      .passes_own_mask(layer.mix.of(asset_footprint_of(layer.footprints, candidate.footprint)));
}

}  // namespace strew::rules
