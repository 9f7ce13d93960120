#include "tests/random_bodies.hpp"

#include "tests/dice.hpp"
#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

class BodiesWriter : Dice {
 public:
  BodiesWriter(std::uint32_t seed, int objects) : Dice(seed), ground_(seed % 4), objects_(objects) {}

  std::string write() {
    const std::array<const char*, 4> surfaces{
        "a: {plane: 0.5}", "a: {mesh: <mesh 7>}",
        "a: {plane: [[0, 0, 0], [12, 0, 2], [0, 12, 1]]}, b: {plane: 2.5, zone: {rect: [0, 0, 5, 8]}}",
        "a: {mesh: <mesh 7>, yaw: 3}, b: {mesh: <mesh 8>, offset: [6, 9, 0.8], yaw: 30}"};
    std::string yaml =
        join({"seed: ", std::to_string(word()), pick({"", "\ngap: 0.03"}), pick({"", "", "\nretries: 3"}),
              pick({"", "", "\nlevel_gap: 0.6"}), "\nsurfaces: {", surfaces.at(ground_), R"(}
zones: {all: {rect: [0.5, 0.5, 11.5, 11.5]}}
obstacles:
  bench: {mesh: <mesh 1>, offset: [3, 9, 0.5], yaw: 20, pad: )",
              pick({"0", "0.02"}), R"(}
  beam: {rect: [8, 0, 8.4, 6], z: [1.2, 1.6]}
assets:
  table: {mesh: <mesh 1>}
  crate: {mesh: <mesh 2>, pivot: center}
  shelves: {mesh: <mesh 3>, front: -y}
  bowl: {mesh: <mesh 4>}
  stand: {radius: 0.5, height: 0.4}
  ell: {mesh: <mesh 5>, class: one}
  brick: {mesh: <mesh 6>, rotate: [90, 0, 10], class: one}
  can: {radius: 0.05, height: 0.14, class: two}
  tile: {size: [0.16, 0.1], z: [-0.02, 0.04], class: three}
layers:
)"});
    const int layers = pick({2, 3, 4});
    for (int i = 0; i < layers; ++i) yaml += layer(i);
    return yaml;
  }

 private:
  std::string amount() {
    switch (word() % 6) {
      case 0:
        return join({"fill: true, attempts: 3, spacing: ", number(9 / std::sqrt(objects_))});
      case 1:
        return join({"density: ", number(objects_ / 150.0), ", attempts: 4", spacing()});
      default:
        return join({"count: ", std::to_string(objects_), ", attempts: ", pick({"3", "40"}), pick({"", ", relax: 0.3"}),
                     spacing()});
    }
  }

  std::string spacing() { return pick({"", "", ", spacing: 0.3", ", spacing: {distance: 0.08, mode: footprint}"}); }

  std::string own_request() {
    if (chance(0.8))
      return join({"zone: all, ", amount(), pick({"", ", hints: {level: lowest}", ", hints: {level: all}"})});
    return pick({"zone: all, hex: {pitch: 1.7}",
                 "grid: {origin: [1, 1], step: 1.6, shape: [6, 5]}, jitter: 0.3, attempts: 3",
                 "along: {of: all, side: inside, offset: 1}, count: 20, attempts: 5",
                 "zone: all, count: 20, spacing: 1.9, arrange: packed, attempts: 3"});
  }

  /// Returns nothing for a layer that stands as usual.
  std::string free_keys() { return pick({"", "", "", "", ", lift: [0.2, 1.5]", ", lift: [0, 1], tumble: true"}); }

  std::string request(bool is_furniture, bool on_faces, bool is_child) {
    std::string text;
    if (on_faces) {
      text += join({"on_faces: ", ground_ == 3 ? pick({"b", "[a, b]"}) : "a", ", ", amount(),
                    pick({"", ", slope: [60, 180]", ", zone: {circle: [6, 7, 5]}, contain: footprint"})});
    } else if (is_child) {
      text += join(
          {chance(0.6)
               ? "on_top_of: " + parent_
               : join({"around: {layer: ", parent_, ", radius: [0.2, 1.2]", pick({"", ", angle: [-30, 80]"}), "}"}),
           pick({", count: 2", ", count: [0, 3]", ", total: 20"}), ", attempts: ", pick({"4", "40"}), spacing()});
    } else {
      text += is_furniture && chance(0.7) ? "zone: all, count: " + std::to_string(objects_ / 4) + ", attempts: 20"
                                          : own_request();
    }
    return text;
  }

  std::string standing(const std::string& floats, bool is_free, bool rests) {
    std::string text;
    if (floats.find("tumble") == std::string::npos) {
      if (chance(0.25)) text += pick({", align: 1", ", align: 0.4"});
      if (!rests && chance(0.1)) text += ", lean: [0, 20]";
    }
    if (floats.empty() && chance(0.1)) text += ", sink: [0, 0.02]";
    if (!is_free && chance(0.1)) text += pick({", embed: true", ", max_gap: 0.05"});
    return text;
  }

  std::string any_rules(int index, bool on_faces) {
    std::string text;
    if (chance(0.1)) text += ", grounding: pivot";
    if (!on_faces && chance(0.15)) text += ", contain: pivot";
    if (chance(0.1)) text += ", margin: 0.03";
    if (chance(0.1)) text += ", exclude: {circle: [6, 6, 1.5]}";
    if (chance(0.1)) text += ", mask: {noise: 4}";
    if (chance(0.15))
      text +=
          join({", keep_away: {", index > 0 && chance(0.6) ? "layer" + std::to_string(index - 1) : "beam", ": 0.4}"});
    if (index > 0 && chance(0.1)) text += ", within: {layer0: {distance: 1.5, mode: center}}";
    if (chance(0.1)) text += ", required: true";
    return text;
  }

  std::string layer(int index) {
    const std::string name = "layer" + std::to_string(index);
    const bool is_furniture = chance(index == 0 ? 0.8 : 0.15);
    const bool on_faces = !is_furniture && ground_ % 2 == 1 && chance(0.3);
    const bool is_child = !on_faces && !parent_.empty() && chance(0.7);
    std::string text = "  - {name: " + name + ", ";
    text += request(is_furniture, on_faces, is_child);
    const std::string floats = on_faces || is_furniture ? "" : free_keys();
    const bool is_free = on_faces || !floats.empty();
    const bool rests = !is_free && !is_furniture && chance(0.5);
    const std::string assets = is_furniture ? pick({"table", "crate", "[table, crate, shelves, bowl, stand]"})
                                            : pick({"ell", "[ell, brick, can, tile]", "[can, tile]", ""});
    if (!assets.empty())
      text += join({", assets: ", assets, rests ? ", rest: stable" : "", pick({"", ", collision: mesh"})});
    text += floats;
    if (assets.starts_with("[ell") && chance(0.5)) text += ", balance: class";
    text += !is_furniture ? pick({"", ", scale: [0.7, 2]"}) : is_child ? ", scale: 0.3" : "";
    text += standing(floats, is_free, rests);
    text += any_rules(index, on_faces);
    if (is_furniture) parent_ = name;
    return text + "}\n";
  }

  std::uint32_t ground_;
  int objects_;
  std::string parent_;
};

model::Bounds about(double x, double y, double half_width, double half_depth) {
  return {{x - half_width, y - half_depth}, {x + half_width, y + half_depth}};
}

}  // namespace

Scene with_meshes(const std::string& yaml) {
  std::array<MeshBuilder, 8> meshes;
  auto& [table, crate, shelves, bowl, ell, brick, yard, block] = meshes;
  table.box(about(0, 0, 1, 0.6), 0.7, 0.75);
  crate.box(about(0, 0, 0.39, 0.39), 0, 0.05);
  for (const double side : {-1.0, 1.0}) {
    table.box(about(0.9 * side, -0.5, 0.04, 0.04), 0, 0.72).box(about(0.9 * side, 0.5, 0.04, 0.04), 0, 0.72);
    crate.box(about(0.38 * side, 0, 0.02, 0.4), 0.01, 0.4).box(about(0, 0.38 * side, 0.37, 0.02), 0.01, 0.4);
    shelves.box(about(0.58 * side, 0, 0.02, 0.3), 0, 1.5);
  }
  for (const double board : {0.1, 0.7, 1.3}) shelves.box(about(0, 0, 0.57, 0.29), board - 0.03, board);
  bowl.sheet(about(0, 0, 0.5, 0.5), [](double x, double y) { return 0.8 * (x * x + y * y); }, 6);
  ell.box(about(0, 0, 0.1, 0.03), 0, 0.04).box(about(0.08, 0, 0.019, 0.029), 0.03, 0.15);
  brick.box(about(0, 0, 0.025, 0.05), 0, 0.2);
  yard.sheet(
      about(6, 6, 6, 6),
      [](double x, double y) { return 0.5 + 0.1 * model::direction_at(60 * x).x * model::direction_at(45 * y).y; }, 8);
  yard.box(about(3, 3, 0.6, 0.6), 0, 2).box(about(3.5, 3.5, 2.5, 2), 1.9, 2.2);
  block.box(about(0, 0, 2, 1), 0, 1);
  SceneBuilder builder = SceneBuilder::parse(yaml, "scene.yaml");
  for (const MeshBuilder& mesh : meshes) mesh.add_to(builder);
  return builder.build();
}

std::string random_bodies(std::uint32_t seed, int objects) { return BodiesWriter(seed, objects).write(); }

}  // namespace strew::test
