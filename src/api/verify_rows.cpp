// Verifying rows that are in no output folder: a result in memory, or another tool's CSV.
#include <algorithm>

#include "host/report/attribute_columns.hpp"
#include "host/verify/accounts.hpp"
#include "host/verify/checker.hpp"
#include "src/api/foreign_placements.hpp"
#include "src/include/strew/strew.hpp"

namespace strew {
namespace {

/// The seed of each of a batch's `count` rows or refusals. `starts` says where each scene's begin.
std::vector<std::uint64_t> seeds_of(const std::vector<std::uint64_t>& starts, std::size_t count, const Seeds& seeds) {
  if (starts.empty() || starts.size() - 1 != seeds.size() || starts.front() != 0 || starts.back() != count ||
      !std::ranges::is_sorted(starts))
    throw InputError({}, "the batch's `row_starts` or `refusal_starts` do not fit its seeds, rows and refusals");
  std::vector<std::uint64_t> all;
  for (std::size_t i = 1; i < starts.size(); ++i) all.resize(starts[i], seeds[i - 1]);
  return all;
}

/// Outside a batch, the lists of seeds are empty.
template <typename AnyResult>
void check_result_accounts(const model::Scene& scene, const AnyResult& result, std::span<const std::uint64_t> row_seeds,
                           std::span<const std::uint64_t> refusal_seeds, verify::Findings& findings) {
  const Summary& summary = result.summary;
  const Manifest stated{
      .layers = summary.layers, .window = summary.window, .seeds = summary.seeds, .dropped = summary.dropped};
  std::size_t taken = 0;
  const auto next_refusal = [&]() -> std::optional<verify::SceneRefusal> {
    if (taken == result.refusals.size()) return std::nullopt;
    const std::size_t i = taken++;
    return verify::SceneRefusal{result.refusals[i], refusal_seeds.empty() ? 0 : refusal_seeds[i]};
  };
  verify::Accounts accounts(scene, stated, next_refusal, findings);
  for (std::size_t i = 0; i < result.rows.size(); ++i)
    accounts.add(result.rows[i], row_seeds.empty() ? 0 : row_seeds[i]);
  accounts.finish();
}

/// The result's attributes, or none if they do not fit its rows, which is a finding.
template <typename AnyResult>
std::span<const float> attributes_of(const Scene& scene, const AnyResult& result, verify::Findings& findings) {
  if (result.attributes.size() == result.rows.size() * attribute_names(scene.model()).size()) return result.attributes;
  findings.add("record", {}, [] { return "the result's `attributes` are not one for each row and attribute"; });
  return {};
}

Verdict verdict_of(verify::Findings& findings) {
  findings.note_waivers();
  return findings.verdict();
}

}  // namespace

Verdict verify_rows(const Scene& scene, std::span<const Row> rows, const std::optional<Window>& window) {
  return verify_rows(scene, rows, window, scene.model().seed);
}

Verdict verify_rows(const Scene& scene, std::span<const Row> rows, const std::optional<Window>& window,
                    std::uint64_t seed) {
  verify::Findings findings;
  verify::check_placements(scene.model(), rows, {.window = window, .seed = seed}, findings);
  return verdict_of(findings);
}

Verdict verify_result(const Scene& scene, const Result& result) {
  verify::Findings findings;
  verify::check_placements(scene.model(), result.rows, {.window = result.summary.window, .seed = result.summary.seed},
                           findings, attributes_of(scene, result, findings));
  check_result_accounts(scene.model(), result, {}, {}, findings);
  return verdict_of(findings);
}

Verdict verify_result(const Scene& scene, const BatchResult& result) {
  const Seeds seeds = result.summary.seeds.value_or(Seeds());
  const std::vector<std::uint64_t> row_seeds = seeds_of(result.row_starts, result.rows.size(), seeds);
  const std::vector<std::uint64_t> refusal_seeds = seeds_of(result.refusal_starts, result.refusals.size(), seeds);
  verify::Findings findings;
  verify::Checker(scene.model(), {.window = result.summary.window})
      .check_scenes(
          result.rows, attributes_of(scene, result, findings), row_seeds,
          [](std::uint64_t seed) { return std::to_string(seed); }, findings);
  check_result_accounts(scene.model(), result, row_seeds, refusal_seeds, findings);
  return verdict_of(findings);
}

Verdict verify_placements(const Scene& scene, const std::filesystem::path& csv) {
  return verify_placements(scene, csv, scene.model().seed);
}

Verdict verify_placements(const Scene& scene, const std::filesystem::path& csv, std::uint64_t seed) {
  files::ForeignPlacements placements = files::read_foreign_placements(scene.model(), csv);
  placements.reading.seed = seed;
  verify::Findings findings;
  verify::Checker(scene.model(), placements.reading)
      .check_scenes(
          placements.rows, {}, placements.scenes, [&](std::uint64_t i) { return placements.scene_names[i]; }, findings);
  for (const std::string& note : placements.notes) findings.note(note);
  return findings.verdict();
}

}  // namespace strew
