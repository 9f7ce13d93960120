#include "tests/random_scene.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tests/dice.hpp"

namespace strew::test {
namespace {

class SceneWriter : Dice {
 public:
  SceneWriter(std::uint32_t seed, int objects) : Dice(seed), objects_(objects) {
    unit_ = pick({0.01, 1.0, 1.0, 1.0, 40.0});
    side_ = unit_ * std::sqrt(objects) * between(1.2, 4);
    west_ = pick({0.0, -side_ / 2, 385000.25, -2.5e7});
    south_ = pick({0.0, -side_ / 3, 6671000.5});
  }

  std::string write() {
    std::string text = join({"seed: ", std::to_string(word()), "\nassets:\n"});
    text += join({"  dot: {}\n  disc: {radius: ",
                  size(0.2, 0.7),
                  "}\n  box: {size: [",
                  size(0.5, 2.5),
                  ", ",
                  size(0.3, 1),
                  "], z: [-1, 2]}\n  plank: {size: [",
                  size(3, 6),
                  ", ",
                  size(0.05, 0.2),
                  "]}\n  half: {semicircle: ",
                  size(0.4, 1),
                  "}\n  wedge: {polygon: [[",
                  size(-0.6, -0.2),
                  ", ",
                  size(-0.5, -0.2),
                  "], [",
                  size(0.5, 1),
                  ", 0], [",
                  size(-0.6, -0.2),
                  ", ",
                  size(0.2, 0.5),
                  "]]}\n  aside: {polygon: [[",
                  size(0.4, 0.5),
                  ", 0], [",
                  size(1.2, 1.6),
                  ", 0], [",
                  size(0.8, 1),
                  ", ",
                  size(0.5, 1),
                  "]]}\n  giant: {radius: ",
                  size(3, 12),
                  "}\n"});
    text += join({"obstacles:\n  wall: {", shape(0.15), ", pad: ", chance(0.5) ? "0" : size(0, 1), "}\n  marker: {",
                  shape(0.2), ", solid: false}\nzones:\n  patch: {", shape(0.3), "}\nlayers:\n"});
    const int layers = pick({1, 2, 2, 3});
    for (int i = 0; i < layers; ++i) text += layer(i);
    return text;
  }

 private:
  std::string size(double min, double max) { return number(unit_ * between(min, max)); }
  std::string xy(double x, double y) const { return number(west_ + x * side_) + ", " + number(south_ + y * side_); }

  /// The entries of a shape about so much of the side wide.
  std::string shape(double extent) {
    const double x = between(0, 1 - extent);
    const double y = between(0, 1 - extent);
    const auto at = [&](double u, double v) { return xy(x + u * extent, y + v * extent); };
    const std::string breadth = number(side_ * extent * between(0.15, 0.4));
    switch (word() % 5) {
      case 0:
        return join({"rect: [", at(0, 0), ", ", at(1, 1), "]"});
      case 1:
        return join({"circle: [", at(0.5, 0.5), ", ", number(side_ * extent / 2), "]"});
      case 2:
        return join({"line: [[", at(0, 0), "], [", at(0.4, 0.9), "], [", at(1, 0.3), "]], width: ", breadth});
      case 3:
        return join({"points: [[", at(0.3, 0.3), "], [", at(0.7, 0.4), "], [", at(0.5, 0.8), "]], radius: ", breadth});
      default:
        return join({"polygon: [[", at(0, 0.1), "], [", at(1, 0), "], [", at(0.6, 0.5), "], [", at(0.9, 1), "], [",
                     at(0.1, 0.9), "]], holes: [[[", at(0.2, 0.3), "], [", at(0.4, 0.35), "], [", at(0.3, 0.6), "]]]"});
    }
  }

  std::string measured(double min, double max) {
    return join({"{distance: ", size(min, max), ", mode: ", pick({"center", "footprint"}), "}"});
  }

  std::string target(int layer) { return layer > 0 && chance(0.6) ? "layer0" : pick({"wall", "marker", "patch"}); }

  std::string request(bool fill) {
    if (fill) return join({"fill: true, attempts: ", pick({"3", "8", "16"})});
    const std::string budget =
        join({", attempts: ", pick({"1", "6", "40"}), ", relax: ", pick({"0", "0", "0.1", "0.3"})});
    if (chance(0.4)) return join({"density: ", number(objects_ / (side_ * side_)), budget});
    const std::string max = std::to_string(objects_);
    return join({"count: ", chance(0.3) ? "[1, " + max + "]" : max, ", per_zone: ", pick({"true", "false"}), budget});
  }

  std::string layer(int index) {
    const bool fill = chance(0.3);
    std::string text =
        join({"  - {name: layer", std::to_string(index), ", ", request(fill), ", zone: [{", shape(0.95), "}"});
    text += chance(0.4) ? ", patch]" : "]";
    const std::string assets = pick({"", "disc", "box", "half", "plank", "[disc, box]", "[box, wedge, half]",
                                     "[dot, disc, aside]", "{disc: 60, giant: 1}", "{box: 40, plank: 3, giant: 1}"});
    if (!assets.empty()) text += ", assets: " + assets;
    if (fill || chance(0.6)) text += join({", spacing: ", measured(fill ? 0.9 : 0.1, 1.6)});
    if (chance(0.4)) text += pick({", scale: [0.8, 1.2]", ", scale: [0.3, 2]", ", scale: 1.1"});
    if (chance(0.3)) text += pick({", yaw: 0", ", yaw: 45", ", yaw: [-20, 20]"});
    if (chance(0.3)) text += ", contain: pivot";
    if (chance(0.3)) text += join({", margin: ", size(0, 1)});
    if (chance(0.3)) text += join({", exclude: {", shape(0.3), "}"});
    if (chance(0.15)) text += ", collision: disabled";
    if (chance(0.4)) text += join({", keep_away: {", target(index), ": ", measured(0.2, 2), "}"});
    if (chance(0.25)) text += join({", within: {", target(index), ": ", chance(0.3) ? "0" : measured(1, 12), "}"});
    return text + "}\n";
  }

  int objects_;
  double unit_;
  double side_;
  double west_;
  double south_;
};

}  // namespace

std::string random_scene(std::uint32_t seed, int objects) { return SceneWriter(seed, objects).write(); }

}  // namespace strew::test
