#pragma once

#include <gtest/gtest.h>

#include <set>

#include "kernels/backend/tuning.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::test {

/// Tests that run once on each back end. The CUDA ones skip with no device, or fail if STREW_NO_SKIPS is set.
class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  /// These verify what they place.
  static Result place(const std::string& yaml, std::optional<std::uint64_t> seed = {});
  static Result place(const model::Scene& scene);
};

std::string name_of_backend(const testing::TestParamInfo<Backend>& info);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define STREW_ON_ALL_BACKENDS(Suite)                                                                       \
  using Suite = OnEachBackend;                                                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Backend::kReference, Backend::kCpu, Backend::kCuda), \
                           name_of_backend)

#define STREW_ON_FAST_BACKENDS(Suite) \
  using Suite = OnEachBackend;        \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Backend::kCpu, Backend::kCuda), name_of_backend)

// NOLINTEND(bugprone-macro-parentheses)

std::uint32_t from_environment(const char* name, std::uint32_t otherwise);

Result solve_tuned(const model::Scene& scene, const Options& options, const Tuning& tuning);
Result place_on_cpu(const std::string& yaml, std::optional<std::uint64_t> seed = {});

/// Compares rows byte for byte, and refusals field by field.
testing::AssertionResult same_bytes(const Result& a, const Result& b);

/// Runs the verifier's rules and accounts.
testing::AssertionResult verifies(const model::Scene& scene, const Result& result);
inline testing::AssertionResult verifies(const Scene& scene, const Result& result) {
  return verifies(scene.model(), result);
}

/// The rules that the verifier finds broken by the rows.
std::set<std::string> rules_broken(const model::Scene& scene, const std::vector<Row>& rows);

std::vector<Row> rows_of_layer(const Result& result, int layer);

/// The message of the InputError that reading and placing the scene throws; empty if none is.
std::string error_in(const std::string& yaml, const std::filesystem::path& folder = {});

double distance_between(const Row& a, const Row& b);
double closest_pair_by_brute_force(const std::vector<Row>& rows);

/// An empty folder that goes when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view text) const;
  Scene scene(const std::string& yaml) const { return Scene::parse(yaml, path_); }

 private:
  std::filesystem::path path_;
};

}  // namespace strew::test
