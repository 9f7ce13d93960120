#include "kernels/cuda/runtime/span_packer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "kernels/rules/layer.hpp"

namespace strew {
namespace {

/// Stands in for the device's memory.
struct alignas(32) PackedBlock {
  std::array<std::byte, 1 << 13> bytes{};

  template <typename View>
  std::size_t receive(View& view) {
    cuda::SpanPacker packer(bytes.data());
    packer.pack(view);
    std::ranges::copy(packer.bytes().first(std::min(packer.size(), bytes.size())), bytes.begin());
    return packer.size();
  }

  bool holds(const void* address) const {
    return std::ranges::any_of(bytes, [&](const std::byte& byte) { return &byte == address; });
  }
};

struct UnlistedRule {
  double limit = 0;
  rules::Array<rules::Span<int>, 2> tables{};
};

struct UnlistedRules {
  bool enabled = false;
  rules::Span<UnlistedRule> list;
  rules::Span<int> shared;
};

TEST(SpanPacker, CopiesEverySpanOfAStructThatItWasNeverToldOfAndSharedArraysOnce) {
  std::array first{1, 2, 3};
  std::array second{4, 5};
  const UnlistedRule rule{2.5, {{{first.data(), 3}, {second.data(), 2}}}};
  UnlistedRules view{true, {&rule, 1}, {first.data(), 3}};
  PackedBlock block;
  EXPECT_EQ(block.receive(view), 32U + 32U + 64U);
  first.fill(0);
  second.fill(0);

  ASSERT_TRUE(block.holds(view.list.data));
  const UnlistedRule& copy = view.list[0];
  EXPECT_EQ(copy.limit, 2.5);
  EXPECT_THAT(std::vector(copy.tables[0].begin(), copy.tables[0].end()), testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(std::vector(copy.tables[1].begin(), copy.tables[1].end()), testing::ElementsAre(4, 5));
  EXPECT_EQ(view.shared.data, copy.tables[0].data);
}

TEST(SpanPacker, LeavesOutWhatTheDeviceHasAndCopiesLargeArraysFromWhereTheyAre) {
  const std::array there{1, 2, 3};
  const std::array small{4, 5};
  const std::vector large(20001, 6);
  const UnlistedRule rule{2.5, {{{small.data(), 2}, {large.data(), 20001}}}};
  UnlistedRules view{true, {&rule, 1}, {there.data(), 3}};
  const int elsewhere = 0;
  std::vector<std::byte> device(1 << 17);
  cuda::SpanPacker packer(device.data(), [&](const void* array, std::size_t /*bytes*/) {
    return array == there.data() ? &elsewhere : nullptr;
  });
  packer.pack(view);
  EXPECT_LT(packer.bytes().size(), 200U);
  for (const auto& [offset, bytes] : packer.pieces()) std::ranges::copy(bytes, &device[offset]);

  EXPECT_EQ(view.shared.data, &elsewhere);
  const UnlistedRule& copy = view.list[0];
  EXPECT_TRUE(copy.tables[0].data != small.data() && std::ranges::equal(copy.tables[0], small));
  EXPECT_TRUE(copy.tables[1].data != large.data() && std::ranges::equal(copy.tables[1], large));
}

// Also makes a build without CUDA refuse a member of `Layer` that could not go to the device.
TEST(SpanPacker, ReachesTheInnermostArraysOfALayer) {
  const rules::Vec<double> corner{3, 4};
  rules::Surface surface;
  surface.zone.outline.packed.corners = {&corner, 1};
  rules::Layer layer;
  layer.ground.surfaces = {&surface, 1};
  PackedBlock block;
  ASSERT_LE(block.receive(layer), block.bytes.size());

  ASSERT_TRUE(block.holds(layer.ground.surfaces.data));
  const rules::Span<rules::Vec<double>> corners = layer.ground.surfaces[0].zone.outline.packed.corners;
  ASSERT_TRUE(block.holds(corners.data));
  EXPECT_EQ(corners[0].y, 4);
  EXPECT_EQ(surface.zone.outline.packed.corners.data, &corner);
}

}  // namespace
}  // namespace strew
