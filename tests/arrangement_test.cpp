#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <map>

#include "host/model/scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

std::map<std::int64_t, Row> by_id(const std::vector<Row>& rows) {
  std::map<std::int64_t, Row> found;
  for (const Row& row : rows) found[static_cast<std::int64_t>(row.id)] = row;
  return found;
}

std::complex<double> place_of(const Row& row) { return {row.x, row.y}; }
std::complex<double> front_of(const Row& row) { return std::pow(std::complex<double>(row.qw, row.qz), 2); }

/// 1 for a hexagonal lattice, and near 0 where the directions to neighbours are random.
double hexagonal_order(const std::vector<Row>& rows, double reach) {
  std::complex<double> sum;
  double pairs = 0;
  for (const Row& a : rows) {
    for (const Row& b : rows) {
      if (&a == &b || distance_between(a, b) > reach) continue;
      sum += std::polar(1.0, 6 * std::arg(place_of(b) - place_of(a)));
      ++pairs;
    }
  }
  return std::abs(sum) / pairs;
}

STREW_ON_ALL_BACKENDS(Groups);

TEST_P(Groups, NestedChildrenKeepToTheirParentsRingZoneAndLevel) {
  const Result result = place(R"(
surfaces: {low: {plane: 0, zone: {rect: [0, 0, 99, 99]}}, high: {plane: 5, zone: {rect: [0, 0, 99, 99]}}}
layers:
- {name: a, zone: [{rect: [0, 0, 20, 40]}, {rect: [20, 0, 40, 40]}], per_zone: true, count: 6, hints: {level: all}}
- {name: b, around: {layer: a, radius: [3, 9]}, count: [2, 4], face: a}
- {name: c, around: {layer: b, radius: 1}, total: 100})");
  EXPECT_THAT(result.refusals, IsEmpty());
  std::array<std::map<std::int64_t, int>, 3> children;
  for (const Row& row : result.rows) {
    if (row.layer == 0) continue;
    const Row parent = by_id(rows_of_layer(result, row.layer - 1)).at(+row.parent);
    EXPECT_TRUE(row.z == parent.z && (row.x < 20) == (parent.x < 20));
    EXPECT_NEAR(distance_between(row, parent), row.layer == 1 ? 6 : 0.5, row.layer == 1 ? 3 : 0.5);
    if (row.layer == 1) {
      EXPECT_NEAR(std::arg((place_of(parent) - place_of(row)) / front_of(row)), 0, 1e-6);
    }
    ++children.at(row.layer)[+row.parent];
  }
  EXPECT_THAT(children[1],
              testing::AllOf(testing::SizeIs(12), Each(testing::Pair(testing::_, testing::AnyOf(2, 3, 4)))));
  const auto each = static_cast<int>(100 / rows_of_layer(result, 1).size());
  EXPECT_THAT(children[2], Each(testing::Pair(testing::_, testing::AnyOf(each, each + 1))));
  EXPECT_EQ(rows_of_layer(result, 2).size(), 100U);
}

TEST_P(Groups, ARefusedParentHasNoChildren) {
  const Result result = place(R"(
obstacles: {rock: {circle: [0, 0, 1]}}
layers:
- {name: a, at: [[0, 0], [9, 9]]}
- {name: b, around: {layer: a, radius: 1}, count: 3}
- {name: none, at: [[0, 0]]}
- {name: orphans, around: {layer: none, radius: 1}, total: 4})");
  EXPECT_EQ(result.summary.layers[1].requested, 3U);
  for (const Row& row : rows_of_layer(result, 1)) EXPECT_EQ(+row.parent, 1);
  EXPECT_EQ(result.summary.layers[3].refused, 4U);
}

TEST_P(Groups, ChildrenOfADensityStayAsTheyAreFarFromAnEdit) {
  const auto children = [&](const char* obstacles) {
    return by_id(rows_of_layer(place(fmt::format(R"(
obstacles: {{{}}}
assets: {{p: {{radius: 0.2}}, q: {{radius: 0.3}}}}
layers:
- {{name: a, zone: {{rect: [385000, 6671000, 385100, 6671100]}}, density: 0.01, spacing: 4}}
- {{name: b, around: {{layer: a, radius: 2}}, count: [1, 4], assets: [p, q]}})",
                                                 obstacles)),
                               1));
  };
  const std::map<std::int64_t, Row> before = children("");
  const std::map<std::int64_t, Row> after = children("house: {rect: [385000, 6671000, 385030, 6671030]}");
  ASSERT_LT(after.size(), before.size());
  for (const auto& [id, row] : before) {
    if (row.x < 385070 && row.y < 6671070) continue;
    EXPECT_TRUE(id >= 0 && after.contains(id) && distance_between(after.at(id), row) == 0 &&
                after.at(id).asset == row.asset);
  }
}

TEST_P(Groups, ThingsStackOnTopsWithoutMeetingTheirAncestors) {
  const Result result = place(R"(
assets: {table: {size: [2, 1], z: [-0.1, 0.65]}, tray: {radius: 0.2, height: 0.02}, cup: {radius: 0.04, height: 0.1}}
layers:
- {name: tables, zone: {rect: [0, 0, 9, 9]}, assets: table, count: 4, scale: 1.2}
- {name: trays, on_top_of: tables, assets: tray, count: 3}
- {name: cups, on_top_of: trays, assets: cup, count: 2}
- {name: spares, around: {layer: trays, radius: 0.6}, assets: cup, count: 1})");
  EXPECT_THAT(result.refusals, IsEmpty());
  ASSERT_EQ(result.rows.size(), 4U + 12 + 24 + 12);
  for (const Row& tray : rows_of_layer(result, 1)) {
    const Row table = by_id(rows_of_layer(result, 0)).at(+tray.parent);
    const std::complex<double> local = (place_of(tray) - place_of(table)) / front_of(table);
    EXPECT_TRUE(std::abs(local.real()) < 1.2 - 0.2 && std::abs(local.imag()) < 0.6 - 0.2);
  }
  for (const Row& row : result.rows) EXPECT_NEAR(+row.z, (std::array{0.12, 0.9, 0.92, 0.9}.at(row.layer)), 1e-6);
}

STREW_ON_ALL_BACKENDS(Lattices);

TEST_P(Lattices, APitchEqualToTheSpacingIsPlacedWholeAndAsGiven) {
  for (const auto& [keys, count] : std::initializer_list<std::pair<const char*, std::size_t>>{
           {"grid: {origin: [385000.1, 6671000.3], step: [0.7, -0.7], shape: [9, 7]}, spacing: 0.7", 63},
           {"grid: {origin: [0, 0], step: [35.1, 35.1], shape: [5, 5], rotation: 31}, spacing: 35.1", 25},
           {"grid: {origin: [0.95, 0.35], step: [1.9, 0.7], shape: [5, 5]}, assets: box, zone: {rect: [0, 0, 9.5, "
            "3.5]}",
            25},
           {"grid: {origin: [0, 0], step: [1.9, 0.7], shape: [5, 5], rotation: 30}, yaw: 30, assets: box", 25},
           {"grid: {origin: [0, 0], step: [1, 1], shape: [4, 4]}, zone: {rect: [0, 0, 3, 3]}, exclude: {rect: [3, 0, "
            "9, 9]}",
            16},
           {"hex: {pitch: 0.6, rotation: 10}, assets: disc, zone: {circle: [0, 0, 1.5]}", 19}}) {
    const Result result = place(
        fmt::format("assets: {{box: {{size: [1.9, 0.7]}}, disc: {{radius: 0.3}}}}\nlayers: [{{name: a, {}}}]", keys));
    EXPECT_THAT(result.refusals, IsEmpty()) << keys;
    EXPECT_EQ(result.rows.size(), count) << keys;
  }
  const Result listed =
      place("layers: [{name: a, at: [[0.1, 6671000.123456789], [0.1, 0], [1.099998, 0]], spacing: 1}]");
  EXPECT_TRUE(listed.rows.at(0).x == 0.1 && listed.rows.at(0).y == 6671000.123456789 && listed.rows.at(0).qw == 1);
  EXPECT_THAT(listed.refusals, ElementsAre(Field(&Refusal::id, 2)));
}

TEST_P(Lattices, AHexCountIsARandomChoiceOfItsLegalPoints) {
  const std::string scene =
      "obstacles: {o: {circle: [5, 5, 3]}}\nlayers: [{name: a, zone: {rect: [0, 0, 10, 10]}, hex: {pitch: 1}";
  const Result all = place(scene + "}]");
  const Result some = place(scene + ", count: 30}]");
  ASSERT_EQ(some.rows.size(), 30U);
  for (const Row& row : some.rows)
    EXPECT_TRUE(std::ranges::any_of(all.rows, [&](const Row& other) { return distance_between(row, other) == 0; }));
  EXPECT_GT(+some.rows.back().y, 8);
  const Result too_many = place(scene + ", count: 200}]");
  EXPECT_EQ(too_many.rows.size(), all.rows.size());
  EXPECT_EQ(too_many.refusals.size(), 200 - all.rows.size());
}

TEST_P(Lattices, JitterIsEvenInItsDisc) {
  const Result result = place("layers: [{name: a, grid: {origin: [0, 0], step: [0, 0], shape: [40, 40]}, jitter: 2}]");
  ASSERT_EQ(result.rows.size(), 1600U);
  EXPECT_LT(
      std::abs(place_of(std::ranges::max(result.rows, {}, [](const Row& row) { return std::abs(place_of(row)); }))), 2);
  EXPECT_NEAR(static_cast<double>(
                  std::ranges::count_if(result.rows, [](const Row& row) { return std::abs(place_of(row)) < 1; })),
              400, 60);
}

TEST_P(Lattices, ObjectsFaceAPointOrTheNearestOfALayer) {
  const Result result = place(R"(
layers:
- {name: stages, at: [[0, 0], [500, 0]]}
- {name: fans, zone: {rect: [-50, 5, 550, 50]}, count: 40, face: stages}
- {name: backs, zone: {rect: [-50, 5, 550, 50]}, count: 40, face: [0, -7], yaw: 180})");
  for (const Row& row : rows_of_layer(result, 1))
    EXPECT_NEAR(std::arg(((row.x < 250 ? 0.0 : 500.0) - place_of(row)) / front_of(row)), 0, 1e-6);
  for (const Row& row : rows_of_layer(result, 2))
    EXPECT_NEAR(std::arg((place_of(row) - std::complex(0.0, -7.0)) / front_of(row)), 0, 1e-6);
}

STREW_ON_ALL_BACKENDS(Packing);

TEST_P(Packing, PlacesWhatRandomPlacementCannotAndIsNoLattice) {
  const std::string pen =
      "assets: {agent: {radius: 0.2}}\nlayers: [{name: a, zone: {rect: [0, 0, 10, 10]}, assets: agent, ";
  const Result random = place(pen + "count: 500}]");
  EXPECT_NEAR(static_cast<double>(random.rows.size()), 410, 25);
  EXPECT_THAT(random.summary.layers[0].advice, testing::AllOf(HasSubstr("saturated"), HasSubstr("arrange: packed")));

  const Result packed = place(pen + "count: 500, arrange: packed}]");
  ASSERT_EQ(packed.rows.size(), 500U);
  EXPECT_GT(closest_pair_by_brute_force(packed.rows), 0.4);
  EXPECT_LT(hexagonal_order(packed.rows, 0.6), 0.3);
}

TEST(PackingOnCpu, ReachesEightyPercentCoverAndRefusesWhatIsOver) {
  const Scene scene = Scene::parse(R"(
assets: {agent: {radius: 0.2}}
layers:
- {name: full, zone: {rect: [0, 0, 10, 10]}, assets: agent, count: 637, arrange: packed}
- {name: round, zone: {circle: [50, 0, 10]}, assets: agent, count: 2000, arrange: packed}
- {name: over, zone: {rect: [0, 50, 4, 54]}, assets: agent, count: 150, arrange: packed})");
  const Result result = solve(scene, {.backend = Backend::kCpu});
  EXPECT_TRUE(verifies(scene, result));
  EXPECT_EQ(result.summary.layers[0].refused + result.summary.layers[1].refused, 0U);
  EXPECT_GT(result.summary.layers[2].placed, 95U);
  EXPECT_THAT(result.refusals, Each(Field(&Refusal::reason, "collision")));
}

STREW_ON_ALL_BACKENDS(Seats);

TEST_P(Seats, AnEdgeSeatsTheSameInAnyUnitAndChairsFaceTheirTable) {
  for (const auto& [units, k] : {std::pair("m", 1.0), {"cm", 100.0}, {"ft", 1 / 0.3048}}) {
    const Result result = place(fmt::format(R"(
units: {}
assets:
  round: {{radius: {}, seats: round}}
  rect: {{size: [{}, {}], seats: rect}}
  semi: {{semicircle: {}, seats: {{style: semi, pitch: {}}}}}
  main: {{size: [{}, {}], seats: main_table}}
  chair: {{size: [{}, {}]}}
layers:
- {{name: tables, zone: {{rect: [0, 0, {}, {}]}}, assets: [round, rect, semi, main], count: 4}}
- {{name: chairs, on_seats_of: tables, assets: chair}})",
                                            units, 0.9 * k, 1.8 * k, 1.2 * k, 1.2 * k, 0.55 * k, 4.2 * k, 0.8 * k,
                                            0.45 * k, 0.45 * k, 20 * k, 20 * k));
    EXPECT_THAT(result.refusals, IsEmpty());
    std::array<int, 4> seats{};
    for (const Row& chair : rows_of_layer(result, 1)) {
      const Row table = by_id(rows_of_layer(result, 0)).at(+chair.parent);
      ++seats.at(static_cast<std::size_t>(table.asset));
      // A quarter of a metre ahead of the chair is the table's edge.
      const std::complex<double> edge =
          ((place_of(chair) - place_of(table)) / k + 0.25 * front_of(chair)) / front_of(table);
      const std::array beyond{std::abs(edge) - 0.9, std::max(std::abs(edge.real()) - 0.9, std::abs(edge.imag()) - 0.6),
                              std::abs(edge) - 1.2, edge.imag() - 0.4};
      EXPECT_NEAR(beyond.at(static_cast<std::size_t>(table.asset)), 0, 1e-5);
    }
    EXPECT_THAT(seats, ElementsAre(9, 10, 6, 7)) << units;
  }
}

constexpr const char* kBanquet = R"(
assets: {table: {radius: 0.7, seats: {style: round, count: 4}}}
layers:
- {name: tables, assets: table, at: [[0, 0], [5, 0]]}
- {name: guests, on_seats_of: tables, occupants: guests.csv})";

TEST_P(Seats, GuestsKeepLinksAvoidsAndPinsAndTheRestAreRefused) {
  const ScratchFolder folder;
  folder.write("guests.csv",
               "id,link,avoid,status,table\nann,x,,,1\nbob,x,cy,,\ncy,,,,\ndi,,,declined,\ned,y,,,\nflo,y,,,\ngus,y,,,"
               "\nhal,,,,\nivy,,,,\njo,,,,\n");
  const Result result = place(folder.scene(kBanquet).model());
  std::map<std::string, GuestSeat> seats;
  for (const GuestSeat& seat : result.summary.seating) seats[seat.name] = seat;
  EXPECT_FALSE(seats.contains("di"));
  EXPECT_EQ(rows_of_layer(result, 1).size(), 8U);
  EXPECT_THAT(result.refusals, ElementsAre(Field(&Refusal::reason, "no_seat")));
  EXPECT_TRUE(seats["ann"].table == "1" && seats["bob"].table == "1" && seats["cy"].table != "1");
  EXPECT_EQ(std::abs(seats["ann"].seat - seats["bob"].seat) % 2, 1);
}

TEST(ArrangementErrors, NameTheirLineAndCause) {
  const ScratchFolder folder;
  for (const auto& [guests, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"id,link\nz,\na,k\nb,k\nc,k\nd,k\ne,k\n",
            "guests.csv:3: the link 'k' has 5 guests, and the largest table seats 4"},
           {"id,link,avoid\na,k,\nb,k,a\n", "guests.csv:3: the link 'k' holds 'b', who avoids 'a'"},
           {"id\na\nb\na\n", "guests.csv:4: repeats the guest id 'a' of line 2"},
           {"id,avoid\na,nobody\n", "guests.csv:2: avoids 'nobody'"},
           {"id,table\na,2\n", "guests.csv:2: pins to the unknown table '2'"},
           {"id,link,table\na,k,0\nb,k,1\n", "guests.csv:3: the link 'k' is pinned to two tables"},
           {"name\na\n", "guests.csv:1: has no column 'id'"}}) {
    folder.write("guests.csv", guests);
    EXPECT_THAT(error_in(kBanquet, folder.path()), HasSubstr(message));
  }
  for (const auto& [keys, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"around: {layer: last, radius: 1}, count: 1", ":3: 'last' is not an earlier layer"},
           {"on_top_of: it, count: 1", ":3: 'it' is not an earlier layer"},
           {"around: {layer: frist, radius: 1}, count: 1", ":3: unknown earlier layer 'frist'"},
           {"around: {layer: first, radius: 1}", "needs a `count` or a `total`"},
           {"on_top_of: first, count: 1", "no footprints to stand on"},
           {"on_seats_of: first", "none of whose assets has `seats`"},
           {"at: [[0, 0]], count: 3", "'count' does not go with `at`"},
           {"at: [[0, 0]], hex: {pitch: 1}", "cannot both be given"},
           {"hex: {pitch: 1}", "the ground is unbounded"},
           {"zone: {circle: [0, 0, 1]}, density: 1, arrange: packed", "only for a `count`"},
           {"zone: {circle: [0, 0, 1]}, count: 1, jitter: 1", "goes with `at`, `grid`, `hex` or `along`"}}) {
    EXPECT_THAT(error_in(fmt::format(
                    "layers:\n- {{name: first, at: [[0, 0]]}}\n- {{name: it, {}}}\n- {{name: last, at: []}}", keys)),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace strew::test
