#include "kernels/cuda/buckets/schedule.hpp"

#include <algorithm>

namespace strew::cuda {
namespace {

/// A batch with fewer draws leaves a large card idle.
constexpr std::uint32_t kDrawsThatFillACard = 1 << 19;

/// The lists for so many draws take 36 MB, however few the slots. A card that has run out of memory gets these instead.
constexpr std::uint32_t kDrawsOnAFullCard = 512;

/// So many draws take no longer than a batch's launches and its wait do, unless they fall on a mesh.
constexpr double kFreeDraws = 2048;

/// With more candidates for each object that there is room for, each would meet hundreds in the conflict resolver.
constexpr double kCandidatesPerObject = 8;

std::uint32_t whole_number(double value, std::uint32_t max) {
  return static_cast<std::uint32_t>(std::clamp<double>(value, 1, std::max(max, 1U)));
}

}  // namespace

Schedule::Schedule(const rules::Layer& layer, std::uint32_t max_rounds, bool is_nearly_full)
    : layer_(&layer),
      max_rounds_(max_rounds),
      capacity_(std::max(layer.slots.count,
                         whole_number(static_cast<double>(layer.slots.count) * rules::attempt_budget(layer),
                                      is_nearly_full ? kDrawsOnAFullCard : kDrawsThatFillACard))),
      max_draws_(max_throws()) {}

double Schedule::max_throws() const { return 0x1p30 / (layer_->slots.redraws + 1); }

/// A slot's draws after its winning one are wasted. That matters while the card is busy, or where draws are dear.
std::uint32_t Schedule::attempts_for(std::uint32_t open, double max_draws) const {
  if (attempt_ == 0 && rules::first_draw_decides_existence(*layer_)) return 1;
  const double tries_for_room = 1 / passing_share_;
  // Passing draws for each slot, on average. A mesh's exact tests make each batch long, so it takes fewer batches.
  const double most_passes = layer_->planar ? 2 : layer_->ground.has_meshes ? 1 : 0.4;
  const double filling = static_cast<double>(kDrawsThatFillACard) / open;
  const double thrifty = attempt_ == 0 ? 1 : std::clamp(filling, 0.4 * tries_for_room, most_passes * tries_for_room);
  const double for_free = layer_->ground.has_meshes ? 1 : std::min(kFreeDraws / open, 8 * tries_for_room);
  return whole_number(std::min(std::max(thrifty, for_free), max_draws / open),
                      std::min({rules::attempt_budget(*layer_) - attempt_, capacity_ / open, max_rounds_}));
}

Draws Schedule::next(std::uint32_t open) const {
  const double room = layer_->pair_constraint.applies() ? layer_->expected_objects : rules::kInfinity;
  const double max_draws = std::min(max_draws_, std::max(kCandidatesPerObject * room, kFreeDraws) / passing_share_);
  Draws draws{.first_attempt = attempt_, .first_open = first_open_, .open = open - first_open_};
  if (first_open_ == 0 && priority_ == 0 && open <= max_draws) {
    draws.attempts = attempts_for(open, max_draws);
  } else if (!layer_->slots.in_cells()) {
    draws.open = whole_number(max_draws, draws.open);
  } else {
    const double slots = max_draws * rules::kPriorities;
    draws.first_priority = priority_;
    draws.priorities = first_open_ > 0 ? 1 : whole_number(slots / open, rules::kPriorities - priority_);
    draws.open = whole_number(slots, draws.open);
  }
  return draws;
}

void Schedule::note_done(const Draws& draws, std::uint32_t open, std::uint32_t passed) {
  passing_share_ = std::min((passed + 1.0) / draws.expected_count(), 1.0);
  max_draws_ = std::min(2 * max_draws_, max_throws());
  first_open_ = (draws.first_open + draws.open) % open;
  if (first_open_ == 0) priority_ = (draws.first_priority + draws.priorities) % rules::kPriorities;
  if (ends_round(draws, open)) attempt_ += draws.attempts;
}

}  // namespace strew::cuda
