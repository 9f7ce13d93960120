// The hierarchical spatial hash of the layer being placed. Large objects go to coarser levels, so they do not slow
// small ones.
#pragma once

#include "kernels/core/philox.hpp"
#include "kernels/rules/pair_constraint.hpp"

namespace strew::rules {

/// Level 0 holds personal radii up to `usual_radius`. Each further level has cells and radii four times as large.
struct HashLevels {
  float usual_radius = 0;
  float largest_radius = 0;
  int shift = 0;  // A cell of level 0 is 2^shift ticks wide.
};

struct HashTable {
  HashLevels levels;
  int bits = 1;  // The table has 2^bits buckets.

  STREW_HOST_DEVICE std::uint32_t size() const { return 1U << bits; }

  /// The bucket of a cell. The cells of a row stay side by side in memory.
  STREW_HOST_DEVICE std::uint32_t bucket(std::uint32_t column, std::uint32_t row, int shift) const {
    const std::uint32_t row_start = row * 0x9E3779B1U + static_cast<std::uint32_t>(shift) * 0x85EBCA6BU;
    return ((row_start >> (32 - bits)) + column) & (size() - 1);
  }

  STREW_HOST_DEVICE std::uint32_t bucket_of(Position at, float personal_radius) const {
    assert(personal_radius <= 1.0001F * levels.largest_radius);  // `any_bucket` searches no further.
    int shift = levels.shift;
    for (float held = levels.usual_radius; held < personal_radius && held < levels.largest_radius; shift += 2)
      held *= 4;
    return bucket(static_cast<std::uint32_t>(at.x >> shift), static_cast<std::uint32_t>(at.y >> shift), shift);
  }

  /// True if `test` accepts a bucket. `test` is offered every bucket where a body could conflict with an object at
  /// `at`.
  template <typename Test>
  STREW_HOST_DEVICE bool any_bucket(Position at, float personal_radius, Test test) const {
    float held = levels.usual_radius;
    int shift = levels.shift;
    for (; held < levels.largest_radius; shift += 2) held *= 4;
    // Coarse levels first: they have fewer cells to read, and their objects are likelier to end the search.
    for (; shift >= levels.shift; shift -= 2) {
      const Box box = box_about(at, ticks_beyond(personal_radius + min(held, levels.largest_radius)));
      const auto first_column = static_cast<std::uint32_t>(box.low.x >> shift);
      const auto end_column = static_cast<std::uint32_t>(box.high.x >> shift) + 1;
      const auto end_row = static_cast<std::uint32_t>(box.high.y >> shift) + 1;
      for (auto row = static_cast<std::uint32_t>(box.low.y >> shift); row != end_row; ++row) {
        for (std::uint32_t column = first_column; column != end_column; ++column) {
          if (test(bucket(column, row, shift))) return true;
        }
      }
      held /= 4;
    }
    return false;
  }
};

/// A table with a bucket or two for each of `objects`.
STREW_HOST_DEVICE HashTable table_for(const HashLevels& levels, std::uint64_t objects) {
  int bits = 4;
  while (bits < 30 && (std::uint64_t{1} << bits) < objects) ++bits;
  return {levels, bits};
}

/// Placed bodies, chained by bucket. Only "is there any" is ever asked, so the order of a chain means nothing.
struct PlacedBodies {
  HashTable table;
  const std::uint32_t* heads = nullptr;
  const std::uint32_t* next = nullptr;
  const Body* bodies = nullptr;
};

/// True if a placed body conflicts with `body`. Only the bodies whose indices `counts` accepts are tested. They are
/// looked for about `at`, which is the body's own position unless the hash has slabs.
template <typename Counts = Everything>
STREW_HOST_DEVICE bool in_conflict(const Footprints& footprints, const PairConstraint& pair_constraint,
                                   const PlacedBodies& placed, const Body& body, Position at, Counts counts = {}) {
  if (!pair_constraint.applies()) return false;
  const float radius = pair_constraint.personal_radius(outer_radius(footprints, body), body.spacing);
  return placed.table.any_bucket(at, radius, [&](std::uint32_t bucket) {
    for (std::uint32_t i = placed.heads[bucket]; i != kNoBody; i = placed.next[i]) {
      if (counts(i) && conflicts(footprints, pair_constraint, body, placed.bodies[i])) return true;
    }
    return false;
  });
}

}  // namespace strew::rules
