#include "kernels/cpu/free/free_engine.hpp"

#include <numeric>

#include "kernels/backend/body_hash.hpp"
#include "kernels/rules/free_pose.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::cpu {
namespace {

/// A wave's own hash stays in the second-level cache.
constexpr std::size_t kSlotsInAWave = 8192;
constexpr std::size_t kDartsInATask = 64;

class FreeEngine final : public Engine {
 public:
  explicit FreeEngine(const rules::Layer& layer)
      : layer_(&layer),
        pivots_first_(!layer.slots.faces.empty() && layer.slots.patches[0].triangle && !layer.posing.leaves_faces &&
                      !rules::is_masked(layer) && layer.pair_constraint.pivot_gap > 0 &&
                      !layer.pair_constraint.varies()),
        placed_(layer, layer.pair_constraint.applies() ? static_cast<std::size_t>(layer.expected_objects) : 0),
        placements_(layer.slots.count),
        fates_(layer.slots.count),
        open_(layer.slots.count),
        bodies_(std::min<std::size_t>(kSlotsInAWave, layer.slots.count)) {
    std::iota(open_.begin(), open_.end(), 0U);
  }

  std::string_view name() const override { return "free"; }
  std::uint32_t open_slots() const override { return static_cast<std::uint32_t>(open_.size()); }
  std::uint32_t smallest_worthwhile_round() const override { return 0; }
  std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t /*first*/,
                                                               std::uint32_t /*attempts*/) override {
    return std::vector<rules::DrawnCandidate>();
  }
  void commit(std::span<const rules::DrawnCandidate> /*winners*/) override {}

  std::uint32_t run_round(std::uint32_t attempt) override {
    const std::vector<std::uint32_t> by_priority =
        layer_->slots.in_cells() ? in_order_of_priority(attempt) : std::vector<std::uint32_t>();
    const std::span<const std::uint32_t> turns = by_priority.empty() ? open_ : by_priority;
    for (std::size_t first = 0; first < turns.size(); first += kSlotsInAWave)
      run_wave(turns.subspan(first, std::min(kSlotsInAWave, turns.size() - first)), attempt);
    const auto placed = std::ranges::count(open_, Fate::kPlaced, [&](std::uint32_t slot) { return fates_[slot]; });
    std::erase_if(open_, [&](std::uint32_t slot) { return fates_[slot] != Fate::kOpen; });
    return static_cast<std::uint32_t>(placed);
  }

  void finish() override {
    refusals_.resize(layer_->slots.saturates ? 0 : open_.size());
    const auto overlaps = [&](const rules::Body& body) {
      return placed_.conflicts(body, rules::overlap_only(*layer_));
    };
    parallel_chunks(refusals_.size(), 8, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        refusals_[i] = {open_[i], rules::refusal_reason(*layer_, open_[i], overlaps)};
    });
  }

  Outcome take_outcome() override {
    const auto count = static_cast<std::size_t>(std::ranges::count(fates_, Fate::kPlaced));
    if (count == fates_.size()) return {std::move(placements_), {}};
    Outcome outcome{PageBuffer<Placement>(count), std::move(refusals_)};
    for (std::size_t slot = 0, kept = 0; slot < fates_.size(); ++slot) {
      if (fates_[slot] == Fate::kPlaced) outcome.placements[kept++] = placements_[slot];
    }
    return outcome;
  }

 private:
  enum class Fate : std::uint8_t { kOpen, kPlaced, kAbsent };

  std::vector<std::uint32_t> in_order_of_priority(std::uint32_t attempt) const {
    std::vector<std::uint8_t> priorities(open_.size());
    parallel_chunks(open_.size(), kSlotsInAWave, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) priorities[i] = rules::draw(layer_->slots, open_[i], attempt).priority;
    });
    std::vector<std::uint32_t> starts(rules::kPriorities);
    for (const std::uint8_t priority : priorities) ++starts[priority];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    std::vector<std::uint32_t> sorted(open_.size());
    for (std::size_t i = 0; i < open_.size(); ++i) sorted[starts[priorities[i]]++] = open_[i];
    return sorted;
  }

  /// The body that the spatial hash is first asked about: where pivots are on faces and keep one distance, only the
  /// pivot, which takes far less to draw.
  rules::Body first_body_of(std::uint32_t index, std::uint32_t attempt) const {
    if (!pivots_first_) return rules::pose_of(*layer_, index, attempt).grounded.body;
    const rules::Slots& slots = layer_->slots;
    const rules::Slot slot = rules::count_slot(slots, index);
    const rules::Words words =
        rules::on_own_faces(slots, slot, rules::random_words(slots.key, rules::Stream::kPose, slot.id, attempt));
    return {
        .at = rules::point_in_zone(slots, 0, words), .lean = {}, .ground = rules::floor_on_faces(slots, words).slant.z};
  }

  /// What becomes of the slot unless an earlier one of its wave is in the way. `body` comes as `first_body_of` gave it.
  Fate throw_dart(std::uint32_t slot, std::uint32_t attempt, const rules::PairConstraint& pair_constraint,
                  rules::Body& body) {
    rules::PairConstraint first = pair_constraint;
    first.footprints = first.footprints && !pivots_first_;
    const bool decides = attempt == 0 && rules::first_draw_decides_existence(*layer_);
    const bool is_clear = !placed_.conflicts(body, first);
    if (!is_clear && !decides) return Fate::kOpen;
    const rules::Pose pose = rules::pose_of(*layer_, slot, attempt);
    if (!rules::passes_static(*layer_, pose)) return decides ? Fate::kAbsent : Fate::kOpen;
    body = pose.grounded.body;
    if (!is_clear || (first.footprints != pair_constraint.footprints && placed_.conflicts(body, pair_constraint)))
      return Fate::kOpen;
    placements_[slot] = {body.at, slot, pose.draw};
    return Fate::kPlaced;
  }

  void run_wave(std::span<const std::uint32_t> slots, std::uint32_t attempt) {
    const rules::PairConstraint pair_constraint = rules::pair_constraint_at(*layer_, attempt);
    parallel_chunks(slots.size(), kDartsInATask, [&](std::size_t begin, std::size_t end) {
      // The hash is fetched for all of a task's darts before any is tested.
      for (std::size_t i = begin; i < end && pair_constraint.applies(); ++i)
        placed_.prefetch_buckets(bodies_[i] = first_body_of(slots[i], attempt));
      for (std::size_t i = begin; i < end && !layer_->slots.saturates; ++i) placed_.prefetch_bodies(bodies_[i]);
      for (std::size_t i = begin; i < end; ++i)
        fates_[slots[i]] = throw_dart(slots[i], attempt, pair_constraint, bodies_[i]);
    });
    if (!pair_constraint.applies()) return;
    const auto is_clear = [&](std::uint32_t slot) { return fates_[slot] == Fate::kPlaced; };
    BodyHash winners(*layer_, static_cast<std::size_t>(std::ranges::count_if(slots, is_clear)));
    std::size_t count = 0;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (!is_clear(slots[i])) continue;
      if (winners.conflicts(bodies_[i], pair_constraint)) {
        fates_[slots[i]] = Fate::kOpen;
        continue;
      }
      winners.add(bodies_[i]);
      bodies_[count++] = bodies_[i];
    }
    placed_.add_all(count, [&](std::size_t i) { return bodies_[i]; });
  }

  const rules::Layer* layer_;
  bool pivots_first_;
  BodyHash placed_;
  PageBuffer<Placement> placements_;  // By slot.
  std::vector<Fate> fates_;
  std::vector<std::uint32_t> open_;
  std::vector<rules::Body> bodies_;  // Of the wave at hand.
  std::vector<RefusedSlot> refusals_;
};

}  // namespace

std::unique_ptr<Engine> make_free_engine(const rules::Layer& layer) { return std::make_unique<FreeEngine>(layer); }

}  // namespace strew::cpu
