#include "src/read/scene/region_reader.hpp"

#include <fmt/format.h>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/geometry/area.hpp"
#include "src/keys/read.hpp"
#include "src/read/meshes/mesh_reader.hpp"

namespace strew::scene {

using model::Target;

namespace {

constexpr std::size_t kMaxDepth = 100;

/// Names that each list the last one twice would double the region every time.
constexpr std::size_t kMaxRepeats = 10'000;

}  // namespace

void RegionReader::declare(const std::string& name, const Location& where, Target target, const Value& definition) {
  if (name.empty()) throw InputError(where, "a name cannot be empty");
  const auto add_to = [&](auto& list) {
    list.emplace_back().name = name;
    return list.size() - 1;
  };
  const std::size_t index = target == Target::kObstacle ? add_to(scene_->obstacles)
                            : target == Target::kZone   ? add_to(scene_->zones)
                                                        : add_to(scene_->layers);
  const auto [entry, added] = names_.try_emplace(name, Entry{target, index, where, definition});
  if (added) return;
  const Location& first = entry->second.where;
  throw InputError(where, "the name '" + name + "' is already used at " + first.file +
                              (first.line > 0 ? ":" + std::to_string(first.line) : "") +
                              "; obstacles, zones and layers share one namespace");
}

model::Relation RegionReader::look_up(const std::string& name, const Location& where,
                                      std::size_t earlier_layers) const {
  const auto usable = [&](const Entry& entry) {
    return entry.target != Target::kLayer || entry.index < earlier_layers;
  };
  const auto found = names_.find(name);
  if (found == names_.end()) {
    std::vector<std::string> allowed;
    for (const auto& [other, entry] : names_) {
      if (usable(entry)) allowed.push_back(other);
    }
    throw InputError(where, files::describe_unknown("name", name, allowed));
  }
  if (!usable(found->second)) {
    throw InputError(
        where,
        "'" + name +
            "' is a layer that cannot be used here: a region takes no layers, and other keys take only earlier ones");
  }
  return {found->second.target, found->second.index, {}};
}

Shapes RegionReader::read_obstacle(const Value& definition, model::Obstacle& obstacle, std::size_t& mentions) {
  const std::optional<Value> kind = keys::check_keys<def::Obstacle>(definition);
  Shapes shapes;
  if (kind && kind->key() == "shapes") {
    shapes = read_counting(*kind, Use::kObstacle, mentions);
  } else if (kind && kind->key() == "mesh") {
    obstacle.shape = read_mesh(definition, *reading_).mesh;
    cast_shadow(obstacle.shape, *reading_->tools, obstacle);
    if (definition.find("z")) obstacle.shape = {};
    shapes = shapes_of(std::move(obstacle.region), {kind->text()});
  } else {
    shapes = read_shape(definition, kind, Use::kObstacle, *reading_);
  }
  keys::read_keys<def::Obstacle>(definition, obstacle);
  return shapes;
}

const model::Region& RegionReader::region_named(const std::string& name, const Location& where) {
  const model::Relation relation = look_up(name, where, 0);
  Entry& entry = names_.at(name);
  if (entry.state == State::kReading) throw InputError(where, "'" + name + "' is defined in terms of itself");
  if (entry.state == State::kUnread) {
    if (++depth_ > kMaxDepth)
      throw InputError(where,
                       fmt::format("'{}' is past the limit of {} names defined through each other", name, kMaxDepth));
    entry.state = State::kReading;
    const bool is_obstacle = entry.target == Target::kObstacle;
    Shapes shapes = is_obstacle ? read_obstacle(entry.definition, scene_->obstacles[entry.index], entry.mentions)
                                : read_counting(entry.definition, Use::kZone, entry.mentions);
    (is_obstacle ? scene_->obstacles[entry.index].region : scene_->zones[entry.index].region) =
        std::move(shapes.region);
    entry.sources = std::move(shapes.sources);
    entry.state = State::kRead;
    --depth_;
  }
  return scene_->region_of(relation);
}

void RegionReader::read_declared() {
  for (const model::Obstacle& obstacle : scene_->obstacles) region_named(obstacle.name, {});
  for (const model::Zone& zone : scene_->zones) region_named(zone.name, {});
}

void RegionReader::warn_of_strays() const {
  model::Bounds placed;
  for (const model::Area& area : scene_->areas) placed.add(area.outline);
  for (const model::Layer& layer : scene_->layers) {
    if (layer.request_as<model::AlongRequest>() != nullptr) placed.add(layer.point_bounds());
  }
  const auto check = [&](const model::Region& region, const Location& where, const std::string& what) {
    model::Bounds own;
    own.add(region);
    if (own.empty() || placed.empty()) return;
    const double gap = std::max(
        {own.low.x - placed.high.x, placed.low.x - own.high.x, own.low.y - placed.high.y, placed.low.y - own.high.y});
    const double extent = std::max(placed.high.x - placed.low.x, placed.high.y - placed.low.y);
    if (gap < 10 * extent + 1e4) return;
    reading_->provenance->warn(
        where, fmt::format("{} lies {:.0f} {} from every layer's zone; is one of them in another coordinate system?",
                           what, gap, scene_->units));
  };
  for (const auto& [name, entry] : names_) {
    if (entry.target == Target::kLayer) {
      check(scene_->layers[entry.index].exclude, entry.where, "the `exclude` of '" + name + "'");
    } else {
      check(scene_->region_of({entry.target, entry.index, {}}), entry.where, "'" + name + "'");
    }
  }
}

Shapes RegionReader::read_shapes(const Value& region) {
  std::size_t mentions = 0;
  return read_counting(region, Use::kZone, mentions);
}

Shapes RegionReader::read_counting(const Value& region, Use use, std::size_t& mentions) {
  if (region.is_scalar()) {
    const model::Region& named = region_named(region.text(), region.where());
    mentions += 1 + names_.at(region.text()).mentions;
    if (mentions > names_.size() + kMaxRepeats)
      region.fail(fmt::format("takes in the same names over and over, past the limit of {} repeats", kMaxRepeats));
    return {named, names_.at(region.text()).sources};
  }
  if (!region.is_list()) return read_shape(region, use, *reading_);
  Shapes all;
  for (const Value& part : region.items()) {
    if (part.is_scalar() && !names_.contains(part.text()) && files::parse_number(part.text())) {
      region.fail(
          "takes shapes and names, not bare numbers; write {rect: [xmin, ymin, xmax, ymax]} or {polygon: [...]}");
    }
    all.add(read_counting(part, use, mentions));
  }
  return all;
}

model::Area RegionReader::merge(const model::Region& region, const Value& about, bool keep_circles) const {
  try {
    return merge_into_area(region, model::metres_per_unit(scene_->units), keep_circles);
  } catch (const std::runtime_error& error) {
    about.fail(std::string("could not be merged into one area: ") + error.what());
  }
}

std::size_t RegionReader::area_of(model::Region region, const std::optional<model::Region>& limit, const Value& about) {
  model::Bounds own;
  own.add(region);
  const std::pair key(own.low, own.high);
  for (auto [same, end] = shared_areas_.equal_range(key); same != end; ++same) {
    if (same->second.region == region && same->second.limit == limit) return same->second.index;
  }
  // A zone may be compared side by side with ground that has round parts, whose outline keeps no circles.
  model::Area area = merge(region, about, !limit || limit->capsules.empty());
  if (limit && !area.outline.empty()) {
    const model::Area ground = merge(*limit, about);
    model::Bounds whole;
    whole.add(area.outline);
    cut_to(ground.outline.polygons, model::metres_per_unit(scene_->units), *reading_->tools, area);
    if (area.outline.empty()) {
      const auto describe = [](const model::Bounds& bounds) {
        return fmt::format("[{:.8g}, {:.8g}, {:.8g}, {:.8g}]", bounds.low.x, bounds.low.y, bounds.high.x,
                           bounds.high.y);
      };
      model::Bounds of_ground;
      of_ground.add(ground.outline);
      about.fail(fmt::format("misses its surface entirely: the zone lies in {}, and the ground in {}", describe(whole),
                             describe(of_ground)));
    }
  }
  return shared_areas_.emplace(key, SharedArea{std::move(region), limit, add_area(std::move(area))})->second.index;
}

std::size_t RegionReader::add_area(model::Area area) {
  scene_->areas.push_back(std::move(area));
  return scene_->areas.size() - 1;
}

}  // namespace strew::scene
