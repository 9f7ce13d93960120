// The objects that a block has placed in its layer, with their discs for the broad phase. A few are simply listed, and
// more are chained in a spatial hash too. Only .cu files include this header.
#pragma once

#include "kernels/cuda/scenes/flat_rules.hpp"

namespace strew::scenes {

/// Further than any two objects are apart.
constexpr float kNever = 1e30F;

__device__ __noinline__ inline bool bodies_conflict(const rules::Layer& layer,
                                                    const rules::PairConstraint& pair_constraint, const rules::Body& a,
                                                    const rules::Body& b) {
  return rules::conflicts(layer.footprints, pair_constraint, a, b);
}

__device__ inline float squared_offset(const Disc& a, const Disc& b) {
  return cuda::rough_square(a.at.x - b.at.x, a.at.y - b.at.y);
}

class PlacedSet {
 public:
  __device__ explicit PlacedSet(Scene& scene)
      : scene_(&scene),
        recipe_(&scene.recipe()),
        layer_(&scene.layer()),
        bodies_(scene.at(scene.scratch().bodies)),
        discs_(scene.at(scene.scratch().discs)) {}

  /// Starts the set with the earlier objects of the layer's `FlatRules`. Each has the number of its proximity for a
  /// serial number.
  __device__ void begin() const {
    std::uint32_t* heads = scene_->at(scene_->scratch().heads);
    if (recipe_->is_hashed)
      for_each_together(recipe_->table.size(), [&](std::uint32_t i) { heads[i] = rules::kNoBody; });
    std::uint32_t listed = 0;
    for (const std::uint32_t index : recipe_->flat.proximities) {
      const rules::Proximity& rule = layer_->static_constraints.proximities[index];
      for_each_together(rule.bodies.items.size, [&](std::uint32_t i) {
        rules::Body body = rule.bodies.items[i];
        body.serial = index;
        const Disc own = disc_of(body);
        bodies_[listed + i] = body;
        discs_[listed + i] = {own.at, own.outer + 1.001F * rule.distance,
                              own.inner + 0.999F * rule.distance - layer_->pair_constraint.edge_gap};
      });
      listed += rule.bodies.items.size;
    }
    scene_->progress.earlier = listed;
    scene_->progress.listed = listed;
  }

  __device__ const rules::Body* bodies() const { return bodies_; }

  __device__ Disc disc_of(const rules::Body& body) const {
    const rules::PairConstraint& pair_constraint = layer_->pair_constraint;
    const rules::Vec<float> at = rules::to_units<float>(body.at - recipe_->origin);
    const float error = 1e-6F * (fabsf(at.x) + fabsf(at.y)) + 1e-6F;
    const float outer = rules::personal_radius(*layer_, body);
    const bool is_sure = pair_constraint.footprints && !pair_constraint.stacked && body.upright();
    return {at, 1.001F * outer + error,
            is_sure ? layer_->footprints.list[body.footprint].inner * body.scale - (0.001F * outer + error) : -kNever};
  }

  /// False if a candidate surely conflicts with a listed object. `near` gets a bit for each that may.
  __device__ bool admits(const rules::Body& body, const Disc& disc, std::uint32_t attempt, std::uint64_t& near) const {
    // Each branch makes its own constraint, so that the scan's stays in registers.
    if (recipe_->is_hashed) return !conflicts(body, disc, rules::pair_constraint_at(*layer_, attempt));
    return scan(disc, sure_reach(disc, rules::pair_constraint_at(*layer_, attempt)), near);
  }

  __device__ bool overlaps(const rules::Body& body) const {
    const rules::PairConstraint overlap = rules::overlap_only(*layer_);
    return overlap.applies() && conflicts(body, disc_of(body), overlap);
  }

  __device__ void add(std::uint32_t index, const rules::Body& body, const Disc& disc) const {
    if (layer_->pair_constraint.applies()) {
      bodies_[index] = body;
      discs_[index] = disc;
    }
    if (recipe_->is_hashed) {
      const std::uint32_t bucket = recipe_->table.bucket_of(body.at, rules::personal_radius(*layer_, body));
      scene_->at(scene_->scratch().next)[index] = atomicExch(scene_->at(scene_->scratch().heads) + bucket, index);
    }
  }

 private:
  /// The distances within which a candidate surely conflicts with a placed object.
  struct SureReach {
    float by_pivots;
    float by_edges;  // Less the other's inner radius.

    __device__ float of(const Disc& other) const { return fmaxf(by_pivots, by_edges + other.inner); }
  };

  __device__ SureReach sure_reach(const Disc& own, const rules::PairConstraint& pair_constraint) const {
    if (layer_->touching.exact) return {0, -kNever};  // Given points may undercut their distances a little.
    const float error = 4e-6F * (fabsf(own.at.x) + fabsf(own.at.y)) + 2e-6F;
    return {
        pair_constraint.stacked ? 0 : fmaxf(0.999F * pair_constraint.min_share * pair_constraint.pivot_gap - error, 0),
        pair_constraint.footprints ? fmaf(pair_constraint.min_share, pair_constraint.edge_gap, own.inner) : -kNever};
  }

  /// The broad phase against a few placed objects. False if the body surely conflicts with one of them.
  __device__ bool scan(const Disc& own, SureReach sure, std::uint64_t& near) const {
    const Progress& progress = scene_->progress;
    const std::uint32_t unspaced = sure.by_pivots > 0 ? progress.earlier : 0;  // The spacing is not to earlier layers.
    float clearance = 0;
    STREW_ROLLED
    for (std::uint32_t first = 0, end = 0; first < progress.listed; first = end) {
      end = rules::min(first + kWarp, first < unspaced ? unspaced : progress.listed);
      const SureReach here{first < unspaced ? 0 : sure.by_pivots, sure.by_edges};
      std::uint32_t bits = 0;
      for (std::uint32_t i = end; i-- > first;) {
        const Disc other = discs_[i];
        const float squared = squared_offset(own, other);
        bits = with_bit(bits, squared, own.outer + other.outer);
        clearance = fminf(clearance, fmaf(-here.of(other), here.of(other), squared));
      }
      near |= std::uint64_t{bits} << first;
    }
    return clearance == 0;
  }

  /// True if a placed object breaks the pair constraint with a body, whose disc is `own`. The close ones are listed
  /// first, so that the lanes take the narrow phase together.
  __device__ bool conflicts(const rules::Body& body, const Disc& own,
                            const rules::PairConstraint& pair_constraint) const {
    constexpr std::uint32_t kMaxListed = 24;
    rules::Array<std::uint32_t, kMaxListed> near;
    std::uint32_t listed = 0;
    const auto any_listed_conflicts = [&] {
      while (listed > 0) {
        if (bodies_conflict(*layer_, pair_constraint, body, bodies_[near[--listed]])) return true;
      }
      return false;
    };
    const SureReach sure = sure_reach(own, pair_constraint);
    const auto offer = [&](std::uint32_t index) {
      const Disc other = discs_[index];
      const float squared = squared_offset(own, other);
      if (with_bit(0, squared, own.outer + other.outer) != 0) near[listed++] = index;
      return with_bit(0, squared, sure.of(other)) != 0 || (listed == kMaxListed && any_listed_conflicts());
    };
    bool found = false;
    if (recipe_->is_hashed) {
      const std::uint32_t* heads = scene_->at(scene_->scratch().heads);
      const std::uint32_t* next = scene_->at(scene_->scratch().next);
      found = recipe_->table.any_bucket(body.at, rules::personal_radius(*layer_, body), [&](std::uint32_t bucket) {
        std::uint32_t i = heads[bucket];
        while (i != rules::kNoBody && !offer(i)) i = next[i];
        return i != rules::kNoBody;
      });
    } else {
      STREW_ROLLED
      for (std::uint32_t i = scene_->progress.earlier; i < scene_->progress.listed && !found; ++i) found = offer(i);
    }
    return found || any_listed_conflicts();
  }

  Scene* scene_;
  const LayerRecipe* recipe_;
  const rules::Layer* layer_;
  rules::Body* bodies_;
  Disc* discs_;
};

}  // namespace strew::scenes
