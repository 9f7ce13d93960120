#include "host/verify/accounts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/verify/requests.hpp"
#include "host/verify/variety.hpp"

namespace strew::verify {
namespace {

bool is_reason(const std::string& name) { return reason_named(name).has_value(); }

bool agrees(const model::Scene& scene, const model::Layer& layer, Account& account, const LayerSummary& stated) {
  std::map<std::string, std::uint64_t> reasons;
  for (const ReasonCount& reason : stated.reasons) reasons[reason.reason] = reason.count;
  const auto same_count = [&](const model::Weight& used, const AssetCount& asset) {
    const AssetCount& found = account.assets[static_cast<std::int32_t>(used.asset)];
    return asset.name == scene.assets[used.asset].name && asset.requested == found.requested &&
           asset.placed == found.placed;
  };
  return stated.name == layer.name && stated.placed == account.placed && stated.refused == account.refused &&
         stated.requested == account.placed + account.refused && stated.relaxed == account.relaxed &&
         reasons == account.reasons && std::ranges::equal(layer.assets, stated.assets, same_count);
}

/// False if an asset's share depends on where it can stand.
bool has_constant_shares(const model::Layer& layer) {
  return std::ranges::none_of(layer.species, [](const model::Species& species) {
    return species.has_limits() || species.mask != model::kNoField || species.weight_by != model::kNoField;
  });
}

/// A window holds only some of what is asked for, and its children's parents may be outside it.
bool meets_request(const model::Scene& scene, std::size_t index, Account& account, std::uint64_t parents,
                   bool in_window) {
  const model::Layer& layer = scene.layers[index];
  const Quota quota = quota_of(layer, parents);
  if (!quota.may_refuse && account.refused > 0) return false;
  const std::uint64_t requested = account.placed + account.refused;
  const model::Range<std::uint64_t> asked = quota.count;
  const bool parents_unknown = in_window && quota.per_parent;
  if ((requested < asked.min && !in_window) || (requested > asked.max && !parents_unknown)) return false;
  if (!quota.exact_shares || !has_constant_shares(layer)) return true;
  if (layer.balanced || layer.unique) {
    std::vector<std::uint64_t> counts;
    counts.reserve(layer.assets.size());
    for (const model::Weight& used : layer.assets)
      counts.push_back(account.assets[static_cast<std::int32_t>(used.asset)].requested);
    return has_its_variety(scene, index, counts, in_window ? asked.max : requested, in_window);
  }
  double total = 0;
  for (const model::Weight& used : layer.assets) total += used.weight;
  return std::ranges::all_of(layer.assets, [&](const model::Weight& used) {
    const auto found = static_cast<double>(account.assets[static_cast<std::int32_t>(used.asset)].requested);
    const double over = found - static_cast<double>(in_window ? asked.max : requested) * used.weight / total;
    return over < 1 && (in_window || over > -1);
  });
}

/// The least number of children that each parent has under a `total`.
std::uint64_t min_for_each_parent(const model::Layer& layer) {
  const model::Children* children = layer.children();
  return children != nullptr && children->each ? children->each->min : 0;
}

void add_to(Account& total, const Account& account) {
  total.placed += account.placed;
  total.relaxed += account.relaxed;
  total.refused += account.refused;
  for (const auto& [reason, count] : account.reasons) total.reasons[reason] += count;
  for (const auto& [asset, count] : account.assets) {
    total.assets[asset].requested += count.requested;
    total.assets[asset].placed += count.placed;
  }
}

}  // namespace

Accounts::Accounts(const model::Scene& scene, const Manifest& manifest, NextRefusal next_refusal, Findings& findings)
    : scene_(&scene),
      manifest_(&manifest),
      next_refusal_(std::move(next_refusal)),
      findings_(&findings),
      seeds_(manifest.seeds.value_or(Seeds{0, 1})),
      index_(seeds_),
      waiting_(next_refusal_()),
      open_(scene.layers.size()),
      totals_(scene.layers.size()) {
  check_dropped();
}

void Accounts::check_dropped() {
  for (const DroppedScene& one : manifest_->dropped) {
    const auto layer = std::ranges::find(scene_->layers, one.layer, &model::Layer::name);
    if (dropped_.insert(one.scene).second && index_.position_of(one.scene) < index_.size() &&
        layer != scene_->layers.end() && layer->required && one.refused > 0 && is_reason(one.reason))
      continue;
    findings_->add("record", {Subject::kAccount, one.scene}, [&] {
      return fmt::format("scene {} is not one of the batch's, dropped once for refusals in a required layer",
                         one.scene);
    });
  }
}

void Accounts::report(const char* rule, std::size_t layer, const Account& account, bool of_scene,
                      const char* what) const {
  findings_->add(rule, {Subject::kAccount, of_scene ? open_scene_ : 0, layer}, [&] {
    return fmt::format("{}{} ({} placed, {} refused) {}",
                       of_scene && manifest_->seeds ? fmt::format("scene {}: ", seeds_[open_scene_]) : "",
                       scene_->layers[layer].name, account.placed, account.refused, what);
  });
}

void Accounts::close_scene() {
  const bool dropped = dropped_.contains(seeds_[open_scene_]);
  for (std::size_t i = 0; i < open_.size(); ++i) {
    const model::Layer& layer = scene_->layers[i];
    Account& account = open_[i];
    add_to(totals_[i], account);
    if (dropped) {
      if (account.placed + account.refused > 0) report("record", i, account, true, "is in a scene that was dropped");
      continue;
    }
    if (account.has_an_id_twice) report("record", i, account, true, "has an id twice");
    if (manifest_->seeds && layer.required && account.refused > 0)
      report("count", i, account, true, "is required, but its scene was kept");
    const std::uint64_t parents = layer.has_parents() ? open_[layer.parents()[0]].placed : 0;
    if (!meets_request(*scene_, i, account, parents, manifest_->window.has_value()))
      report("count", i, account, true, "is not the number or the mix that the scene asks for");
    if (!manifest_->window && account.towards_minimums + account.refused < parents * min_for_each_parent(layer))
      report("count", i, account, true, "leaves parents short of their `count` by more than was refused");
  }
  std::ranges::fill(open_, Account());
  ++open_scene_;
}

/// Null for an unknown layer, which is reported with the poses.
Account* Accounts::account_for(const Key& key, Key& last_of_its_kind) {
  const auto [scene, layer, id] = key;
  in_order_ = in_order_ && last_of_its_kind <= key;
  last_of_its_kind = key;
  const bool in_batch = scene < index_.size();
  in_batch_ = in_batch_ && in_batch;
  while (in_batch && open_scene_ < scene) close_scene();
  if (layer >= open_.size()) return nullptr;
  if (last_ == key) open_[layer].has_an_id_twice = true;
  last_ = key;
  return &open_[layer];
}

void Accounts::add_refusals_up_to(const Key& key) {
  for (; waiting_; waiting_ = next_refusal_()) {
    const Refusal& refusal = waiting_->refusal;
    const Key own{index_.position_of(waiting_->scene), refusal.layer, refusal.id};
    if (own > key) return;
    Account* account = account_for(own, last_refusal_);
    if (account == nullptr) continue;
    ++account->refused;
    ++account->reasons[std::string(refusal.reason)];
    ++account->assets[refusal.asset].requested;
  }
}

void Accounts::add(const Row& row, std::uint64_t scene) {
  const Key key{index_.position_of(scene), std::uint16_t{row.layer}, +row.id};
  add_refusals_up_to(key);
  Account* account = account_for(key, last_row_);
  if (account == nullptr) return;
  AssetCount& asset = account->assets[+row.asset];
  ++account->placed;
  account->relaxed += row.relaxed > 0 ? 1U : 0U;
  if (std::exchange(account->last_parent, +row.parent) != row.parent) account->of_last_parent = 0;
  if (++account->of_last_parent <= min_for_each_parent(scene_->layers[row.layer])) ++account->towards_minimums;
  ++asset.placed;
  ++asset.requested;
}

void Accounts::finish() {
  add_refusals_up_to({~std::uint64_t{0}, std::numeric_limits<std::uint16_t>::max(), ~std::uint64_t{0}});
  while (open_scene_ < index_.size()) close_scene();
  if (!in_order_) {
    findings_->add("record", {Subject::kAccount}, [&] {
      return fmt::format("rows or refusals are not in order of {}layer and id", manifest_->seeds ? "scene, " : "");
    });
  }
  if (!in_batch_)
    findings_->add("record", {Subject::kAccount}, [] { return "a row or a refusal is of no scene of the batch"; });
  const std::vector<LayerSummary>& stated = manifest_->layers;
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    Account& total = totals_[i];
    if (!std::ranges::all_of(total.reasons, [](const auto& entry) { return is_reason(entry.first); }))
      report("record", i, total, false, "has a refusal with no known reason");
    if (stated.size() != totals_.size() || !agrees(*scene_, scene_->layers[i], total, stated[i]))
      report("count", i, total, false, "differs from the manifest");
  }
}

void check_accounts(const model::Scene& scene, std::span<const LayerSummary> stated, std::span<const Row> rows,
                    std::span<const Refusal> refusals, Findings& findings) {
  Manifest manifest;
  manifest.layers = {stated.begin(), stated.end()};
  auto next = refusals.begin();
  Accounts accounts(
      scene, manifest, [&] { return next == refusals.end() ? std::nullopt : std::optional(SceneRefusal{*next++}); },
      findings);
  for (const Row& row : rows) accounts.add(row, 0);
  accounts.finish();
}

}  // namespace strew::verify
