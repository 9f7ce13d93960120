#include "src/include/strew/sampler.hpp"

#include <dlfcn.h>

#include <deque>
#include <numeric>

#include "host/base/digest.hpp"
#include "host/compile/name_hash.hpp"
#include "tests/random_bodies.hpp"
#include "tests/random_ground.hpp"
#include "tests/random_scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

/// The tests are built without CUDA's headers, and on machines without its library.
template <typename... Arguments>
void call_cuda(const char* name, Arguments... arguments) {
  ASSERT_EQ(reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_DEFAULT, name))(arguments...), 0) << name;
}

/// An array that the sampler's device can use, and the host too: pinned memory, for a GPU.
template <typename T>
class SharedArray {
 public:
  SharedArray(const Sampler& sampler, std::size_t size, T value) {
    if (sampler.options().device) {
      void* pinned = nullptr;
      call_cuda("cudaMallocHost", &pinned, (size + 1) * sizeof(T));
      memory_ = {pinned, [](void* memory) { call_cuda("cudaFreeHost", memory); }};
    } else {
      memory_ = {::operator new((size + 1) * sizeof(T)), [](void* memory) { ::operator delete(memory); }};
    }
    std::fill_n(data(), size, value);
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::shared_ptr<void> memory_;
};

constexpr std::uint8_t kUntouched = 77;

struct Arrays {
  Arrays(const Sampler& sampler, std::size_t scenes)
      : columns(sampler.columns().size()),
        poses(sampler, scenes * columns * 7, kUntouched),
        valid(sampler, scenes * columns, kUntouched),
        asset(sampler, scenes * columns, kUntouched),
        scale(sampler, scenes * columns, kUntouched),
        ok(sampler, scenes, kUntouched) {}

  SampleArrays view() const { return {poses.data(), valid.data(), asset.data(), scale.data(), ok.data()}; }

  std::vector<float> values_at(std::size_t scene, std::size_t column) const {
    const std::size_t at = scene * columns + column;
    std::vector<float> values(&poses[7 * at], &poses[7 * at + 7]);
    values.insert(values.end(), {static_cast<float>(valid[at]), static_cast<float>(asset[at]), scale[at]});
    return values;
  }

  std::size_t columns;
  SharedArray<float> poses;
  SharedArray<std::uint8_t> valid;
  SharedArray<std::int32_t> asset;
  SharedArray<float> scale;
  SharedArray<std::uint8_t> ok;
};

void sample_and_wait(Sampler& sampler, const SeedList& seeds, const Arrays& out, const SceneMask& mask = {}) {
  sampler.sample(seeds, out.view(), mask);
  if (sampler.options().device) call_cuda("cudaDeviceSynchronize");
}

/// Each column holds the next of a run's rows that is of its layer, and of its asset if it has one. Returns the rows.
std::size_t expect_run(const Scene& scene, const Sampler& sampler, const Arrays& out, std::size_t index,
                       std::uint64_t seed) {
  const Result run = solve(scene, {.seed = seed, .backend = Backend::kCpu});
  std::map<std::pair<int, int>, std::deque<Row>> waiting;
  const bool by_asset = sampler.options().columns == ColumnsBy::kAsset;
  for (const Row& row : run.rows) waiting[{+row.layer, by_asset ? +row.asset : -1}].push_back(row);
  for (std::size_t column = 0; column < out.columns; ++column) {
    const SampleColumn own = sampler.columns()[column];
    std::deque<Row>& rows = waiting[{own.layer, own.asset}];
    const Row row = rows.empty() ? Row{.asset = own.asset} : rows.front();
    std::vector<float> expected{static_cast<float>(row.x),
                                static_cast<float>(row.y),
                                static_cast<float>(row.z),
                                row.qx,
                                row.qy,
                                row.qz,
                                row.qw,
                                rows.empty() ? 0.0F : 1.0F,
                                static_cast<float>(row.asset),
                                row.scale};
    if (sampler.options().order == QuaternionOrder::kWxyz) std::rotate(&expected[3], &expected[6], &expected[7]);
    if (!rows.empty()) rows.pop_front();
    EXPECT_EQ(out.values_at(index, column), expected)
        << "seed " << seed << ", column " << column << " of layer " << own.layer;
    if (testing::Test::HasFailure()) return 0;
  }
  for (const auto& [kind, rows] : waiting)
    EXPECT_TRUE(rows.empty()) << "layer " << kind.first << " has too few columns";
  const bool misses = std::ranges::any_of(
      run.summary.layers, [](const LayerSummary& layer) { return layer.required && layer.refused > 0; });
  EXPECT_EQ(out.ok[index], misses ? 0 : 1) << "seed " << seed;
  return run.rows.size();
}

class Samplers : public OnEachBackend {
 protected:
  static SamplerOptions options(ColumnsBy columns = ColumnsBy::kLayer, QuaternionOrder order = QuaternionOrder::kXyzw) {
    return {GetParam() == Backend::kCuda ? std::optional(0) : std::nullopt, order, columns};
  }

  /// Returns how many rows the seeds have.
  static std::size_t expect_runs(const Scene& scene, const std::vector<std::uint64_t>& seeds,
                                 const SamplerOptions& asked, bool stays_on_device = true) {
    Sampler sampler(scene, asked);
    const auto is_about_the_cpu = [](const std::string& warning) {
      return warning.find("placed on the CPU") != std::string::npos;
    };
    EXPECT_EQ(std::ranges::any_of(sampler.warnings(), is_about_the_cpu), asked.device && !stays_on_device);
    const Arrays out(sampler, seeds.size());
    sample_and_wait(sampler, std::span(seeds), out);
    std::size_t rows = 0;
    for (std::size_t i = 0; i < seeds.size(); ++i) rows += expect_run(scene, sampler, out, i, seeds[i]);
    return rows;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Samplers, testing::Values(Backend::kCpu, Backend::kCuda), name_of_backend);

constexpr const char* kTray = R"(
surfaces: {table: {plane: 0.75, zone: {rect: [-0.5, -0.3, 0.5, 0.3]}}}
assets: {plate: {radius: 0.12, height: 0.02}, mug: {radius: 0.04, height: 0.1}, tin: {size: [0.14, 0.06], height: 0.1}}
layers:
  - {name: plates, assets: plate, count: [2, 4], attempts: 6, required: true}
  - {name: things, assets: {mug: 2, tin: 1}, count: [10, 14], attempts: 9, spacing: {distance: 0.01, mode: footprint}})";

TEST(NameHash, GivesTheLibrarysKeyForNamesOfEveryLength) {
  std::string name;
  for (std::uint64_t seed = 1; name.size() < rules::NameHash::kMaxBytes; seed = seed * 6364136223846793005U + 1) {
    name += static_cast<char>(seed >> 56);
    compile::Arena arena;
    const rules::NameHash hash = compile::name_hash_of(arena, name);
    for (const std::uint64_t own : {std::uint64_t{0}, seed, ~std::uint64_t{0}})
      ASSERT_EQ(hash.key_for(own), hash_of(name, own)) << name.size() << " bytes";
  }
}

TEST_P(Samplers, EachRowIsTheRunOfItsSeed) {
  const Scene scene = Scene::parse(kTray);
  std::vector<std::uint64_t> seeds{~std::uint64_t{0}, 5, 5, std::uint64_t{1} << 40};
  for (std::uint64_t seed = 30; seed > 10; --seed) seeds.push_back(seed);
  EXPECT_GT(expect_runs(scene, seeds, options()), 200U);
  EXPECT_GT(expect_runs(scene, seeds, options(ColumnsBy::kAsset, QuaternionOrder::kWxyz)), 200U);
}

TEST_P(Samplers, ColumnsAreAsFewAsAnySeedAllows) {
  const Scene scene = Scene::parse(kTray);
  EXPECT_EQ(Sampler(scene, options()).columns().size(), 4U + 14U);
  const Sampler by_asset(scene, options(ColumnsBy::kAsset));
  EXPECT_EQ(std::ranges::count(by_asset.columns(), 1, &SampleColumn::asset), 10);  // Two thirds of 14, rounded up.
  EXPECT_EQ(std::ranges::count(by_asset.columns(), 2, &SampleColumn::asset), 5);
}

TEST_P(Samplers, ScenesOutsideTheMaskKeepTheirValuesWhereverSeedsAndMaskAre) {
  const Scene scene = Scene::parse(kTray);
  Sampler sampler(scene, options());
  constexpr std::size_t kScenes = 7000;  // More than one launch carries from the host.
  const SharedArray<std::int16_t> seeds(sampler, kScenes, 0);
  std::iota(seeds.data(), seeds.data() + kScenes, std::int16_t{-4000});
  const SharedArray<std::uint8_t> mask(sampler, kScenes, 0);
  for (const std::size_t picked : {0U, 3554U, 3555U, 3556U, 6999U}) mask[picked] = 2;
  for (int places = 0; places < (GetParam() == Backend::kCuda ? 4 : 1); ++places) {
    SeedList list;
    std::tie(list.data, list.size, list.item_bytes, list.is_signed, list.on_device) =
        std::tuple(seeds.data(), kScenes, 2, true, places % 2 == 1);
    const Arrays out(sampler, kScenes);
    sample_and_wait(sampler, list, out, {mask.data(), places >= 2});
    for (std::size_t i = 0; i < kScenes; ++i) {
      if (mask[i] != 0) {
        expect_run(scene, sampler, out, i, static_cast<std::uint64_t>(std::int64_t{seeds[i]}));
      } else {
        ASSERT_EQ(out.ok[i], kUntouched);
        ASSERT_EQ(out.values_at(i, i % out.columns), std::vector<float>(10, kUntouched));
      }
    }
  }
}

/// Each takes a way to its slots, or a size of block or index, that the others do not.
constexpr std::array kLayersOfEveryKind{
    "{name: a, assets: [disc, box, wedge], count: 97, attempts: 20, scale: [0.8, 1.2]}",
    "{name: a, assets: box, count: 3}, {name: b, assets: [wedge, disc], count: 5}, {name: c, assets: [box, wedge], "
    "count: 40,"
    " spacing: 1.2, keep_away: {a: 1.5, post: 0.4}, margin: 0.3, exclude: {rect: [-3, -2, 0, 0]}, zone: west, "
    "attempts: 30}",
    "{name: a, assets: [disc, box], count: 700, attempts: 4, spacing: 0.5, relax: 0.3, required: true}",
    "{name: a, assets: [disc, box], count: 9000, attempts: 1, collision: disabled}",
    "{name: a, assets: disc, count: [3, 9], zone: [west, east], per_zone: true, face: [0, 0]}",
    "{name: a, assets: [disc, wedge], density: 0.3, spacing: 1, attempts: 4, zone: {circle: [0, 0, 6]}}",
    "{name: a, assets: disc, fill: true, spacing: 1.5, attempts: 3}",
    "{name: a, assets: [disc, box], at: [[0, 0], [0.5, 0], [3, 3], [50, 50]]}",
    "{name: a, assets: [disc, box], grid: {origin: [-5, -5], step: [1, 2], shape: [9, 4]}, jitter: 0.3, attempts: 3}",
    "{name: a, assets: table, count: 3}, {name: b, assets: [disc, box], hex: {pitch: 1.7, rotation: 10}}",
    "{name: a, assets: table, count: 3}, {name: b, assets: [disc, box], hex: {pitch: 1}, count: [20, 30]}",
    "{name: a, assets: disc, hex: {pitch: 6}, count: 20}",
    "{name: a, assets: table, count: 1}, {name: b, assets: disc, count: 9, arrange: packed, zone: {rect: [0, 0, 3, "
    "3]}, attempts: 3}",
    "{name: a, assets: table, count: 4}, {name: b, assets: [disc, box], on_top_of: a, count: [1, 3], scale: 0.5, "
    "attempts: 9},"
    "{name: c, assets: disc, around: {layer: b, radius: [0.2, 0.5]}, count: 2, scale: 0.2, attempts: 9, face: b}",
    "{name: a, assets: table, count: 3, scale: [0.8, 1.2]}, {name: b, assets: round, density: 0.02},"
    "{name: c, assets: [disc, wedge], on_seats_of: [b, a], scale: 0.5}",
    "{name: a, assets: disc, density: 0.1}, {name: b, assets: [disc, box], around: {layer: a, radius: 2}, count: 2, "
    "attempts: 5}",
    "{name: a, assets: disc, count: [0, 2]}, {name: b, assets: [disc, box], around: {layer: a, radius: 2}, total: 7, "
    "attempts: 5}",
    "{name: a, assets: disc, count: 70, attempts: 5}, {name: b, assets: box, count: 20, attempts: 9, face: a,"
    " within: {a: 1}, keep_away: {a: 0.2}}",
};

std::string yard_with(std::string_view layers) {
  return std::string(R"(
surfaces: {floor: {plane: 1, zone: {rect: [-8, -8, 8, 8]}}}
zones: {west: {rect: [-8, -8, -1, 8]}, east: {circle: [4, 0, 3]}}
obstacles: {post: {circle: [2, 2, 0.7]}}
assets:
  disc: {radius: 0.3, height: 1}
  box: {size: [0.9, 0.4], height: 1}
  wedge: {polygon: [[-0.3, -0.2], [0.5, 0], [-0.3, 0.2]], height: 1}
  table: {size: [2, 1], height: 0.7, seats: rect}
  round: {radius: 0.6, height: 0.7, seats: {style: round, count: 5}}
layers: [)") +
         std::string(layers) + "]";
}

TEST_P(Samplers, TakeEveryKindOfLayer) {
  std::uint64_t seed = 0;
  for (const char* layers : kLayersOfEveryKind) {
    SCOPED_TRACE(layers);
    const Scene scene = Scene::parse(yard_with(layers));
    seed += 3;
    EXPECT_GT(
        expect_runs(scene, {seed, seed + 1}, options()) + expect_runs(scene, {seed + 2}, options(ColumnsBy::kAsset)),
        5U);
  }
}

TEST_P(Samplers, RandomScenesAreTheirRuns) {
  std::size_t rows = 0;
  for (std::uint32_t seed = 100; seed < 100 + from_environment("STREW_TEST_SCENES", 12); ++seed) {
    const SamplerOptions asked = options(seed % 2 == 0 ? ColumnsBy::kLayer : ColumnsBy::kAsset);
    auto [yaml, ground] = random_ground(seed, 20);
    SCOPED_TRACE(yaml + random_scene(seed, 15));
    rows += expect_runs(Scene(std::make_shared<const model::Scene>(std::move(ground))), {seed}, asked);
    rows += expect_runs(Scene::parse(random_scene(seed, 15)), {seed}, asked);
  }
  EXPECT_GT(rows, 100U);
}

TEST_P(Samplers, BodiesAndRetriesAreThoseOfTheirRuns) {
  const Scene pantry = with_meshes(R"(
retries: 10
assets: {crate: {mesh: <mesh 2>}, ell: {mesh: <mesh 5>, class: one}, brick: {mesh: <mesh 6>, class: one}, can: {radius: 0.05, height: 0.1, class: two},
         tin: {size: [0.1, 0.06], height: 0.05, class: two}}
layers:
  - {name: crates, zone: {rect: [0, 0, 3, 3]}, assets: crate, count: 3, attempts: 3, required: true}
  - {name: first, on_top_of: crates, assets: [ell, brick, can, tin], total: 2, unique: true, rest: stable}
  - {name: second, zone: {rect: [0, 0, 3, 3]}, assets: [ell, brick, can, tin], count: 2, unique: true, lift: 1, tumble: true}
  - {name: rest, on_top_of: crates, assets: [ell, brick, can, tin], total: 7, balance: class, collision: mesh})");
  std::size_t rows = expect_runs(pantry, {0, 1, 2, 3, 4, 5}, options(ColumnsBy::kAsset));
  EXPECT_GT(rows, 6U * 12);
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", 6); ++seed) {
    SCOPED_TRACE(random_bodies(600 + seed, 12));
    rows += expect_runs(with_meshes(random_bodies(600 + seed, 12)), {seed}, options());
  }
  EXPECT_GT(rows, 130U);
}

TEST_P(Samplers, GuestsAreSeatedOnTheCpuAndTheGpusSamplerSaysSo) {
  SceneBuilder builder = SceneBuilder::parse(yard_with("{name: a, assets: round, count: 2}"), "guests.yaml");
  const std::vector<std::string> names{"Ann", "Bo", "Cy", "Di"};
  const std::string list = builder.add_list({{"id", std::span(names)}});
  builder.add_layer({.name = "guests", .assets = {"disc"}, .on_seats_of = {"a"}, .occupants = list});
  EXPECT_EQ(expect_runs(builder.build(), {1, 2, 3}, options(ColumnsBy::kLayer, QuaternionOrder::kWxyz), false), 18U);
}

TEST(Sampler, RefusesASceneWithTooManyColumnsAtOnce) {
  for (const char* request : {"count: 20000000", "fill: true, spacing: 0.00001"}) {
    const Scene scene = Scene::parse(yard_with(std::string("{name: dust, ") + request + "}"));
    EXPECT_THROW(Sampler{scene}, InputError) << request;
  }
}

}  // namespace
}  // namespace strew::test
