#pragma once

#include <numeric>
#include <vector>

#include "kernels/cpu/attempt_marks.hpp"
#include "kernels/parallel.hpp"

namespace strew::cpu {

/// The slots that are not known to be placed, ascending. They lie in runs that threads shorten side by side, and that
/// are joined as they grow short.
class OpenSlots {
 public:
  struct Run {
    std::uint32_t* slots = nullptr;
    std::uint32_t size = 0;
    std::uint32_t before = 0;  // No fewer than all earlier runs hold.

    std::span<std::uint32_t> span() const { return {slots, size}; }
  };

  /// `keep(slots)` moves those that exist to the front, and counts them.
  template <typename Keep>
  OpenSlots(std::uint32_t count, std::uint32_t run_size, Keep keep)
      : slots_(count), runs_(chunk_count(count, run_size)), run_size_(run_size) {
    parallel_chunks(count, run_size, [&](std::size_t begin, std::size_t end) {
      const std::span<std::uint32_t> part = slots_.span().subspan(begin, end - begin);
      std::iota(part.begin(), part.end(), static_cast<std::uint32_t>(begin));
      runs_[begin / run_size] = {part.data(), static_cast<std::uint32_t>(keep(part))};
    });
  }

  std::size_t size() const {
    return std::accumulate(runs_.begin(), runs_.end(), std::size_t{0},
                           [](std::size_t sum, const Run& run) { return sum + run.size; });
  }

  std::vector<std::uint32_t> all(const AttemptMarks& marks) {
    for_each_run(marks, regroup(), [](std::size_t /*group*/, const Run& /*run*/) {});
    std::vector<std::uint32_t> open;
    for (const Run& run : runs_) open.insert(open.end(), run.slots, run.slots + run.size);
    return open;
  }

  /// Where each group of runs that are to be joined begins, and where the last ends.
  std::vector<std::size_t> regroup() {
    std::vector<std::size_t> starts;
    std::uint32_t before = 0;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      runs_[i].before = before;
      before += runs_[i].size;
      if (starts.empty() || before - runs_[starts.back()].before > run_size_) starts.push_back(i);
    }
    starts.push_back(runs_.size());
    return starts;
  }

  /// In parallel, joins each group, drops the slots that are marked, and calls `visit(group, run)`.
  template <typename Visit>
  void for_each_run(const AttemptMarks& marks, const std::vector<std::size_t>& starts, Visit visit) {
    std::vector<Run> joined(starts.size() - 1);
    parallel_for(joined.size(), [&](std::size_t group) {
      Run run = runs_[starts[group]];
      run.size = marks.with_array([&](const auto* all) {
        std::uint32_t kept = 0;
        for (std::size_t i = starts[group]; i < starts[group + 1]; ++i) {
          for (const std::uint32_t slot : runs_[i].span()) {
            run.slots[kept] = slot;
            kept += all[slot] == 0 ? 1U : 0U;
          }
        }
        return kept;
      });
      joined[group] = run;
      visit(group, run);
    });
    runs_ = std::move(joined);
  }

 private:
  PageBuffer<std::uint32_t> slots_;
  std::vector<Run> runs_;
  std::uint32_t run_size_;
};

}  // namespace strew::cpu
