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
    return size_ > 0 && any_slab(body, [&](rules::Position at) {
             return rules::in_conflict(layer_->footprints, pair_constraint, placed, body, at, counts);
           });
  }

  /// Starts to fetch what `conflicts` will read: first the buckets, and some time later their first bodies.
  void prefetch_buckets(const rules::Body& body) const {
    for_each_bucket(body, [&](std::uint32_t bucket) { rules::fetch_soon(&heads_[bucket]); });
  }

  void prefetch_bodies(const rules::Body& body) const {
    for_each_bucket(body, [&](std::uint32_t bucket) {
      const std::uint32_t first = heads_[bucket] == rules::kNoBody ? 0 : heads_[bucket];
      rules::fetch_soon(&bodies_[first]);
      rules::fetch_soon(&next_[first]);
    });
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

  /// A body meets only those of its own slab, and at times of one other. Floors at round heights are in the middles.
  std::int64_t slab_of(double z) const {
    return rise_ > 0 ? static_cast<std::int64_t>(std::floor(z / (5 * rise_) + 0.5)) : 0;
  }

  static rules::Position moved_to(std::int64_t slab, rules::Position at) {
    constexpr std::int64_t kSlabs = 1 << 14;
    constexpr std::int64_t kTicksBetweenSlabs = 0x9E3779B97F;
    return {at.x, at.y + (slab & (kSlabs - 1)) * kTicksBetweenSlabs};
  }

  /// `test` is offered the body's position in each slab that it can meet.
  template <typename Test>
  bool any_slab(const rules::Body& body, Test test) const {
    if (rise_ == 0) return test(body.at);
    const std::int64_t below = slab_of(body.ground - rise_);
    const std::int64_t above = slab_of(body.ground + rise_);
    return test(moved_to(below, body.at)) || (above != below && test(moved_to(above, body.at)));
  }

  template <typename Visit>
  void for_each_bucket(const rules::Body& body, Visit visit) const {
    if (size_ == 0) return;
    any_slab(body, [&](rules::Position at) {
      return table_.any_bucket(at, rules::personal_radius(*layer_, body), [&](std::uint32_t bucket) {
        visit(bucket);
        return false;
      });
    });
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
    table_ = rules::table_for(layer_->hash, (rise_ > 0 ? 4 : 2) * bodies_.size());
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
