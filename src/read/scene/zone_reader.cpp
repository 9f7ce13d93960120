#include "src/read/scene/zone_reader.hpp"

#include "src/read/scene/feature_counts.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/read/scene/request_reader.hpp"

namespace strew::scene {
namespace {

class ZoneReader {
 public:
  ZoneReader(const Value& item, RegionReader& regions, const Reading& reading, model::Layer& layer)
      : item_(item), zone_(item.find("zone")), regions_(&regions), reading_(&reading), layer_(&layer) {
    const model::Floors& floors = layer.ground_constraints.floors;
    if (layer.draws_from_zone()) ground_ = plan_of_floors(floors, false, reading);
    groups_ = layer.scatters_over_zone() ? plan_of_floors(floors, true, reading) : ground_;
    const std::optional<Value> lattice = item.one_of({"grid", "hex"});
    auto* request = std::get_if<model::LatticeRequest>(&layer.request);
    if (request != nullptr && lattice && turns_by_longest_edge(*lattice)) plots_ = &request->plots;
  }

  void read() {
    const std::optional<Value> per_zone = item_.find("per_zone");
    const std::optional<Value> count = item_.find("count");
    const bool separate = per_zone && per_zone->boolean();
    if (separate && (!layer_->draws_from_zone() || layer_->in_cells() || layer_->has_optional_sites()))
      per_zone->fail("goes with `count` only");
    if (zone_ && zone_->one_or_more().empty()) zone_->fail("lists no region");
    if (count && count->is_map()) {
      if (separate) per_zone->fail("does not go with a `count` that is for each feature");
      add_features(*count);
    } else if (zone_) {
      for (const Value& part : separate ? zone_->one_or_more() : std::vector{*zone_})
        add(regions_->read(part), ground_, part);
    } else if (ground_) {
      add(*ground_, std::nullopt, item_);
    } else if (layer_->draws_from_zone()) {
      throw InputError(layer_->where, "layer '" + layer_->name + "' needs a `zone`: the ground is unbounded");
    }
  }

 private:
  void add(const model::Region& region, const std::optional<model::Region>& limit, const Value& about) {
    layer_->areas.push_back(regions_->area_of(region, limit, about));
    if (groups_ != ground_) layer_->sources.push_back(regions_->area_of(region, groups_, about));
    if (plots_ != nullptr) plots_->add(region);
  }

  void add_features(const Value& count) {
    const std::vector<model::Feature> features = read_feature_counts(count, *regions_, *reading_);
    if (features.empty()) {
      add(regions_->read(count.find("of").value_or(count)), std::nullopt, count);
      return;
    }
    // A zone that is the features themselves cuts nothing off them.
    const bool cuts = zone_ && zone_->to_json() != count.find("of").value_or(count).to_json();
    const std::optional<model::Region> zone = cuts ? std::optional(regions_->read(*zone_)) : std::nullopt;
    const auto add_areas = [&](const std::optional<model::Region>& limit, std::vector<std::size_t>& indices) {
      for (model::Area& area : areas_of_features(features, zone, limit, count, *regions_, *reading_))
        indices.push_back(regions_->add_area(std::move(area)));
    };
    add_areas(ground_, layer_->areas);
    if (groups_ != ground_) add_areas(groups_, layer_->sources);
    model::Range<std::uint64_t> each{~std::uint64_t{0}, 0};
    for (const model::Feature& feature : features) {
      const auto own = static_cast<std::uint64_t>(feature.value);
      each = {std::min(each.min, own), std::max(each.max, own)};
      layer_->count_ends.push_back((layer_->count_ends.empty() ? 0 : layer_->count_ends.back()) + own);
      if (plots_ != nullptr) plots_->add(feature.region);
    }
    set_count(each, *layer_);
  }

  Value item_;
  std::optional<Value> zone_;
  RegionReader* regions_;
  const Reading* reading_;
  model::Layer* layer_;
  std::optional<model::Region> ground_;  // None: it is endless, or does not bound the layer.
  std::optional<model::Region> groups_;  // The part of the ground about the groups that the layer names.
  model::Region* plots_ = nullptr;
};

}  // namespace

void read_zone(const Value& item, RegionReader& regions, const Reading& reading, model::Layer& layer) {
  ZoneReader(item, regions, reading, layer).read();
}

}  // namespace strew::scene
