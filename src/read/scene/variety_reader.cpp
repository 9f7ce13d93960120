#include "src/read/scene/variety_reader.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "host/model/solids.hpp"
#include "src/keys/values.hpp"

namespace strew::scene {
namespace {

/// Dealing takes a pass over the assets for each object.
constexpr std::uint64_t kMaxUniqueObjects = 4096;

void balance_classes(const Value& key, const model::Scene& scene, model::Layer& layer) {
  if (layer.assets.empty()) key.fail("needs `assets`");
  std::map<std::string, double> totals;
  for (const model::Weight& used : layer.assets) {
    const model::Asset& asset = scene.assets[used.asset];
    if (asset.class_name.empty() && used.weight > 0)
      key.fail(fmt::format("needs a `class` for each asset, and '{}' has none", asset.name));
    totals[asset.class_name] += used.weight;
  }
  for (model::Weight& used : layer.assets)
    used.weight = used.weight > 0 ? used.weight / totals[scene.assets[used.asset].class_name] : 0;
}

/// Each earlier `unique` layer sets aside as many assets as it could ask for, and this one needs as many of the rest.
void check_enough_assets(const Value& key, std::size_t index, const model::Scene& scene) {
  const model::Layer& layer = scene.layers[index];
  const std::optional<std::uint64_t> wanted = model::max_objects(scene, layer);
  if (!wanted) key.fail("needs a `count`, and for children, parents that have one");
  if (*wanted > kMaxUniqueObjects)
    key.fail(fmt::format("is for up to {} objects, and this layer can ask for {}", kMaxUniqueObjects, *wanted));
  if (std::ranges::any_of(layer.points(), [](const model::ListedPoint& point) { return point.asset >= 0; }))
    key.fail("does not go with points that name their assets");
  const auto depends_on_place = [](const model::Species& one) {
    return one.weight_by != model::kNoField || one.mask != model::kNoField || one.has_limits();
  };
  if (std::ranges::any_of(layer.species, depends_on_place))
    key.fail("does not go with an asset that has a field as its weight, a mask or limits");

  std::set<std::size_t> own;
  for (const model::Weight& used : layer.assets) own.insert(used.asset);
  std::uint64_t taken = 0;
  for (const model::Layer& earlier : std::span(scene.layers).first(index)) {
    if (!earlier.unique) continue;
    const auto shared =
        std::ranges::count_if(earlier.assets, [&](const model::Weight& used) { return own.contains(used.asset); });
    taken += std::min(model::max_objects(scene, earlier).value_or(0), static_cast<std::uint64_t>(shared));
  }
  if (*wanted + taken <= own.size()) return;
  key.fail(fmt::format("needs an asset for each of up to {} objects, but layer '{}' has {}{}", *wanted, layer.name,
                       own.size(),
                       taken > 0 ? fmt::format(", of which earlier `unique` layers may take {}", taken) : ""));
}

}  // namespace

void read_variety(const Value& item, std::size_t index, model::Scene& scene) {
  model::Layer& layer = scene.layers[index];
  layer.balanced = keys::says(item, "balance", def::Balance::kClass);
  if (layer.balanced) balance_classes(keys::needed(item, "balance"), scene, layer);
  if (layer.unique) check_enough_assets(keys::needed(item, "unique"), index, scene);
}

}  // namespace strew::scene
