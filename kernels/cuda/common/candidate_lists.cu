// The kernel that puts doubtful candidates to the exact static tests.
#include "kernels/cuda/common/candidate_ops.hpp"

namespace strew::cuda {
namespace {

struct StaticFilter {
  rules::Layer layer;
  CandidateListsView lists;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    assert(i < lists.capacity);
    const CandidateId id = lists.doubtful[i];
    if (id.slot == kWithdrawn) return;
    if (rules::passes_static(layer, rules::draw_candidate(layer, id.slot, id.draw))) {
      append(lists, id, QuickVerdict::kPasses);
    } else {
      mark_if_absent(layer, id, marks);
    }
  }
};

}  // namespace

void CandidateLists::check_static_async(const rules::Layer& device_layer, std::uint32_t* marks,
                                        std::uint32_t max_count) const {
  for_each_hard_case(*stream_, device_layer, max_count, &counts_.data()->doubtful,
                     StaticFilter{device_layer, view(), marks});
}

}  // namespace strew::cuda
