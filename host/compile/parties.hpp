// Parties: children who share an exact `total`, with each parent's number kept within a range.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/layer.hpp"
#include "kernels/backend/engine.hpp"

namespace strew::compile {

class Parties {
 public:
  /// `words` has each parent's `family_word`. Throws InputError if the total is too small for the parents.
  Parties(const model::Layer& layer, std::span<const std::uint32_t> words);

  /// By parent.
  const std::vector<std::uint64_t>& counts() const { return counts_; }

  /// How many of the total are more than all parents can have.
  std::uint64_t surplus() const { return surplus_; }

  /// Gives the children who found no room to other parents, and lays the slots out again. A parent that has lost one
  /// gets no more. False if none could be moved.
  bool move_refused(std::span<const RefusedSlot> refusals);

  /// Names the arrays that the layer's slots point at, for `move_refused` to change.
  void rewrite(std::span<rules::Anchor> anchors, std::span<std::uint32_t> anchor_of) {
    anchors_ = anchors;
    anchor_of_ = anchor_of;
  }

 private:
  std::uint64_t hand_out(std::uint64_t children);

  std::uint64_t min_;
  std::vector<std::uint64_t> counts_;
  std::vector<std::uint64_t> max_;      // By parent.
  std::vector<std::uint32_t> by_lots_;  // The parents, in the order in which they gain or lose a child.
  std::size_t next_ = 0;
  std::uint64_t surplus_ = 0;
  std::span<rules::Anchor> anchors_;
  std::span<std::uint32_t> anchor_of_;
};

}  // namespace strew::compile
