#include "tests/random_fields.hpp"

#include "tests/dice.hpp"
#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

class FieldsWriter : Dice {
 public:
  FieldsWriter(std::uint32_t seed, double side)
      : Dice(seed), side_(side), west_(pick({-side / 3, 385000.0})), south_(pick({-side / 2, 6671000.0})) {}

  RandomFields write() {
    const ScratchFolder folder;
    folder.write("hills.r16", raw_samples(9, 9, [&](int /*column*/, int /*row*/) { return between(0, 1); }));
    std::string yaml =
        join({"seed: ", std::to_string(word()), "\nsurfaces: ", surfaces(), R"(
assets: {disc: {radius: 0.3, height: 3}, box: {size: [1.1, 0.5], height: 0.6}, pole: {radius: 0.1, height: 5}}
obstacles: {water: {line: [[)",
              xy(0, 0.3), "], [", xy(0.5, 0.5), "], [", xy(1, 0.4), "]], width: 1}}\nzones: {all: {rect: [", xy(0, 0),
              ", ", xy(1, 1), "]}, glade: {circle: [", xy(0.6, 0.7), ", ", number(side_ / 5), "]}}\nlayers:\n"});
    for (const int layers = pick({1, 2, 2, 3}); index_ < layers; ++index_) yaml += layer();
    return {yaml, folder.scene(yaml).model(), {west_, south_, west_ + side_, south_ + side_}};
  }

 private:
  std::string xy(double x, double y) const { return number(west_ + x * side_) + ", " + number(south_ + y * side_); }
  std::string raster() const { return join({"hills.r16, extent: [", xy(0, 0), ", ", xy(1, 1), "]"}); }
  std::string maybe(double probability, const std::string& keys) { return chance(probability) ? keys : ""; }

  std::string surfaces() {
    const std::string decks = join(
        {"{a: {plane: [[", xy(0, 0), ", 0], [", xy(1, 0), ", 2], [", xy(0, 1), ", 1]]}, b: {plane: 9, zone: glade}}"});
    const std::string hills = join({"{a: {heightmap: ", raster(), ", z: [0, ", number(side_ / 15), "]}}"});
    return pick<std::string>({"{a: {plane: 1}}", hills, hills, decks});
  }

  /// A field from `low` to `high`.
  std::string field(double low, double high) {
    const auto ramp = [&](double from, double to) {
      return join({", ramp: {", number(from), ": ", number(low), ", ", number(to), ": ", number(high),
                   "}, default: ", number(high), "}"});
    };
    const std::string noise = join({"{noise: ", number(side_ * between(0.1, 0.6)), ", octaves: ", pick({"1", "3"})});
    const std::string earlier = index_ > 0 ? "layer0" : "glade";
    return pick<std::string>({noise + ramp(0.2, 0.7),
                              join({"{file: ", raster(), pick({"", ", smooth: true"}), ramp(10000, 40000)}),
                              "{terrain: altitude" + ramp(0.3, side_ / 25), "{terrain: slope" + ramp(-2, 14),
                              "{terrain: aspect" + ramp(40, 200), "{distance: water" + ramp(1, side_ / 6),
                              "{distance: " + earlier + ramp(0.1, 2), "{edge: glade" + ramp(0, 4),
                              join({"{", pick({"min", "max", "sum"}), ": [", noise,
                                    "}, {distance: glade, ramp: {0: 0, 9: 1}}]", ramp(0.1, 0.9)})});
  }

  std::string mask() { return chance(0.6) ? field(0, 1) : join({"[", field(0.2, 1), ", ", field(0, 1), "]"}); }
  std::string spacing() { return join({"{distance: ", field(1.3, pick({1.8, 5.0})), "}"}); }
  std::string scale() { return join({"{range: [0.8, 1.2], by: ", field(0.5, 1.3), "}"}); }

  std::string stance() {
    return join({maybe(0.2, ", lean: [0, 7]"), maybe(0.2, ", sink: [0.05, 0.2]"), maybe(0.15, ", align: 1"),
                 maybe(0.15, ", embed: true"), maybe(0.2, ", yaw: {step: 90}")});
  }

  std::string species() {
    return join({"{weight: ", chance(0.6) ? field(0.1, 3) : "2", maybe(0.2, ", mask: " + mask()),
                 maybe(0.3, ", spacing: " + pick<std::string>({"1.4", "2.6", spacing()})),
                 maybe(0.3, ", scale: " + scale()), stance(),
                 pick({"", "", "", ", slope: [0, 9]", ", altitude: [0.8, 30]", ", within: {water: 7}",
                       ", keep_away: {water: 3}", ", context: {radius: 4, avoid: [near_water]}"}),
                 "}"});
  }

  std::string request() {
    const std::string count = number(std::round(side_ * side_ * pick({0.03, 0.12})));
    if (index_ > 0 && chance(0.2)) return "around: {layer: layer0, radius: 2}, count: 1";
    return join({pick<std::string>({"density: 0.11", "density: " + field(0.01, 0.3), "fill: true", "fill: true",
                                    "count: " + count, "count: " + count, "hex: {pitch: 3}, jitter: 0.5"}),
                 ", zone: all", maybe(0.2, ", hints: {level: all}")});
  }

  std::string layer() {
    const std::string asked = request();
    return join({"  - {name: layer", std::to_string(index_), ", ", asked, ", attempts: ", pick({"2", "6"}),
                 ", assets: ",
                 chance(0.5) ? join({"{disc: ", species(), ", box: ", species(), ", pole: 1}"})
                             : pick<std::string>({"disc", "[box, pole]"}),
                 ", spacing: ", chance(0.5) ? spacing() : "1.6", maybe(0.6, ", mask: " + mask()),
                 maybe(0.3, ", scale: " + scale()), stance(),
                 maybe(asked.starts_with("fill") ? 0 : 0.2, ", relax: 0.2"), "}\n"});
  }

  double side_;
  double west_;
  double south_;
  int index_ = 0;
};

}  // namespace

RandomFields random_fields(std::uint32_t seed, double side) { return FieldsWriter(seed, side).write(); }

}  // namespace strew::test
