#include "host/compile/reach/ground_blockers.hpp"

#include "host/compile/bvh_builder.hpp"
#include "host/compile/regions.hpp"
#include "host/model/point2.hpp"
#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/edges.hpp"

namespace strew::compile {
namespace {

using EdgeKind = PossibleEdge::Kind;

model::Rim rim_between(rules::Vertex from, rules::Vertex to) {
  return {{from.at.x, from.at.y, from.z}, {to.at.x, to.at.y, to.z}};
}

bool is_same_vertex(rules::Vertex a, rules::Vertex b) { return a.at.x == b.at.x && a.at.y == b.at.y && a.z == b.z; }

model::Range<double> heights_of(const rules::Face& face) {
  const auto [low, high] = std::minmax({face.corners[0].z, face.corners[1].z, face.corners[2].z});
  return {low, high};
}

/// Proposes every line along which a floor may end. A tracer then tells where one does.
class EdgeFinder {
 public:
  EdgeFinder(Tracing& tracing, const model::Bounds& domain)
      : tracing_(&tracing), walkable_(tracing.ground), ground_(&walkable_->ground()), domain_(domain) {
    for (std::uint32_t i = 0; i < ground_->surfaces.size; ++i) {
      const bool is_plane = ground_->surfaces[i].kind == rules::Kind::kPlane && ground_->surfaces.size > 1;
      faces_.push_back(!is_plane ? ground_->surfaces[i].faces
                                 : build_bvh(arena_, faces_of_plane(model_of(i), domain),
                                             [](const rules::Face& face) { return box_of(bounds_of(face)); }));
    }
  }

  std::vector<rules::Blocker> find() {
    for (std::uint32_t i = 0; i < ground_->surfaces.size; ++i) {
      const rules::Surface& surface = ground_->surfaces[i];
      if (surface.kind == rules::Kind::kPlane) trace_all(outline_of_plane(model_of(i)), EdgeKind::kLedge, i);
      if (surface.is_nav_mesh) trace_all(model_of(i).mesh.rims, EdgeKind::kNavWall, i);
      if (surface.kind == rules::Kind::kHeightmap) trace_heightmap(i);
      in_tasks(faces_[i].items.size,
               [&](EdgeTracer& tracer, std::uint32_t face) { trace_about_face(tracer, i, faces_[i].items[face]); });
      in_tasks(surface.classes.flags.empty() ? 0 : surface.classes.rows + 1,
               [&](EdgeTracer& tracer, std::uint32_t row) { trace_nogo_pixels(tracer, i, row); });
    }
    return std::move(found_);
  }

 private:
  const model::Surface& model_of(std::uint32_t surface) const { return walkable_->scene().surfaces[surface]; }

  template <typename Work>
  void in_tasks(std::size_t count, Work work) {
    constexpr std::size_t kPerTask = 32;
    std::vector<std::vector<rules::Blocker>> parts(chunk_count(count, kPerTask));
    parallel_chunks(count, kPerTask, [&](std::size_t begin, std::size_t end) {
      EdgeTracer tracer(*tracing_);
      for (std::size_t i = begin; i < end; ++i) work(tracer, static_cast<std::uint32_t>(i));
      parts[begin / kPerTask] = tracer.take_blockers();
    });
    for (const std::vector<rules::Blocker>& part : parts) found_.insert(found_.end(), part.begin(), part.end());
  }

  void trace_all(const std::vector<model::Rim>& lines, EdgeKind kind, std::uint32_t surface) {
    in_tasks(lines.size(), [&](EdgeTracer& tracer, std::uint32_t i) { tracer.trace({lines[i], kind, surface}); });
  }

  /// The sides between walkable cells and others, and where a later heightmap lies over or under this one.
  void trace_heightmap(std::uint32_t index) {
    const HeightmapCells cells(model_of(index));
    in_tasks(cells.rows() + 1, [&](EdgeTracer& tracer, std::uint32_t row) {
      for (std::uint32_t column = 0; column <= cells.columns(); ++column) {
        const bool own = walkable_->cell_is_walkable(index, column, row);
        if (own != walkable_->cell_is_walkable(index, column, std::int64_t{row} - 1))
          tracer.trace({{cells.corner(column, row), cells.corner(column + 1, row)}, EdgeKind::kLedge, index});
        if (own != walkable_->cell_is_walkable(index, std::int64_t{column} - 1, row))
          tracer.trace({{cells.corner(column, row), cells.corner(column, row + 1)}, EdgeKind::kLedge, index});
      }
    });
    in_tasks(ground_->surfaces.size - index - 1, [&](EdgeTracer& tracer, std::uint32_t later) {
      const std::uint32_t other = index + 1 + later;
      model::Bounds both;
      both.add(model_of(other).heights.outline);
      cells.for_each_face(both, {-rules::kInfinity, rules::kInfinity}, tolerance(),
                          [&](const rules::Face& face) { trace_by_heightmap(tracer, index, face, true, other); });
    });
  }

  /// The sides of one row of no-go pixels, on each floor that the surface has there.
  void trace_nogo_pixels(EdgeTracer& tracer, std::uint32_t index, std::uint32_t row) const {
    const rules::Raster& classes = ground_->surfaces[index].classes;
    const auto is_nogo = [&](std::uint32_t x, std::uint32_t y) {  // Before the first, they wrap to beyond the last.
      return x < classes.columns && y < classes.rows &&
             (classes.flags[y * classes.columns + x] & rules::kNogoPixel) != 0;
    };
    const auto place = [&](double x, double y) { return vec_of(place_of_pixel(model_of(index).classes, {x, y})); };
    for (std::uint32_t x = 0; x <= classes.columns; ++x) {
      if (is_nogo(x, row) != is_nogo(x, row - 1)) trace_on_floors(tracer, index, place(x, row), place(x + 1, row));
      if (is_nogo(x, row) != is_nogo(x - 1, row)) trace_on_floors(tracer, index, place(x, row), place(x, row + 1));
    }
  }

  /// Drapes a line in plan over a surface, in pieces that are short enough to follow it.
  void trace_on_floors(EdgeTracer& tracer, std::uint32_t index, rules::Vec<double> from, rules::Vec<double> to) const {
    const auto pieces = static_cast<std::uint32_t>(std::min(length(to - from) / (4 * tracing_->interval), 1e6)) + 1;
    const rules::Vec<double> half = (to - from) * (0.5 / pieces);
    Column column;
    for (std::uint32_t i = 0; i < pieces; ++i) {
      const rules::Vec<double> middle = from + half * (2.0 * i + 1);
      walkable_->probe(middle, tracing_->gait.height, column);
      for (const GroundHit& hit : column.hits) {
        if (hit.surface == index && hit.tread != Tread::kObstruction)
          tracer.trace({rim_between({middle - half, hit.slant.at(-half)}, {middle + half, hit.slant.at(half)}),
                        EdgeKind::kLedge, index});
      }
    }
  }

  /// A face's sides that no like face shares, and all that stands on it or that it stands on.
  void trace_about_face(EdgeTracer& tracer, std::uint32_t index, const rules::Face& face) const {
    const bool is_mesh = ground_->surfaces[index].kind == rules::Kind::kMesh;
    const Tread tread = is_mesh ? walkable_->tread_of(index, face) : walkable_->tread_of_plane(index);
    for (std::uint32_t other = 0; other < ground_->surfaces.size; ++other)
      trace_by_heightmap(tracer, index, face, tread == Tread::kWalkable, other);
    if (tread == Tread::kObstruction) return;
    const Box box = box_of(bounds_of(face).grown(ground_->skin));
    const std::int64_t reach = std::max(box.high.x - box.low.x, box.high.y - box.low.y) * 3 / 4;
    const auto [low, high] = heights_of(face);
    std::uint32_t shared = is_mesh ? 0 : 7;
    for (std::uint32_t other = 0; other < ground_->surfaces.size; ++other) {
      if (other == index && !is_mesh) continue;
      rules::any_item(faces_[other], middle_of(box), reach, [&](const rules::Face& near) {
        if (near.is_beyond(low, high + tracing_->gait.height)) return false;
        if (other == index && walkable_->tread_of(index, near) == tread) shared |= sides_shared(face, near);
        if (tread == Tread::kWalkable) trace_obstruction(tracer, index, face, near);
        return false;
      });
    }
    for (std::uint32_t i = 0; i < 3; ++i) {
      if (((shared >> i) & 1) == 0)
        tracer.trace({rim_between(face.corners[i], face.corners[(i + 1) % 3]), EdgeKind::kLedge, index});
    }
  }

  /// A bit for each side of `face` that `other` goes on from.
  static std::uint32_t sides_shared(const rules::Face& face, const rules::Face& other) {
    std::uint32_t shared = 0;
    for (std::uint32_t i = 0; i < 3; ++i) {
      for (std::uint32_t j = 0; j < 3; ++j) {
        if (is_same_vertex(face.corners[i], other.corners[(j + 1) % 3]) &&
            is_same_vertex(face.corners[(i + 1) % 3], other.corners[j]))
          shared |= 1U << i;
      }
    }
    return shared;
  }

  /// Where the face stands on another surface that is a heightmap, and where that heightmap stands on the face.
  void trace_by_heightmap(EdgeTracer& tracer, std::uint32_t index, const rules::Face& face, bool is_floor,
                          std::uint32_t other) const {
    if (ground_->surfaces[other].kind != rules::Kind::kHeightmap) return;
    const auto [low, high] = heights_of(face);
    const double height = tracing_->gait.height;
    HeightmapCells(model_of(other))
        .for_each_face(bounds_of(face).grown(ground_->skin).cut_to(domain_), {low - height, high + height}, tolerance(),
                       [&](const rules::Face& cell) {
                         trace_obstruction(tracer, other, cell, face);
                         if (is_floor) trace_obstruction(tracer, index, face, cell);
                       });
  }

  /// The outline of the part of `other` that is over the floor by more than a step, and by less than a body.
  void trace_obstruction(EdgeTracer& tracer, std::uint32_t index, const rules::Face& floor,
                         const rules::Face& other) const {
    const rules::Gait& gait = tracing_->gait;
    const rules::Vec<double> origin = floor.corners[0].at;
    const rules::Slant plane = rules::slant_of(floor, origin);
    const rules::ClippedFace part(other, origin, {plane.z + gait.step + gait.skin, plane.gradient},
                                  {plane.z + gait.height - gait.skin, plane.gradient});
    for (std::uint32_t i = 0; i < part.size; ++i) {
      const rules::Vec<double> from = part.corners[i].at;
      const rules::Vec<double> along = part.corners[(i + 1) % part.size].at - from;
      LinePart over{0, 1};
      bool is_over = true;
      for (std::uint32_t j = 0; j < 3 && is_over; ++j) {
        // The floor is grown a little, for a wall that stands right on its side.
        const rules::Vec<double> side = floor.corners[(j + 1) % 3].at - floor.corners[j].at;
        const rules::Vec<double> corner =
            (floor.corners[j].at - origin) - left_of(side) * (gait.skin / 5 / length(side));
        is_over = rules::keep_left_of(side, from - corner, along, over.min, over.max);
      }
      const auto on_floor = [&](double share) {
        return rules::Vertex{origin + (from + along * share), plane.at(from + along * share)};
      };
      if (is_over) tracer.trace({rim_between(on_floor(over.min), on_floor(over.max)), EdgeKind::kWall, index});
    }
  }

  double tolerance() const { return kSkinsOfATriangle * ground_->skin; }

  Tracing* tracing_;
  const WalkableGround* walkable_;
  const rules::Ground* ground_;
  model::Bounds domain_;
  Arena arena_;
  std::vector<rules::Bvh<rules::Face>> faces_;  // By surface. None for a heightmap, or a plane that is all the ground.
  std::vector<rules::Blocker> found_;
};

}  // namespace

std::vector<rules::Blocker> blockers_of_ground(Tracing& tracing, const model::Bounds& domain) {
  return EdgeFinder(tracing, domain).find();
}

}  // namespace strew::compile
