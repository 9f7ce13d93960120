#include "host/compile/reach/walkable_ground.hpp"

#include "host/compile/regions.hpp"
#include "host/model/heightmap.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

bool on_nogo_pixel(const rules::Raster& classes, rules::Vec<double> at) {
  if (classes.flags.empty() || !holds(classes.bounds, rules::to_ticks(at))) return false;
  const rules::Vec<double> pixel = rules::chart_at(classes.map, at).pixel;
  if (pixel.x < 0 || pixel.y < 0 || pixel.x >= classes.columns || pixel.y >= classes.rows) return false;
  const auto [column, row] = rules::convert<std::uint32_t>(pixel);
  return (classes.flags[row * classes.columns + column] & rules::kNogoPixel) != 0;
}

}  // namespace

WalkableGround::WalkableGround(const model::Scene& scene, const rules::Ground& ground, const rules::Gait& gait)
    : scene_(&scene), ground_(&ground), gait_(gait) {
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    const rules::Surface& surface = ground.surfaces[i];
    if (surface.kind == rules::Kind::kPlane) {
      treads_.push_back({length(surface.plane.gradient) <= gait.steepness ? Tread::kWalkable : Tread::kObstruction});
    } else {
      treads_.push_back(surface.kind == rules::Kind::kMesh ? treads_of_mesh(i) : treads_of_heightmap(i));
    }
  }
}

/// No slope that is too steep to walk takes further to rise by a step.
double WalkableGround::span_of_step() const {
  constexpr double kMinSteepness = 0.05;
  return gait_.step / std::max(gait_.steepness, kMinSteepness);
}

/// True if the ground a little uphill of a steep point is no more than a step above that a little downhill: a bevelled
/// kerb, and not a cliff.
bool WalkableGround::is_side_of_step(std::uint32_t surface, rules::Vec<double> at, const rules::Slant& slant) const {
  const rules::Vec<double> uphill = slant.gradient * (span_of_step() / length(slant.gradient));
  const auto rise_towards = [&](double sign) {
    const rules::Vec<double> point = at + uphill * sign;
    double rise = rules::kInfinity;
    const auto note = [&](double z) {
      if (sign * (z - slant.z) >= -ground_->skin) rise = std::min(rise, sign * (z - slant.z));
    };
    const rules::Surface& own = ground_->surfaces[surface];
    if (own.kind != rules::Kind::kMesh) note(rules::height_nearest(*ground_, surface, point, slant.z));
    rules::for_each_hit(own, point, [&](const rules::Face& /*face*/, double z) { note(z); });
    return rise;
  };
  return rise_towards(1) + rise_towards(-1) <= gait_.step + ground_->skin;
}

Tread WalkableGround::tread_of_slope(std::uint32_t surface, rules::Vec<double> at, const rules::Slant& slant) const {
  const double steepness = length(slant.gradient);
  // Under a very low limit, a gentle slope would pass for a step.
  const bool may_be_step = steepness * span_of_step() > gait_.step;
  return steepness <= gait_.steepness || (may_be_step && is_side_of_step(surface, at, slant)) ? Tread::kWalkable
                                                                                              : Tread::kObstruction;
}

std::vector<Tread> WalkableGround::treads_of_mesh(std::uint32_t index) const {
  const rules::Span<rules::Face> faces = ground_->surfaces[index].faces.items;
  std::vector<Tread> treads(faces.size, Tread::kObstruction);
  parallel_chunks(faces.size, 4096, [&](std::size_t begin, std::size_t end) {
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      const rules::Face& face = faces[i];
      if (!face.bears() || face.is_underside()) continue;
      const rules::Vec<double> middle = (face.corners[0].at + face.corners[1].at + face.corners[2].at) * (1.0 / 3);
      treads[i] = tread_of_slope(index, middle, rules::slant_of(face, middle));
      if (treads[i] == Tread::kWalkable && ground_->nogo_parts[face.part] != 0) treads[i] = Tread::kNogo;
    }
  });
  return treads;
}

std::vector<Tread> WalkableGround::treads_of_heightmap(std::uint32_t index) const {
  const HeightmapCells cells(scene_->surfaces[index]);
  const bool shows_steps = length(cells.corner(2, 1).plan() - cells.corner(1, 1).plan()) < span_of_step();
  std::vector<Tread> treads(std::size_t{cells.columns()} * cells.rows(), Tread::kObstruction);
  parallel_chunks(cells.rows(), 16, [&](std::size_t begin, std::size_t end) {
    std::vector<float> steepness(cells.columns());
    for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
      cells.measure_row(row, steepness);
      for (std::uint32_t column = 0; column < cells.columns(); ++column) {
        Tread& tread = treads[std::size_t{row} * cells.columns() + column];
        if (static_cast<double>(steepness[column]) <= gait_.steepness) tread = Tread::kWalkable;
        if (tread == Tread::kWalkable || !shows_steps) continue;
        const rules::Vec<double> middle =
            vec_of((cells.corner(column, row).plan() + cells.corner(column + 1, row + 1).plan()) * 0.5);
        const rules::Floor floor = rules::floor_of_sheet(*ground_, index, rules::to_ticks(middle));
        if (floor.found) tread = tread_of_slope(index, middle, floor.slant);
      }
    }
  });
  return treads;
}

bool WalkableGround::cell_is_walkable(std::uint32_t heightmap, std::int64_t column, std::int64_t row) const {
  const rules::Raster& heights = ground_->surfaces[heightmap].heights;
  return column >= 0 && row >= 0 && column <= std::int64_t{heights.columns} && row <= std::int64_t{heights.rows} &&
         treads_[heightmap][static_cast<std::size_t>(row * (heights.columns + 1) + column)] == Tread::kWalkable;
}

void WalkableGround::add_hits(std::uint32_t index, rules::Vec<double> at, std::vector<GroundHit>& hits) const {
  const rules::Surface& surface = ground_->surfaces[index];
  const auto add = [&](const rules::Slant& slant, Tread tread) {
    hits.push_back(
        {slant, index, tread == Tread::kWalkable && on_nogo_pixel(surface.classes, at) ? Tread::kNogo : tread});
  };
  if (surface.kind == rules::Kind::kMesh) {
    rules::for_each_hit(surface, at, [&](const rules::Face& face, double /*z*/) {
      add(rules::slant_of(face, at), tread_of(index, face));
    });
    return;
  }
  const rules::Floor floor = rules::floor_of_sheet(*ground_, index, rules::nearest_ticks(at));
  if (!floor.found) return;
  if (surface.kind == rules::Kind::kPlane) {
    add(floor.slant, tread_of_plane(index));
    return;
  }
  const rules::Vec<double> pixel = rules::chart_at(surface.heights.map, at).pixel;
  const bool is_walkable =
      cell_is_walkable(index, rules::pixel_index(pixel.x + 0.5), rules::pixel_index(pixel.y + 0.5));
  add(floor.slant, is_walkable ? Tread::kWalkable : Tread::kObstruction);
}

void WalkableGround::probe(rules::Vec<double> at, double height, Column& column, double leeway) const {
  std::vector<GroundHit>& hits = column.hits;
  hits.clear();
  column.floors.clear();
  for (std::uint32_t i = 0; i < ground_->surfaces.size; ++i) add_hits(i, at, hits);
  std::ranges::sort(hits, {}, [](const GroundHit& hit) {
    return std::tuple(hit.slant.z, hit.surface, hit.tread, hit.slant.gradient.x, hit.slant.gradient.y);
  });
  const double skin = ground_->skin;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    bool is_free = hits[i].tread == Tread::kWalkable;
    for (std::size_t j = 0; j < hits.size() && is_free; ++j) {
      const double over = hits[j].slant.z - hits[i].slant.z;
      if (j == i || over < -skin || over > height - skin - leeway) continue;
      if (hits[j].tread == Tread::kWalkable) is_free = j < i;
      if (hits[j].tread == Tread::kNogo) is_free = over <= skin && hits[j].surface != hits[i].surface;
      if (hits[j].tread == Tread::kObstruction) is_free = over <= gait_.step + skin + leeway;
    }
    if (is_free) column.floors.push_back(hits[i]);
  }
}

double WalkableGround::step_within(std::uint32_t surface, double height) const {
  const double usual = 0.999 * model::kUsualStepInMetres / model::kSkinInMetres * ground_->skin;
  return ground_->surfaces[surface].is_nav_mesh && gait_.step >= usual ? std::max(gait_.step, height / 2) : gait_.step;
}

}  // namespace strew::compile
