// Which cards can run the GPU code of a build. The cases follow the CUDA programming guide's rules of compatibility.
#include "kernels/cuda/runtime/architectures.hpp"

#include <gmock/gmock.h>

namespace strew::test {
namespace {

constexpr std::string_view kReleaseArchitectures = "75,80-real,90-real,100-real,120-real,";

std::string_view start_of(int capability, std::string_view build, cuda::Versions versions = {13000, 13000}) {
  const cuda::Fit fit = cuda::fit_of(capability, cuda::architectures_in(build), versions);
  return !fit.why_none.empty() ? "never" : fit.why_compiles.empty() ? "at once" : "compiles";
}

TEST(Architectures, MachineCodeRunsOnLaterCardsOfItsFamilyAndPtxOnAllLaterOnes) {
  for (const int card : {75, 80, 86, 89, 90, 100, 103, 120, 121})
    EXPECT_EQ(start_of(card, kReleaseArchitectures), "at once") << card;
  for (const int card : {110, 130}) EXPECT_EQ(start_of(card, kReleaseArchitectures), "compiles") << card;
  EXPECT_EQ(start_of(70, kReleaseArchitectures), "never");
  EXPECT_EQ(start_of(90, "90-virtual"), "compiles");
  EXPECT_EQ(start_of(80, "86"), "never");
  EXPECT_EQ(start_of(90, "80-real"), "never");
}

TEST(Architectures, ASuffixNarrowsTheCards) {
  EXPECT_EQ(start_of(100, "100a"), "at once");
  EXPECT_EQ(start_of(103, "100a"), "never");
  EXPECT_EQ(start_of(103, "100f-virtual"), "compiles");
  EXPECT_EQ(start_of(120, "100f"), "never");
}

TEST(Architectures, AnOlderDriverRunsMachineCodeButCannotCompile) {
  const cuda::Versions older{.driver = 12040, .build = 12080};
  EXPECT_EQ(start_of(90, kReleaseArchitectures, older), "at once");
  EXPECT_THAT(cuda::fit_of(90, cuda::architectures_in("75"), older).why_none,
              testing::AllOf(testing::HasSubstr("9.0"), testing::HasSubstr("CUDA 12.4, not 12.8")));
}

TEST(Architectures, ABuildThatNamesNoCapabilityIsTakenToFit) { EXPECT_EQ(start_of(90, "OFF,"), "at once"); }

}  // namespace
}  // namespace strew::test
