#include <gmock/gmock.h>

#include "src/files/file_io.hpp"
#include "tests/fuzz/harness.hpp"

namespace strew::test {
namespace {

/// The fuzzer's seeds, and inputs that once did worse than an InputError.
std::vector<std::filesystem::path> inputs_named(std::string_view start) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(STREW_FUZZ_INPUTS))) {
    if (entry.path().filename().string().starts_with(start)) paths.push_back(entry.path());
  }
  EXPECT_FALSE(paths.empty());
  return paths;
}

TEST(FuzzInputs, TheGoodAreReadAndTheBadRefused) {
  for (const auto& path : inputs_named("good-")) EXPECT_EQ(feed_reader(files::read_file(path)), "") << path;
  for (const auto& path : inputs_named("bad-"))
    EXPECT_THAT(feed_reader(files::read_file(path)), testing::Not(testing::AnyOf("", "names no reader"))) << path;
}

TEST(FuzzInputs, NoTruncationDoesWorseThanAnInputError) {
  for (const auto& path : inputs_named("good-")) {
    const std::string input = files::read_file(path);
    for (std::size_t size = 0; size < input.size(); size += 1 + input.size() / 60)
      EXPECT_NO_THROW(feed_reader(input.substr(0, size))) << path << " cut to " << size;
  }
}

}  // namespace
}  // namespace strew::test
