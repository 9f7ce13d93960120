// The proximity rules where either side may be a free body, or may collide by its true shape.
#pragma once

#include "kernels/geometry/body_in_space.hpp"
#include "kernels/rules/layer.hpp"
#include "kernels/rules/proximity.hpp"

namespace strew::rules {

/// A stroke or a trapezoid of a region, between two heights.
struct RegionPrism {
  Array<Vec<double>, 4> corners;
  double radius = 0;
  double low = 0;
  double high = 0;

  STREW_HOST_DEVICE Point3 furthest(Point3 way) const {
    const Vec<double> level = way.plan();
    Vec<double> best = corners[0];
    for (std::uint32_t i = 1; i < 4; ++i) best = dot(level, corners[i]) > dot(level, best) ? corners[i] : best;
    if (radius > 0 && dot(level, level) > 0) best = best + level * (radius / length(level));
    return at_height(best, way.z > 0 ? high : low);
  }
};

/// True if a body's prism comes within `distance` of a region's strokes, or `with_interior`, of any of it. The body's
/// plan is measured from `at`.
STREW_OUT_OF_LINE bool prism_near_region(const BodyInSpace& body, Position at, const Region& region, double distance,
                                         InDoubt doubt, bool with_interior) {
  distance = with_slack(distance, body.radius(), doubt) + static_cast<int>(doubt) * static_cast<double>(region.slack);
  const double reach = body.radius() + max(distance, 0.0);
  const Vec<double> origin = to_units<double>(at);
  const auto is_near = [&](RegionPrism part, std::uint32_t owner) {
    const HeightInterval heights = region.owners.empty() ? HeightInterval{} : region.owners[owner].interval;
    part.low = max(heights.low, body.pivot().z - 2 * reach);
    part.high = min(heights.high, body.pivot().z + 2 * reach);
    for (Vec<double>& corner : part.corners.items) corner = corner - origin;
    return part.low <= part.high &&
           convex_near(body, part, at_height(part.corners[0], 0), distance, doubt == InDoubt::kNear);
  };
  const std::int64_t search = ticks_beyond(static_cast<float>(reach));
  return any_stroke(region, at, search,
                    [&](const Stroke& one) {
                      return !one.is_beyond(origin, reach) &&
                             is_near({{{one.from, one.from, one.to, one.to}}, one.radius}, one.owner);
                    }) ||
         (with_interior && any_piece(region, at, search, [&](const Trapezoid& one) {
            return is_near({{{{one.bottom_left, one.bottom},
                              {one.bottom_right, one.bottom},
                              {one.top_right, one.top},
                              {one.top_left, one.top}}}},
                           one.owner);
          }));
}

STREW_HOST_DEVICE BodyInSpace in_space_about(const Footprints& footprints, const Body& body, Position origin,
                                             bool only_pivot = false) {
  return {footprints, only_pivot ? pivot_of(body) : body, pivot_height(footprints, body), origin};
}

STREW_HOST_DEVICE bool meets_fixed_solids(const BodyInSpace& body, Position at, Span<FixedSolid> obstacles) {
  const PosedMesh own = body.mesh();
  for (const FixedSolid& obstacle : obstacles) {  // NOLINT(readability-use-anyofallof): not on the device.
    const PosedMesh mesh{obstacle.tree, {obstacle.origin - at_height(to_units<double>(at), 0), {}}};
    const Box3<float>& all = obstacle.tree.nodes[0].box;
    // The obstacle's corners are floats about one of them.
    const double distance = with_slack(obstacle.pad, body.radius()) + 4e-7 * static_cast<double>(length(all.half));
    if (all.meets(mesh.frame.own(body.box().grown(distance))) && meshes_near(mesh, own, distance)) return true;
  }
  return false;
}

/// A body may touch what it rests on and that one's ancestors, and is not measured against their footprints. But it
/// must not cut those that are meshes, or if it floats, any.
STREW_HOST_DEVICE bool cuts_kin(const Layer& layer, const Body& body, const Body& kin, const InScope& scope) {
  const Footprints& footprints = layer.footprints;
  const bool is_free = footprints.list[body.footprint].is_free;
  // `SupportCheck` has the support itself, and chairs stand under their tables.
  const bool counts = is_free || (body.on_deck && !layer.slots.supports.empty() && kin.serial != scope.parent &&
                                  footprints.solids[kin.footprint].is_mesh);
  if (!counts) return false;
  const BodyInSpace other = in_space_about(footprints, kin, body.at);
  const BodyInSpace own = in_space_about(footprints, body, body.at);
  const BodyInSpace raised = own.moved({0, 0, own.hair(other.radius())});
  return prisms_near(raised, other, 0, InDoubt::kNear) && true_shapes_near(other, raised, 0);
}

/// `keeps` for a layer that is `in_space`.
STREW_OUT_OF_LINE bool keeps_in_space(const Layer& layer, const Proximity& rule, const Body& body, float relaxed,
                                      const InScope& scope) {
  const Footprints& footprints = layer.footprints;
  const bool is_free = footprints.list[body.footprint].is_free;
  const bool must_be_near = rule.reason == Reason::kWithin;
  const float distance = rule.distance_when(relaxed);
  const InDoubt doubt = rule.tolerance.doubt;
  const auto own = [&] { return in_space_about(footprints, body, body.at, rule.from_pivot); };
  if (rule.bodies.items.empty()) {
    const bool is_near =
        is_free && !(rule.from_pivot && rule.region.owners.empty())
            ? prism_near_region(own(), body.at, rule.region, static_cast<double>(distance), doubt, true)
            : keeps(footprints, rule, body, relaxed, scope) == must_be_near;
    return (is_near && (!rule.by_true_shapes || meets_fixed_solids(own(), body.at, layer.posing.obstacles))) ==
           must_be_near;
  }
  const bool by_true_shapes = rule.reason == Reason::kCollision && layer.pair_constraint.true_shapes;
  const float reach =
      1.001F * ((rule.from_pivot ? 0 : outer_radius(footprints, body)) + distance + std::fabs(rule.tolerance.excess));
  const auto is_near = [&](const Body& other) {
    const Vec<float> offset = to_units<float>(other.at - body.at);
    const float furthest = reach + 1.001F * outer_radius(footprints, other);
    if (dot(offset, offset) > furthest * furthest) return false;
    if (scope.is_kin(other)) return cuts_kin(layer, body, other, scope);
    const auto theirs = [&] { return in_space_about(footprints, other, body.at, rule.from_pivot); };
    const bool bounds_near =
        is_free || footprints.list[other.footprint].is_free
            ? prisms_near(own(), theirs(), static_cast<double>(distance), doubt)
            : scope(other) && bodies_near(footprints, rule.from_pivot ? pivot_of(body) : body,
                                          rule.from_pivot ? pivot_of(other) : other, distance, rule.tolerance);
    return bounds_near && (!by_true_shapes || true_shapes_near(theirs(), own(), static_cast<double>(distance)));
  };
  return any_item(rule.bodies, body.at, ticks_beyond(reach), is_near) == must_be_near;
}

}  // namespace strew::rules
