#include "host/verify/on_faces.hpp"

#include "host/verify/surface_cuts.hpp"

namespace strew::verify {
namespace {

/// Radians. A face's normal may have been kept in float32.
constexpr double kNormalTolerance = 1e-4;

struct HeldFace {
  Foothold foothold;
  std::size_t part = 0;
  Triangle corners;

  Hit place() const { return {.surface = foothold.surface, .part = part}; }
};

/// The layer's faces that may be within `reach` of the point.
std::vector<HeldFace> faces_near(const World& world, const Placed& object, Point3 point, double reach) {
  const model::Floors& floors = world.layer_of(object).ground_constraints.floors;
  std::vector<HeldFace> found;
  for (std::size_t surface = 0; surface < world.surfaces.size(); ++surface) {
    const model::Surface& model = world.surfaces[surface].model();
    if (!model.has_faces() || std::ranges::count(floors.names, surface, &model::FloorName::surface) == 0) continue;
    const IndexedMesh& mesh = world.shapes->of_surface(surface);
    mesh.any_face(Box::about(point, reach), [&](std::size_t i, const Triangle& corners) {
      const std::size_t part = mesh.face(i).part;
      if (distance_to_triangle(corners, point) <= reach && mesh.normal(i) != Point3{} &&
          floors.includes(surface, model.parts[part]))
        found.push_back({{surface, point, mesh.normal(i)}, part, corners});
      return false;
    });
  }
  return found;
}

/// From the pivot to the base, along the axis.
double base_of(const Placed& object) { return object.footprint.z.min * static_cast<double>(object.row->scale); }

double give_on_faces(const World& world, const Placed& object) {
  return cut_allowed(world, object) + (world.reading.foreign ? world.skin : 0);
}

/// The faces at the point that the row's pivot, axis and clearance name.
std::vector<HeldFace> faces_held(const World& world, const Placed& object) {
  const double offset = base_of(object) - static_cast<double>(object.row->clearance);
  return faces_near(world, object, pivot_of(object) + axis_of(world, object) * offset,
                    give_on_faces(world, object) + 1e-6 * std::abs(offset));
}

double slope_of(Point3 normal) { return std::atan2(length(normal.plan()), normal.z); }

/// Under a level ceiling an axis may be turned back any way, and goes towards `aside`.
Point3 axis_asked_on(const model::Species& species, Point3 normal, Point aside) {
  const double tilt = species.align * slope_of(normal);
  if (length(normal.plan()) > kNormalTolerance || normal.z > 0) aside = normal.plan();
  const Point lean = aside == Point{} ? Point{0, -std::sin(tilt)} : aside * (std::sin(tilt) / length(aside));
  return {lean.x, lean.y, std::cos(tilt)};
}

/// The clearance that goes with no `sink`.
double unsunk_clearance(const World& world, const Placed& object) {
  return world.layer_of(object).ground_constraints.by_pivot ? base_of(object) : 0;
}

bool is_buried(const World& world, const Foothold& foothold) {
  const IndexedMesh& mesh = world.shapes->of_surface(foothold.surface);
  return std::ranges::all_of(std::array{0.3, 1.0, 2.5}, [&](double skins) {
    return mesh.holds(foothold.at + foothold.normal * (skins * world.skin), world.skin / 10);
  });
}

Fault pose_fault_on(const World& world, const Placed& object, const HeldFace& face) {
  const model::Species& species = world.species_of(*object.row);
  const Point3 normal = face.foothold.normal;
  const Point3 asked = axis_asked_on(species, normal, axis_of(world, object).plan());
  // Turned back from a ceiling by some part, an axis is as uncertain as the way that the ceiling slopes.
  const bool is_uncertain = normal.z < 0 && species.align > 0 && species.align < 1;
  const bool leans_any_way = is_uncertain && species.lean.max > 0 && length(normal.plan()) <= kNormalTolerance;
  const double give = kNormalTolerance + (is_uncertain ? 1e-6 / std::max(length(normal.plan()), kNormalTolerance) : 0);
  if (const Fault fault = leans_any_way ? Fault{} : tilt_fault(world, object, asked, give); !fault.rule.empty())
    return fault;
  const double sunk = unsunk_clearance(world, object) - static_cast<double>(object.row->clearance);
  const double spare = give_on_faces(world, object);
  if (sunk < species.sink.min - spare || sunk > species.sink.max + spare ||
      static_cast<std::size_t>(object.row->surface) != record_of(world, face.place()))
    return {name_of(Reason::kGrounding), "is not on its face as its layer asks, or as its row says"};
  return {};
}

Fault fault_on(const World& world, const Placed& object, const HeldFace& face) {
  const Foothold& foothold = face.foothold;
  const model::Surface& surface = world.scene->surfaces[foothold.surface];
  if (const Fault fault = pose_fault_on(world, object, face); !fault.rule.empty()) return fault;
  if (surface.is_nogo(surface.parts[face.part])) return {name_of(Reason::kNogo), "is on a face that `nogo` names"};
  if (const Fault fault = terrain_fault(world, object, slope_of(foothold.normal) / kDegree, foothold.at.z,
                                        give_on_faces(world, object));
      !fault.rule.empty())
    return fault;
  if (is_buried(world, foothold)) return {name_of(Reason::kNoGround), "is on a face that is buried in a solid"};
  return cut_fault(world, object, foothold, std::nullopt);
}

}  // namespace

std::vector<Hit> faces_as_floors(const World& world, const Placed& object) {
  std::vector<Hit> floors;
  for (const HeldFace& face : faces_held(world, object)) {
    const Point3 normal = face.foothold.normal;
    Hit floor = face.place();
    floor.z = face.foothold.at.z;
    floor.gradient = normal.plan() * (-1 / std::copysign(std::max(std::abs(normal.z), 1e-9), normal.z));
    floors.push_back(floor);
    // A wall's plane may be taken to rise either way.
    floor.gradient = floor.gradient * -1;
    if (std::abs(normal.z) < kNormalTolerance) floors.push_back(floor);
  }
  return floors;
}

void complete_on_faces(const World& world, const Placed& object, Row& row) {
  const model::Species& species = world.species_of(row);
  const bool has_tilt = world.reading.gives_rotation(world.layer_of(object));
  const double unsunk = base_of(object) - unsunk_clearance(world, object);  // From the pivot to the face.
  const double reach = std::abs(unsunk) + species.sink.max + 2 * world.skin;
  const Point3 pivot = pivot_of(object);
  Point3 best_axis{0, 0, 1};
  double best = model::kUnlimited;
  for (const HeldFace& face : faces_near(world, object, pivot, reach)) {
    const Point3 normal = face.foothold.normal;
    const Point3 axis = has_tilt ? axis_of(world, object) : axis_asked_on(species, normal, {});
    const double to_plane = dot(axis, normal) == 0 ? unsunk : dot(face.corners[0] - pivot, normal) / dot(axis, normal);
    const double offset = std::clamp(to_plane, unsunk + species.sink.min, unsunk + species.sink.max);
    const double miss = distance_to_triangle(face.corners, pivot + axis * offset);
    if (miss >= best) continue;
    best = miss;
    best_axis = axis;
    row.clearance = static_cast<float>(base_of(object) - offset);
    row.surface = static_cast<std::int32_t>(record_of(world, face.place()));
  }
  if (!has_tilt) set_attitude(*world.scene, row, tilt_to(best_axis) * attitude_in(world, object));
}

Fault faces_fault(const World& world, const Placed& object) {
  Fault worst{name_of(Reason::kNoGround), "is on no face of its layer's"};
  // On an edge, either face will do. The fault that counts is that of one which the object is turned to.
  bool is_turned = false;
  for (const HeldFace& face : faces_held(world, object)) {
    const Fault fault = fault_on(world, object, face);
    if (fault.rule.empty()) return fault;
    if (!is_turned) worst = fault;
    is_turned = worst.rule != "pose";
  }
  return worst;
}

}  // namespace strew::verify
