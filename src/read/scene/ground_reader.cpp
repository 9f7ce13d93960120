#include "src/read/scene/ground_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "host/model/units.hpp"
#include "kernels/rules/ground_constraints.hpp"
#include "src/files/words.hpp"
#include "src/keys/read.hpp"
#include "src/read/scene/surface_reader.hpp"

namespace strew::scene {
namespace {

using model::LevelPick;

void read_level_hint(const Value& hint, model::Floors& floors) {
  const std::vector<std::string> words{"highest", "lowest", "all"};
  const auto word = std::ranges::find(words, files::trimmed(hint.text()));
  floors.pick = static_cast<LevelPick>(word - words.begin());
  if (word != words.end()) return;
  std::set<std::uint32_t> numbers;
  for (const std::string_view part : files::split(hint.text(), ',')) {
    const std::vector<std::string_view> ends = files::split(part, '-');
    const std::uint64_t first = files::parse_whole_number(ends.front()).value_or(0);
    const std::uint64_t last = files::parse_whole_number(ends.back()).value_or(0);
    if (ends.size() > 2 || first < 1 || last < first || last > rules::kMaxLevels) {
      throw InputError(hint.where(), files::describe_unknown("level", hint.text(), words) +
                                         R"(, or numbers from 1 to 64, such as "2" or "1-3")");
    }
    for (std::uint64_t number = first; number <= last; ++number) numbers.insert(static_cast<std::uint32_t>(number));
  }
  floors.numbers.assign(numbers.begin(), numbers.end());
}

/// Reads the hint `nav_mesh`. Returns false if none of the layer's surfaces is a nav mesh.
bool read_group_hint(const Value& hint, const model::Scene& scene, model::Floors& floors) {
  std::vector<std::string> known;
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    for (const model::Part& part : scene.surfaces[i].parts) {
      if (scene.surfaces[i].kind == model::SurfaceKind::kNavMesh && floors.includes(i, part))
        known.push_back(part.group);
    }
  }
  if (known.empty()) return false;
  for (const std::string_view name : files::split(hint.text(), ',')) {
    if (floors.other_groups) hint.fail("may have `*` only at its end");
    floors.other_groups = name == "*";
    if (floors.other_groups) continue;
    if (std::ranges::count(known, name) == 0)
      throw InputError(hint.where(), files::describe_unknown("group", name, known));
    floors.groups.emplace_back(name);
  }
  return true;
}

std::uint8_t read_tags(const Value& context, std::string_view key) {
  const std::optional<Value> list = context.find(key);
  if (!list) return 0;
  unsigned tags = 0;
  for (const def::Tag tag : keys::read(*list, keys::OneOrMore<keys::Word<def::Tag>>{}))
    tags |= 1U << static_cast<unsigned>(tag);
  return static_cast<std::uint8_t>(tags);
}

/// The hull of each part that the layer may take.
void add_groups(const model::Floors& floors, std::size_t index, const Reading& reading, model::Region& plan) {
  const model::Surface& surface = reading.scene->surfaces[index];
  std::vector<model::Ring> points(surface.parts.size());
  for (const model::Face& face : surface.mesh.faces) {
    for (const std::uint32_t corner : face.corners) points[face.part].push_back(surface.mesh.vertices[corner].plan());
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!floors.takes(index, surface, surface.parts[i])) continue;
    if (model::Ring hull = reading.tools->convex_hull(points[i]); !hull.empty())
      plan.polygons.push_back({std::move(hull)});
  }
}

}  // namespace

double checked_context_radius(double radius, const std::string& units, const Location& where) {
  const auto [min, max] = model::kContextRadiiInMetres;
  const double metres = radius * model::metres_per_unit(units);
  if (metres >= min * (1 - 1e-9) && metres <= max * (1 + 1e-9)) return radius;
  throw InputError(where,
                   fmt::format("a context's 'radius' must be from {} to {} m, not {} {}", min, max, radius, units));
}

model::Context read_context(const Value& value, const Reading& reading) {
  keys::check_keys<def::Context>(value);
  model::Context context{reading.metres(model::kUsualRadiusInMetres), reading.metres(model::kUsualElevationInMetres),
                         read_tags(value, "require"), read_tags(value, "avoid")};
  if (const std::optional<Value> radius = value.find("radius"))
    context.radius = checked_context_radius(radius->number(), reading.scene->units, radius->where());
  keys::read_keys<def::Context>(value, context);
  if ((context.require & context.avoid) != 0)
    value.fail(fmt::format("both requires and avoids {}", model::dominant_tag(context.require & context.avoid)));
  return context;
}

model::FloorName look_up_floor(const model::Scene& scene, const std::string& name, const Location& where) {
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    if (scene.surfaces[i].name == name) return {i, ""};
  }
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    if (!name.starts_with(scene.surfaces[i].name + "/")) continue;
    const std::string group = name.substr(scene.surfaces[i].name.size() + 1);
    const std::vector<std::string> known = part_names(scene.surfaces[i]);
    if (std::ranges::count(known, group) == 0) throw InputError(where, files::describe_unknown("group", group, known));
    return {i, group};
  }
  throw InputError(where, files::describe_unknown("surface", name, files::names_of(scene.surfaces)));
}

bool read_floors(const Value& item, const Reading& reading, model::Layer& layer) {
  model::Floors& floors = layer.ground_constraints.floors;
  const std::optional<Value> surface = item.find("surface");
  if (surface) {
    for (const Value& name : surface->one_or_more())
      floors.names.push_back(look_up_floor(*reading.scene, name.text(), name.where()));
    if (floors.names.empty()) surface->fail("lists no surface");
    if (surface->is_list()) floors.pick = LevelPick::kAll;
  }
  bool named = surface.has_value();
  const std::optional<Value> hints = item.find("hints");
  for (const Value& hint : hints ? hints->entries() : std::vector<Value>()) {
    layer.ground_constraints.hints[hint.key()] = hint.text();
    if (hint.key() == "level") read_level_hint(hint, floors);
    const bool read =
        hint.key() == "level" || (hint.key() == "nav_mesh" && read_group_hint(hint, *reading.scene, floors));
    if (!read)
      reading.provenance->warn(hint.where_key(),
                               fmt::format("no surface of layer '{}' reads the hint '{}'", layer.name, hint.key()));
    named = named || read;
  }
  return named;
}

void read_ground_constraints(const Value& item, const Reading& reading, model::GroundConstraints& ground_constraints) {
  ground_constraints.by_pivot = keys::says(item, "grounding", def::Grounding::kPivot);
  if (const std::optional<Value> context = item.find("context"))
    ground_constraints.context = read_context(*context, reading);
}

std::optional<model::Region> plan_of_floors(const model::Floors& floors, bool by_group, const Reading& reading) {
  model::Region plan;
  for (std::size_t i = 0; i < reading.scene->surfaces.size(); ++i) {
    const model::Surface& surface = reading.scene->surfaces[i];
    const auto taken =
        std::ranges::count_if(surface.parts, [&](const model::Part& part) { return floors.takes(i, surface, part); });
    if (taken == 0) continue;
    if (!surface.bounded) return std::nullopt;
    if (by_group && taken < std::ssize(surface.parts)) {
      add_groups(floors, i, reading, plan);
    } else {
      plan.add(region_of(surface.extent));
    }
  }
  return plan;
}

}  // namespace strew::scene
