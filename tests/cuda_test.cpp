// Each path through the CUDA back end, on scenes chosen to reach its rare branches.
#include <fmt/format.h>

#include "host/compile/layer_plan.hpp"
#include "host/solve/reference.hpp"
#include "host/solve/resolver.hpp"
#include "kernels/backend/metropolis_sweep.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/cuda/cuda_engine.hpp"
#include "tests/random_scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

constexpr std::string_view kDiscs = "cuda_discs";
constexpr std::string_view kBuckets = "cuda_buckets";

Scene scene_with(std::string_view layer) {
  return Scene::parse(fmt::format(R"(
assets: {{dot: {{}}, disc: {{radius: 0.5}}, huge: {{radius: 20}}, box: {{size: [2, 0.8]}}, needle: {{size: [3, 0.02]}},
         half: {{semicircle: 0.9}}, aside: {{polygon: [[0.3, 0], [1.8, -0.4], [1.2, 0.9]]}}}}
obstacles: {{well: {{points: [[5, 5]]}}, road: {{line: [[-50, -40], [50, 45]], width: 3}}}}
layers: [{{name: it, {}}}])",
                                  layer));
}

void ignore_round(std::uint32_t /*attempt*/, std::uint64_t /*placed*/, std::uint64_t /*open*/) {}

testing::AssertionResult same_outcome(const Outcome& a, const Outcome& b) {
  const auto placed = [](const Placement& one) { return std::tuple(one.at.x, one.at.y, one.slot, one.attempt()); };
  const auto refused = [](const RefusedSlot& one) { return std::pair(one.slot, one.reason); };
  if (!std::ranges::equal(a.placements.span(), b.placements.span(), {}, placed, placed))
    return testing::AssertionFailure() << a.placements.size() << " and " << b.placements.size() << " placements differ";
  if (!std::ranges::equal(a.refusals, b.refusals, {}, refused, refused))
    return testing::AssertionFailure() << "refusals differ";
  return testing::AssertionSuccess();
}

compile::LayerPlan first_layer(const compile::ScenePlan& compiled, std::uint64_t seed) {
  return compile::plan_layer(compiled, 0, seed, compile::EarlierLayers(compiled));
}

rules::Layer without_hints(rules::Layer layer) {
  layer.static_constraints.grid = {};
  return layer;
}

void expect_reference_outcome(const rules::Layer& layer, std::string_view name) {
  const std::unique_ptr<Engine> engine = cuda::make_engine(layer);
  EXPECT_EQ(engine->name(), name);
  std::uint64_t reported = 0;
  resolve(layer, *engine, {}, [&](std::uint32_t, std::uint64_t placed, std::uint64_t) { reported = placed; });
  const Outcome outcome = engine->take_outcome();
  EXPECT_TRUE(same_outcome(place_by_reference(without_hints(layer), ignore_round), outcome));
  EXPECT_EQ(reported, outcome.placements.size());
}

void expect_reference_outcomes(std::string_view engine, std::initializer_list<std::string_view> layers) {
  for (const std::string_view layer : layers) {
    SCOPED_TRACE(layer);
    const Scene scene = scene_with(layer);
    const compile::ScenePlan compiled(scene.model(), true);
    expect_reference_outcome(first_layer(compiled, 1).rules, engine);
  }
}

using CudaPaths = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, CudaPaths, testing::Values(Backend::kCuda), name_of_backend);

TEST_P(CudaPaths, FillsOnCellsMatchTheReference) {
  expect_reference_outcomes(
      kDiscs,
      {
          // Four blocks meet at the origin, and a road crosses them.
          "zone: {rect: [-45, -45, 45, 45]}, fill: true, spacing: 1",
          // A block with no slots beside three that have some, at map coordinates.
          "zone: {line: [[384950, 6671000], [385030, 6671000], [385030, 6671090]], width: 9}, fill: true, assets: disc",
          // One round, and more batches than the usual two.
          "zone: {circle: [0, 0, 25]}, fill: true, spacing: 1, attempts: 1",
          "zone: {circle: [9, 0, 12]}, fill: true, spacing: 1, attempts: 150",
          // Shapes and sizes that the spacing hides, but the static constraints see.
          "zone: {rect: [-30, -30, 30, 30]}, fill: true, assets: [box, disc], scale: [0.5, 0.9], spacing: 2",
          // Bare ground that no mask covers: the queues overflow.
          "zone: {rect: [0, 0, 45, 45]}, within: {well: 9}, fill: true, spacing: 1, attempts: 40",
          // Sizes so nearly alike, and cells so few ticks wide, that the rule has many close calls to decide.
          "zone: {rect: [0, -80, 80, 0]}, fill: true, assets: disc, scale: [1, 1.009], attempts: 4",
          "zone: {rect: [9, 0, 9.04, 0.04]}, fill: true, spacing: 0.0015",
      });
}

TEST_P(CudaPaths, RoundsOnBucketsMatchTheReference) {
  expect_reference_outcomes(
      kBuckets,
      {
          "zone: {circle: [385000, 6671000, 40]}, count: 2500, spacing: 1",
          "zone: {rect: [-40, -40, 40, 40]}, count: 1300, assets: box, scale: [0.8, 1.2], attempts: 200",
          "zone: {rect: [-30, -30, 30, 30]}, count: 500, assets: box, spacing: {distance: 0.4, mode: footprint}",
          // Shapes that only the rule can tell apart, with a spacing too.
          "zone: {rect: [-25, -25, 25, 25]}, count: 700, assets: [half, aside, disc, dot], spacing: 1, attempts: 30",
          "zone: {rect: [-20, -20, 20, 20]}, fill: true, assets: [box, disc], attempts: 6",
          // Slots that do not exist, relaxed rounds and refusals.
          "zone: {circle: [0, 0, 25]}, density: 0.6, assets: disc, spacing: 1.2, attempts: 12, relax: 0.2",
          // Contenders with many blockers, and a reach beyond 2 x 2 buckets.
          "zone: {rect: [10, -20, 30, 0]}, count: 2000, spacing: 1, attempts: 10",
          "zone: {rect: [10, -20, 30, 0]}, count: 500, assets: needle, yaw: [0, 5], attempts: 8",
          // One zone so much denser than the other that its buckets overflow.
          "zone: [{rect: [9, 0, 13, 4]}, {rect: [20, -30, 60, 0]}], per_zone: true, count: 300, spacing: 0.17",
      });
}

TEST_P(CudaPaths, FastPathsNeedNoCellClasses) {
  for (const char* request : {"fill: true", "density: 0.5"}) {
    SCOPED_TRACE(request);
    const Scene scene = scene_with(fmt::format("zone: {{circle: [0, 0, 20]}}, spacing: 1, {}", request));
    const compile::ScenePlan compiled(scene.model(), false);
    expect_reference_outcome(first_layer(compiled, 1).rules,
                             request == std::string_view("fill: true") ? kDiscs : kBuckets);
  }
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long layers take two lines.
TEST_P(CudaPaths, LayersThatSuitNoDenseGridMatchTheReference) {
  expect_reference_outcomes(kBuckets,
                            {
                                // No pair constraint.
                                "zone: {rect: [0, 0, 40, 40]}, count: 900",
                                // Several tiers of sizes, with relaxed rounds.
                                "zone: {rect: [60, 0, 210, 150]}, assets: {disc: 500, huge: 1}, count: 3000, "
                                "attempts: 5, spacing: 1.5, relax: 0.3",
                                // A thin zone, and zones so far apart that the quantizer's steps are wider than usual.
                                "zone: {line: [[0, 0], [9000, -7000]], width: 1}, count: 900, spacing: 2, attempts: 9",
                                "zone: [{rect: [9, 0, 9.2, 0.2]}, {rect: [900000, 0, 900000.2, 0.2]}], count: 300, "
                                "spacing: 0.015, attempts: 5",
                                // Nowhere to stand.
                                "zone: {rect: [0, 0, 1, 1]}, count: 40, assets: huge, attempts: 20",
                            });
}

TEST_P(CudaPaths, RoundsThatAreTakenInPiecesMatchTheReference) {
  expect_reference_outcomes(
      kBuckets, {
                    // Far more slots than there is room for: pieces by slot, and by priority.
                    "zone: {rect: [9, 0, 12, 3]}, count: 6000, spacing: 1, attempts: 3",
                    "zone: {circle: [15, 0, 4]}, density: 150, spacing: 2, attempts: 2",
                    // One zone is so crowded that the conflict resolver gives up on what the other has room for.
                    "zone: [{rect: [9, 0, 10, 1]}, {rect: [60, 0, 160, 50]}], per_zone: true, count: 2600, "
                    "spacing: 1, attempts: 1",
                    // Each point conflicts with the one before it, so each decision waits for the last.
                    "zone: {rect: [60, -0.1, 660, 0.1]}, hex: {pitch: 0.6}, spacing: 1",
                    // Many attempts of few slots, which end with reasons that few attempts reach.
                    "zone: {rect: [9, 0, 12, 3]}, count: 8, assets: box, spacing: {distance: 0.02, mode: footprint}, "
                    "attempts: 3000",
                });
}
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST_P(CudaPaths, TheKernelsForAnyLayerAlsoPlacePlanarOnes) {
  for (std::uint32_t seed = 100; seed < 112; ++seed) {
    const std::string yaml = random_scene(seed, 250);
    SCOPED_TRACE(yaml);
    const Scene scene = Scene::parse(yaml);
    const compile::ScenePlan compiled(scene.model(), true);
    compile::LayerPlan plan = first_layer(compiled, seed);
    plan.rules.planar = false;
    if (plan.rules.slots.count > 0 && plan.rules.slots.request != rules::Request::kFill)
      expect_reference_outcome(plan.rules, kBuckets);
  }
}

// No listener checks the gate here, so the engine's own loops must.
TEST_P(CudaPaths, AStopEndsARoundTheNamingOfRefusalsAndTheSweeps) {
  const auto is_stopped = [](auto work) {
    std::stop_source source;  // NOLINT(misc-const-correctness): only some libraries can stop a const one.
    source.request_stop();
    CancelGate gate(source.get_token());
    const CancelGate::Scope scope(&gate);
    EXPECT_THROW(work(), CancelGate::Stopped);
  };
  for (const std::string_view request : {"count: 40", "fill: true", "count: 12, arrange: packed"}) {
    SCOPED_TRACE(request);
    const Scene scene = scene_with(fmt::format("zone: {{rect: [9, 0, 13, 4]}}, spacing: 1, attempts: 1, {}", request));
    const compile::ScenePlan compiled(scene.model(), true);
    compile::LayerPlan plan = first_layer(compiled, 1);
    is_stopped([&] { cuda::make_engine(plan.rules)->run_round(0); });
    if (request == "count: 40") {
      const std::unique_ptr<Engine> engine = cuda::make_engine(plan.rules);
      engine->run_round(0);
      is_stopped([&] { engine->finish(); });
    } else if (request != "fill: true") {
      is_stopped(
          [&] { cuda::run_metropolis_sweeps(plan.rules, plan.packing.metropolis_sweeps, plan.packing.particles); });
    }
  }
}

TEST_P(CudaPaths, ResultsThatComeInManyPiecesAreWhole) {
  for (const int count : {100'000, 1'400'000}) {  // Under and over what the pinned memory holds.
    const Scene scene =
        Scene::parse(fmt::format("layers: [{{name: it, zone: {{rect: [0, 0, 900, 900]}}, count: {}}}]", count));
    EXPECT_TRUE(same_bytes(solve(scene, {.backend = Backend::kCpu}), solve(scene, {.backend = Backend::kCuda})));
  }
}

}  // namespace
}  // namespace strew::test
