#include "tests/support.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <utility>

#include "host/report/rows.hpp"
#include "host/run/job.hpp"
#include "host/verify/accounts.hpp"
#include "host/verify/placements.hpp"

namespace strew::test {

void OnEachBackend::SetUp() {
  if (GetParam() != Backend::kCuda) return;
  ::setenv("STREW_COMPILE_PTX", "1", 1);  // NOLINT(concurrency-mt-unsafe): no job runs between tests.
  static const cuda::DeviceInfo info = cuda::find_device();
  if (info.device) return;
  ASSERT_EQ(secure_getenv("STREW_NO_SKIPS"), nullptr) << "No CUDA device: " << info.why_none;
  GTEST_SKIP() << "No CUDA device (" << info.why_none << "). STREW_GPU_RUNNER can name a simulator.";
}

Result OnEachBackend::place(const std::string& yaml, std::optional<std::uint64_t> seed) {
  const Scene scene = Scene::parse(yaml);
  Result result = solve(scene, {.seed = seed, .backend = GetParam()});
  EXPECT_TRUE(verifies(scene, result));
  return result;
}

Result OnEachBackend::place(const model::Scene& scene) {
  Result result = solve_tuned(scene, {.backend = GetParam()}, {});
  EXPECT_TRUE(verifies(scene, result));
  return result;
}

std::string name_of_backend(const testing::TestParamInfo<Backend>& info) {
  return std::string(kBackendNames.at(static_cast<std::size_t>(info.param)));
}

std::uint32_t from_environment(const char* name, std::uint32_t otherwise) {
  const char* text = secure_getenv(name);
  return text == nullptr ? otherwise : static_cast<std::uint32_t>(std::stoul(text));
}

Result solve_tuned(const model::Scene& scene, const Options& options, const Tuning& tuning) {
  Job job(scene, options, tuning);
  return collect(job);
}

Result place_on_cpu(const std::string& yaml, std::optional<std::uint64_t> seed) {
  return solve(Scene::parse(yaml), {.seed = seed, .backend = Backend::kCpu});
}

testing::AssertionResult same_bytes(const Result& a, const Result& b) {
  const auto [row, other] = std::ranges::mismatch(
      a.rows, b.rows, [](const Row& one, const Row& two) { return bytes_of({&one, 1}) == bytes_of({&two, 1}); });
  if (row != a.rows.end() || other != b.rows.end()) {
    return testing::AssertionFailure() << a.rows.size() << " and " << b.rows.size() << " rows differ from row "
                                       << row - a.rows.begin();
  }
  const auto fields = [](const Refusal& refusal) {
    return std::tie(refusal.layer, refusal.id, refusal.asset, refusal.reason, refusal.attempts);
  };
  if (!std::ranges::equal(a.refusals, b.refusals, {}, fields, fields))
    return testing::AssertionFailure() << "refusals differ";
  return a.summary.digest == b.summary.digest ? testing::AssertionSuccess()
                                              : testing::AssertionFailure() << "digests differ";
}

testing::AssertionResult verifies(const model::Scene& scene, const Result& result) {
  verify::Findings findings;
  verify::check_placements(scene, result.rows, {.seed = result.summary.seed}, findings, result.attributes);
  verify::check_accounts(scene, result.summary.layers, result.rows, result.refusals, findings);
  if (findings.verdict().ok()) return testing::AssertionSuccess();
  const Violation& first = findings.verdict().violations[0];
  return testing::AssertionFailure() << first.rule << ": " << first.message;
}

std::set<std::string> rules_broken(const model::Scene& scene, const std::vector<Row>& rows) {
  verify::Findings findings;
  verify::check_placements(scene, rows, {}, findings);
  std::set<std::string> rules;
  for (const Violation& violation : findings.verdict().violations) rules.insert(violation.rule);
  return rules;
}

std::vector<Row> rows_of_layer(const Result& result, int layer) {
  std::vector<Row> rows;
  std::ranges::copy_if(result.rows, std::back_inserter(rows),
                       [&](const Row& row) { return std::cmp_equal(+row.layer, layer); });
  return rows;
}

std::string error_in(const std::string& yaml, const std::filesystem::path& folder) {
  try {
    solve(Scene::parse(yaml, folder), {.backend = Backend::kCpu});
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

double distance_between(const Row& a, const Row& b) { return std::hypot(a.x - b.x, a.y - b.y); }

double closest_pair_by_brute_force(const std::vector<Row>& rows) {
  double closest = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) closest = std::min(closest, distance_between(rows[i], rows[j]));
  }
  return closest;
}

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() / ("strew-test-" + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view text) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

}  // namespace strew::test
