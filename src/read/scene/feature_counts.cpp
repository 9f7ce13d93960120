#include "src/read/scene/feature_counts.hpp"

#include <fmt/format.h>

#include "src/keys/read.hpp"
#include "src/read/scene/field_sources.hpp"

namespace strew::scene {
namespace {

/// Cuts each area's outline to its part in `limit`. Returns whether each has changed.
std::vector<bool> cut_each_to(const model::Region& limit, const Value& about, const Reading& reading,
                              std::vector<model::Area>& areas) {
  std::vector<model::Polygon> all;
  for (const model::Area& area : areas) std::ranges::copy(area.outline.polygons, std::back_inserter(all));
  std::vector<std::vector<model::Polygon>> pieces = ask_about(
      about.where(),
      "a feature could not be cut to its zone:", [&] { return reading.tools->intersect_each(all, limit.polygons); });
  std::vector<bool> changed;
  auto next = pieces.begin();
  for (model::Area& area : areas) {
    std::vector<model::Polygon> kept;
    for (std::size_t i = 0; i < area.outline.polygons.size(); ++i) std::ranges::move(*next++, std::back_inserter(kept));
    changed.push_back(kept != area.outline.polygons);
    area.outline.polygons = std::move(kept);
  }
  return changed;
}

}  // namespace

std::vector<model::Feature> read_feature_counts(const Value& count, RegionReader& regions, const Reading& reading) {
  keys::check_keys<def::CountByAttribute>(count);
  std::vector<model::Feature> features = read_features(count, keys::kWeight, regions, reading);
  const double times = keys::read_if_given(count, "times", keys::kWeight).value_or(1);
  const std::optional<std::uint64_t> fallback = keys::read_if_given(count, "default", keys::kCount);
  std::size_t lacking = 0;
  std::size_t rounded = 0;
  double total = 0;
  for (model::Feature& feature : features) {
    lacking += std::isnan(feature.value) ? 1 : 0;
    const double wanted = std::isnan(feature.value) ? static_cast<double>(fallback.value_or(0)) : feature.value * times;
    feature.value = std::round(wanted);
    rounded += feature.value != wanted ? 1 : 0;
    total += feature.value;
  }
  if (total > model::kMaxSlots)
    count.fail(fmt::format("comes to {:.0f} in all, which is past the limit of {}", total, model::kMaxSlots));
  const auto warn = [&](const std::string& text) { reading.provenance->warn(count.where(), text); };
  if (lacking > 0 && !fallback)
    warn(fmt::format("{} of the features have no value for `count`, and get 0; a `default` says otherwise", lacking));
  if (rounded > 0 && !count.find("times"))
    warn(fmt::format("{} of the features have a `count` that is no whole number, and it was rounded", rounded));
  std::erase_if(features, [](const model::Feature& feature) { return feature.value == 0; });
  return features;
}

std::vector<model::Area> areas_of_features(const std::vector<model::Feature>& features,
                                           const std::optional<model::Region>& zone,
                                           const std::optional<model::Region>& ground, const Value& about,
                                           const RegionReader& regions, const Reading& reading) {
  std::vector<model::Area> areas;
  areas.reserve(features.size());
  for (const model::Feature& feature : features) areas.push_back(regions.merge(feature.region, about));
  if (zone) {
    const std::vector<bool> changed = cut_each_to(regions.merge(*zone, about).outline, about, reading, areas);
    for (std::size_t i = 0; i < areas.size(); ++i) {
      // A round part that stayed whole would reach beyond the zone.
      if (changed[i]) areas[i] = {std::move(areas[i].outline), {}};
      areas[i].outline.slack = std::max(areas[i].outline.slack, zone->slack);
    }
  }
  if (ground) cut_each_to(regions.merge(*ground, about).outline, about, reading, areas);
  return areas;
}

}  // namespace strew::scene
