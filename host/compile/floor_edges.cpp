#include "host/compile/floor_edges.hpp"

#include "host/compile/bvh_builder.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/surface_faces.hpp"
#include "host/model/bounds_index.hpp"
#include "host/model/heightmap.hpp"
#include "host/model/units.hpp"
#include "kernels/geometry/seams.hpp"

namespace strew::compile {
namespace {

double skin_of(const model::Scene& scene) { return model::kSkinInMetres / model::metres_per_unit(scene.units); }

model::Bounds plan_bounds(const model::Rim& line, double pad) {
  model::Bounds bounds;
  bounds.add(model::Capsule{line.from.plan(), line.to.plan(), pad});
  return bounds;
}

/// Found by samples, four to a pixel.
std::vector<LinePart> backed_by_heightmap(const model::Rim& line, const model::Surface& surface, double step,
                                          double offset) {
  const model::Point way = line.to.plan() - line.from.plan();
  const model::Point aside = model::Point{way.y, -way.x} * (offset / length(way));
  const auto is_backed = [&](double share) {
    const model::Point3 at = point_along(line, share);
    const std::optional<model::Hit> hit =
        hit_on_heightmap(surface, at.plan() + aside, [](const model::Raster& raster, auto column, auto row) {
          return raster.values[raster.all().index_of(column, row)];
        });
    return hit && length(hit->gradient) <= 1 && std::abs(hit->at(aside * -1) - at.z) <= step;
  };
  const auto [per_x, per_y] = model::pixel_steps(surface.heights, surface.heights.outline[0]);
  const auto samples = static_cast<int>(std::min(4 * length(per_x * way.x + per_y * way.y) + 1, 1e6));
  std::vector<LinePart> parts;
  bool was_backed = false;
  for (int i = 0; i <= samples; ++i) {
    const double share = 1.0 * i / samples;
    const double before = (i - 1.0) / samples;
    const bool backed = is_backed(share);
    if (backed && !was_backed) parts.push_back({i == 0 ? 0 : last_share_where(share, before, is_backed), 1});
    if (!backed && was_backed) parts.back().max = last_share_where(before, share, is_backed);
    was_backed = backed;
  }
  return parts;
}

std::vector<model::Rim> outline_of(const model::Surface& surface) {
  if (surface.kind == model::SurfaceKind::kPlane) return outline_of_plane(surface);
  if (surface.has_faces()) return surface.mesh.rims;
  return surface.heights.is_large() ? std::vector<model::Rim>() : HeightmapCells(surface).outline();
}

/// True if a mesh's rim is the lower edge of a slab, and so ends no floor.
bool ends_an_underside(const rules::Surface& mesh, const model::Rim& rim, double skin) {
  const rules::Vec<double> way = vec_of(rim.to.plan()) - vec_of(rim.from.plan());
  return std::ranges::all_of(std::array{0.1, 0.5, 0.9}, [&](double share) {
    const model::Point3 at = point_along(rim, share);
    bool has_top = false;
    bool has_underside = false;
    bool is_covered = false;
    rules::for_each_hit(
        mesh, vec_of(at.plan()) + left_of(way) * (skin / 10 / length(way)), [&](const rules::Face& face, double z) {
          const bool is_own = std::abs(z - at.z) <= skin;
          (face.is(rules::Face::kDown) ? has_underside : has_top) |= is_own;
          is_covered = is_covered || (is_own ? face.is_underside() : z > at.z && !face.is(rules::Face::kDown));
        });
    return has_underside && !has_top && is_covered;
  });
}

rules::FloorEdge edge_of(const FloorSide& side, LinePart part, std::uint32_t partner) {
  const model::Rim line = part_of(side.line, part);
  return {{vec_of(line.from.plan()), line.from.z}, {vec_of(line.to.plan()), line.to.z}, side.surface, partner};
}

/// Appends a side's seams, and what is left of it.
void cut_at_seams(const FloorSide& side, std::vector<Backing> backing, double skin,
                  std::vector<rules::FloorEdge>& edges) {
  const double shortest = skin / length(side.line.to.plan() - side.line.from.plan());
  std::ranges::stable_sort(backing, {}, &Backing::surface);
  std::vector<LinePart> seams;
  for (auto next = backing.begin(); next != backing.end();) {
    const std::uint32_t partner = next->surface;
    std::vector<LinePart> parts;
    for (; next != backing.end() && next->surface == partner; ++next) parts.push_back(next->shares);
    for (const LinePart part : joined(std::move(parts), shortest)) {
      edges.push_back(edge_of(side, seams.emplace_back(part), partner));
    }
  }
  for (const LinePart part : left_over({0, 1}, seams, seams.empty() ? 0 : shortest))
    edges.push_back(edge_of(side, part, rules::FloorEdge::kNoPartner));
}

}  // namespace

LinePart backed_part(const model::Rim& line, const rules::Face& face, model::Range<double> rise, double offset) {
  using Vec = rules::Vec<double>;
  const Vec from = vec_of(line.from.plan());
  const Vec way = vec_of(line.to.plan()) - from;
  LinePart part{0, 1};
  if (!rules::clip_to(face, from - left_of(way) * (offset / length(way)), way, part.min, part.max)) return {};
  const rules::Slant slant = rules::slant_of(face, from);
  const Vec at_first{0, slant.z - line.from.z};  // `at_first` and `gain` are in the plane of shares and rises.
  const Vec gain{1, dot(slant.gradient, way) - (line.to.z - line.from.z)};
  const bool near = rules::keep_left_of({1, 0}, at_first - Vec{0, rise.min}, gain, part.min, part.max) &&
                    rules::keep_left_of({-1, 0}, at_first - Vec{0, rise.max}, gain, part.min, part.max);
  return near ? part : LinePart();
}

bool can_meet(const rules::Face& face) {
  return face.bears() && !face.is_underside() &&
         length(rules::gradient_through(face.corners[0], face.corners[1], face.corners[2])) <= 1 + 1e-9;
}

std::vector<std::vector<Backing>> find_backing(const model::Scene& scene, std::span<const FloorSide> sides,
                                               double offset,
                                               bool (*counts)(const model::Surface&, const model::Surface&)) {
  const double step = rules::kSkinsInASeam * skin_of(scene);
  std::vector<model::Bounds> bounds(sides.size());
  std::ranges::transform(sides, bounds.begin(),
                         [&](const FloorSide& side) { return plan_bounds(side.line, 2 * offset); });
  const model::BoundsIndex index(bounds);
  std::vector<std::vector<Backing>> found(sides.size());
  for (std::uint32_t i = 0; i < scene.surfaces.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    model::Bounds extent;
    extent.add(surface.extent.outline);
    if (!surface.bounded) extent.add({}, rules::kLargestCoordinate);
    model::Bounds wanted;
    const auto for_each_side_in = [&](const model::Bounds& about, auto visit) {
      index.any(about, [&](std::size_t side) {
        if (counts(scene.surfaces[sides[side].surface], surface)) visit(side);
        return false;
      });
    };
    for_each_side_in(extent, [&](std::size_t side) { wanted.add(bounds[side]); });
    if (wanted.empty() || surface.heights.is_large()) continue;
    const auto add_face = [&](const rules::Face& face) {
      for_each_side_in(can_meet(face) ? bounds_of(face) : model::Bounds(), [&](std::size_t side) {
        const LinePart part = backed_part(sides[side].line, face, {-step, step}, offset);
        if (part.min < part.max) found[side].push_back({part, i});
      });
    };
    if (surface.kind == model::SurfaceKind::kPlane) std::ranges::for_each(faces_of_plane(surface, wanted), add_face);
    for (const model::Face& face : surface.mesh.faces) add_face(compile_face(surface.mesh, face, 0));
    for_each_side_in(surface.heights.empty() ? model::Bounds() : extent, [&](std::size_t side) {
      for (const LinePart part : backed_by_heightmap(sides[side].line, surface, step, offset))
        found[side].push_back({part, i});
    });
  }
  return found;
}

void compile_floor_edges(Arena& arena, const model::Scene& scene, rules::Ground& ground) {
  if (scene.surfaces.size() < 2) return;
  std::vector<FloorSide> sides;
  for (std::uint32_t i = 0; i < scene.surfaces.size(); ++i) {
    for (const model::Rim& line : outline_of(scene.surfaces[i])) {
      const bool is_mesh = scene.surfaces[i].kind == model::SurfaceKind::kMesh;
      if (line.from.plan() != line.to.plan() && !(is_mesh && ends_an_underside(ground.surfaces[i], line, ground.skin)))
        sides.push_back({line, i});
    }
  }
  std::vector<std::vector<Backing>> backing =
      find_backing(scene, sides, ground.skin / 10,
                   [](const model::Surface& own, const model::Surface& other) { return &own != &other; });
  std::vector<bool> meets(scene.surfaces.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    for (const Backing& one : backing[i]) meets[sides[i].surface] = meets[one.surface] = true;
  }
  std::vector<rules::FloorEdge> edges;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (meets[sides[i].surface]) cut_at_seams(sides[i], std::move(backing[i]), ground.skin, edges);
  }
  for (std::size_t i = 0; i < meets.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    if (!meets[i]) continue;
    const bool is_plane = surface.kind == model::SurfaceKind::kPlane;
    ground.steepest_joined = std::max(ground.steepest_joined, is_plane ? length(surface.gradient) : 1);
    if (is_plane) ground.edge_slack = std::max(ground.edge_slack, compiled_slack(surface.extent.outline.slack));
  }
  ground.edges =
      build_bvh(arena, edges, [](const rules::FloorEdge& edge) { return stroke_box({edge.from.at, edge.to.at}); });
}

}  // namespace strew::compile
