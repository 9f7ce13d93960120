// Throwing one dart: `rules::draw_candidate`, with what the broad phase needs of the floor. A floor is looked up only
// where the cell classes do not tell enough of it. Only .cu files include this header.
#pragma once

#include "kernels/cuda/common/quantizer.hpp"
#include "kernels/rules/floor_lookup.hpp"

namespace strew::cuda {

struct Dart {
  enum class State : std::uint8_t {
    kLanded,  // The draw is its attempt's final one.
    kMissed,  // The draw is final, and has missed its ground.
    kRough,  // The draw is final. Its lean is only a bound, and its height may be NaN, until its floor is searched for.
    kUnaimed,  // Only `draw` is valid. A search for its floor must come first.
  };

  rules::Candidate candidate;
  std::uint32_t draw = 0;
  rules::CellClass cell_class;  // Less the tests already made.
  State state = State::kLanded;
  float height = 0;
  float lean = 0;
};

/// For a `planar` layer.
__device__ inline Dart throw_planar_dart(const rules::Layer& layer, std::uint32_t slot, std::uint32_t attempt) {
  const rules::Candidate candidate = rules::draw(layer.slots, slot, attempt);
  return {candidate, attempt, rules::cell_class_for(layer, candidate)};
}

/// For a layer that `needs_all_rules`. The shared rules make the whole candidate, on its floor.
__device__ inline Dart throw_exact_dart(const rules::Layer& layer, std::uint32_t index, std::uint32_t attempt) {
  using rules::CellClass;
  const rules::Slot slot = rules::any_slot_at(layer.slots, index);
  const rules::Traits traits = rules::any_traits_of(layer.slots, slot);
  const rules::FinalDraw last = rules::final_draw_of(
      layer, slot, attempt, rules::random_words(layer.slots.key, rules::Stream::kPose, slot.id, attempt));
  Dart dart{.candidate = {last.at, index, 0, traits.scale, traits.footprint}, .draw = last.draw};
  dart.cell_class = rules::cell_class_for(layer, dart.candidate);
  if (dart.cell_class.sure_reason() != rules::Reason::kNone) return dart;
  const bool is_vetted =
      rules::redraw_of(last.draw) < layer.slots.redraws && layer.slots.request != rules::Request::kSites;
  if (!last.floor.found || (!is_vetted && dart.cell_class.needs_test(CellClass::kTestMask) &&
                            !rules::passes_mask(layer, slot, last.at, last.floor, last.draw))) {
    dart.state = Dart::State::kMissed;
    return dart;
  }
  dart.candidate = rules::varies(layer)
                       ? rules::varied_candidate(layer, slot, traits, last)
                       : rules::candidate_of_final_draw(layer, slot, traits, last.draw, last.words).candidate;
  dart.cell_class.bits =
      (dart.cell_class.bits & ~(CellClass::kTestFloor | CellClass::kTestMask)) | CellClass::breaks(dart.candidate.veto);
  // Free bodies have no levels, and the heights of their pivots stand in for those of floors.
  const double z = layer.pair_constraint.is_free
                       ? rules::grounded_on(layer, rules::body_of(layer.footprints, dart.candidate), last.floor, true).z
                       : last.floor.slant.z;
  dart.height = rules::rough_height_of(layer, z, last.floor.on_deck && !last.floor.on_top);
  if (layer.extremes.max_lean > 0)
    dart.lean = 1.0001F * length(rules::convert<float>(rules::lean_of(layer, dart.candidate, last.floor)));
  return dart;
}

/// Takes an attempt of any other layer through its redraws. A mask is left to the exact tests.
class DartThrower {
 public:
  __device__ DartThrower(const rules::Layer& layer, const Quantizer& quantizer, std::uint32_t index, std::uint32_t draw)
      : layer_(&layer),
        slot_(rules::any_slot_at(layer.slots, index)),
        traits_(rules::any_traits_of(layer.slots, slot_)),
        site_(rules::site_of(layer.slots, slot_, rules::attempt_of(draw))),
        turns_(!quantizer.alike && layer.footprints.list[traits_.footprint].form != rules::Form::kRound),
        leans_(quantizer.leans.max > 0),
        stacked_(quantizer.stacked),
        draw_(draw) {}

  /// Searches the stack of floors up to `kSearches` times. That is slow and takes a large stack, so the hot kernel
  /// never does. All that the cell classes can tell comes before each search, so that a warp's lanes search together.
  template <std::uint32_t kSearches>
  __device__ Dart finish() {
    for (std::uint32_t searches = 0;; draw_ += rules::kNextRedraw) {
      while (!may_hit() && !is_last()) draw_ += rules::kNextRedraw;
      if (!needs_search_) return dart(hit_ ? Dart::State::kLanded : Dart::State::kMissed);
      if constexpr (kSearches == 0) {
        return dart((has_floor_ || is_last()) && !faces_nearest() ? Dart::State::kRough : Dart::State::kUnaimed);
      } else {
        if (searches++ == kSearches) return dart(Dart::State::kUnaimed);
        take(rules::floor_for(*layer_, slot_, site_, at_, draw_));
        if (hit_ || is_last()) return dart(hit_ ? Dart::State::kLanded : Dart::State::kMissed);
      }
    }
  }

 private:
  __device__ bool is_last() const { return site_ != nullptr || rules::redraw_of(draw_) >= layer_->slots.redraws; }
  __device__ bool faces_nearest() const { return turns_ && layer_->slots.facing.to == rules::Facing::To::kNearest; }

  __device__ void take(const rules::Floor& floor) {
    floor_ = floor;
    hit_ = has_floor_ = floor.found;
    if (stacked_) height_ = rules::rough_height_of(*layer_, floor.slant.z, floor.on_deck && !floor.on_top);
  }

  /// Makes the draw. False if it surely misses.
  __device__ bool may_hit() {
    using rules::CellClass;
    using rules::Reason;
    const rules::Layer& layer = *layer_;
    words_ = rules::random_words(layer.slots.key, rules::Stream::kPose, slot_.id, draw_);
    const rules::Aim aim = rules::aim_of(layer, slot_, site_, words_, draw_);
    at_ = aim.at;
    cell_class_ = rules::cell_class_for(layer.static_constraints.grid, at_,
                                        layer.footprints.list[traits_.footprint].outer * traits_.scale);
    const Reason sure = cell_class_.sure_reason();
    needs_search_ = false;
    has_floor_ =
        !layer.ground_constraints.matters || (!cell_class_.needs_test(CellClass::kTestFloor) && sure != Reason::kZone);
    hit_ = aim.hit && sure != Reason::kNoGround;
    const bool needs_slant = sure == Reason::kNone && (leans_ || faces_nearest());
    const bool needs_floor = (!has_floor_ && !is_last()) || needs_slant || (sure == Reason::kNone && stacked_);
    if (!hit_ || !needs_floor) return hit_;

    bool is_exact = true;
    const auto by_class = [&](const rules::FloorChoice&, const rules::FloorWish&, rules::FloorClass known) {
      const bool is_known = known.presence == rules::FloorClass::Presence::kPresent;
      is_exact = false;
      has_floor_ |= is_known;
      height_ = is_known ? known.height : static_cast<float>(rules::kNotANumber);
      needs_search_ = !is_known || needs_slant;
      return rules::Floor{};
    };
    const rules::Floor floor = rules::look_up_floor(layer, slot_, site_, at_, draw_, by_class);
    if (is_exact) take(floor);
    return hit_;
  }

  __device__ Dart dart(Dart::State state) const {
    using rules::CellClass;
    const rules::Layer& layer = *layer_;
    const auto made = static_cast<std::uint16_t>(has_floor_ ? CellClass::kTestFloor : 0);
    Dart dart{
        .candidate = {at_, slot_.index, 0, traits_.scale, traits_.footprint, rules::priority_from(layer.slots, words_)},
        .draw = draw_,
        .cell_class = {static_cast<std::uint16_t>(cell_class_.bits & ~made)},
        .state = state,
        .height = height_,
        .lean = 1};
    if (state == Dart::State::kMissed || state == Dart::State::kUnaimed ||
        cell_class_.sure_reason() != rules::Reason::kNone)
      return dart;
    if (turns_) dart.candidate.yaw = rules::yaw_of(layer, slot_, {at_, words_, draw_, floor_});
    if (leans_ && state == Dart::State::kLanded) dart.lean = lean_bound();
    return dart;
  }

  /// No less than the length of `rules::lean_on`, and in floats. The sine of a share of an angle is at most that share
  /// of the angle's tangent.
  __device__ float lean_bound() const {
    const float steepness = length(rules::convert<float>(floor_.slant.gradient));
    const auto align = static_cast<float>(layer_->ground_constraints.grounding.align);
    return 1.0001F * steepness * fminf(align, 1 / sqrtf(1 + steepness * steepness));
  }

  const rules::Layer* layer_;
  rules::Slot slot_;
  rules::Traits traits_;
  const rules::Site* site_;
  bool turns_;
  bool leans_;
  bool stacked_;

  std::uint32_t draw_;  // The members from here on describe this draw.
  rules::Words words_;
  rules::Position at_;
  rules::CellClass cell_class_;
  rules::Floor floor_;
  float height_ = 0;
  bool hit_ = false;
  bool has_floor_ = false;
  bool needs_search_ = false;
};

}  // namespace strew::cuda
