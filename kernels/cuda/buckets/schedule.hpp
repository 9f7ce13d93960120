// How the bucket engine cuts a layer's rounds into batches. It changes only speed, and needs no CUDA.
#pragma once

#include "kernels/rules/layer.hpp"

namespace strew::cuda {

/// The draws of a batch: some attempts of some of the open slots, or those of them that have some priorities. They
/// follow one another in the reference loop's order.
struct Draws {
  std::uint32_t first_attempt = 0;
  std::uint32_t attempts = 1;
  std::uint32_t first_open = 0;
  std::uint32_t open = 0;
  std::uint32_t first_priority = 0;
  std::uint32_t priorities = rules::kPriorities;

  std::uint32_t threads() const { return open * attempts; }
  double expected_count() const { return static_cast<double>(threads()) * priorities / rules::kPriorities; }
};

/// A batch is one or more whole rounds, unless a round is too much for it. That round is taken in pieces.
class Schedule {
 public:
  /// `max_rounds` is the most that a batch may have. On a device that `is_nearly_full`, batches are short.
  Schedule(const rules::Layer& layer, std::uint32_t max_rounds, bool is_nearly_full);

  /// No batch has more threads. Every draw may be listed, so this is what the lists must hold.
  std::uint32_t capacity() const { return capacity_; }

  /// The most draws that a launch may throw, for its length's sake.
  double max_throws() const;

  /// The rounds that are wholly done.
  std::uint32_t rounds() const { return attempt_; }

  /// The share of the last batch's draws that passed all tests against what was placed.
  double passing_share() const { return passing_share_; }

  /// The next batch, where `open` slots were open as the round began.
  Draws next(std::uint32_t open) const;

  static bool ends_round(const Draws& draws, std::uint32_t open) {
    return draws.first_open + draws.open == open && draws.first_priority + draws.priorities == rules::kPriorities;
  }

  void note_done(const Draws& draws, std::uint32_t open, std::uint32_t passed);

  /// The conflict resolver gave up, so the next batch starts at the same draw, and is smaller.
  void note_too_large(const Draws& draws) { max_draws_ = draws.expected_count() / 4; }

 private:
  std::uint32_t attempts_for(std::uint32_t open, double max_draws) const;

  const rules::Layer* layer_;
  std::uint32_t max_rounds_;
  std::uint32_t capacity_;
  double max_draws_;
  double passing_share_ = 1;
  std::uint32_t attempt_ = 0;  // The next draw is of this attempt and priority, and of this open slot.
  std::uint32_t priority_ = 0;
  std::uint32_t first_open_ = 0;
};

}  // namespace strew::cuda
