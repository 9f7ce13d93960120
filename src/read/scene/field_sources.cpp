#include "src/read/scene/field_sources.hpp"

#include <fmt/format.h>

#include "src/geometry/contacts.hpp"
#include "src/keys/values.hpp"
#include "src/read/common/amounts.hpp"
#include "src/read/rasters/raster_reader.hpp"

namespace strew::scene {
namespace {

/// Takes from the region the capsules that need no merging: those with no width, and those clear of all other parts.
std::vector<model::Capsule> take_lone_capsules(model::Region& region) {
  std::vector<model::Capsule> lone;
  std::vector<model::Capsule> round;
  for (const model::Capsule& capsule : region.capsules) (capsule.radius > 0 ? round : lone).push_back(capsule);
  region.capsules.clear();
  if (round.empty()) return lone;
  std::vector<model::Bounds> bounds;
  bounds.reserve(round.size() + region.polygons.size());
  for (const model::Capsule& capsule : round) bounds.emplace_back().add(capsule);
  for (const model::Polygon& polygon : region.polygons) bounds.emplace_back().add(polygon[0]);
  std::vector<bool> is_lone(bounds.size());
  for (const Group& group : group_by_bounds(std::move(bounds))) is_lone[group[0]] = group.size() == 1;
  for (std::size_t i = 0; i < round.size(); ++i) (is_lone[i] ? lone : region.capsules).push_back(round[i]);
  return lone;
}

model::Point read_knot(const Value& knot, bool is_entry, const Reading& reading) {
  if (!is_entry) {
    const std::vector<Value> pair = knot.tuple(keys::kKnot.size, keys::kKnot.form);
    return {read_amount(pair[0], keys::kFieldValue, reading), read_amount(pair[1], keys::kFieldValue, reading)};
  }
  const std::optional<double> input = parse_amount(knot.key(), reading);
  if (!input || std::abs(*input) > keys::kFieldValue.max) {
    throw InputError(knot.where_key(),
                     fmt::format("a `ramp` goes from numbers to numbers, as in {{0: 0, 25: 1}}; '{:.60}' "
                                 "is no number within {}",
                                 knot.key(), keys::kFieldValue.max));
  }
  return {*input, read_amount(knot, keys::kFieldValue, reading)};
}

std::vector<model::Point> read_ramp(const Value& ramp, const Reading& reading) {
  const std::vector<Value> knots = ramp.is_list() ? ramp.items() : ramp.entries();
  if (knots.empty()) ramp.fail("is empty; give it {in: out, …}");
  if (knots.size() > keys::kMaxRampKnots)
    ramp.fail(fmt::format("has more than the limit of {} pairs", keys::kMaxRampKnots));
  std::vector<model::Point> points;
  points.reserve(knots.size());
  for (const Value& knot : knots) points.push_back(read_knot(knot, ramp.is_map(), reading));
  std::ranges::sort(points);
  if (const auto twice = std::ranges::adjacent_find(points, {}, &model::Point::x); twice != points.end())
    ramp.fail(fmt::format("has the input {} twice; for a step, give two inputs that are close", twice->x));
  return points;
}

}  // namespace

model::Field raster_field(const Value& file, const Value& options, const model::Bounds& otherwise,
                          const Reading& reading) {
  model::Field field{.source = model::FieldSource::kRaster, .raster = read_values(file, options, otherwise, reading)};
  if (field.raster.is_large()) return field;
  field.values = range_of_values(field.raster);
  if (field.values.min > field.values.max) reading.warn_of(file, {"it has no data in any pixel"});
  return field;
}

model::Field terrain_field(const Value& terrain) {
  constexpr std::array kSources{model::FieldSource::kAltitude, model::FieldSource::kSlope, model::FieldSource::kAspect};
  return {.source = kSources.at(static_cast<std::size_t>(keys::read(terrain, keys::Word<def::Terrain>{})))};
}

model::Field edge_field(const Value& edge, RegionReader& regions) {
  model::Region region = regions.read(edge);
  std::vector<model::Capsule> lone = take_lone_capsules(region);
  model::Field field{.source = model::FieldSource::kEdge, .outline = regions.merge(region, edge).outline};
  field.outline.capsules = std::move(lone);
  return field;
}

std::vector<model::Feature> read_features(const Value& map, const keys::Number& limits, RegionReader& regions,
                                          const Reading& reading) {
  ColumnReader column(map, limits, reading);
  const std::optional<Value> of = map.find("of");
  if (!of) map.fail("needs `of`: the zone or obstacle whose features have the column");
  std::vector<model::Feature> features = column.features_of(regions.read_shapes(*of));
  column.finish();
  return features;
}

model::Field attribute_field(const Value& map, RegionReader& regions, const Reading& reading) {
  model::Field field{.source = model::FieldSource::kAttribute,
                     .features = read_features(map, keys::kFieldValue, regions, reading)};
  const auto has_area = [](const model::Feature& feature) {
    return !feature.region.polygons.empty() ||
           std::ranges::any_of(feature.region.capsules, [](const model::Capsule& part) { return part.radius > 0; });
  };
  if (!field.features.empty() && std::ranges::none_of(field.features, has_area))
    reading.provenance->warn(map.where(), "the features under `of` cover no ground; give them a `width` or a `radius`");
  return field;
}

void read_shaping(const Value& map, const Reading& reading, model::Field& field) {
  if (const std::optional<Value> range = map.find("range")) {
    const std::vector<Value> ends = range->tuple(keys::kMaskRange.size, keys::kMaskRange.form);
    field.range = {read_amount(ends[0], keys::kFieldValue, reading), read_amount(ends[1], keys::kFieldValue, reading)};
    if (!field.has_range()) range->fail("needs two different values");
  }
  if (const std::optional<Value> ramp = map.find("ramp")) field.ramp = read_ramp(*ramp, reading);
  if (const std::optional<Value> times = map.find("times"))
    field.times = read_amount(*times, keys::kFieldValue, reading);
  if (const std::optional<Value> fallback = map.find("default"))
    field.fallback = read_amount(*fallback, keys::kFieldValue, reading);
}

bool may_have_gaps(const model::Field& field) {
  return field.source == model::FieldSource::kRaster || field.source == model::FieldSource::kAspect ||
         field.source == model::FieldSource::kAttribute;
}

}  // namespace strew::scene
