// Attributes in each kind of result that the C++ API gives.
#include <gmock/gmock.h>

#include <bit>

#include "src/include/strew/device_result.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

const Scene& tinted_scene() {
  static const Scene scene = Scene::parse(R"(
surfaces: {slope: {plane: [[0, 0, 0], [10, 0, 1], [0, 10, 0]]}}
layers:
- {name: trees, zone: {rect: [0, 0, 60, 60]}, density: 0.05, spacing: 1, attributes: {tint: [0, 1], up: {terrain: altitude}}}
- {name: marks, at: [[1, 1]]}
- {name: rocks, zone: {rect: [0, 0, 60, 60]}, count: 20, attributes: {wear: 3, tint: 2}})");
  return scene;
}

/// NaN equals no float, but its bits equal themselves.
std::vector<std::uint32_t> bits_of_floats(std::span<const float> values) {
  std::vector<std::uint32_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), [](float value) { return std::bit_cast<std::uint32_t>(value); });
  return bits;
}

STREW_ON_ALL_BACKENDS(Attributes);

TEST_P(Attributes, AResultHasAValueForEachRowAndName) {
  EXPECT_THAT(tinted_scene().attribute_names(), testing::ElementsAre("tint", "up", "wear"));
  const Result result = solve(tinted_scene(), {.backend = GetParam()});
  ASSERT_GT(result.rows.size(), 100U);
  ASSERT_EQ(result.attributes.size(), 3 * result.rows.size());
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    const Row& row = result.rows[i];
    const auto values = result.attributes.begin() + static_cast<std::ptrdiff_t>(3 * i);
    const std::vector<float> own(values, values + 3);
    using testing::ElementsAre;
    using testing::FloatNear;
    using testing::IsNan;
    if (row.layer == 0) {
      EXPECT_THAT(own, ElementsAre(FloatNear(0.5F, 0.5F), FloatNear(static_cast<float>(row.x / 10), 1e-5F), IsNan()));
    } else if (row.layer == 1) {
      EXPECT_THAT(own, testing::Each(IsNan()));
    } else {
      EXPECT_THAT(own, ElementsAre(2, IsNan(), 3));
    }
  }
}

TEST_P(Attributes, TilesSteppersBatchesAndDeviceResultsGiveTheSameValues) {
  const Options options{.seed = 5, .backend = GetParam()};
  const Result expected = solve(tinted_scene(), {.seed = 5, .backend = Backend::kReference});
  Stepper stepper(tinted_scene(), options);
  while (stepper.step(std::chrono::seconds(1))) {
  }
  for (const Result& result : {stepper.take(), solve_on_device(tinted_scene(), options).to_host(),
                               solve_tuned(tinted_scene().model(), options, {.max_part_slots = 150})}) {
    EXPECT_TRUE(same_bytes(result, expected));
    EXPECT_EQ(bits_of_floats(result.attributes), bits_of_floats(expected.attributes));
  }
  const BatchResult batch = solve_batch(tinted_scene(), {4, 6}, {.backend = GetParam()});
  EXPECT_EQ(bits_of_floats(std::span(batch.attributes).subspan(3 * batch.row_starts[1])),
            bits_of_floats(expected.attributes));
}

TEST(DeviceAttributes, NeedRoomForEveryValue) {
  const DeviceResult result = solve_on_device(tinted_scene(), {.backend = Backend::kCpu});
  std::vector<Row> rows(result.size());
  std::vector<float> too_few(result.size());
  EXPECT_THROW(result.copy_rows(rows, too_few), InputError);
  EXPECT_EQ(result.layout_of("wear").bytes, result.size() * sizeof(float));
}

}  // namespace
}  // namespace strew::test
