#include "host/verify/transect.hpp"

namespace strew::verify {
namespace {

/// Narrows the stretch to where `start + gain * distance` is within the limits.
void narrow(Stretch& stretch, double start, double gain, model::Range<double> limits) {
  if (gain == 0) {
    if (start < limits.min || start > limits.max) stretch = {model::kUnlimited, -model::kUnlimited};
    return;
  }
  const double first = (limits.min - start) / gain;
  const double second = (limits.max - start) / gain;
  stretch = {std::max(stretch.min, std::min(first, second)), std::min(stretch.max, std::max(first, second))};
}

}  // namespace

Transect::Transect(Point start, Point end, double shortest)
    : from(start),
      way(start == end ? Point{1, 0} : (end - start) * (1 / length(end - start))),
      span(std::max(length(end - start), shortest)) {}

model::Bounds Transect::bounds(double grown_by) const {
  model::Bounds about;
  about.add(model::Capsule{from, at(span), grown_by});
  return about;
}

std::optional<Stretch> Transect::stretch_in(const model::Capsule& capsule) const {
  Stretch hull{model::kUnlimited, -model::kUnlimited};
  const auto add = [&](Stretch part) {
    if (part.min <= part.max) hull = {std::min(hull.min, part.min), std::max(hull.max, part.max)};
  };
  for (const Point centre : {capsule.from, capsule.to}) {
    const double beside = cross(way, centre - from);
    if (std::abs(beside) > capsule.radius) continue;
    const double half = std::sqrt(capsule.radius * capsule.radius - beside * beside);
    add({dot(way, centre - from) - half, dot(way, centre - from) + half});
  }
  if (const double size = length(capsule.to - capsule.from); size > 0) {
    const Point axis = (capsule.to - capsule.from) * (1 / size);
    Stretch band{-model::kUnlimited, model::kUnlimited};
    narrow(band, dot(axis, from - capsule.from), dot(axis, way), {0, size});
    narrow(band, cross(axis, from - capsule.from), cross(axis, way), {-capsule.radius, capsule.radius});
    add(band);
  }
  hull = {std::max(hull.min, 0.0), std::min(hull.max, span)};
  return hull.min <= hull.max ? std::optional(hull) : std::nullopt;
}

Transect::Stretches Transect::stretches_in(const IndexedRegion& region, double width) const {
  Stretches found;
  region.any_edge(bounds(width), [&](const model::Capsule& edge) {
    if (const std::optional<Stretch> part = stretch_in({edge.from, edge.to, edge.radius + width}))
      found.on_edges.push_back(*part);
    return false;
  });
  std::ranges::sort(found.on_edges, {}, &Stretch::min);
  double reached = 0;
  const auto pass_to = [&](double end) {
    if (end > reached && region.polygons_hold(at((reached + end) / 2))) found.inside.push_back({reached, end});
  };
  for (const Stretch part : found.on_edges) {
    pass_to(part.min);
    reached = std::max(reached, part.max);
  }
  pass_to(span);
  return found;
}

std::optional<std::array<Point, 2>> cut_by_plane(Point from, Point way, const Triangle& triangle) {
  std::array<Point, 2> ends{};
  bool crosses = false;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point3 a = triangle.at(i);
    const Point3 b = triangle.at((i + 1) % 3);
    const double a_beside = cross(way, a.plan() - from);
    const double b_beside = cross(way, b.plan() - from);
    if ((a_beside > 0) == (b_beside > 0)) continue;
    crosses = true;
    const double share = a_beside / (a_beside - b_beside);
    ends.at(a_beside > 0 ? 0 : 1) = {std::lerp(dot(way, a.plan() - from), dot(way, b.plan() - from), share),
                                     std::lerp(a.z, b.z, share)};
  }
  if (ends[1] < ends[0]) std::swap(ends[0], ends[1]);
  return crosses ? std::optional(ends) : std::nullopt;
}

std::optional<std::array<Point, 2>> Transect::cut_through(const Triangle& triangle) const {
  const std::optional<std::array<Point, 2>> whole = cut_by_plane(from, way, triangle);
  if (!whole) return std::nullopt;
  std::array<Point, 2> ends = *whole;
  const auto [near, far] = ends;
  if (far.x < 0 || near.x > span) return std::nullopt;
  if (near.x < 0) ends[0] = {0, std::lerp(near.y, far.y, -near.x / (far.x - near.x))};
  if (far.x > span) ends[1] = {span, std::lerp(near.y, far.y, (span - near.x) / (far.x - near.x))};
  return ends;
}

}  // namespace strew::verify
