#include "src/geometry/mesh_solids.hpp"

#include <map>

#include "host/model/bounds_index.hpp"
#include "host/model/triangle.hpp"
#include "kernels/geometry/surface.hpp"
#include "src/geometry/mesh_shells.hpp"
#include "src/geometry/triangulate.hpp"

namespace strew::scene {
namespace {

using model::Point3;

/// A shell that is so tall, and as roomy as a cube of this side, could be a room.
constexpr double kRoomInMetres = 1.9;

/// Shares of a shell's area: a hole that is a mere flaw, and the most that a solid may have open at its sides.
constexpr double kFlaw = 0.01;
constexpr double kSmallHole = 0.1;

/// In a shell that could be a room, a larger hole may be a door or a window.
constexpr double kLargestFlawInSquareMetres = 0.1;

/// A face closes a hole if it is no further above it than this share of the hole's width.
constexpr double kLidGap = 0.05;
constexpr std::size_t kMaxCapsProbed = 8;

/// Where a vertical line crosses a shell.
struct Passage {
  std::uint32_t shell = 0;
  double z = 0;
  int enters = 0;  // On the way down: 1, or -1 if it leaves.
  bool is_cap = false;
};

struct Column {
  Point3 at;
  double lid_gap = 0;
  std::vector<Passage> passages;
};

/// A shell, and what is known of it as a solid.
struct Solid {
  std::vector<model::Face> caps;
  std::size_t own_column = 0;            // Through one of the shell's faces.
  std::vector<std::size_t> lid_columns;  // Through the shell's holes that face up.
  bool is_roomy = false;
  bool may_be_solid = false;
  bool is_vessel = false;  // The shell has a wide hole that faces up.
  bool holds_others = false;
  int sign = 0;  // 1 for a solid, and -1 for a cavity in one.
};

class SolidFinder {
 public:
  SolidFinder(model::Mesh& mesh, const MeshSides& edges, double metres_per_unit)
      : mesh_(&mesh),
        shells_(shells_of(mesh, edges)),
        solids_(shells_.list.size()),
        metre_(1 / metres_per_unit),
        skin_(model::kSkinInMetres * metre_) {}

  void find() {
    for (std::size_t i = 0; i < solids_.size(); ++i) close(shells_.list[i], solids_[i]);
    if (std::ranges::none_of(solids_, &Solid::may_be_solid)) return;
    cross_columns();
    std::vector<std::size_t> order(solids_.size());
    std::iota(order.begin(), order.end(), 0);
    for (const std::size_t i : order) {
      for (const std::uint32_t outer : shells_about(i)) solids_[outer].holds_others = true;
    }
    // Whether one is a cavity depends on those about it, and whether one has a lid on the solids over it.
    std::ranges::stable_sort(
        order, {}, [&](std::size_t i) { return std::pair(!solids_[i].lid_columns.empty(), -shells_.list[i].volume); });
    const bool inside_out = is_inside_out();
    for (const std::size_t i : order) solids_[i].sign = sign_of(i, inside_out);
    for (const std::size_t i : order) flag(shells_.list[i], solids_[i]);
  }

 private:
  model::Triangle corners_of(const model::Face& face) const { return model::corners_of(*mesh_, face); }

  /// Sets what the shell alone can tell.
  void close(const Shell& shell, Solid& solid) {
    const double thickness = 6 * shell.volume / shell.area;
    solid.is_roomy = std::min(thickness, shell.z.max - shell.z.min) >= kRoomInMetres * metre_;
    const auto [a, b, c] = corners_of(mesh_->faces[shell.faces[0]]);
    solid.own_column = add_column(a * 0.31 + b * 0.32 + c * 0.37, 0);
    double open_at_sides = 0;
    solid.may_be_solid = thickness > skin_ && std::ranges::all_of(shell.holes, [&](const Hole& hole) {
                           return may_close(shell, hole, solid, open_at_sides);
                         });
    if (!solid.may_be_solid) solid = {.caps = {}, .own_column = solid.own_column, .lid_columns = {}};
  }

  /// False if no solid has such a hole. Else adds its caps.
  bool may_close(const Shell& shell, const Hole& hole, Solid& solid, double& open_at_sides) {
    const std::vector<Point3>& vertices = mesh_->vertices;
    Point3 facing;
    double perimeter = 0;
    double steep = 0;
    double top = -model::kUnlimited;
    for (std::size_t i = 0; i < hole.size(); ++i) {
      const Point3 side = vertices[hole[(i + 1) % hole.size()]] - vertices[hole[i]];
      facing = facing + vector_area(vertices[hole[0]], vertices[hole[i]], vertices[hole[i]] + side);
      perimeter += length(side);
      steep += std::abs(side.z) > 0.87 * length(side) ? length(side) : 0;
      top = std::max(top, vertices[hole[i]].z);
    }
    const bool is_level = steep <= 0.01 * perimeter && std::abs(facing.z) > 0.7 * length(facing);
    const bool is_wide = length(facing) > kSmallHole * shell.area;
    // The edge of a terrain is no hole in its bottom. Finding that out first spares a large one its caps.
    const bool is_edge = is_wide && (!is_level || (facing.z < 0 ? !stands_above(shell, top) : solid.is_roomy));
    if (is_edge || hole.size() > kMaxConcaveCorners) return false;

    std::vector<model::Face> caps;
    triangulate(vertices, hole, mesh_->faces[shell.faces[0]].part, caps);
    double area = 0;
    for (const model::Face& cap : caps) area += length(std::apply(model::vector_area, corners_of(cap)));
    solid.caps.insert(solid.caps.end(), caps.begin(), caps.end());
    if (area <= kFlaw * shell.area && (!solid.is_roomy || area <= kLargestFlawInSquareMetres * metre_ * metre_))
      return true;
    if (is_level && facing.z < 0) return true;
    if (!is_level) return !solid.is_roomy && (open_at_sides += area) <= kSmallHole * shell.area;
    solid.is_vessel = solid.is_vessel || is_wide;
    for (std::size_t i = 0; i < caps.size(); i += caps.size() / kMaxCapsProbed + 1) {
      const auto [a, b, c] = corners_of(caps[i]);
      for (const Point3 corner : {a, b, c})
        solid.lid_columns.push_back(add_column((a + b + c) * 0.1 + corner * 0.7, kLidGap * std::sqrt(area)));
    }
    return !solid.is_roomy;
  }

  bool stands_above(const Shell& shell, double z) const {
    return std::ranges::all_of(shell.faces, [&](std::uint32_t face) {
      const std::array corners = corners_of(mesh_->faces[face]);
      const Point3 normal = std::apply(model::vector_area, corners);
      return std::ranges::max(corners, {}, &Point3::z).z > z + skin_ || std::abs(normal.z) <= 0.25 * length(normal);
    });
  }

  std::size_t add_column(Point3 at, double lid_gap) {
    columns_.push_back({at, lid_gap, {}});
    return columns_.size() - 1;
  }

  void cross_columns() {
    if (solids_.size() == 1) return;
    std::vector<model::Bounds> bounds(columns_.size());
    for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i].add(columns_[i].at.plan());
    const model::BoundsIndex index(bounds);
    const auto cross_with = [&](const model::Face& given, Passage passage) {
      rules::Face face;
      model::Bounds about;
      for (std::uint32_t i = 0; i < 3; ++i) {
        const Point3 corner = corners_of(given).at(i);
        face.corners[i] = {{corner.x, corner.y}, corner.z};
        about.add(corner.plan());
      }
      if (rules::is_edge_on(rules::gradient_through(face.corners[0], face.corners[1], face.corners[2]))) return;
      if (std::apply(model::vector_area, corners_of(given)).z < 0) {
        std::swap(face.corners[0], face.corners[2]);
        passage.enters = -passage.enters;
      }
      index.any(about, [&](std::size_t i) {
        const rules::Vec<double> point{columns_[i].at.x, columns_[i].at.y};
        passage.z = rules::slant_of(face, point).z;
        if (face.covers(point) && face.owns(point)) columns_[i].passages.push_back(passage);
        return false;
      });
    };
    for (std::uint32_t i = 0; i < solids_.size(); ++i) {
      for (const std::uint32_t face : shells_.list[i].faces)
        cross_with(mesh_->faces[face], {i, 0, shells_.inverted[face] ? -1 : 1, false});
      for (const model::Face& cap : solids_[i].caps) cross_with(cap, {i, 0, 1, true});
    }
  }

  /// The shells that would hold the column's point if they were solid.
  std::vector<std::uint32_t> shells_at(const Column& column, std::size_t but) const {
    std::map<std::uint32_t, int> depths;
    for (const Passage& passage : column.passages) {
      if (passage.z > column.at.z && passage.shell != but && solids_[passage.shell].may_be_solid)
        depths[passage.shell] += passage.enters;
    }
    std::vector<std::uint32_t> shells;
    for (const auto& [shell, depth] : depths) {
      if (depth > 0) shells.push_back(shell);
    }
    return shells;
  }

  /// The shells that hold all of this shell, as far as one point and its bounds can tell.
  std::vector<std::uint32_t> shells_about(std::size_t index) const {
    const Shell& inner = shells_.list[index];
    std::vector<std::uint32_t> shells = shells_at(columns_[solids_[index].own_column], index);
    std::erase_if(shells, [&](std::uint32_t i) {
      const Shell& outer = shells_.list[i];
      const model::Bounds plan = outer.plan.grown(skin_);
      return inner.plan.low.x < plan.low.x || inner.plan.low.y < plan.low.y || inner.plan.high.x > plan.high.x ||
             inner.plan.high.y > plan.high.y || inner.z.min < outer.z.min - skin_ || inner.z.max > outer.z.max + skin_;
    });
    return shells;
  }

  bool are_solid(const std::vector<std::uint32_t>& shells) const {
    int depth = 0;
    for (const std::uint32_t shell : shells) depth += solids_[shell].sign;
    return depth > 0;
  }

  /// True if the file winds its solids inwards, going by the closed shells that are too small to be rooms.
  bool is_inside_out() const {
    int votes = 0;
    for (std::size_t i = 0; i < solids_.size(); ++i) {
      const Shell& shell = shells_.list[i];
      if (solids_[i].may_be_solid && !solids_[i].is_roomy && shell.holes.empty() && !shell.is_two_sided)
        votes += shell.points_in ? 1 : -1;
    }
    return votes > 0;
  }

  bool has_lid(std::size_t index) const {
    return std::ranges::all_of(solids_[index].lid_columns, [&](std::size_t i) {
      const Column& column = columns_[i];
      return are_solid(shells_at(column, index)) || std::ranges::any_of(column.passages, [&](const Passage& passage) {
               return passage.shell != index && !passage.is_cap && passage.z >= column.at.z - skin_ &&
                      passage.z <= column.at.z + column.lid_gap + skin_;
             });
    });
  }

  int sign_of(std::size_t index, bool inside_out) const {
    const Shell& shell = shells_.list[index];
    const Solid& solid = solids_[index];
    if (!solid.may_be_solid || !has_lid(index)) return 0;
    const bool hollow = shell.is_two_sided || shell.points_in != inside_out;
    if (hollow && shell.holes.empty() && !shell.is_two_sided && are_solid(shells_about(index))) return -1;
    if (hollow && (solid.is_roomy || solid.is_vessel)) return 0;
    return solid.is_roomy && !shell.holes.empty() && solid.holds_others ? 0 : 1;
  }

  void flag(const Shell& shell, const Solid& solid) {
    if (solid.sign == 0) return;
    for (const std::uint32_t face : shell.faces) {
      const bool inverted = shells_.inverted[face] != (solid.sign < 0);
      mesh_->faces[face].flags |= model::Face::kSolid | (inverted ? model::Face::kInverted : 0);
    }
    for (const model::Face& cap : solid.caps) mesh_->caps.push_back({cap.corners, cap.part, model::Face::kSolid});
  }

  model::Mesh* mesh_;
  Shells shells_;
  std::vector<Solid> solids_;  // By shell.
  std::vector<Column> columns_;
  double metre_;
  double skin_;
};

}  // namespace

void find_solids(model::Mesh& mesh, const MeshSides& edges, double metres_per_unit) {
  SolidFinder(mesh, edges, metres_per_unit).find();
}

}  // namespace strew::scene
