// The scene model's surfaces, and what a layer asks of them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "host/model/field.hpp"
#include "host/model/reach.hpp"

namespace strew::model {

/// Heights this close are one: two faces make one floor, and a step is no wall.
constexpr double kSkinInMetres = 0.001;

/// Floors that come this close, in plan and in height, are one floor.
constexpr double kStepInMetres = 0.01;

struct ClassName {
  double value = 0;
  std::string name;
};

struct Face {
  /// The bits of `flags`. Side i runs from corner i to the next.
  static constexpr std::uint32_t kLedge = 1;      // Shifted by i: no face goes on beyond side i.
  static constexpr std::uint32_t kSolid = 8;      // The face bounds a solid.
  static constexpr std::uint32_t kInverted = 16;  // The face runs clockwise when seen from outside.
  static constexpr std::uint32_t kBridge = 32;    // The face spans a crack between two floors, and is not in the file.

  std::array<std::uint32_t, 3> corners{};  // As the file winds them.
  std::uint32_t part = 0;
  std::uint32_t flags = 0;

  /// `anticlockwise` says how the corners run in plan, seen from above.
  bool faces_up(bool anticlockwise) const { return anticlockwise == ((flags & kInverted) == 0); }
  bool is_underside_of_solid(bool anticlockwise) const { return (flags & kSolid) != 0 && !faces_up(anticlockwise); }
};

/// Where a floor ends. The floor is on its left.
struct Rim {
  Point3 from;
  Point3 to;
};

struct Part {
  std::string group;
  std::string material;

  auto operator<=>(const Part&) const = default;
  bool is_named(const std::string& name) const { return name == group || name == material; }
};

struct Mesh {
  std::vector<Point3> vertices;
  std::vector<Face> faces;
  std::vector<Rim> rims;
  std::vector<Face> caps;  // Caps close the holes in the mesh's solids, and are not in its file.
};

/// A file that a mesh file names: a buffer, a library of materials or a texture.
struct NamedFile {
  std::string name;  // As the mesh file gives it.
  std::string path;  // Absolute. Empty if there is no such file.
  bool is_image = false;
};

/// Where the exports find a mesh's normals, colours and materials, which placing has no use for.
struct MeshSource {
  std::string path;  // Absolute. Empty for a mesh from memory.
  bool has_looks = false;
  std::vector<NamedFile> named;
  double metres_per_unit = 0;     // The true length of the file's unit, or 0 if `unit_scale` may be correcting it.
  std::array<Point3, 4> frame{};  // A surface's: where the file's three axes and its origin are in the scene.
};

enum class SurfaceKind : std::uint8_t { kPlane, kHeightmap, kMesh, kNavMesh };

struct Surface {
  std::string name = "ground";
  SurfaceKind kind = SurfaceKind::kPlane;
  std::string file;
  Point3 origin;  // A point of a plane.
  Point gradient;
  bool bounded = false;
  Area extent;  // The plan of a bounded surface. A mesh's extent is its bounding rectangle.
  Raster heights;
  bool triangles = false;
  Mesh mesh;
  MeshSource source;
  std::vector<Part> parts{Part{}};
  Raster classes;
  std::vector<ClassName> class_names;
  std::vector<std::string> nogo;
  bool is_stepped = false;  // A level plane that meets another at a slightly different height, and so is no deck.

  bool has_faces() const { return kind == SurfaceKind::kMesh || kind == SurfaceKind::kNavMesh; }
  /// The highest step that carries a floor on. The nodes of a nav mesh are joined at whatever heights they have.
  double step(double level_gap, double metres_per_unit) const {
    return kind == SurfaceKind::kNavMesh ? level_gap : kStepInMetres / metres_per_unit;
  }

  double plane_height(Point at) const {
    return origin.z + (gradient.x * (at.x - origin.x) + gradient.y * (at.y - origin.y));
  }

  bool is_deck() const { return kind == SurfaceKind::kPlane && gradient == Point{} && !is_stepped; }
  bool is_nogo(const std::string& label) const { return std::ranges::count(nogo, label) > 0; }
  bool is_nogo(const Part& part) const { return is_nogo(part.group) || is_nogo(part.material); }
};

/// An entry of the manifest's `surfaces`, which a row's `surface` counts: a surface, or a group of a nav mesh.
struct SurfaceRecord {
  std::string name;
  std::size_t surface = 0;
  std::size_t part = 0;
};

inline std::vector<SurfaceRecord> records_of(const std::vector<Surface>& surfaces) {
  std::vector<SurfaceRecord> records;
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    if (surfaces[i].kind != SurfaceKind::kNavMesh) {
      records.push_back({surfaces[i].name, i});
      continue;
    }
    for (std::size_t part = 0; part < surfaces[i].parts.size(); ++part)
      records.push_back({surfaces[i].name + "/" + surfaces[i].parts[part].group, i, part});
  }
  return records;
}

/// A surface, or a group of it.
struct FloorName {
  std::size_t surface = 0;
  std::string group;

  bool operator==(const FloorName&) const = default;
};

enum class LevelPick : std::uint8_t { kHighest, kLowest, kAll, kNumbered, kParents };

/// Which floors a layer takes: its `surface`, and what the surfaces made of its hints.
struct Floors {
  std::vector<FloorName> names;
  LevelPick pick = LevelPick::kHighest;
  std::vector<std::uint32_t> numbers;  // From 1 at the bottom, ascending.
  std::vector<std::string> groups;     // Of nav meshes, the favourite first. None: any floor.
  bool other_groups = false;           // Any other group will do where none of `groups` lies.

  /// True if the part is among `names`. With none, all are.
  bool includes(std::size_t surface, const Part& part) const {
    return names.empty() || std::ranges::any_of(names, [&](const FloorName& name) {
             return name.surface == surface && (name.group.empty() || part.is_named(name.group));
           });
  }

  /// The part's place among `groups`, or the number of groups if it has none.
  std::size_t place_of(const Surface& surface, const Part& part) const {
    if (surface.kind != SurfaceKind::kNavMesh) return groups.size();
    return static_cast<std::size_t>(std::ranges::find(groups, part.group) - groups.begin());
  }

  bool takes(std::size_t index, const Surface& surface, const Part& part) const {
    return includes(index, part) && (groups.empty() || other_groups || place_of(surface, part) < groups.size());
  }
};

constexpr Range<double> kContextRadiiInMetres{0.5, 25};
constexpr double kUsualRadiusInMetres = 5;
constexpr double kUsualElevationInMetres = 1;

struct Context {
  double radius = 0;  // 0: none.
  double elevation = 0;
  std::uint8_t require = 0;
  std::uint8_t avoid = 0;
};

/// What a layer asks of the ground. Each member has an entry in `testing_for` (compile/ground_constraints.cpp).
struct GroundConstraints {
  Floors floors;
  std::map<std::string, std::string> hints;
  bool by_pivot = false;
  bool embed = false;
  double align = 0;
  double max_gap = kUnlimited;
  double max_sink = kUnlimited;
  Range<double> slope{0, 90};
  Range<double> altitude{-kUnlimited, kUnlimited};
  double headroom = -1;     // Negative: the asset's height.
  FieldId mask = kNoField;  // Values beyond 0 and 1 count as those.
  Context context;
  Reach reach;
};

}  // namespace strew::model
