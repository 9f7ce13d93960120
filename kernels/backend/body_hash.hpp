// The spatial hash of placed bodies, on the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "kernels/core/page_buffer.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/rules/layer.hpp"

namespace strew {

/// A growing spatial hash. Any number of threads may query it while none adds. Free bodies are also hashed by slabs of
/// height, each of which is laid far from the last in plan.
class BodyHash {
 public:
  explicit BodyHash(const rules::Layer& layer, std::size_t expected = 0)
      : layer_(&layer),
        rise_(layer.pair_constraint.is_free
                  ? 2.002 * static_cast<double>(layer.pair_constraint.personal_radius(layer.extremes.axis))
                  : 0) {
    make_room(expected);
  }

  /// True if a stored body conflicts with `body`. Only the bodies whose numbers `counts` accepts are tested. Bodies are
  /// numbered as they are added.
  template <typename Counts = rules::Everything>
  bool conflicts(const rules::Body& body, const rules::PairConstraint& pair_constraint, Counts counts = {}) const {
    const rules::PlacedBodies placed{table_, heads_.data(), next_.data(), bodies_.data()};
    const auto in_slab = [&](std::int64_t slab) {
      return rules::in_conflict(layer_->footprints, pair_constraint, placed, body, moved_to(slab, body.at), counts);
    };
    if (size_ == 0 || rise_ == 0) return size_ > 0 && in_slab(0);
    const std::int64_t own = slab_of(body.ground);
    const std::int64_t below = slab_of(body.ground - rise_);
    return in_slab(own) || in_slab(below < own ? below : own + 1);
  }

  void add(const rules::Body& body) {
    if (!layer_->pair_constraint.applies()) return;
    make_room(size_ + 1);
    bodies_[size_] = body;
    next_[size_] = std::exchange(head_for(body), static_cast<std::uint32_t>(size_));
    ++size_;
  }

  /// Adds `body_at(i)` for each i below `count`, on all threads.
  template <typename BodyAt>
  void add_all(std::size_t count, BodyAt body_at) {
    if (!layer_->pair_constraint.applies()) return;
    make_room(size_ + count);
    parallel_chunks(count, kTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) bodies_[size_ + i] = body_at(i);
      link(size_ + begin, size_ + end);
    });
    size_ += count;
  }

 private:
  static constexpr std::size_t kTask = 512;

  /// A slab is twice as thick as `rise_`, so a body meets only those of its own slab and of one other.
  std::int64_t slab_of(double z) const {
    return rise_ > 0 ? static_cast<std::int64_t>(std::floor(z / (2 * rise_))) : 0;
  }

  static rules::Position moved_to(std::int64_t slab, rules::Position at) {
    constexpr std::int64_t kSlabs = 1 << 14;
    constexpr std::int64_t kTicksBetweenSlabs = 0x9E3779B97F;
    return {at.x, at.y + (slab & (kSlabs - 1)) * kTicksBetweenSlabs};
  }

  std::uint32_t& head_for(const rules::Body& body) {
    return heads_[table_.bucket_of(moved_to(slab_of(body.ground), body.at), rules::personal_radius(*layer_, body))];
  }

  void link(std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) __builtin_prefetch(&head_for(bodies_[i]), 1);
    for (std::size_t i = begin; i < end; ++i)
      next_[i] =
          std::atomic_ref(head_for(bodies_[i])).exchange(static_cast<std::uint32_t>(i), std::memory_order_relaxed);
  }

  /// The table grows on one thread, since a caller may be in the midst of a parallel loop.
  void make_room(std::size_t count) {
    if (count <= bodies_.size()) return;
    PageBuffer<rules::Body> bodies(std::max({count, 2 * size_, std::size_t{16}}));
    std::copy_n(bodies_.data(), size_, bodies.data());
    bodies_ = std::move(bodies);
    next_ = PageBuffer<std::uint32_t>(bodies_.size());
    table_ = rules::table_for(layer_->hash, 2 * bodies_.size());
    heads_ = PageBuffer<std::uint32_t>(table_.size());
    std::ranges::fill(heads_.span(), rules::kNoBody);
    for (std::size_t first = 0; first < size_; first += kTask) link(first, std::min(first + kTask, size_));
  }

  const rules::Layer* layer_;
  double rise_;  // Free bodies whose pivots differ more in height do not conflict. 0 for any other bodies.
  rules::HashTable table_;
  PageBuffer<std::uint32_t> heads_;
  PageBuffer<std::uint32_t> next_;
  PageBuffer<rules::Body> bodies_;
  std::size_t size_ = 0;
};

}  // namespace strew
