#include "kernels/cpu/posed_engine.hpp"

#include <mutex>
#include <numeric>

#include "kernels/body_hash.hpp"
#include "kernels/cpu/attempt_marks.hpp"
#include "kernels/cpu/contest.hpp"

namespace strew::cpu {
namespace {

/// A round goes in waves. All threads test one against what is placed, and what is left of it then need only be tested
/// against itself, in cache.
constexpr std::size_t kWave = 8192;
constexpr std::size_t kTask = 128;

class PosedEngine final : public Engine {
 public:
  explicit PosedEngine(const rules::Layer& layer)
      : layer_(&layer),
        open_(layer.slots.count),
        marks_(layer.slots.count, rules::attempt_budget(layer)),
        positions_(layer.slots.count),
        placed_(layer, layer.crowding.applies() ? static_cast<std::size_t>(layer.expected_objects) : 0) {
    std::iota(open_.begin(), open_.end(), 0U);
  }

  std::uint32_t open_slots() const override { return static_cast<std::uint32_t>(open_.size()); }
  std::uint32_t smallest_worthwhile_round() const override { return 16; }

  std::uint32_t run_round(std::uint32_t attempt) override {
    const std::size_t placed_before = placed_count_;
    const std::vector<std::uint32_t> order = layer_->slots.in_cells() ? by_priority(attempt) : open_;
    const bool decides = attempt == 0 && rules::first_draw_decides_existence(*layer_);
    std::vector<std::uint8_t> absent(decides ? layer_->slots.count : 0);
    PageBuffer<rules::Contender> contenders(std::min(kWave, order.size()));
    for (std::size_t first = 0; first < order.size(); first += kWave) {
      std::atomic<std::size_t> count = 0;
      parallel_chunks(std::min(kWave, order.size() - first), kTask, [&](std::size_t begin, std::size_t end) {
        std::vector<rules::Contender> found;
        found.reserve(end - begin);
        for (const std::uint32_t slot : std::span(order).subspan(first + begin, end - begin)) {
          const rules::Pose pose = rules::pose_of(*layer_, slot, attempt);
          if (decides && !rules::passes_screen(*layer_, pose, attempt)) {
            absent[slot] = 1;
          } else if (!placed_.crowds(pose.stance.body, layer_->crowding) &&
                     (decides || rules::passes_screen(*layer_, pose, attempt))) {
            found.push_back(rules::contender_of(pose));
          }
        }
        std::ranges::copy(found, contenders.data() + count.fetch_add(found.size()));
      });
      const std::vector<std::uint32_t> winners = winners_among(*layer_, contenders.span().first(count));
      placed_.add_all(winners.size(), [&](std::size_t i) { return contenders[winners[i]].body; });
      for (const std::uint32_t i : winners) note(rules::low_word(contenders[i].order), attempt, contenders[i].body.at);
    }
    std::erase_if(open_, [&](std::uint32_t slot) { return marks_.has(slot) || (decides && absent[slot] != 0); });
    return static_cast<std::uint32_t>(placed_count_ - placed_before);
  }

  std::optional<std::vector<Proposal>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    std::vector<Proposal> proposals;
    std::mutex proposals_mutex;
    parallel_chunks(open_.size() * attempts, 4 * kTask, [&](std::size_t begin, std::size_t end) {
      std::vector<Proposal> found;
      for (std::size_t i = begin; i < end; ++i) {
        const auto attempt = static_cast<std::uint32_t>(first + i % attempts);
        const rules::Pose pose = rules::pose_of(*layer_, open_[i / attempts], attempt);
        if (!placed_.crowds(pose.stance.body, rules::crowding_at(*layer_, attempt)) &&
            rules::passes_screen(*layer_, pose, attempt)) {
          found.push_back({pose.candidate, attempt});
        }
      }
      const std::scoped_lock lock(proposals_mutex);
      proposals.insert(proposals.end(), found.begin(), found.end());
    });
    return proposals;
  }

  void commit(std::span<const Proposal> winners) override {
    for (const Proposal& winner : winners) {
      placed_.add(rules::pose_of(*layer_, winner.candidate.slot, winner.attempt).stance.body);
      note(winner.candidate.slot, winner.attempt, winner.candidate.at);
    }
    std::erase_if(open_, [&](std::uint32_t slot) { return marks_.has(slot); });
  }

  void finish() override {
    outcome_.placements = PageBuffer<Placement>(placed_count_);
    Placement* next = outcome_.placements.data();
    for (std::uint32_t slot = 0; slot < layer_->slots.count; ++slot) {
      if (marks_.has(slot)) *next++ = {positions_[slot], slot, marks_.attempt_of(slot)};
    }
    if (layer_->slots.request == rules::Request::kFill) return;
    outcome_.refusals.resize(open_.size());
    const auto overlaps = [&](const rules::Body& body) { return placed_.crowds(body, rules::overlap_only(*layer_)); };
    parallel_chunks(open_.size(), 8, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        outcome_.refusals[i] = {open_[i], rules::posed_refusal_reason(*layer_, open_[i], overlaps)};
    });
  }

  Outcome take_outcome() override { return std::move(outcome_); }

 private:
  std::vector<std::uint32_t> by_priority(std::uint32_t attempt) const {
    const rules::Slots& slots = layer_->slots;
    std::vector<std::uint8_t> priorities(open_.size());
    parallel_chunks(open_.size(), kWave, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const rules::Words words =
            rules::random_words(slots.key, rules::Stream::kPose, rules::slot_at(slots, open_[i]).id, attempt);
        priorities[i] = static_cast<std::uint8_t>(rules::priority_from(slots, words));
      }
    });
    std::array<std::size_t, rules::kPriorities> starts{};
    for (const std::uint8_t priority : priorities) ++starts.at(priority);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    std::vector<std::uint32_t> order(open_.size());
    for (std::size_t i = 0; i < open_.size(); ++i) order[starts.at(priorities[i])++] = open_[i];
    return order;
  }

  void note(std::uint32_t slot, std::uint32_t attempt, rules::Position at) {
    marks_.set(slot, attempt);
    positions_[slot] = at;
    ++placed_count_;
  }

  const rules::Layer* layer_;
  std::vector<std::uint32_t> open_;  // Ascending.
  AttemptMarks marks_;
  PageBuffer<rules::Position> positions_;  // By slot.
  BodyHash placed_;
  std::size_t placed_count_ = 0;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Engine> make_posed_engine(const rules::Layer& layer) { return std::make_unique<PosedEngine>(layer); }

}  // namespace strew::cpu
