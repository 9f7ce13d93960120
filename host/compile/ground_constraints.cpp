#include "host/compile/ground_constraints.hpp"

#include <fmt/format.h>

#include <numeric>

#include "host/compile/regions.hpp"
#include "host/compile/shapes.hpp"
#include "kernels/core/members.hpp"
#include "kernels/rules/floors.hpp"

namespace strew::compile {
namespace {

using model::LevelPick;
using Vec = rules::Vec<double>;

rules::Rank rank_of(const model::Floors& floors, const model::Scene& scene, std::size_t surface,
                    const model::Part& part) {
  if (!floors.takes(surface, scene.surfaces[surface], part)) return 0;
  const std::size_t after =
      floors.groups.empty() ? 1 : floors.groups.size() - floors.place_of(scene.surfaces[surface], part);
  return static_cast<rules::Rank>(rules::kLastResort + std::min<std::size_t>(after, 60000));
}

/// The most planes and heightmaps whose rectangles lie over one point.
std::uint32_t max_sheets(const model::Scene& scene, const rules::Ground& ground, rules::Span<rules::Rank> ranks) {
  std::vector<model::Bounds> sheets;
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    if (scene.surfaces[i].has_faces() || ranks[ground.surfaces[i].part] == 0) continue;
    model::Bounds& bounds = sheets.emplace_back();
    bounds.add(scene.surfaces[i].extent.outline);
    if (!scene.surfaces[i].bounded) bounds.add({}, rules::kLargestCoordinate);
  }
  std::ptrdiff_t max = 0;
  for (const model::Bounds& left : sheets) {
    std::vector<model::Bounds> column;
    std::ranges::copy_if(sheets, std::back_inserter(column), [&](const model::Bounds& other) {
      return other.low.x <= left.low.x && left.low.x < other.high.x;
    });
    for (const model::Bounds& bottom : column) {
      max = std::max(max, std::ranges::count_if(column, [&](const model::Bounds& other) {
                       return other.low.y <= bottom.low.y && bottom.low.y < other.high.y;
                     }));
    }
  }
  return static_cast<std::uint32_t>(max);
}

/// The most floors of meshes over one point, found by sampling their faces. Each face of a small mesh is sampled many
/// times.
std::uint32_t max_mesh_floors(const rules::Ground& ground, rules::Span<rules::Rank> ranks) {
  constexpr std::uint32_t kSamples = 8192;
  std::vector<rules::Rank> of_meshes(ranks.begin(), ranks.end());
  for (const rules::Surface& surface : ground.surfaces) {
    if (surface.kind != rules::Kind::kMesh) of_meshes[surface.part] = 0;
  }
  std::uint32_t max = 0;
  for (const rules::Surface& surface : ground.surfaces) {
    const std::uint64_t faces = surface.faces.items.size;
    const std::uint64_t samples = std::min<std::uint64_t>(kSamples, 256 * faces);
    for (std::uint64_t i = 0; i < samples; ++i) {
      const rules::Face& face = surface.faces.items[static_cast<std::uint32_t>(i * faces / samples)];
      if (face.is(rules::Face::kWall) || ranks[face.part] == 0) continue;
      const rules::Words words = rules::random_words(0, rules::Stream::kGroundSample, i, 0);
      const auto [first, second] = std::minmax({rules::fraction_of(words.a), rules::fraction_of(words.b)});
      const Vec point =
          face.corners[0].at * first + face.corners[1].at * (second - first) + face.corners[2].at * (1 - second);
      max = std::max(max, rules::FloorStack(ground, view_of(of_meshes), rules::to_ticks(point)).size());
    }
  }
  return max;
}

std::vector<std::uint8_t> level_numbers(const model::Scene& scene, const rules::Layer& compiled,
                                        const model::Layer& layer, const model::Floors& floors,
                                        rules::Span<rules::Rank> ranks) {
  const rules::Ground& ground = compiled.ground;
  const std::uint32_t found = layer.stands_on_parents()
                                  ? max_support_floors(scene, layer, compiled.footprints, ground.skin)
                                  : max_sheets(scene, ground, ranks) + max_mesh_floors(ground, ranks);
  const std::uint32_t levels = std::clamp(found, 1U, rules::kMaxLevels);
  std::vector<std::uint8_t> numbers(floors.pick == LevelPick::kAll ? levels : 0);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const std::uint32_t number : floors.numbers) {
    if (number > levels) {
      throw InputError(layer.where,
                       fmt::format("layer '{}' asks for level {}, but its {} has only {} over any one point",
                                   layer.name, number, layer.stands_on_parents() ? "parent" : "ground", levels));
    }
    numbers.push_back(static_cast<std::uint8_t>(number - 1));
  }
  return numbers;
}

rules::FloorChoice compile_choice(Arena& arena, const model::Scene& scene, const rules::Layer& compiled,
                                  const model::Layer& layer, const model::Floors& floors) {
  std::vector<rules::Rank> ranks;
  std::vector<std::uint32_t> used;
  for (std::uint32_t i = 0; i < scene.surfaces.size(); ++i) {
    for (const model::Part& part : scene.surfaces[i].parts) {
      ranks.push_back(rank_of(floors, scene, i, part));
      if (ranks.back() > 0) used.push_back(i);
    }
  }
  rules::FloorChoice choice{.ranks = arena.keep(std::move(ranks)), .numbers = {}};
  if (used.size() == 1 && !scene.surfaces[used[0]].has_faces()) choice.sheet = used[0];
  if (floors.pick == LevelPick::kLowest) choice.pick = rules::Pick::kLowest;
  if (floors.pick == LevelPick::kParents) choice.pick = rules::Pick::kParents;
  if (floors.pick == LevelPick::kAll || floors.pick == LevelPick::kNumbered) {
    choice.pick = rules::Pick::kNumbered;
    choice.numbers = arena.keep(level_numbers(scene, compiled, layer, floors, choice.ranks));
  }
  return choice;
}

/// True if the ground is one level plane, all alike, and keeping to the layer's zone is keeping to that plane.
bool is_flat_for(const model::Scene& scene, const model::Layer& layer) {
  const model::Surface& surface = scene.surfaces[0];
  if (scene.surfaces.size() > 1 || !surface.is_deck() || !surface.classes.empty()) return false;
  if (!surface.bounded) return true;
  if (layer.areas.size() != 1 || layer.has_sites() || layer.has_parents() || layer.is_packed()) return false;
  const auto sides_of = [](const model::Area& area) {
    std::vector<std::pair<model::Point, model::Point>> sides;
    for (const model::Polygon& polygon : area.outline.polygons)
      model::for_each_side(polygon, [&](model::Point a, model::Point b) { sides.emplace_back(std::minmax(a, b)); });
    std::ranges::sort(sides);
    return sides;
  };
  const model::Area& zone = scene.areas[layer.areas[0]];
  return zone.round_parts == surface.extent.round_parts && zone.outline.slack >= surface.extent.outline.slack &&
         sides_of(zone) == sides_of(surface.extent);
}

double tangent_of(double degrees) {
  const model::Point way = model::direction_at(degrees);
  return degrees >= 90 ? rules::kInfinity : way.y / way.x;
}

double or_infinite(double limit) {
  return std::abs(limit) < model::kUnlimited ? limit : std::copysign(rules::kInfinity, limit);
}

/// Where a ground constraint has to be tested, from the least work to the most.
enum class Testing : std::uint8_t {
  kOffFlatGround,  // One endless level plane cannot break the constraint, and the cell classes bound it elsewhere.
  kOnAnyGround,    // Even that plane can break the constraint. The cell classes bound it.
  kEverywhere,     // The cell classes know nothing of the constraint, so every candidate is tested. Always correct.
};

/// The most testing that any of the layer's ground constraints needs.
Testing testing_for(const model::GroundConstraints& asked, bool plane_breaks_limits) {
  const auto when = [](bool in_force, Testing testing) { return in_force ? testing : Testing::kOffFlatGround; };
  const std::array by_member{
      Testing::kOffFlatGround,  // floors
      Testing::kOffFlatGround,  // hints
      Testing::kOffFlatGround,  // by_pivot
      Testing::kOffFlatGround,  // embed
      Testing::kOffFlatGround,  // align
      when(asked.max_gap < model::kUnlimited, Testing::kOnAnyGround),
      when(asked.max_sink < model::kUnlimited, Testing::kOnAnyGround),
      when(plane_breaks_limits, Testing::kOnAnyGround),  // slope
      when(plane_breaks_limits, Testing::kOnAnyGround),  // altitude
      Testing::kOffFlatGround,                           // headroom
      Testing::kOffFlatGround,                           // mask: `compile_fields` sees to it
      when(asked.context.radius > 0, Testing::kOnAnyGround),
      when(asked.reach.applies, Testing::kOnAnyGround),
  };
  static_assert(std::tuple_size_v<decltype(by_member)> == member_count<model::GroundConstraints>(),
                "a new ground constraint needs an entry: `when(it is set, Testing::kEverywhere)` is always correct");
  return std::ranges::max(by_member);
}

}  // namespace

rules::FloorLimits limits_of(model::Range<double> slope, model::Range<double> altitude) {
  constexpr double kRounding = 1e-9;  // So that a ramp which is built at a limit keeps it.
  return {tangent_of(slope.min) * (1 - kRounding), tangent_of(slope.max) * (1 + kRounding), or_infinite(altitude.min),
          or_infinite(altitude.max)};
}

rules::FloorChoice any_floor(Arena& arena, const rules::Ground& ground) {
  return {.ranks = arena.keep(std::vector<rules::Rank>(ground.nogo_parts.size, rules::kLastResort + 1)), .numbers = {}};
}

void compile_ground_constraints(const model::Scene& scene, const GroundPlan& ground, const model::Layer& layer,
                                LayerBasis& basis) {
  Arena& arena = basis.arena;
  rules::Layer& compiled = basis.rules;
  const model::GroundConstraints& asked = layer.ground_constraints;
  const model::Context& context = asked.context;
  const bool on_faces =
      layer.request_as<model::FacesRequest>() != nullptr;  // It draws from no face beyond its `slope`.
  double max_depth = 0;
  for (const model::Species& species : layer.species) max_depth = std::max(max_depth, species.sink.max);
  compiled.ground = ground.rules;
  rules::GroundConstraints& ground_constraints = compiled.ground_constraints;
  ground_constraints = {.heights_matter = ground.heights_matter || (asked.embed && asked.max_sink < model::kUnlimited),
                        .choice = compile_choice(arena, scene, compiled, layer, asked.floors),
                        .grounding = {asked.by_pivot,
                                      asked.embed && !layer.is_free(),
                                      asked.align,
                                      or_infinite(asked.max_gap),
                                      or_infinite(asked.max_sink),
                                      {model::direction_at(layer.max_lean).y, 0},
                                      max_depth},
                        .limits = limits_of(on_faces ? model::Range<double>{0, 90} : asked.slope, asked.altitude),
                        .headroom = asked.headroom,
                        .mask = {},
                        .context = {context.radius, context.elevation, context.require, context.avoid}};

  const rules::Floor plane{.slant = {scene.surfaces[0].origin.z, {}}};
  const Testing testing =
      testing_for(asked, rules::floor_reason(ground_constraints.limits, plane) != rules::Reason::kNone);
  const auto* around = layer.request_as<model::AroundRequest>();
  ground_constraints.in_sight = around != nullptr && around->in_sight;
  ground_constraints.matters = testing != Testing::kOffFlatGround || ground_constraints.in_sight ||
                               ground.heights_matter || !is_flat_for(scene, layer);
  // The classes know only footprints, and not whether one may overhang.
  const bool is_beyond_classes = (layer.true_shapes && (scene.has_meshes() || scene.surfaces.size() > 1)) ||
                                 (layer.rests && (layer.contain_pivot || scene.has_meshes()));
  basis.classifies_ground = testing != Testing::kEverywhere && layer.point_floors().empty() && !is_beyond_classes;
  const bool on_one_deck = ground_constraints.choice.sheet != rules::FloorChoice::kSeveral &&
                           scene.surfaces[ground_constraints.choice.sheet].is_deck();
  const double max_tilt = (!on_one_deck || layer.has_parents() ? asked.align * asked.slope.max : 0) + layer.max_lean;
  // A free body's footprint holds it however it leans.
  if (!layer.is_free())
    ground_constraints.max_lean = static_cast<float>(model::direction_at(std::min(max_tilt, 90.0)).y * 1.0001);
  std::vector<rules::FloorChoice> choices;
  for (const model::FloorName& name : layer.point_floors()) {
    model::Floors floors{.names = {name}, .pick = asked.floors.pick, .numbers = asked.floors.numbers, .groups = {}};
    if (floors.pick == LevelPick::kAll) floors.pick = LevelPick::kHighest;
    choices.push_back(compile_choice(arena, scene, compiled, layer, floors));
  }
  compiled.site_choices = arena.keep(std::move(choices));
  compiled.pair_constraint.level_gap = ground.rules.level_gap;
  const bool on_one_level = on_one_deck || (ground_constraints.choice.sheet != rules::FloorChoice::kSeveral &&
                                            ground.rules.level_gap == rules::kInfinity);
  compiled.pair_constraint.stacked = ground.heights_matter && (layer.has_parents() || layer.is_free() ||
                                                               !layer.point_floors().empty() || !on_one_level);
}

}  // namespace strew::compile
