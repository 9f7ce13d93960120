#include "host/compile/ground.hpp"

#include "host/compile/bvh_builder.hpp"
#include "host/compile/floor_edges.hpp"
#include "host/compile/landmarks.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/surface_faces.hpp"
#include "host/model/solids.hpp"
#include "host/model/units.hpp"

namespace strew::compile {
namespace {

void compile_mesh(Arena& arena, const model::Mesh& mesh, rules::Surface& surface) {
  const auto own_or_cap = [&](std::size_t i) -> const model::Face& {
    return i < mesh.faces.size() ? mesh.faces[i] : mesh.caps[i - mesh.faces.size()];
  };
  const auto face_at = [&](std::size_t i) {
    rules::Face face = compile_face(mesh, own_or_cap(i), surface.part);
    if (i >= mesh.faces.size()) face.flags |= rules::Face::kCap;
    return face;
  };
  const auto box_at = [&](std::size_t i) {
    model::Bounds bounds;
    for (const std::uint32_t corner : own_or_cap(i).corners) bounds.add(mesh.vertices[corner].plan());
    return box_of(bounds);
  };
  surface.faces = build_bvh(arena, mesh.faces.size() + mesh.caps.size(), box_at, face_at,
                            [](const rules::Face& face) { return box_of(bounds_of(face)); });

  std::vector<rules::Stroke> rims;
  std::vector<rules::Owner> ends;
  for (const model::Rim& rim : mesh.rims) {
    rims.push_back({vec_of(rim.from.plan()), vec_of(rim.to.plan()), 0, static_cast<std::uint32_t>(ends.size())});
    ends.push_back({{.low = rim.from.z, .high = rim.to.z}});
  }
  surface.rims = RegionBuilder().build(arena);
  surface.rims.strokes = index_strokes(arena, rims);
  surface.rims.owners = arena.keep(std::move(ends));
}

rules::Surface compile_surface(Arena& arena, const model::Scene& scene, const model::Surface& surface,
                               std::uint32_t first_part) {
  rules::Surface compiled;
  compiled.part = first_part;
  compiled.classes = compile_classes(arena, surface, {});
  if (surface.has_faces()) {
    compiled.kind = rules::Kind::kMesh;
    compiled.is_nav_mesh = surface.kind == model::SurfaceKind::kNavMesh;
    compiled.step = surface.step(scene.level_gap, model::metres_per_unit(scene.units));
    compiled.has_nogo_parts =
        std::ranges::any_of(surface.parts, [&](const model::Part& part) { return surface.is_nogo(part); });
    compile_mesh(arena, surface.mesh, compiled);
  } else if (surface.kind == model::SurfaceKind::kHeightmap) {
    compiled.kind = rules::Kind::kHeightmap;
    compiled.triangles = surface.triangles;
    compiled.heights = compile_heights(arena, surface, {});
  } else {
    compiled.origin = vec_of(surface.origin.plan());
    compiled.plane = {surface.origin.z, vec_of(surface.gradient)};
    compiled.bounded = surface.bounded;
    compiled.is_stepped = surface.is_stepped;
    compiled.zone = compile_zone(arena, surface.extent, RegionBuilder().add(surface.extent.outline));
  }
  return compiled;
}

}  // namespace

bool has_large_rasters(const model::Scene& scene) { return raster_bytes_per_area(scene) > 0; }

rules::Ground ground_about(Arena& arena, const model::Scene& scene, const GroundPlan& plan, const Sight& sight) {
  rules::Ground ground = plan.rules;
  const auto is_large = [](const model::Surface& one) { return one.heights.is_large() || one.classes.is_large(); };
  if (std::ranges::none_of(scene.surfaces, is_large)) return ground;
  std::vector<rules::Surface> surfaces(ground.surfaces.begin(), ground.surfaces.end());
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    if (surface.classes.is_large()) surfaces[i].classes = compile_classes(arena, surface, sight);
    if (surface.heights.is_large()) surfaces[i].heights = compile_heights(arena, surface, sight);
  }
  ground.surfaces = arena.keep(std::move(surfaces));
  return ground;
}

double raster_bytes_per_area(const model::Scene& scene) {
  constexpr double kFlagged = sizeof(float) + 1 + 1.0 / ((1 << (2 * rules::kFlagBlockBits)) - 1);
  double bytes = 0;
  for (const model::Surface& surface : scene.surfaces)
    bytes += kFlagged * (pixels_per_area(surface.heights) + pixels_per_area(surface.classes));
  for (const model::Field& field : scene.fields) bytes += sizeof(float) * pixels_per_area(field.raster);
  return bytes;
}

rules::HeightInterval interval_of(const model::Scene& scene, model::Range<double> z) {
  rules::HeightInterval interval{z.min, z.min, z.max};
  for (const model::Surface& surface : scene.surfaces) {
    if (!surface.is_deck() || surface.origin.z > z.min || (interval.on_deck && surface.origin.z < interval.ground))
      continue;
    interval.ground = surface.origin.z;
    interval.on_deck = true;
  }
  return interval;
}

GroundPlan::GroundPlan(const model::Scene& scene) {
  std::vector<rules::Surface> surfaces;
  std::vector<std::uint8_t> nogo;
  std::int32_t record = -1;
  for (const model::Surface& surface : scene.surfaces) {
    surfaces.push_back(compile_surface(arena, scene, surface, static_cast<std::uint32_t>(nogo.size())));
    for (std::size_t i = 0; i < surface.parts.size(); ++i) {
      nogo.push_back(surface.is_nogo(surface.parts[i]) ? 1 : 0);
      record += i == 0 || surface.kind == model::SurfaceKind::kNavMesh ? 1 : 0;
      records.push_back(record);
    }
  }
  rules.surfaces = arena.keep(std::move(surfaces));
  rules.nogo_parts = arena.keep(std::move(nogo));
  rules.level_gap = scene.level_gap < model::kUnlimited ? scene.level_gap : rules::kInfinity;
  rules.skin = model::kSkinInMetres / model::metres_per_unit(scene.units);
  rules.has_meshes = scene.has_meshes();
  compile_floor_edges(arena, scene, rules);
  if (std::ranges::any_of(scene.layers, [](const model::Layer& layer) {
        return layer.ground_constraints.context.radius > 0 ||
               std::ranges::any_of(layer.species, [](const model::Species& one) { return one.context.radius > 0; });
      }))
    rules.landmarks = compile_landmarks(arena, scene, rules);
  heights_matter = scene.surfaces.size() > 1 || scene.surfaces[0].has_faces() || scene.level_gap < model::kUnlimited ||
                   std::ranges::any_of(scene.obstacles, &model::Obstacle::has_heights) ||
                   std::ranges::any_of(scene.layers, &model::Layer::stands_on_parents) ||
                   model::has_posed_layers(scene);
}

}  // namespace strew::compile
