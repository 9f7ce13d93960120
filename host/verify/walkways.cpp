#include "host/verify/walkways.hpp"

#include "host/verify/poses.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

/// However low the limit on slope, a gentler slope than this is no side of a step.
constexpr double kMinGradientOfStep = 0.05;

struct FaceSide {
  std::pair<std::uint32_t, std::uint32_t> ends;  // Ascending.
  std::uint32_t face = 0;
  std::uint8_t side = 0;
  std::int8_t hand = 0;  // 1 if the face lies to the left, and -1 if to the right.
};

/// The sides of the marked faces. Those with the same ends are together.
std::vector<FaceSide> sides_of(const model::Mesh& mesh, std::span<const std::uint8_t> marks) {
  std::vector<FaceSide> sides;
  for (std::uint32_t i = 0; i < mesh.faces.size(); ++i) {
    if (marks[i] == 0) continue;
    const bool anticlockwise = normal_of(corners_of(mesh, mesh.faces[i])).z > 0;
    for (std::uint8_t side = 0; side < 3; ++side) {
      const std::uint32_t from = mesh.faces[i].corners.at(side);
      const std::uint32_t to = mesh.faces[i].corners.at((side + 1U) % 3);
      sides.push_back(
          {std::minmax(from, to), i, side, static_cast<std::int8_t>((from < to) == anticlockwise ? 1 : -1)});
    }
  }
  std::ranges::sort(sides, {}, &FaceSide::ends);
  return sides;
}

model::Region outline_of(const model::Surface& surface) {
  if (surface.kind == model::SurfaceKind::kHeightmap) return {{{surface.heights.outline}}, {}};
  if (surface.kind != model::SurfaceKind::kPlane || !surface.bounded) return {};
  return surface.extent.outline;
}

}  // namespace

Gait::Gait(const World& world, const model::Reach& reach)
    : skin(world.skin),
      climb(std::max(reach.step, world.step) + 3 * world.skin),
      max_gradient(std::tan((reach.slope + 0.1) * kDegree)),
      run(std::max(reach.step, world.step) / std::max(std::tan(reach.slope * kDegree), kMinGradientOfStep)) {}

bool Gait::can_tread(const IndexedSurface& surface, Point point, const Hit& plane) const {
  const double steepness = length(plane.gradient);
  if (steepness <= max_gradient) return true;
  if (steepness < 0.99 * kMinGradientOfStep) return false;
  const auto rise_towards = [&](double sign) {
    double least = model::kUnlimited;
    surface.for_each_hit(point + plane.gradient * (sign * run / steepness), [&](const Hit& hit) {
      const double rise = sign * (hit.z - plane.z);
      if (rise >= -2 * skin) least = std::min(least, rise);
    });
    return least;
  };
  return rise_towards(1) + rise_towards(-1) <= climb;
}

Walkway::Walkway(const IndexedSurface& indexed, const Gait& gait)
    : surface(&indexed), outline(outline_of(indexed.model())), nogo(BarredCells::of_classes(indexed.model())) {
  if (model().kind == model::SurfaceKind::kHeightmap) {
    steep = BarredCells::of_heights(model().heights, gait.max_gradient, [&](Point middle, double size) {
      // A cell may be two triangles, which meet at its middle.
      return size < 1.01 * gait.run && std::ranges::any_of(
                                           std::array{Point{1, 0.3}, Point{-1, -0.3}},
                                           [&](Point way) {
                                             const std::optional<Hit> hit =
                                                 indexed.nearest(middle + way * (size / 1000), 0);
                                             return hit && gait.can_tread(indexed, middle, *hit);
                                           });
    });
  } else if (model().has_faces()) {
    mark_faces(gait);
  } else {
    is_walkable_plane_ = length(model().gradient) <= gait.max_gradient;
  }
}

void Walkway::mark_faces(const Gait& gait) {
  const model::Mesh& mesh = model().mesh;
  marks_.resize(mesh.faces.size());
  parallel_chunks(mesh.faces.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const model::Face& face = mesh.faces[i];
      const Triangle corners = corners_of(mesh, face);
      const Point3 normal = normal_of(corners);
      if (is_edge_on(normal) || face.is_underside_of_solid(normal.z > 0) || model().is_nogo(model().parts[face.part]))
        continue;
      const Point middle = (corners[0] + corners[1] + corners[2]).plan() * (1.0 / 3);
      if (gait.can_tread(*surface, middle, plane_at(corners, middle))) marks_[i] = kWalkable;
    }
  });
  const std::vector<FaceSide> sides = sides_of(mesh, marks_);
  for (auto first = sides.begin(); first != sides.end();) {
    const auto end = std::find_if(first, sides.end(), [&](const FaceSide& side) { return side.ends != first->ends; });
    int balance = 0;
    for (const FaceSide& side : std::span(first, end)) balance += side.hand;
    for (; first != end; ++first)
      marks_[first->face] |= static_cast<std::uint8_t>(balance != 0 ? 1U << first->side : 0U);
  }
}

}  // namespace strew::verify
