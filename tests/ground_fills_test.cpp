// Fills on terrain and meshes, on scenes chosen to reach the disc engines' rare branches and the bounds on the ground.
#include <fmt/format.h>

#include <algorithm>

#include "tests/ground_files.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

/// From 0 to 1, by degrees.
double ripple(double x, double y) { return 0.5 + 0.5 * model::direction_at(x).x * model::direction_at(y).y; }

/// A scene on a square about the origin, where four blocks of cells meet.
std::string scene_on(std::string_view surface, std::string_view layers) {
  return fmt::format(R"(
surfaces: {{ground: {}}}
assets:
  coin: {{radius: 0.5, height: 0.035}}
  tree: {{radius: 0.3, height: 3}}
  plank: {{size: [0.9, 0.5], height: 0.01}}
layers: [{}])",
                     surface, layers);
}

model::Scene on_hills(std::string_view layers) {
  const ScratchFolder folder;
  folder.write("hills.r16", raw_samples(21, 21, [](int column, int row) { return ripple(47 * column, 61 * row); }));
  return folder.scene(scene_on("{heightmap: hills.r16, extent: [-15, -15, 15, 15], z: [0, 2]}", layers)).model();
}

/// One mesh of sharp ridges, with a low roof, a block, and a terrace that a step parts from the rest.
model::Scene on_ridges(std::string_view layers) {
  const auto height = [](double x, double y) { return 2.5 * ripple(65 * x, 50 * y); };
  return MeshBuilder()
      .sheet({{-9, -9}, {9, 5}}, height, 8)
      .floor({{-9, 5}, {9, 9}}, 1)
      .floor({{-7, -7}, {-3, -2}}, 3.5)
      .box({{3, -4}, {5, -1}}, -1, 4)
      .in(Scene::parse(scene_on("{plane: 0, zone: {rect: [-9, -9, 9, 9]}}", layers)));
}

class GroundFills : public OnEachBackend {
 protected:
  static void expect_discs_and_the_references_bytes(const model::Scene& scene) {
    const Result result = place(scene);
    EXPECT_GT(result.summary.layers.back().placed, 40U);
    EXPECT_EQ(result.summary.layer_runs.back().engine, GetParam() == Backend::kCuda ? "cuda_discs" : "discs");
    EXPECT_TRUE(same_bytes(solve_tuned(scene, {.backend = Backend::kReference}, {}), result));
  }
};

INSTANTIATE_TEST_SUITE_P(On, GroundFills, testing::Values(Backend::kCpu, Backend::kCuda), name_of_backend);

TEST_P(GroundFills, OnAHeightmapMatchTheReference) {
  for (const char* layers : {
           // Close calls that the lean decides, and others that the facing does.
           "{name: it, assets: coin, fill: true, align: 1}",
           "{name: it, assets: plank, fill: true, spacing: 1, face: [2, 1], embed: true}",
           // Dead cells among live ones.
           "{name: it, assets: tree, fill: true, spacing: 1, slope: [10, 24], altitude: [0.4, 1.9]}",
           // Every cell is doubtful and most draws fail, so the tests overflow the lists and the batches are short.
           "{name: it, assets: tree, fill: true, spacing: 1, max_gap: 0.08, attempts: 5}",
           "{name: old, assets: tree, count: 25, scale: 3}, {name: it, assets: coin, fill: true, align: 1}",
       }) {
    SCOPED_TRACE(layers);
    expect_discs_and_the_references_bytes(on_hills(layers));
  }
}

TEST_P(GroundFills, OnAMeshWithRidgesRoofsAndStepsMatchTheReference) {
  for (const char* keys : {"assets: tree, embed: true, hints: {level: lowest}", "assets: tree, max_sink: 0.2",
                           "assets: coin, align: 1, max_gap: 0.1"}) {
    SCOPED_TRACE(keys);
    expect_discs_and_the_references_bytes(
        on_ridges(fmt::format("{{name: it, fill: true, spacing: 1.1, attempts: 5, {}}}", keys)));
  }
}

// Sinking measures each gap in full, while `max_gap` alone stops as soon as it knows which side of the limit that is.
TEST(Gaps, AreJudgedAlikeWhetherOrNotTheyAreMeasured) {
  for (const auto& ground : {on_hills, on_ridges}) {
    const auto places = [&](std::string_view keys) {
      const std::string layer = fmt::format("{{name: it, assets: coin, fill: true, max_sink: 9, {}}}", keys);
      std::vector<std::pair<double, double>> pivots;
      for (const Row& row : solve_tuned(ground(layer), {.backend = Backend::kCpu}, {}).rows)
        pivots.emplace_back(+row.x, +row.y);
      return pivots;
    };
    const std::vector<std::pair<double, double>> measured = places("max_gap: 0.2, embed: true");
    EXPECT_GT(measured.size(), 40U);
    EXPECT_LT(measured.size(), places("embed: true").size());
    EXPECT_EQ(measured, places("max_gap: 0.2"));
  }
}

}  // namespace
}  // namespace strew::test
