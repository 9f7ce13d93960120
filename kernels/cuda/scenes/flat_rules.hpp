// The static constraints of a layer on flat ground with few strokes and few earlier objects, arranged for a warp. Only
// .cu files include this header.
//
// In a BVH each lane comes to its near stroke at another time, and the warp runs the narrow phase for each in turn.
// Here all lanes first mark their near strokes, and then take the narrow phase together. Earlier objects join the list
// of placed ones.
#pragma once

#include "kernels/cuda/scenes/scene.hpp"

namespace strew::scenes {

/// Shifts one more bit into a mask: whether the offset is shorter than `reach`.
__device__ inline std::uint32_t with_bit(std::uint32_t mask, float squared_offset, float reach) {
  return __funnelshift_l(__float_as_uint(fmaf(-reach, reach, squared_offset)), mask, 1);
}

/// True if an upright body keeps the zone and the regions that `FlatRules::strokes` belong to. `disc` is the body's.
__device__ inline bool keeps_flat_rules(const rules::Layer& layer, const FlatRules& flat, const rules::Body& body,
                                        const Disc& disc, rules::CellClass cell_class) {
  std::uint32_t near = 0;
  STREW_ROLLED
  for (const FlatStroke* stroke = flat.strokes.end(); stroke-- != flat.strokes.begin();) {
    const FlatStroke::Bounds bounds = stroke->bounds;
    const rules::Vec<float> offset = disc.at - bounds.from;
    const float share = __saturatef(fmaf(offset.x, bounds.along.x, offset.y * bounds.along.y) * bounds.per_square);
    near = with_bit(near,
                    cuda::rough_square(fmaf(-share, bounds.along.x, offset.x), fmaf(-share, bounds.along.y, offset.y)),
                    disc.outer + bounds.reach);
  }
  const rules::Vec<double> pivot = rules::to_units<double>(body.at);
  const float radius = layer.footprints.list[body.footprint].outer * body.scale;
  const auto gap_to = [&](const FlatStroke& own) { return rules::gap_with(own.slack, radius, own.distance, {}); };
  std::uint32_t in_doubt = 0;
  while (near != 0) {
    const std::uint32_t index = cuda::pop_bit(near);
    const FlatStroke& own = flat.strokes[index];
    const rules::Nearness nearness =
        rules::stroke_nearness(layer.footprints, own.stroke, body, pivot, radius, static_cast<float>(gap_to(own)));
    if (nearness == rules::Nearness::kNear) return false;
    if (nearness == rules::Nearness::kInDoubt) in_doubt |= 1U << index;
  }
  while (in_doubt != 0) {
    const FlatStroke& own = flat.strokes[cuda::pop_bit(in_doubt)];
    if (rules::stroke_exactly_near(layer.footprints, own.stroke, body, radius, gap_to(own), rules::InDoubt::kNear))
      return false;
  }
  // With no stroke near, the body is wholly on the side of each outline that its pivot is on.
  STREW_ROLLED
  for (const FlatInterior& interior : flat.interiors) {  // NOLINT(readability-use-anyofallof): not on the device.
    if (cell_class.needs_test(interior.test) && rules::in_interior(interior.region, pivot) != interior.is_zone)
      return false;
  }
  return true;
}

/// The pair constraint that stands for a proximity to an earlier layer.
__device__ inline rules::PairConstraint as_pair_constraint(const rules::Proximity& rule) {
  return {.edge_gap = rule.distance, .footprints = true, .pivot_tolerance = {}, .edge_tolerance = rule.tolerance};
}

}  // namespace strew::scenes
