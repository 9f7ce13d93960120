#include "src/read/scene/surface_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "kernels/geometry/surface.hpp"
#include "src/files/words.hpp"
#include "src/geometry/cracks.hpp"
#include "src/geometry/mesh_edges.hpp"
#include "src/keys/read.hpp"
#include "src/read/meshes/mesh_reader.hpp"
#include "src/read/meshes/nav_mesh_reader.hpp"
#include "src/read/rasters/raster_reader.hpp"

namespace strew::scene {
namespace {

using model::SurfaceKind;

constexpr std::size_t kMaxSurfaces = 65535;

/// Where a nav mesh or a ramp joins floors, and the scene does not say.
constexpr double kLevelGapInMetres = 2;

void read_plane(const Value& plane, model::Surface& surface) {
  if (!plane.is_list()) {
    surface.origin.z = keys::read(plane, keys::kCoordinate);
    return;
  }
  const std::vector<Value> points = plane.tuple(keys::kRamp.size, keys::kRamp.form);
  const auto vertex = [&](std::size_t i) {
    const model::Point3 point = keys::read_point3(points[i]);
    return rules::Vertex{{point.x, point.y}, point.z};
  };
  const rules::Vec<double> gradient = rules::gradient_through(vertex(0), vertex(1), vertex(2));
  if (rules::is_edge_on(gradient)) plane.fail("needs three points that are not on one line when seen from above");
  surface.origin = keys::read_point3(points[0]);
  surface.gradient = {gradient.x + 0, gradient.y + 0};
}

void read_classes_and_nogo(const Value& entry, const Reading& reading, model::Surface& surface) {
  std::vector<std::string> known = part_names(surface);
  if (const std::optional<Value> classes = entry.find("classes")) {
    const std::optional<Value> names = classes->option("names");
    if (!names) classes->fail("needs a `file` and `names`, such as {7: water}");
    model::Bounds extent;
    extent.add(surface.extent.outline);
    surface.classes = read_classes(*classes, extent, reading);
    for (const Value& name : names->entries()) {
      const std::optional<double> value = files::parse_number(name.key());
      if (!value) throw InputError(name.where_key(), "`names` goes from a pixel's value to a name, such as {7: water}");
      surface.class_names.push_back({*value, name.text()});
      known.push_back(name.text());
    }
  }
  const std::optional<Value> nogo = entry.find("nogo");
  for (const Value& name : nogo ? nogo->one_or_more() : std::vector<Value>())
    surface.nogo.push_back(known[name.choice("class, material or group", known)]);
}

/// The entry that says which kind of surface this is. Checks the keys too.
Value kind_entry(const Value& entry) {
  const std::optional<Value> kind = keys::check_keys<def::Surface>(entry);
  if (!kind) entry.fail("needs a `plane`, a `heightmap`, a `mesh` or a `navmesh`");
  return *kind;
}

model::Surface read_surface(const Value& entry, bool walls_suffice, RegionReader& regions, const Reading& reading) {
  const Value kind = kind_entry(entry);
  model::Surface surface{.name = entry.key()};
  const std::optional<Value> zone = entry.find("zone");
  model::Region extent = zone ? regions.read(*zone) : model::Region();
  surface.bounded = zone || kind.key() != "plane";
  if (kind.key() == "plane") {
    read_plane(kind, surface);
  } else if (kind.key() == "heightmap") {
    surface.kind = SurfaceKind::kHeightmap;
    surface.triangles = keys::says(entry, "interpolation", def::Interpolation::kTriangles);
    surface.heights = read_heightmap(entry, reading);
    extent.polygons = {{surface.heights.outline}};
  } else if (kind.key() == "mesh") {
    surface.kind = SurfaceKind::kMesh;
    MeshFile file = read_mesh(entry, reading);
    surface.mesh = std::move(file.mesh);
    surface.parts = std::move(file.parts);
    surface.source = std::move(file.source);
    model::Ring plan(surface.mesh.vertices.size());
    std::ranges::transform(surface.mesh.vertices, plan.begin(), &model::Point3::plan);
    if (plan = reading.tools->convex_hull(plan); !plan.empty()) extent.polygons = {{plan}};
  } else {
    surface.kind = SurfaceKind::kNavMesh;
    const double scale = keys::read_if_given(entry, "unit_scale", keys::kSize).value_or(1);
    extent.polygons = read_nav_mesh(kind, scale, reading, surface);
    weld(surface.mesh);
  }
  for (const Value& file : kind.key() == "plane" ? std::vector<Value>() : kind.one_or_more())
    surface.file += (surface.file.empty() ? "" : ", ") + reading.provenance->name_of(file.path());
  surface.extent = regions.merge(extent, entry);
  if (surface.bounded && surface.extent.outline.empty() && (!walls_suffice || surface.kind != SurfaceKind::kMesh))
    entry.fail(surface.kind == SurfaceKind::kMesh ? "has no area when seen from above; is its `up` axis right?"
                                                  : "has no area");
  read_classes_and_nogo(entry, reading, surface);
  return surface;
}

/// True if two heightmaps lie side by side: they meet along an edge, to within a few pixels.
bool are_tiles(const model::Raster& a, const model::Raster& b) {
  if (a.empty() || b.empty()) return false;
  std::array<model::Bounds, 2> bounds;
  bounds[0].add(a.outline);
  bounds[1].add(b.outline);
  const double pixel = bounds[0].longest_side() / std::max(a.columns, a.rows);
  const model::Bounds both = bounds[0].grown(pixel).cut_to(bounds[1]);
  if (both.empty()) return false;
  // A reprojected tile is turned, so its bounds overlap its neighbour's.
  const double seam = 3 * pixel + (a.map.order > 2 ? bounds[0].longest_side() / 10 : 0);
  return std::min(both.high.x - both.low.x, both.high.y - both.low.y) <= seam && both.longest_side() > seam;
}

void warn_of_tiles(const Value& entry, const model::Scene& scene, const Reading& reading) {
  const model::Surface& last = scene.surfaces.back();
  const auto others = std::span(scene.surfaces).first(last.heights.empty() ? 0 : scene.surfaces.size() - 1);
  const auto other =
      std::ranges::find_if(others, [&](const model::Surface& one) { return are_tiles(one.heights, last.heights); });
  if (other == others.end()) return;
  reading.provenance->warn(
      entry.where_key(),
      fmt::format("'{}' and '{}' look like tiles, but as two surfaces they leave a level, bare strip "
                  "between them; list them as one: `heightmap: [{}, {}]`",
                  other->name, last.name, other->file, last.file));
}

}  // namespace

std::vector<std::string> part_names(const model::Surface& surface) {
  std::set<std::string> names;
  for (const model::Part& part : surface.parts) names.insert({part.group, part.material});
  names.erase("");
  return {names.begin(), names.end()};
}

model::Region region_of(const model::Area& extent) {
  return {extent.is_one_capsule ? std::vector<model::Polygon>() : extent.outline.polygons, extent.round_parts,
          extent.outline.slack};
}

void read_surfaces(const std::vector<Value>& entries, const std::optional<Value>& level_gap, bool walls_suffice,
                   RegionReader& regions, const Reading& reading, model::Scene& scene) {
  if (!entries.empty()) scene.surfaces.clear();
  for (const Value& entry : entries) {
    if (entry.key().empty()) throw InputError(entry.where_key(), "a name cannot be empty");
    if (std::ranges::count(scene.surfaces, entry.key(), &model::Surface::name) > 0)
      throw InputError(entry.where_key(), "the surface '" + entry.key() + "' is already in an included file");
    if (scene.surfaces.size() == kMaxSurfaces) entry.fail("is one more than the 65,535 surfaces that a scene may have");
    scene.surfaces.push_back(read_surface(entry, walls_suffice, regions, reading));
    warn_of_tiles(entry, scene, reading);
  }
  mark_stepped_planes(scene);
  for (const model::Surface& surface : scene.surfaces) {
    if (surface.kind == SurfaceKind::kNavMesh || (surface.kind == SurfaceKind::kPlane && !surface.is_deck()))
      scene.level_gap = reading.metres(kLevelGapInMetres);
  }
  if (level_gap) scene.level_gap = keys::read(*level_gap, keys::kDistance);
  for (model::Surface& surface : scene.surfaces) find_edges(surface, scene);
  const std::vector<std::vector<model::Polygon>> strips = bridge_cracks(scene);
  for (std::size_t i = 0; i < strips.size(); ++i) {
    if (strips[i].empty()) continue;
    model::Region extent = region_of(scene.surfaces[i].extent);
    extent.add({strips[i], {}});
    scene.surfaces[i].extent = regions.merge(extent, entries[i]);
  }
}

}  // namespace strew::scene
