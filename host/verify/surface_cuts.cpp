#include "host/verify/surface_cuts.hpp"

#include "host/model/degrees.hpp"

namespace strew::verify {
namespace {

bool is_ground(const Triangle& face, const Foothold& foothold, double max_rise) {
  const Point3 normal = normal_of(face);
  const double along = dot(normal, foothold.normal) / length(normal);
  return std::abs(along) >= std::numbers::sqrt2 / 2 - 1e-3 &&
         std::copysign(1.0, along) * dot(face[0] - foothold.at, normal) / length(normal) <= max_rise;
}

/// How far the corners of the prism that stands for a round asset stick out of it.
double overhang_of_prism(const World& world, const Placed& object) {
  const model::Plan* plan = object.footprint.plan;
  if (plan == nullptr || !plan->corners.empty() || has_own_shape(world, object)) return 0;
  return plan->radius * static_cast<double>(object.row->scale) *
         (1 / std::cos(std::numbers::pi / model::kTangents) - 1);
}

bool mesh_cuts(const World& world, const Placed& object, const Body& body, std::size_t surface,
               const std::optional<Foothold>& foothold, const std::optional<Hit>& floor) {
  const Body mesh{&world.shapes->of_surface(surface)};
  const double depth = cut_allowed(world, object) + overhang_of_prism(world, object);
  if (!foothold || !foothold->is_on(surface)) return bodies_cut(body, mesh, depth);
  const double max_rise = world.step + world.skin + object.footprint.reach / 4;
  return is_cut_by_faces(body, mesh, depth, [&](const Triangle& face) {
    return !is_ground(face, *foothold, max_rise) && !(floor && is_lip(world, object, *floor, face));
  });
}

/// The height of a plane, endless or not, or of a heightmap.
std::optional<double> height_of_sheet(const IndexedSurface& sheet, Point point) {
  const model::Surface& model = sheet.model();
  if (model.kind == model::SurfaceKind::kPlane) return model.plane_height(point);
  const std::optional<Hit> hit = sheet.nearest(point, 0);
  return hit ? std::optional(hit->z) : std::nullopt;
}

/// The points at which the sides of a face pass through a sheet, by more than `depth`. `rises` are its corners' heights
/// over the sheet.
std::vector<Point3> crossings_of(const Triangle& face, const std::array<double, 3>& rises, double depth) {
  std::vector<Point3> points;
  if (std::ranges::min(rises) >= -depth || std::ranges::max(rises) <= depth) return points;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t next = (i + 1) % 3;
    if ((rises.at(i) > 0) != (rises.at(next) > 0))
      points.push_back(face.at(i) + (face.at(next) - face.at(i)) * (rises.at(i) / (rises.at(i) - rises.at(next))));
  }
  return points;
}

bool sheet_cuts(const World& world, const Placed& object, const Body& body, const IndexedSurface& sheet,
                const std::optional<Hit>& floor) {
  const model::Surface& model = sheet.model();
  const Box box = body.bounds();
  if (model.is_deck() && (model.origin.z <= box.low.z || model.origin.z >= box.high.z)) return false;
  const double depth = cut_allowed(world, object) * (1 + length(model.gradient));
  const model::Mesh& mesh = body.shape->mesh();
  std::vector<double> rises;
  for (const Point3 vertex : mesh.vertices) {
    const Point3 corner = body.frame.to_world(vertex);
    rises.push_back(corner.z - height_of_sheet(sheet, corner.plan()).value_or(corner.z));
  }
  const auto counts = [&](Point3 point) {
    return (!floor || point.z > floor->at(point.plan() - object.footprint.at) + 2 * world.skin) &&
           (model.kind != model::SurfaceKind::kPlane || !model.bounded ||
            sheet.extent().holds({.at = point.plan()}, depth + model.extent.bulge, 0));
  };
  return std::ranges::any_of(mesh.faces, [&](const model::Face& face) {
    const auto [a, b, c] = face.corners;
    const std::vector<Point3> ends =
        crossings_of(body.frame.to_world(corners_of(mesh, face)), {rises[a], rises[b], rises[c]}, depth);
    return !ends.empty() && std::ranges::any_of(std::array{0.0, 0.25, 0.5, 0.75, 1.0}, [&](double share) {
      return counts(ends[0] + (ends[1] - ends[0]) * share);
    });
  });
}

}  // namespace

Fault cut_fault(const World& world, const Placed& object, const std::optional<Foothold>& foothold,
                const std::optional<Hit>& floor) {
  const Body body = body_in(world, object);
  for (std::size_t i = 0; i < world.surfaces.size(); ++i) {
    const IndexedSurface& surface = world.surfaces[i];
    if (surface.model().has_faces()) {
      if (mesh_cuts(world, object, body, i, foothold, floor))
        return {name_of(Reason::kObstacle), "cuts the mesh of a surface, or is inside it"};
    } else if ((!foothold || !foothold->is_on(i)) && sheet_cuts(world, object, body, surface, floor)) {
      return {name_of(floor ? Reason::kHeadroom : Reason::kObstacle), "cuts a plane or a heightmap"};
    }
  }
  return {};
}

}  // namespace strew::verify
