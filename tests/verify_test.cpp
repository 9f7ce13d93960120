#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "host/verify/accounts.hpp"
#include "host/verify/placements.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::set<std::string> rules_in(const Verdict& verdict) {
  std::set<std::string> rules;
  for (const Violation& violation : verdict.violations) rules.insert(violation.rule);
  return rules;
}

std::set<std::string> broken_by(const std::string& keys, const std::string& rows) {
  const ScratchFolder folder;
  const Scene scene =
      Scene::parse(fmt::format(R"(
obstacles:
  house: {{rect: [40, 40, 50, 50], pad: 2}}
  road: {{line: [[0, 80], [60, 80]], width: 4, solid: false}}
assets: {{disc: {{radius: 1}}, box: {{size: [4, 1]}}, half: {{semicircle: 2}}, stray: {{}}}}
layers:
- {{name: first, zone: {{rect: [0, 0, 100, 100]}}, assets: [disc, box], count: 1}}
- {{name: it, assets: [disc, box, half], count: 1, {}{}}})",
                               keys.find("zone") == std::string::npos ? "zone: {rect: [0, 0, 100, 100]}, " : "", keys));
  return rules_in(verify_placements(scene, folder.write("rows.csv", "layer,asset,x,y,yaw\n" + rows)));
}

struct Planted {
  const char* rule;
  const char* keys;
  const char* just_legal;
  const char* just_illegal;
};

TEST(Verify, CatchesEachRuleBrokenByAMillimetreAndPassesItKept) {
  for (const Planted& planted : std::initializer_list<Planted>{
           {"zone", "", "it,disc,1,9,0", "it,disc,0.999,9,0"},
           {"zone", "", "it,half,9,0,0", "it,half,9,1.999,180"},
           {"zone", "contain: pivot", "it,box,0,9,0", "it,box,-0.001,9,0"},
           {"zone", "margin: 3", "it,box,5,9,0", "it,box,4.999,9,0"},
           {"zone", "zone: {circle: [20, 20, 5]}", "it,disc,22.4,23.2,0", "it,disc,22.4,23.201,0"},
           {"zone", "zone: {circle: [20, 20, 5]}", "it,half,20,23,0", "it,half,20,23.001,7"},
           {"zone", "zone: [{circle: [20, 20, 2]}, {rect: [20, 18, 30, 22]}]", "it,box,21.7,21.4,0",
            "it,box,19,21.4,0"},
           {"zone", "zone: {polygon: [[0, 0], [30, 0], [0, 30]], holes: [[[9, 9], [9.1, 9], [9, 9.1]]]}",
            "it,disc,8,9,0", "it,disc,9,9.5,0"},
           {"excluded", "exclude: {circle: [20, 20, 5]}", "it,disc,26,20,0", "it,disc,25.999,20,0"},
           {"excluded", "exclude: {rect: [10, 10, 30, 30]}", "it,box,8,20,0", "it,box,20,20,0"},
           {"obstacle", "collision: disabled", "it,disc,37,45,0", "it,disc,37.001,45,0"},
           {"obstacle", "", "it,half,45,38,180", "it,half,45,36.001,0"},
           {"within", "within: {road: 5}", "it,disc,67,80,0", "it,disc,67.001,80,0"},
           {"within", "within: {first: {distance: 5, mode: footprint}}", "first,disc,9,9,0\nit,box,17,9,0",
            "first,disc,9,9,0\nit,box,17.001,9,0"},
           {"keep_away", "keep_away: {house: 6}", "it,disc,34,45,0", "it,disc,34.001,45,0"},
           {"keep_away", "keep_away: {first: 6}", "first,disc,9,9,0\nit,disc,15,9,0",
            "first,disc,9,9,0\nit,disc,14.999,9,0"},
           {"collision", "", "it,box,9,9,0\nit,box,13,9,0", "it,box,9,9,0\nit,box,12.999,9,0"},
           {"collision", "", "it,box,9,9,45\nit,box,8.1515,9.8485,45", "it,box,9,9,0\nit,box,9,11,90"},
           {"collision", "", "it,half,9,9,0\nit,half,9,9,180", "it,box,9,9,0\nit,box,9,9,0"},
           {"collision", "", "first,disc,9,12,0\nit,half,9,9,0", "first,disc,9,11.999,0\nit,half,9,9,0"},
           {"collision", "", "first,,9,9.5,0\nit,box,9,9,0", "first,,9,9.499,0\nit,box,9,9,0"},
           {"spacing", "spacing: 5", "it,disc,9,9,0\nit,disc,12,13,0", "it,disc,9,9,0\nit,disc,12,12.999,0"},
           {"spacing", "spacing: {distance: 5, mode: footprint}", "it,box,9,9,0\nit,box,16,14,0",
            "it,box,9,9,0\nit,box,16,13.999,0"},
           {"pose", "yaw: [-10, 10]", "it,box,9,9,350", "it,box,9,9,10.01"},
           {"asset", "", "it,disc,9,9,0", "it,stray,9,9,0"},
       }) {
    EXPECT_THAT(broken_by(planted.keys, planted.just_legal), IsEmpty()) << planted.just_legal;
    EXPECT_THAT(broken_by(planted.keys, planted.just_illegal), ElementsAre(planted.rule)) << planted.just_illegal;
  }
}

TEST(Verify, CatchesEachFalseRecordInOurOwnRows) {
  const Scene scene = Scene::parse(R"(
assets: {a: {radius: 0.1}, b: {radius: 0.1}}
layers:
- {name: it, zone: [{rect: [0, 0, 9, 9]}, {rect: [20, 0, 29, 9]}], per_zone: true, assets: [a, b], count: 40,
   spacing: 2, attempts: 20, relax: 0.2, scale: [0.9, 1.1]})");
  const Result honest = solve(scene);
  ASSERT_TRUE(verifies(scene, honest));
  ASSERT_FALSE(honest.refusals.empty());
  const auto relaxed_row = static_cast<std::size_t>(
      std::ranges::max_element(honest.rows, {}, [](const Row& row) { return +row.relaxed; }) - honest.rows.begin());
  const std::vector<std::pair<std::string, std::function<void(Result&)>>> lies{
      {"relax", [&](Result& result) { result.rows[relaxed_row].relaxed = 0.21F; }},
      {"relax", [&](Result& result) { result.rows[relaxed_row].attempt = 3; }},
      {"spacing", [](Result& result) { std::ranges::for_each(result.rows, [](Row& row) { row.relaxed /= 8; }); }},
      {"zone", [](Result& result) { result.rows[0].x += 20; }},
      {"grounding", [](Result& result) { result.rows[0].z = 0.001; }},
      {"pose", [](Result& result) { result.rows[0].scale = 1.11F; }},
      {"pose", [](Result& result) { result.rows[0].x = std::numeric_limits<double>::quiet_NaN(); }},
      {"pose", [](Result& result) { result.rows[0].asset = 7; }},
      {"count", [](Result& result) { result.rows.pop_back(); }},
      {"count", [](Result& result) { result.refusals.pop_back(); }},
      {"count", [](Result& result) { result.rows[0].asset = 1 - result.rows[0].asset; }},
      {"record", [](Result& result) { std::swap(result.rows[0], result.rows[1]); }},
      {"record", [](Result& result) { result.rows[1].id = result.rows[0].id; }},
      {"record", [](Result& result) { result.refusals[0].reason = "whim"; }},
  };
  for (const auto& [rule, lie] : lies) {
    Result result = honest;
    lie(result);
    verify::Findings findings;
    verify::check_placements(scene.model(), result.rows, {}, findings);
    verify::check_accounts(scene.model(), result.summary.layers, result.rows, result.refusals, findings);
    EXPECT_THAT(rules_in(findings.verdict()), testing::Contains(rule));
  }
}

}  // namespace
}  // namespace strew::test
