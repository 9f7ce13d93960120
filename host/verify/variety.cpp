#include "host/verify/variety.hpp"

#include <fmt/format.h>

#include <map>

#include "host/model/solids.hpp"

namespace strew::verify {
namespace {

struct ClassTally {
  std::uint64_t requested = 0;
  std::uint64_t assets = 0;
  std::uint64_t shared = 0;  // Its assets that an earlier `unique` layer lists too.
};

bool is_share(std::uint64_t found, double share, bool in_window) {
  const double over = static_cast<double>(found) - share;
  return over < 1 && (in_window || over > -1);
}

}  // namespace

void check_unique(const World& world, std::span<const Row> rows, Findings& findings) {
  const std::vector<model::Layer>& layers = world.scene->layers;
  if (std::ranges::none_of(layers, &model::Layer::unique)) return;
  std::vector<const Row*> own;
  for (const Row& row : rows) {
    if (layers[row.layer].unique && row.asset >= 0) own.push_back(&row);
  }
  std::ranges::sort(own, {}, [](const Row* row) { return std::tuple(+row->asset, +row->layer, +row->id); });
  const Row* first = nullptr;
  for (const Row* row : own) {
    if (first == nullptr || first->asset != row->asset) first = row;
    if (first == row) continue;
    world.report(findings, "asset", *row,
                 [&] { return fmt::format("is `unique`, but has the asset of {}", world.label(*first)); });
  }
}

bool has_its_variety(const model::Scene& scene, std::size_t layer, std::span<const std::uint64_t> counts,
                     std::uint64_t total, bool in_window) {
  const model::Layer& own = scene.layers[layer];
  if (own.unique && std::ranges::any_of(counts, [](std::uint64_t count) { return count > 1; })) return false;
  if (!own.balanced || (own.unique && in_window)) return true;
  std::uint64_t set_aside = 0;
  std::vector<bool> is_shared(own.unique ? scene.assets.size() : 0);
  for (const model::Layer& earlier : std::span(scene.layers).first(own.unique ? layer : 0)) {
    if (!earlier.unique) continue;
    set_aside += model::max_objects(scene, earlier).value_or(0);
    for (const model::Weight& used : earlier.assets) is_shared[used.asset] = true;
  }
  std::map<std::string_view, ClassTally> classes;
  std::uint64_t most = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const model::Weight& used = own.assets[i];
    if (used.weight <= 0) continue;
    ClassTally& tally = classes[scene.assets[used.asset].class_name];
    tally.requested += counts[i];
    ++tally.assets;
    tally.shared += own.unique && is_shared[used.asset] ? 1U : 0U;
    most = std::max(most, tally.requested);
  }
  if (own.unique) {
    return std::ranges::all_of(classes, [&](const auto& entry) {
      const ClassTally& tally = entry.second;
      return tally.requested + 1 >= most || tally.requested + std::min(tally.shared, set_aside) >= tally.assets;
    });
  }
  const double each = static_cast<double>(total) / static_cast<double>(classes.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const model::Weight& used = own.assets[i];
    const std::uint64_t in_class = classes[scene.assets[used.asset].class_name].requested;
    const double shared = in_window ? std::ceil(each) : static_cast<double>(in_class);
    if (!is_share(counts[i], shared * used.weight, in_window) ||
        (used.weight > 0 && !is_share(in_class, each, in_window)))
      return false;
  }
  return true;
}

}  // namespace strew::verify
