#include "host/verify/accounts.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace strew::verify {
namespace {

struct Account {
  std::uint64_t placed = 0;
  std::uint64_t relaxed = 0;
  std::uint64_t refused = 0;
  std::map<std::string, std::uint64_t> reasons;
  std::map<std::int32_t, AssetCount> assets;
  std::vector<std::uint64_t> ids;
};

template <typename Item>
bool in_order(std::span<const Item> items) {
  return std::ranges::is_sorted(items, {}, [](const Item& item) { return std::pair(+item.layer, +item.id); });
}

bool is_reason(const std::string& name) {
  constexpr std::array kReasons{"zone", "excluded", "obstacle", "within", "keep_away", "collision", "spacing"};
  return std::ranges::find(kReasons, name) != kReasons.end();
}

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

bool meets_request(const model::Layer& layer, Account& account) {
  if (layer.request == model::Request::kFill) return account.refused == 0;
  if (layer.request == model::Request::kDensity) return true;
  const std::uint64_t requested = account.placed + account.refused;
  double total = 0;
  for (const model::Weight& used : layer.assets) total += used.weight;
  const bool mix_is_kept = std::ranges::all_of(layer.assets, [&](const model::Weight& used) {
    const auto found = static_cast<double>(account.assets[static_cast<std::int32_t>(used.asset)].requested);
    return std::abs(found - static_cast<double>(requested) * used.weight / total) < 1;
  });
  return mix_is_kept && requested >= layer.count.least * layer.areas.size() &&
         requested <= layer.count.most * layer.areas.size();
}

}  // namespace

void check_accounts(const model::Scene& scene, std::span<const LayerSummary> stated, std::span<const Row> rows,
                    std::span<const Refusal> refusals, Findings& findings) {
  if (!in_order(rows) || !in_order(refusals))
    findings.add("record", [] { return "rows or refusals are not in order of layer and id"; });
  std::vector<Account> accounts(scene.layers.size());
  for (const Row& row : rows) {
    if (row.layer >= accounts.size()) continue;  // Reported with the poses.
    Account& account = accounts[row.layer];
    ++account.placed;
    account.relaxed += row.relaxed > 0 ? 1U : 0U;
    ++account.assets[+row.asset].placed;
    ++account.assets[+row.asset].requested;
    account.ids.push_back(+row.id);
  }
  for (const Refusal& refusal : refusals) {
    Account& account = accounts[refusal.layer];
    ++account.refused;
    ++account.reasons[std::string(refusal.reason)];
    ++account.assets[refusal.asset].requested;
    account.ids.push_back(refusal.id);
  }

  for (std::size_t i = 0; i < accounts.size(); ++i) {
    const model::Layer& layer = scene.layers[i];
    Account& account = accounts[i];
    const auto report = [&](const char* rule, const char* what) {
      findings.add(rule, [&] {
        return fmt::format("{} ({} placed, {} refused) {}", layer.name, account.placed, account.refused, what);
      });
    };
    std::ranges::sort(account.ids);
    if (std::ranges::adjacent_find(account.ids) != account.ids.end()) report("record", "has an id twice");
    if (!std::ranges::all_of(account.reasons, [](const auto& entry) { return is_reason(entry.first); })) {
      report("record", "has a refusal with no known reason");
    }
    if (stated.size() != accounts.size() || !agrees(scene, layer, account, stated[i]))
      report("count", "differs from the manifest");
    if (!meets_request(layer, account)) report("count", "is not the number or the mix that the scene asks for");
  }
}

}  // namespace strew::verify
