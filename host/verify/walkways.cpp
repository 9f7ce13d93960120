#include "host/verify/walkways.hpp"

#include "host/base/disjoint_sets.hpp"
#include "host/verify/poses.hpp"

namespace strew::verify {
namespace {

/// Faces that nobody stands on, however low they are, are `kNever`.
enum class Incline : std::uint8_t { kNever, kGentle, kSteep, kSheer };

Incline incline_of(const model::Surface& surface, const model::Face& face, double max_gradient) {
  const Triangle corners = corners_of(surface.mesh, face);
  const Point3 normal = normal_of(corners);
  if (is_edge_on(normal) || face.is_underside_of_solid(normal.z > 0) || surface.is_nogo(surface.parts[face.part]))
    return Incline::kNever;
  if (length(normal.plan()) <= max_gradient * std::abs(normal.z)) return Incline::kGentle;
  return is_wall(corners) ? Incline::kSheer : Incline::kSteep;
}

struct FaceSide {
  std::pair<std::uint32_t, std::uint32_t> ends;  // Ascending.
  std::uint32_t face = 0;
  std::uint8_t side = 0;
  std::int8_t hand = 0;  // 1 if the face lies to the left, and -1 if to the right.
};

/// Sides with the same ends are together.
std::vector<FaceSide> sides_of(const model::Mesh& mesh, std::span<const Incline> inclines) {
  std::vector<FaceSide> sides;
  for (std::uint32_t i = 0; i < mesh.faces.size(); ++i) {
    if (inclines[i] == Incline::kNever) continue;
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

template <typename Visit>
void for_each_shared_edge(std::span<const FaceSide> sides, Visit visit) {
  for (auto first = sides.begin(); first != sides.end();) {
    const auto end = std::find_if(first, sides.end(), [&](const FaceSide& side) { return side.ends != first->ends; });
    visit(std::span(first, end));
    first = end;
  }
}

model::Region outline_of(const model::Surface& surface) {
  if (surface.kind == model::SurfaceKind::kHeightmap) return {{{surface.heights.outline}}, {}};
  if (surface.kind != model::SurfaceKind::kPlane || !surface.bounded) return {};
  return surface.extent.outline;
}

}  // namespace

double climb_of(const World& world, const model::Reach& reach) {
  return std::max(reach.step, world.step) + 2 * world.skin;
}

double max_gradient_of(const model::Reach& reach) { return std::tan((reach.slope + 0.1) * kDegree); }

Walkway::Walkway(const World& world, const IndexedSurface& indexed, const model::Reach& reach)
    : surface(&indexed), outline(outline_of(indexed.model())), nogo(BarredCells::of_classes(indexed.model())) {
  const double max_gradient = max_gradient_of(reach);
  const double step = climb_of(world, reach);
  if (model().kind == model::SurfaceKind::kHeightmap) {
    steep = BarredCells::of_heights(model().heights, max_gradient, step);
  } else if (model().has_faces()) {
    mark_faces(max_gradient, step);
  } else {
    model::Range<double> z{model::kUnlimited, -model::kUnlimited};
    for (const model::Polygon& polygon : model().extent.outline.polygons) {
      for (const Point corner : polygon[0])
        z = {std::min(z.min, height_at(corner)), std::max(z.max, height_at(corner))};
    }
    is_walkable_plane_ = length(model().gradient) <= max_gradient || (model().bounded && z.max - z.min <= step);
  }
}

void Walkway::mark_faces(double max_gradient, double step) {
  const model::Mesh& mesh = model().mesh;
  std::vector<Incline> inclines(mesh.faces.size());
  std::ranges::transform(mesh.faces, inclines.begin(),
                         [&](const model::Face& face) { return incline_of(model(), face, max_gradient); });
  const std::vector<FaceSide> sides = sides_of(mesh, inclines);

  // Steep and sheer faces make separate patches. Smaller patches rise less, so that errs towards walkable.
  DisjointSets patches(mesh.faces.size());
  for_each_shared_edge(sides, [&](std::span<const FaceSide> shared) {
    if (shared.size() == 2 && inclines[shared[0].face] == inclines[shared[1].face])
      patches.join(shared[0].face, shared[1].face);
  });
  std::vector<model::Range<double>> heights(mesh.faces.size(), {model::kUnlimited, -model::kUnlimited});
  for (std::uint32_t i = 0; i < mesh.faces.size(); ++i) {
    model::Range<double>& z = heights[patches.root(i)];
    for (const Point3 corner : corners_of(mesh, mesh.faces[i]))
      z = {std::min(z.min, corner.z), std::max(z.max, corner.z)};
  }
  marks_.resize(mesh.faces.size());
  for (std::uint32_t i = 0; i < mesh.faces.size(); ++i) {
    const model::Range<double> z = heights[patches.root(i)];
    if (inclines[i] == Incline::kGentle || (inclines[i] != Incline::kNever && z.max - z.min <= step))
      marks_[i] = kWalkable;
  }
  for_each_shared_edge(sides, [&](std::span<const FaceSide> shared) {
    int balance = 0;
    for (const FaceSide& side : shared) balance += (marks_[side.face] & kWalkable) != 0 ? side.hand : 0;
    if (balance == 0) return;
    for (const FaceSide& side : shared) marks_[side.face] |= static_cast<std::uint8_t>(1U << side.side);
  });
}

}  // namespace strew::verify
