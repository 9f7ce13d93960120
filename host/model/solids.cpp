#include "host/model/solids.hpp"

#include "host/model/degrees.hpp"
#include "host/model/limits.hpp"
#include "host/model/point2.hpp"
#include "host/model/triangle.hpp"

namespace strew::model {

Mesh turned_mesh(const Asset& asset) {
  Mesh mesh = asset.shape;
  if (asset.rotate == Point3{}) return mesh;
  const Quaternion turn = Quaternion::of_angles(asset.rotate);
  for (Point3& vertex : mesh.vertices) vertex = turn.turn(vertex);
  return mesh;
}

Ring polygon_about(const Plan& plan) {
  return !plan.corners.empty() ? plan.corners : tangent_polygon([&](Point way) {
    return plan.radius * (plan.form == Form::kSemicircle && way.y < 0 ? std::abs(way.x) : 1);
  });
}

Mesh prism_of(const Plan& plan, Range<double> z) {
  Mesh mesh;
  if (plan.form == Form::kPoint) {
    mesh.vertices = {{0, 0, z.min}, {0, 0, z.max}};
    mesh.faces = {{{0, 0, 1}}};
    return mesh;
  }
  for (const Point corner : polygon_about(plan))
    mesh.vertices.insert(mesh.vertices.end(), {{corner.x, corner.y, z.min}, {corner.x, corner.y, z.max}});
  const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    mesh.faces.push_back({{a, b, c}, 0, Face::kSolid});
  };
  const auto count = static_cast<std::uint32_t>(mesh.vertices.size());
  for (std::uint32_t low = 0; low < count; low += 2) {
    const std::uint32_t next = (low + 2) % count;
    add(low, next, next + 1);
    add(low, next + 1, low + 1);
    if (low == 0 || next == 0) continue;
    add(0, next, low);
    add(1, low + 1, next + 1);
  }
  return mesh;
}

Point3 centre_of_mass(const Mesh& mesh) {
  const Point3 origin = mesh.vertices[0];
  Point3 by_volume;
  Point3 by_area;
  double volume = 0;
  double area = 0;
  double solid_area = 0;
  for (const std::vector<Face>* faces : {&mesh.faces, &mesh.caps}) {
    for (const Face& face : *faces) {
      const auto [a, b, c] = corners_of(mesh, face);
      const Point3 sum = (a - origin) + (b - origin) + (c - origin);
      const Point3 facing = vector_area(a, b, c);
      by_area = by_area + sum * (length(facing) / 3);
      area += length(facing);
      if ((face.flags & Face::kSolid) == 0) continue;
      const double cone = dot(facing, a - origin) / ((face.flags & Face::kInverted) != 0 ? -3 : 3);
      by_volume = by_volume + sum * (cone / 4);
      volume += cone;
      solid_area += length(facing);
    }
  }
  if (volume > 0 && solid_area > area / 2) return origin + by_volume * (1 / volume);
  return area > 0 ? origin + by_area * (1 / area) : origin;
}

std::array<std::array<double, 4>, 4> frame_of(const Asset& asset) {
  const Point x = direction_at(asset.turn) * asset.unit_scale;
  const Point y{-x.y, x.x};
  const double z = asset.unit_scale;
  const Point3 shift = asset.shift;
  // Subtracting from 0, and adding 0, leave no negative zero.
  if (asset.y_up) return {{{x.x, 0, 0 - y.x, shift.x}, {x.y, 0, 0 - y.y, shift.y}, {0, z, 0, shift.z}, {0, 0, 0, 1}}};
  return {{{x.x, y.x + 0, 0, shift.x}, {x.y, y.y, 0, shift.y}, {0, 0, z, shift.z}, {0, 0, 0, 1}}};
}

Bulk bulk_of(const Layer& layer, const Asset& asset) {
  Bulk bulk{asset.reach(), asset.z};
  if (layer.rests) {
    for (const Stance& stance : asset.stances) {
      bulk = {std::max(bulk.reach, stance.reach()),
              {std::min(bulk.z.min, stance.z.min), std::max(bulk.z.max, stance.z.max)}};
    }
  }
  if (!layer.is_free()) return bulk;
  const GroundConstraints& ground = layer.ground_constraints;
  const double tilt = layer.tumbles ? 90 : std::min(ground.align * ground.slope.max + layer.max_lean, 90.0);
  const double axis = std::max(-asset.z.min, asset.z.max);
  const double sphere = length(Point{bulk.reach, axis});
  return {std::min(sphere, bulk.reach + axis * direction_at(tilt).y), {-sphere, sphere}};
}

std::vector<std::size_t> supporting_layers(const Scene& scene, const Layer& layer) {
  if (layer.stands_on_parents()) return {layer.parents()[0]};
  std::vector<std::size_t> all;
  if (layer.ground_constraints.floors.pick != LevelPick::kParents) return all;
  for (const std::size_t parent : layer.parents())
    std::ranges::copy(supporting_layers(scene, scene.layers[parent]), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

bool is_posed(const Scene& scene, const Layer& layer) {
  if (layer.true_shapes || layer.rests || layer.is_free()) return true;
  // What stands on a flat top may yet be inside the mesh that holds that top.
  return std::ranges::any_of(supporting_layers(scene, layer), [&](std::size_t index) {
    const Layer& support = scene.layers[index];
    return std::ranges::any_of(support.assets,
                               [&](const Weight& used) { return has_floors(support, scene.assets[used.asset]); }) ||
           (!supporting_layers(scene, support).empty() && is_posed(scene, support));
  });
}

std::optional<std::uint64_t> max_objects(const Scene& scene, const Layer& layer) {
  if (layer.count()) return layer.total_count().max;
  if (const auto* grid = layer.request_as<GridRequest>()) return grid->size();
  if (const auto* listed = layer.request_as<ListedRequest>()) return listed->points.size();
  if (const auto* along = layer.request_as<AlongRequest>()) return along->slots().max;
  const Children* children = layer.children();
  if (children == nullptr) return std::nullopt;
  if (children->is_total) return children->count.max;
  const std::optional<std::uint64_t> parents = max_objects(scene, scene.layers[children->parent]);
  return parents ? std::optional(std::min(*parents, kMaxSlots) * children->count.max) : std::nullopt;
}

}  // namespace strew::model
