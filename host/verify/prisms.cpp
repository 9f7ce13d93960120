#include "host/verify/prisms.hpp"

#include "host/verify/convex_sets.hpp"

namespace strew::verify {
namespace {

/// A prism that is shrunk about its middle until every face has moved in by at least `inset`, if that is over 0.
class InsetPrism {
 public:
  InsetPrism(const Prism& prism, double inset) : prism_(prism) {
    if (inset <= 0 || prism.plan == nullptr) return;
    inset /= prism.frame.scale;
    const double shorter = std::min(inset, (prism.z.max - prism.z.min) / 2);
    prism_.z = {prism.z.min + shorter, prism.z.max - shorter};
    middle_ = middle_of(*prism.plan);
    shrink_ = std::min(inset / clearance_of_middle(*prism.plan), 1.0);
  }

  Point3 furthest(Point3 way) const {
    if (prism_.plan == nullptr) return {};
    const Point3 local = prism_.frame.unturned(way);
    const Point edge = Footprint{.plan = prism_.plan}.furthest_of_plan(local.plan());
    const Point best = edge + (middle_ - edge) * shrink_;
    return prism_.frame.turned({best.x, best.y, local.z > 0 ? prism_.z.max : prism_.z.min}) * prism_.frame.scale;
  }

 private:
  Prism prism_;
  Point middle_;
  double shrink_ = 0;
};

}  // namespace

double Prism::radius() const {
  return plan == nullptr ? 0 : frame.scale * length(Point{plan->reach(), std::max(-z.min, z.max)});
}

Point3 Prism::furthest(Point3 way) const { return InsetPrism(*this, 0).furthest(way); }

Box Prism::bounds() const {
  return {frame.at + Point3{furthest({-1, 0, 0}).x, furthest({0, -1, 0}).y, furthest({0, 0, -1}).z},
          frame.at + Point3{furthest({1, 0, 0}).x, furthest({0, 1, 0}).y, furthest({0, 0, 1}).z}};
}

bool closer_than(const Prism& a, const Prism& b, double distance) {
  const Point3 offset = a.frame.at - b.frame.at;
  if (length(offset) >= a.radius() + b.radius() + distance) return false;
  const InsetPrism first(a, -distance);
  const InsetPrism second(b, -distance);
  return reaches_origin_in_space([&](Point3 way) { return offset + first.furthest(way) - second.furthest(way * -1); },
                                 std::max(distance, 0.0));
}

bool closer_than(const Prism& prism, const IndexedRegion& region, double pad, model::Range<double> z, double distance) {
  const Point3 at = prism.frame.at;
  const Point3 bottom = prism.furthest({0, 0, -1});
  const Point3 top = prism.furthest({0, 0, 1});
  const double low = std::max(bottom.z, z.min - at.z - distance);
  const double high = std::min(top.z, z.max - at.z + distance);
  if (low > high) return false;
  // What is near enough in height is all over the region or all beside it, unless it is near one of the walls.
  const Point3 inner =
      top.z > bottom.z ? bottom + (top - bottom) * (((low + high) / 2 - bottom.z) / (top.z - bottom.z)) : bottom;
  if (region.closer_than({.at = (at + inner).plan()}, pad + std::min(distance, 0.0))) return true;
  const InsetPrism core(prism, -distance);
  // Cutting the walls to the heights that matter keeps the numbers small.
  const double spare = std::abs(distance);
  const model::Range<double> heights{std::max(z.min - at.z, bottom.z - spare), std::min(z.max - at.z, top.z + spare)};
  return (prism.plan != nullptr || distance > 0) &&
         region.any_edge(bounds_about(at.plan(), prism.radius() + pad + distance), [&](const model::Capsule& edge) {
           const auto furthest_of_wall = [&](Point3 way) {
             const Point aside = way.plan();
             const Point end = (dot(edge.to - edge.from, aside) > 0 ? edge.to : edge.from) - at.plan();
             const Point rim = length(aside) > 0 ? end + aside * ((edge.radius + pad) / length(aside)) : end;
             return Point3{rim.x, rim.y, way.z > 0 ? heights.max : heights.min};
           };
           return reaches_origin_in_space([&](Point3 way) { return core.furthest(way) - furthest_of_wall(way * -1); },
                                          std::max(distance, 0.0));
         });
}

}  // namespace strew::verify
