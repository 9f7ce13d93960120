// What stays on the GPU between layers and after a run: static data, earlier layers, families and rows.
#include <gmock/gmock.h>

#include <cmath>
#include <utility>

#include "host/model/quaternion.hpp"
#include "kernels/cuda/resident/row_arrays.hpp"
#include "src/include/strew/device_result.hpp"
#include "tests/cuda_traffic.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

constexpr std::size_t kHillPixels = 256;
constexpr std::size_t kHillBytes = kHillPixels * kHillPixels * sizeof(float);

/// The layers, on rolling ground that is 200 units wide.
Scene on_hills(const std::string& layers) {
  std::vector<float> heights(kHillPixels * kHillPixels);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const std::size_t row = i / kHillPixels;
    heights[i] = 4 * std::sin(static_cast<float>(i % kHillPixels) / 19) * std::cos(static_cast<float>(row) / 23);
  }
  const ScratchFolder folder;
  folder.write("hills.r32", {reinterpret_cast<const char*>(heights.data()), kHillBytes});
  return folder.scene(R"(
surfaces: {hills: {heightmap: hills.r32, extent: [0, 0, 200, 200]}}
assets: {rock: {size: [0.9, 0.6], height: 0.5}, fir: {radius: 0.2, height: 9}, oak: {radius: 0.3, height: 7}}
layers:
)" + layers);
}

testing::AssertionResult same_as_on_the_cpu(const Scene& scene, Options options, const Result& result) {
  options.backend = Backend::kCpu;
  const Result expected = solve(scene, options);
  const auto counts = [](const LayerSummary& layer) {
    std::vector<std::uint64_t> all{layer.requested, layer.placed, layer.relaxed, layer.refused};
    for (const AssetCount& asset : layer.assets) all.insert(all.end(), {asset.requested, asset.placed});
    return std::pair(all, layer.advice);
  };
  if (!std::ranges::equal(expected.summary.layers, result.summary.layers, {}, counts, counts))
    return testing::AssertionFailure() << "the summaries differ";
  if (expected.summary.digest != result.summary.digest) return testing::AssertionFailure() << "the digests differ";
  return same_bytes(expected, result);
}

/// Has the result write an array, and reads it back. Rows of zeros serve as device memory.
template <typename T>
std::vector<T> array_of(const DeviceResult& result, std::string_view name, const ArrayOptions& options = {}) {
  const ArrayLayout layout = result.layout_of(name, options);
  EXPECT_EQ(layout.item_bytes, sizeof(T)) << name;
  const DeviceRows memory =
      cuda::upload_rows(0, std::vector<std::byte>((layout.bytes / sizeof(Row) + 1) * sizeof(Row)));
  result.write_array(name, const_cast<std::byte*>(memory.memory.get()), options);  // NOLINT(*-const-cast)
  std::vector<T> values(layout.bytes / sizeof(T));
  cuda::download_rows(0, memory, 0, std::as_writable_bytes(std::span(values)));
  return values;
}

using KeptOnGpu = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, KeptOnGpu, testing::Values(Backend::kCuda), name_of_backend);

TEST_P(KeptOnGpu, AnAttributeIsAnArrayWhereverItsRowsWereMade) {
  const Scene scene = on_hills(R"(
- {name: rocks, count: 40, attributes: {wear: [0, 1]}}
- {name: trees, count: 50, attributes: {up: {terrain: altitude}, wear: 2}})");
  const Result expected = solve(scene, {.backend = Backend::kCpu});
  for (const Backend backend : {GetParam(), Backend::kCpu}) {
    const DeviceResult result = solve_on_device(scene, {.backend = backend});
    const std::array columns{array_of<float>(result, "wear"), array_of<float>(result, "up")};
    std::vector<float> values;
    for (std::size_t i = 0; i < result.size(); ++i) values.insert(values.end(), {columns[0][i], columns[1][i]});
    EXPECT_THAT(values, testing::Pointwise(testing::NanSensitiveFloatEq(), expected.attributes));
  }
}

TEST_P(KeptOnGpu, NothingForEachPlacementCrossesUntilRowsAreAskedFor) {
  for (const char* layers : {R"(
- {name: rocks, assets: rock, count: 2000, align: 1}
- {name: trees, assets: {fir: 2, oak: 1}, count: 5000, spacing: 1, keep_away: {rocks: 0.3}}
- {name: scrub, assets: fir, density: 0.1})",
                             R"(
- {name: rocks, assets: rock, count: 2500, spacing: 2}
- {name: firs, around: {layer: rocks, radius: [1, 3]}, assets: fir, count: [2, 4], face: rocks})"}) {
    const Scene scene = on_hills(layers);
    bytes_uploaded = bytes_downloaded = 0;
    const DeviceResult result = solve_on_device(scene, {.backend = GetParam()});
    ASSERT_GT(result.size(), 9000U);
    // The smallest record of a placement is its slot's number, in 4 bytes.
    EXPECT_LT(bytes_downloaded, 2 * result.size());
    EXPECT_THAT(bytes_uploaded.load(),
                testing::AllOf(testing::Gt(kHillBytes), testing::Lt(kHillBytes + 7 * result.size() / 2)));
    EXPECT_TRUE(same_as_on_the_cpu(scene, {}, result.to_host()));
    EXPECT_GT(bytes_downloaded, result.size() * sizeof(Row));
  }
}

TEST_P(KeptOnGpu, GroundGoesUpOnceForAllTiles) {
  const Scene scene =
      on_hills("- {name: firs, assets: fir, density: 0.05}\n- {name: oaks, assets: oak, density: 0.02}");
  int solves = 0;
  const auto count = [&](const Progress& at) { solves += at.attempt == 0 ? 1 : 0; };
  bytes_uploaded = 0;
  const Result result = solve_tuned(scene.model(), {.backend = GetParam(), .on_progress = count},
                                    {.max_part_slots = 900, .way = Way::kBoxes});
  EXPECT_GT(solves, 3);
  EXPECT_LT(bytes_uploaded, 2 * kHillBytes);
  EXPECT_TRUE(same_as_on_the_cpu(scene, {}, result));
}

TEST_P(KeptOnGpu, EveryUseOfAnEarlierLayerGivesTheBytesOfTheCpu) {
  const ScratchFolder folder;
  folder.write("guests.csv", "id\na\nb\nc\n");
  const Scene scene = folder.scene(R"(
zones: {yard: {rect: [0, 0, 40, 40]}, pond: {circle: [30, 30, 3]}}
assets: {table: {radius: 0.7, height: 0.8, seats: {style: round, count: 3}}, tray: {size: [0.5, 0.4], height: 0.1},
         mug: {radius: 0.05, height: 0.1}, person: {radius: 0.2, height: 1.8}, barn: {size: [12, 7], height: 5}}
layers:
- {name: barn, zone: yard, assets: barn, count: 1}
- {name: tables, zone: yard, assets: table, count: 41, spacing: 3}
- {name: guests, on_seats_of: tables, assets: person, occupants: guests.csv}
- {name: trays, on_top_of: tables, assets: tray, total: 53, attempts: 20}
- {name: mugs, on_top_of: trays, assets: mug, count: [0, 2], attempts: 20}
- {name: beside, around: {layer: trays, radius: 0.6}, assets: mug, count: 1, attempts: 20}
- {name: ranks, zone: yard, assets: person, hex: {pitch: 2}, count: 70, keep_away: {tables: 1}}
- {name: packed, zone: pond, assets: person, count: 70, arrange: packed}
- {name: crowd, zone: yard, assets: tray, count: 600, attempts: 6, face: tables, within: {tables: 3, barn: 25},
   keep_away: {pond: 1, mugs: 0.5, trays: 0.4, ranks: 0.3, barn: 2}})");
  const Result result = solve_on_device(scene, {.backend = GetParam()}).to_host();
  EXPECT_TRUE(std::ranges::all_of(result.summary.layers, [](const LayerSummary& one) { return one.placed > 0; }));
  EXPECT_GT(result.summary.layers.back().refused, 0U);  // So its advice comes from trials on the device.
  EXPECT_TRUE(same_as_on_the_cpu(scene, {}, result));
}

TEST_P(KeptOnGpu, ArraysHoldTheFieldsOfTheRowsWhereverThoseWereLeft) {
  const Scene scene = on_hills(R"(
- {name: rocks, assets: rock, count: 150, align: 1, scale: [0.5, 2]}
- {name: firs, around: {layer: rocks, radius: 3}, assets: fir, count: 4}
- {name: spots, count: 30})");
  // The cap leaves room on the device for the first and last layers' rows, and sends the second's to the host.
  const Options options{.backend = GetParam(), .window = Window{10, 0, 200, 190}, .memory = 200 * sizeof(Row)};
  bytes_downloaded = 0;
  const DeviceResult result = solve_on_device(scene, options);
  EXPECT_GT(bytes_downloaded, 400 * sizeof(Row));
  const std::string digest = result.digest();
  const Result copy = result.to_host();
  ASSERT_TRUE(same_as_on_the_cpu(scene, options, copy));
  EXPECT_EQ(digest, copy.summary.digest);

  const auto ids = array_of<std::uint64_t>(result, "id");
  const auto layers = array_of<std::uint16_t>(result, "layer");
  const auto tags = array_of<std::uint8_t>(result, "tags");
  const auto assets = array_of<std::int64_t>(result, "asset", {.signed_integers = true});
  const auto attempts = array_of<std::int64_t>(result, "attempt", {.signed_integers = true});
  const auto positions = array_of<double>(result, "positions");
  const auto quaternions = array_of<float>(result, "quaternions", {.scalar_first = false});
  const auto matrices = array_of<double>(result, "matrices");
  for (std::size_t i = 0; i < copy.rows.size(); ++i) {
    const Row row = copy.rows[i];
    ASSERT_TRUE(ids[i] == row.id && layers[i] == row.layer && tags[i] == row.tags && assets[i] == row.asset &&
                std::cmp_equal(attempts[i], row.attempt));
    ASSERT_TRUE(positions[3 * i] == row.x && positions[3 * i + 1] == row.y && positions[3 * i + 2] == row.z);
    ASSERT_TRUE(quaternions[4 * i] == row.qx && quaternions[4 * i + 3] == row.qw);
    const model::Point3 turned = model::Quaternion{row.qx, row.qy, row.qz, row.qw}.turn({1, 2, 3});
    const double scale = row.scale;
    const std::array expected{row.x + scale * turned.x, row.y + scale * turned.y, row.z + scale * turned.z, 1.0};
    for (std::size_t line = 0; line < 4; ++line) {
      const double* own = &matrices[16 * i + 4 * line];
      ASSERT_NEAR(own[0] + 2 * own[1] + 3 * own[2] + own[3], expected.at(line), 1e-11);
    }
  }
}

TEST(DeviceResults, NeedNoGpuUntilAnArrayIsAskedForAndRefuseBadRequests) {
  const Scene scene = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 4, 4]}, count: 40, spacing: 1}]");
  const DeviceResult result = solve_on_device(scene, {.backend = Backend::kCpu});
  EXPECT_FALSE(result.refusals().empty());
  EXPECT_TRUE(same_as_on_the_cpu(scene, {}, result.to_host()));
  EXPECT_THAT(result.layout_of("matrices").shape, testing::ElementsAre(result.size(), 4, 4));
  EXPECT_THROW(result.layout_of("colour"), InputError);
  EXPECT_THROW(result.write_array("x", nullptr), InputError);
  EXPECT_THROW(result.copy_rows({}), InputError);
}

}  // namespace
}  // namespace strew::test
