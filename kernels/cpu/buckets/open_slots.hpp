// The list of open slots, compacted in parallel.
#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "kernels/core/parallel.hpp"
#include "kernels/cpu/common/attempt_marks.hpp"

namespace strew::cpu {

/// The slots that are not known to be placed, ascending. They lie in runs that threads shorten side by side, and that
/// are joined as they grow short.
class OpenSlots {
 public:
  /// `keep(slots)` moves the slots that exist to the front, and counts them.
  template <typename Keep>
  OpenSlots(std::uint32_t count, std::uint32_t run_size, Keep keep)
      : slots_(count), runs_(chunk_count(count, run_size)), run_size_(run_size) {
    parallel_chunks(count, run_size, [&](std::size_t begin, std::size_t end) {
      const std::span<std::uint32_t> part = slots_.span().subspan(begin, end - begin);
      std::iota(part.begin(), part.end(), static_cast<std::uint32_t>(begin));
      runs_[begin / run_size] = part.first(keep(part));
    });
  }

  /// Groups the runs so that each group holds about as many slots as a run did at first, and returns the number of
  /// groups.
  std::size_t regroup() {
    std::erase_if(runs_, [](const std::span<std::uint32_t> run) { return run.empty(); });
    groups_.clear();
    std::uint32_t before = 0;
    for (std::size_t i = 0; i < runs_.size(); before += static_cast<std::uint32_t>(runs_[i++].size())) {
      if (groups_.empty() || before + runs_[i].size() - groups_.back().before > run_size_)
        groups_.push_back({i, before});
    }
    groups_.push_back({runs_.size(), before});
    return groups_.size() - 1;
  }

  /// How many slots all earlier groups held when they were made.
  std::uint32_t before(std::size_t group) const { return groups_[group].before; }

  /// Joins a group's runs, less the slots that are marked. Threads may do this for different groups at once.
  std::span<const std::uint32_t> shorten(std::size_t group, const AttemptMarks& marks) {
    assert(group + 1 < groups_.size());
    const std::span runs = std::span(runs_).first(groups_[group + 1].first_run).subspan(groups_[group].first_run);
    std::uint32_t* kept = runs[0].data();
    std::size_t count = 0;
    marks.with_array([&](const auto* all) {
      for (std::span<std::uint32_t>& run : runs) {
        for (const std::uint32_t slot : std::exchange(run, {})) {
          kept[count] = slot;
          count += all[slot] == 0 ? 1U : 0U;
        }
      }
    });
    return runs[0] = {kept, count};
  }

  std::vector<std::uint32_t> all(const AttemptMarks& marks) {
    parallel_for(regroup(), [&](std::size_t group) { shorten(group, marks); });
    std::vector<std::uint32_t> open;
    for (const std::span<std::uint32_t> run : runs_) open.insert(open.end(), run.begin(), run.end());
    return open;
  }

 private:
  struct Group {
    std::size_t first_run = 0;
    std::uint32_t before = 0;
  };

  PageBuffer<std::uint32_t> slots_;
  std::vector<std::span<std::uint32_t>> runs_;
  std::vector<Group> groups_;  // With one more for the end.
  std::uint32_t run_size_;
};

}  // namespace strew::cpu
