#include "tests/random_crowds.hpp"

#include <cmath>

#include "tests/dice.hpp"
#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

/// Two cracked slabs, a wall with a door, a table, and a stair to a gallery.
MeshBuilder random_building(Dice& dice) {
  MeshBuilder mesh;
  const double crack = dice.pick({0.0, 0.004, 0.009, 0.05});
  const double lip = dice.pick({0.0, 0.006});
  mesh.box({{0, 0}, {7, 12}}, -0.2, 0).box({{7 + crack, 0}, {14, 12}}, -0.2, lip);
  const double door = dice.pick({0.0, 0.45, 0.6, 1.2});
  mesh.box({{4, 0}, {4.1, 3}}, 0, 2.4).box({{4, 3 + door}, {4.1, 12}}, 0, 2.4).box({{9, 1}, {11, 3}}, 0.7, 0.75);
  const double rise = dice.pick({0.15, 0.19, 0.3});
  for (int i = 0; i < 14; ++i) mesh.box({{12, 3 + 0.4 * i}, {14, 3 + 0.4 * (i + 1)}}, lip, rise * (i + 1));
  return mesh.box({{6, 3 + 0.4 * 14}, {14, 12}}, rise * 14 - 0.1, rise * 14);
}

std::string random_venue(Dice& dice, std::uint32_t kind) {
  if (kind == 0) return "{hall: {plane: 0, zone: {polygon: [[0, 0], [24, 0], [24, 12], [9, 12.5], [0, 11]]}}}";
  if (kind == 1) return "{hill: {heightmap: <array 1>, extent: [0, 0, 24, 12]}}";
  const std::string first = kind == 2 ? "{plane: 0, zone: {rect: [0, 0, 14, 12]}}" : "{mesh: <mesh 1>}";
  const double crack = dice.pick({0.0, 0.0, 0.007});
  const double lip = dice.pick({0.0, 0.008, -0.008, 0.1});
  const double fall = dice.pick({-0.5, 0.4, 1.5});
  return fmt::format(
      "{{hall: {}, yard: {{plane: {}, zone: {{rect: [{}, 0, 19, 12]}}}},\n"
      "  ramp: {{plane: [[19, 0, {}], [24, 0, {}], [19, 5, {}]], zone: {{rect: [19, 0, 24, 8]}}}}}}",
      first, lip, 14 + crack, lip, lip + fall, lip);
}

std::string random_reach(Dice& dice) {
  return Dice::join({", reach: {to: ", dice.pick({"exits", "exits", "gate", "{circle: [16, 6, 1]}"}),
                     dice.pick({"", "", ", step: 0", ", step: 0.35"}), dice.pick({"", "", "", ", width: 0.9"}),
                     dice.pick({"", "", ", slope: 25"}), "}"});
}

std::string random_walkers(Dice& dice, int objects) {
  const std::string count = fmt::format("count: {}", objects);
  const std::string packed = count + ", arrange: packed, scale: [0.8, 1.25]";
  return Dice::join({"  - {name: crowd, attempts: 12, assets: ",
                     dice.pick({"person", "person", "[person, chair]", "[child, person, cart]"}), ", ",
                     dice.pick({count, count + ", hints: {level: all}", fmt::format("density: {}", objects / 280.0),
                                packed, packed + ", mask: {distance: gate, ramp: {2: 1, 14: 0.1}}",
                                packed + fmt::format(", zone: {{circle: [15, 6, {}]}}", 0.245 * std::sqrt(objects))}),
                     dice.pick({"", "", ", margin: 0.3", ", max_gap: 0.02", ", embed: true, max_sink: 0.05",
                                ", align: 1", ", context: {radius: 1, avoid: near_wall}"}),
                     dice.chance(0.8) ? random_reach(dice) : "", "}\n"});
}

std::string random_parties(Dice& dice, int objects) {
  const int hosts = objects / 6 + 1;
  return Dice::join({fmt::format("  - {{name: hosts, assets: person, count: {}, attempts: 30", hosts),
                     dice.chance(0.5) ? random_reach(dice) : "",
                     "}\n  - {name: friends, assets: [child, person], attempts: 6, around: {layer: hosts, radius: 1.1",
                     dice.pick({"", ", in_sight: true", ", in_sight: true"}), "}, ",
                     dice.pick<std::string>({"count: [1, 3]", fmt::format("count: [1, 4], total: {}", 5 * hosts / 2),
                                             fmt::format("count: [0, 2], total: {}", 2 * hosts + 1)}),
                     dice.chance(0.5) ? random_reach(dice) : "", "}\n"});
}

}  // namespace

RandomCrowds random_crowds(std::uint32_t seed, int objects) {
  Dice dice(seed);
  const std::uint32_t kind = std::min(seed % 5, 3U);
  const std::string yaml =
      Dice::join({fmt::format("seed: {}\nsurfaces: ", seed), random_venue(dice, kind),
                  "\nobstacles: {fence: {line: [[17, -1], [17, 3], [21, 3], [21, ", dice.pick({"-1", "0.5", "0.9"}),
                  "]], width: 0.1", dice.pick({"", "", ", z: [0, 1]", ", z: [1.4, 3]"}), "}}\n",
                  R"(zones: {gate: {rect: [15, 9, 16.5, 11]}}
assets: {person: {radius: 0.2, height: 1.8}, child: {radius: 0.15, height: 1.2}, chair: {size: [1.1, 0.7], height: 1.3},
         cart: {polygon: [[0, -0.25], [0.8, -0.25], [0.8, 0.25], [0, 0.25]], height: 1}, crate: {size: [2, 0.6], height: 1}}
layers:
  - {name: exits, at: [[15, 6], [16, 7.5]], collision: disabled}
  - {name: crates, at: [[1.1, 6], [3, 6.2]], assets: crate, pinned: true, yaw: )",
                  dice.pick({"0", "[0, 20]"}), "}\n", random_walkers(dice, objects),
                  dice.chance(0.6) ? random_parties(dice, objects) : ""});
  SceneBuilder builder = SceneBuilder::parse(yaml, "crowds.yaml");
  if (kind == 3) random_building(dice).add_to(builder);
  std::vector<float> heights;
  for (int i = 0; kind == 1 && i < 48 * 24; ++i) {
    const int cliff = i % 48 < 14 && i / 48 > 5 ? 2 : 0;
    heights.push_back(static_cast<float>(cliff + 0.02 * (i % 48) + dice.between(0, 0.08)));
  }
  if (kind == 1) builder.add_raster({.values = heights, .columns = 48});
  return {yaml, builder.build()};
}

}  // namespace strew::test
