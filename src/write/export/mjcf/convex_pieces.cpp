#include "src/write/export/mjcf/convex_pieces.hpp"

#include <map>
#include <set>

#include "host/model/bounds_index.hpp"
#include "host/model/triangle.hpp"
#include "src/geometry/convex_hull.hpp"
#include "src/geometry/mesh_shells.hpp"

namespace strew::exports {
namespace {

using model::Point3;

/// Corners this near to a plane are in it, and a patch this narrow is left out.
constexpr double kFlatInMetres = 2e-5;

/// How thick a piece is. A long piece is also a share of its length thick, or floats could not tell its sides apart.
constexpr model::Range<double> kDepthInMetres{5e-4, 0.02};
constexpr double kLeastDepthByLength = 1e-4;

/// A solid that fills all but this share of its hull is convex.
constexpr double kConcaveShare = 1e-4;

struct HalfSpace {
  Point3 point;
  Point3 normal;  // Outwards, and of unit length.

  double height_of(Point3 at) const { return dot(at - point, normal); }
};

Point3 unit_along(Point3 way) { return length(way) > 0 ? way * (1 / length(way)) : way; }

/// Sutherland and Hodgman's step: the part of a convex polygon that is in the half-space.
std::vector<Point3> part_within(const HalfSpace& space, const std::vector<Point3>& polygon) {
  std::vector<Point3> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point3 next = polygon[(i + 1) % polygon.size()];
    const double from = space.height_of(polygon[i]);
    const double to = space.height_of(next);
    if (from <= 0) kept.push_back(polygon[i]);
    if ((from <= 0) != (to <= 0)) kept.push_back(polygon[i] + (next - polygon[i]) * (from / (from - to)));
  }
  return kept;
}

/// Faces in one plane whose outline is convex.
struct FlatPatch {
  std::vector<Point3> outline;  // Anticlockwise from outside.
  Point3 normal;
};

class ShellCutter {
 public:
  ShellCutter(const model::Mesh& mesh, const scene::Shell& shell, double metre)
      : vertices_(&mesh.vertices),
        is_solid_((mesh.faces[shell.faces[0]].flags & model::Face::kSolid) != 0),
        metre_(metre),
        flat_(kFlatInMetres * metre),
        is_taken_(shell.faces.size()) {
    std::vector<model::Bounds> plans;
    for (const std::uint32_t index : shell.faces) {
      Corners corners = mesh.faces[index].corners;
      if ((mesh.faces[index].flags & model::Face::kInverted) != 0) std::swap(corners[1], corners[2]);
      plans.emplace_back();
      for (std::size_t i = 0; i < 3; ++i) {
        faces_along_[{corners.at(i), corners.at((i + 1) % 3)}] = {faces_.size(), corners.at((i + 2) % 3)};
        plans.back().add(at(corners.at(i)).plan());
      }
      faces_.push_back(corners);
      planes_.push_back({at(corners[0]), unit_along(vector_area(at(corners[0]), at(corners[1]), at(corners[2])))});
    }
    if (is_solid_) index_ = model::BoundsIndex(plans);
  }

  void add_pieces(std::vector<Piece>& pieces) {
    for (std::size_t face = 0; face < faces_.size(); ++face) {
      if (is_taken_[face]) continue;
      if (Piece piece = piece_under(patch_from(face)); !piece.empty()) pieces.push_back(std::move(piece));
    }
  }

 private:
  using Corners = std::array<std::uint32_t, 3>;

  Point3 at(std::uint32_t vertex) const { return (*vertices_)[vertex]; }

  /// Takes the face, and then each free face across the outline that leaves it flat and convex.
  FlatPatch patch_from(std::size_t face) {
    const HalfSpace& plane = planes_[face];
    std::vector<std::uint32_t> ring(faces_[face].begin(), faces_[face].end());
    is_taken_[face] = true;
    const auto turns_left = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      return dot(cross(unit_along(at(b) - at(a)), unit_along(at(c) - at(b))), plane.normal) > -1e-6;
    };
    for (std::size_t i = 0; i < ring.size();) {
      const auto corner = [&](std::size_t steps) { return ring[(i + steps) % ring.size()]; };
      const auto beyond = faces_along_.find({corner(1), corner(0)});
      const auto [other, apex] = beyond == faces_along_.end() ? std::pair(face, 0U) : beyond->second;
      const bool joins = !is_taken_[other] && std::abs(plane.height_of(at(apex))) <= flat_ &&
                         dot(planes_[other].normal, plane.normal) > 0.99 &&
                         turns_left(corner(ring.size() - 1), corner(0), apex) && turns_left(apex, corner(1), corner(2));
      if (joins) {
        is_taken_[other] = true;
        ring.insert(ring.begin() + static_cast<std::ptrdiff_t>(i) + 1, apex);
      } else {
        ++i;
      }
    }
    FlatPatch patch{{}, plane.normal};
    for (const std::uint32_t vertex : ring) patch.outline.push_back(at(vertex));
    return patch;
  }

  /// How far under the patch the face first comes into the column below it.
  double depth_to(std::size_t face, const FlatPatch& patch) const {
    const HalfSpace top{patch.outline[0], patch.normal};
    std::vector<Point3> part = part_within(top, {at(faces_[face][0]), at(faces_[face][1]), at(faces_[face][2])});
    for (std::size_t i = 0; i < patch.outline.size() && !part.empty(); ++i) {
      const Point3 out =
          unit_along(cross(patch.outline[(i + 1) % patch.outline.size()] - patch.outline[i], patch.normal));
      part = part_within({patch.outline[i] - out * flat_, out}, part);
    }
    double depth = model::kUnlimited;
    for (const Point3 corner : part) depth = std::min(depth, -top.height_of(corner));
    return depth;
  }

  /// Cuts `depth` to what the solid has under the patch, and returns the planes that a piece must also keep behind.
  std::vector<HalfSpace> find_room(const FlatPatch& patch, Point3 middle, double& depth) const {
    model::Bounds plan;
    for (const Point3 corner : patch.outline)
      plan.add(model::Ring{corner.plan(), (corner - patch.normal * depth).plan()});
    std::vector<HalfSpace> limits;
    index_.any(plan.grown(flat_), [&](std::size_t face) {
      const HalfSpace& plane = planes_[face];
      const double nearing = -dot(plane.normal, patch.normal);
      if (nearing < 1e-6) return false;
      if (std::ranges::all_of(patch.outline, [&](Point3 corner) { return plane.height_of(corner) <= flat_; })) {
        limits.push_back(plane);
        depth = std::min(depth, -plane.height_of(middle) / nearing);
      } else {
        depth = std::min(depth, depth_to(face, patch));
      }
      return false;
    });
    return limits;
  }

  /// Empty for a sliver.
  Piece piece_under(const FlatPatch& patch) const {
    const std::vector<Point3>& outline = patch.outline;
    Point3 middle;
    double area = 0;
    double span = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      middle = middle + outline[i] * (1 / static_cast<double>(outline.size()));
      area += length(vector_area(outline[0], outline[i], outline[(i + 1) % outline.size()]));
      span = std::max(span, length(outline[i] - outline[0]));
    }
    if (area <= span * std::max(flat_, 1e-5 * span)) return {};

    const double least = std::max(kDepthInMetres.min * metre_, kLeastDepthByLength * span);
    double depth = is_solid_ ? std::min(kDepthInMetres.max * metre_, 2 * span) : 0;
    std::vector<HalfSpace> limits = is_solid_ ? find_room(patch, middle, depth) : std::vector<HalfSpace>();
    depth *= 0.9;  // The far side keeps its own contacts.
    if (depth < least) limits.clear();
    const Point3 down = patch.normal * -std::max(depth, least);
    Piece piece = outline;
    for (const Point3 corner : outline) {
      Point3 low = corner + down;
      for (const HalfSpace& limit : limits) {
        const double height = limit.height_of(low);
        if (height > 0) low = low + (middle + down - low) * (height / (height - limit.height_of(middle + down)));
      }
      piece.push_back(low);
    }
    return hull_around(piece).corners;
  }

  const std::vector<Point3>* vertices_;
  bool is_solid_;
  double metre_;
  double flat_;
  std::vector<Corners> faces_;  // Anticlockwise from outside.
  std::vector<HalfSpace> planes_;
  // By a side's two ends: the face that runs along it that way, and the face's third corner.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::size_t, std::uint32_t>> faces_along_;
  std::vector<bool> is_taken_;
  model::BoundsIndex index_;
};

/// Empty unless the shell is a convex solid, and no cavity.
Piece whole_of(const model::Mesh& mesh, const scene::Shells& shells, const scene::Shell& shell) {
  const std::uint32_t flags = mesh.faces[shell.faces[0]].flags;
  if ((flags & model::Face::kSolid) == 0 || ((flags & model::Face::kInverted) != 0) != shells.inverted[shell.faces[0]])
    return {};
  std::vector<Point3> points;
  for (const std::uint32_t face : shell.faces)
    std::ranges::copy(corners_of(mesh, mesh.faces[face]), std::back_inserter(points));
  Hull hull = hull_around(points);
  return shell.volume >= (1 - kConcaveShare) * hull.volume ? std::move(hull.corners) : Piece();
}

}  // namespace

Hull hull_around(std::span<const Point3> points) {
  Hull hull;
  std::set<std::uint32_t> used;
  for (const scene::HullFace& face : scene::convex_hull_of(points).faces) {
    const auto [a, b, c] = face.corners;
    hull.volume += dot(points[a] - points[0], vector_area(points[a], points[b], points[c])) / 3;
    used.insert({a, b, c});
  }
  for (const std::uint32_t index : used) hull.corners.push_back(points[index]);
  return hull;
}

std::vector<Piece> convex_pieces(const model::Mesh& mesh, double metres_per_unit) {
  const scene::Shells shells = scene::shells_of(mesh, scene::MeshSides(mesh));
  std::vector<Piece> pieces;
  for (const scene::Shell& shell : shells.list) {
    if (Piece whole = whole_of(mesh, shells, shell); !whole.empty()) {
      pieces.push_back(std::move(whole));
    } else {
      ShellCutter(mesh, shell, 1 / metres_per_unit).add_pieces(pieces);
    }
  }
  return pieces;
}

}  // namespace strew::exports
