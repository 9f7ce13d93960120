#include "tests/random_ground.hpp"

#include "tests/dice.hpp"
#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

enum class Terrain : std::uint8_t { kFlat, kRamp, kDecks, kHeightmap, kNavMesh, kMesh };

/// All of it lies in a square of 30 from the corner.
class GroundWriter : Dice {
 public:
  GroundWriter(std::uint32_t seed, int objects)
      : Dice(seed), ground_(static_cast<Terrain>(seed % 6)), objects_(objects) {
    corner_ = pick<model::Point>({{0, 0}, {-15, -7}, {385000, 6671000}});
  }

  RandomGround write() {
    std::string yaml =
        join({"seed: ", std::to_string(word()), chance(0.3) ? "\nlevel_gap: 1.5" : "", "\nsurfaces:\n", surfaces(), R"(
assets:
  dot: {}
  pole: {height: 2}
  disc: {radius: 0.3, height: 1.7}
  box: {size: [1.4, 0.7], z: [-0.2, 0.6]}
  half: {semicircle: 0.6, height: 0.4}
  aside: {polygon: [[0.2, 0], [0.9, -0.1], [0.6, 0.5]], z: [0.1, 0.5]}
  log: {radius: 0.15, height: 1.2, rotate: [90, 0, 20]}
  round: {radius: 0.8, height: 0.75, seats: round}
  long: {size: [1.8, 0.9], height: 0.75, seats: {style: rect, pitch: 0.55}}
  semi: {semicircle: 0.9, height: 0.75, seats: {style: semi, count: 3}}
obstacles:
  walls: {line: [[)",
              xy(3, 22), "], [", xy(3, 27), "], [", xy(9, 27), "]], width: 0.2}\n  path: {line: [[", xy(0, 9), "], [",
              xy(30, 12), "]], width: 1, solid: false}\n  beam: {rect: ", rect(18, 2, 19, 28),
              ", z: [1.4, 1.9], tags: [water]}\nlayers:\n"});
    const int layers = pick({1, 2, 3, 4});
    for (int i = 0; i < layers; ++i) yaml += layer(i);
    const Scene scene = folder_.scene(yaml);
    return {yaml, ground_ == Terrain::kMesh ? mesh().in(scene, {"lava"}) : scene.model()};
  }

 private:
  std::string xy(double x, double y) const { return number(corner_.x + x) + ", " + number(corner_.y + y); }
  std::string rect(double left, double bottom, double right, double top) const {
    return "[" + xy(left, bottom) + ", " + xy(right, top) + "]";
  }
  model::Bounds bounds(double left, double bottom, double right, double top) const {
    return {{corner_.x + left, corner_.y + bottom}, {corner_.x + right, corner_.y + top}};
  }

  std::string noise(const std::string& name, int side, double zeros) {
    folder_.write(name, raw_samples(side, side, [&](int, int) { return chance(zeros) ? 0 : between(0, 1); }));
    return name;
  }

  std::string surfaces() {
    const std::string whole = rect(0, 0, 30, 30);
    switch (ground_) {
      case Terrain::kFlat:
        return "  a: {plane: 0.5}";
      case Terrain::kRamp:
        return join({"  a: {plane: [[", xy(0, 0), ", 0], [", xy(30, 0), ", ", number(between(1, 14)), "], [", xy(0, 30),
                     ", 2]], zone: {circle: [", xy(15, 15),
                     ", 15]}}\n  b: {plane: 3, zone: {rect: ", rect(0, 0, 12, 18), "}}"});
      case Terrain::kDecks:
        return join({"  a: {plane: 0, zone: {rect: ", whole, "}}\n  b: {plane: 1.2, zone: {rect: ", rect(5, 5, 14, 25),
                     "}}\n  c: {plane: 4, zone: {circle: [", xy(16, 16), ", 12]}}"});
      case Terrain::kHeightmap:
        return join({"  a: {heightmap: ", noise("hills.r16", pick({4, 12, 40}), 0), ", z: [0, ", pick({"0.6", "3"}),
                     "], extent: ", whole, ", interpolation: ", pick({"bilinear", "triangles"}),
                     ", classes: {file: ", noise("classes.r16", 20, 0.04), ", names: {0: ", pick({"water", "road"}),
                     "}}", chance(0.2) ? "}\n  b: {plane: 2, zone: {rect: " + rect(0, 0, 12, 18) + "}}" : "}"});
      case Terrain::kNavMesh:
        folder_.write("venue.nav", nav_mesh({{"low", bounds(0, 0, 30, 12), {}, "sew"},
                                             {"ramp", bounds(10, 12, 16, 22), {0, 0.3, -0.3 * (corner_.y + 12)}, "ew"},
                                             {"high", bounds(0, 22, 30, 30), {0, 0, 3}, "enw"},
                                             {"high", bounds(20, 4, 30, 22), {0, 0, 3}, "sew"},
                                             {"pit", bounds(0, 12, 8, 20), {}, "enw"}}));
        return join({"  a: {navmesh: venue.nav", chance(0.5) ? ", nogo: pit}" : "}"});
      default:
        return "  a: {plane: 0, zone: {rect: " + whole + "}}";
    }
  }

  MeshBuilder mesh() {
    const double bumps = pick({0.0, 0.4});
    MeshBuilder mesh;
    mesh.sheet(
        bounds(0, 0, 30, 20),
        [&](double x, double y) {
          return bumps * model::direction_at(40 * (x - corner_.x)).x * model::direction_at(27 * (y - corner_.y)).y;
        },
        12);
    mesh.box(bounds(2, 2, 16, 16), 2.6, 3)
        .box(bounds(4, 4, 5.5, 5.5), -1, 2.6)
        .box(bounds(22, 3, 28, 9), -1, 0.7)
        .floor(bounds(20, 12, 27, 18), 1.3);
    mesh.floor(bounds(0, 20, 12, 30), -1.2).material("lava").floor(bounds(12, 20, 22, 30), -1.2);
    return mesh;
  }

  std::string own_request() {
    const std::string count = std::to_string(objects_);
    const std::string zone =
        ground_ == Terrain::kFlat || chance(0.4) ? ", zone: {rect: " + rect(1, 1, 33, 29) + "}" : "";
    const std::string jitter = pick({"", "", ", jitter: 0.4, attempts: 4"});
    switch (word() % 8) {
      case 0:
        return join({"fill: true, attempts: 3, spacing: ", number(25 / std::sqrt(objects_)), zone});
      case 1:
        return join({"density: ", number(objects_ / 900.0), ", attempts: 5", zone, spacing(), mask()});
      case 2:
        return join({"grid: {origin: [", xy(0, 30), "], step: [2.5, -3], shape: [14, 11], rotation: ",
                     pick({"0", "0", "-7"}), "}", jitter, spacing()});
      case 3:
        return join({"hex: {pitch: 2.3, origin: [", xy(1, 1), "], rotation: ", pick({"0", "17"}), "}",
                     chance(0.5) ? ", count: " + count : "", jitter, zone, spacing()});
      case 4:
        return join({"count: ", count,
                     ", arrange: packed, attempts: 3, spacing: ", number(between(15, 30) / std::sqrt(objects_)), zone});
      default:
        return join({"count: ", count, ", attempts: ", pick({"2", "12"}), ", relax: ", pick({"0", "0.3"}), zone,
                     spacing(), mask()});
    }
  }

  std::string spacing() { return pick({"", ", spacing: 1.2", ", spacing: {distance: 0.3, mode: footprint}"}); }
  std::string mask() {
    return chance(0.2) ? ", mask: {file: " + noise("mask.r16", 5, 0.3) + ", extent: " + rect(0, 0, 28, 30) + "}" : "";
  }

  std::string floors() {
    if (ground_ == Terrain::kNavMesh && chance(0.5))
      return pick({", hints: {nav_mesh: 'low, ramp'}", ", hints: {nav_mesh: 'low, *'}", ", surface: a/high"});
    if (ground_ == Terrain::kDecks && chance(0.5))
      return pick({", surface: a", ", surface: [a, c]", ", hints: {level: 2-3}"});
    return pick({"", ", hints: {level: all}", ", hints: {level: all}", ", hints: {level: lowest}"});
  }

  std::string request(int index) {
    const std::string parent = "layer" + std::to_string(index - 1);
    if (index == 0 || chance(0.3)) return join({own_request(), floors()});
    if (last_has_tables_ && chance(0.5)) return "on_seats_of: " + parent;
    const std::string amount = pick({", count: 2", ", count: [0, 3]", ", total: 50"});
    if (last_has_tables_) return join({"on_top_of: ", parent, amount, ", attempts: 6, scale: 0.4"});
    return join({"around: {layer: ", parent, ", radius: ", pick({"2", "[1, 4]"}), "}", amount, ", attempts: 6",
                 spacing(), chance(0.3) ? ", face: " + parent : ""});
  }

  std::string layer(int index) {
    std::string text = join({"  - {name: layer", std::to_string(index), ", ", request(index)});
    last_has_tables_ = chance(0.3);
    const std::string assets = last_has_tables_
                                   ? "[round, long, semi]"
                                   : pick({"", "disc", "box", "[disc, box, pole]", "[half, aside, log, dot]"});
    if (!assets.empty()) text += ", assets: " + assets;
    if (chance(0.35)) text += pick({", align: 1", ", align: 0.4"});
    if (chance(0.3)) text += ", embed: true";
    if (chance(0.2)) text += ", grounding: pivot";
    if (chance(0.2)) text += pick({", max_gap: 0.1", ", max_gap: 0.8"});
    if (chance(0.15)) text += pick({", slope: [0, 14]", ", slope: [3, 60]"});
    if (chance(0.1)) text += ", altitude: [0.4, 3.5]";
    if (chance(0.15)) text += pick({", headroom: 2.8", ", headroom: 0.5"});
    if (chance(0.2)) text += ", contain: pivot";
    if (chance(0.15)) text += ", margin: 0.15";
    if (chance(0.1)) text += ", exclude: path";
    if (chance(0.3))
      text += join({", context: {radius: ", pick({"1.5", "6"}), ", elevation: 0.2, ",
                    pick({"", "avoid: [near_road]", "require: [near_wall]", "require: [elevated]",
                          "avoid: [open_field, near_corner]"}),
                    "}"});
    if (chance(0.2)) text += join({", keep_away: {", index > 0 && chance(0.5) ? "layer0" : "beam", ": 1}"});
    if (chance(0.1))
      text += join({", within: {", index > 0 && chance(0.5) ? "layer0" : "beam", ": {distance: 4, mode: footprint}}"});
    return text + "}\n";
  }

  Terrain ground_;
  int objects_;
  model::Point corner_;
  bool last_has_tables_ = false;
  ScratchFolder folder_;
};

}  // namespace

RandomGround random_ground(std::uint32_t seed, int objects) { return GroundWriter(seed, objects).write(); }

}  // namespace strew::test
