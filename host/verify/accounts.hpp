// Checks that nothing was dropped silently: the order and ids of rows and refusals, their reasons, the numbers that the
// scene asks for, and those that the manifest states.
#pragma once

#include <set>
#include <span>

#include "host/report/manifest.hpp"
#include "host/report/seed_index.hpp"
#include "host/verify/findings.hpp"

namespace strew::verify {

struct SceneRefusal {
  Refusal refusal;
  std::uint64_t scene = 0;  // The seed, in a batch.
};

/// What one layer's rows and refusals come to.
struct Account {
  std::uint64_t placed = 0;
  std::uint64_t relaxed = 0;
  std::uint64_t refused = 0;
  std::map<std::string, std::uint64_t> reasons;
  std::map<std::int32_t, AssetCount> assets;
  bool has_an_id_twice = false;

  // Under a `total` with a `count`. The children of one parent follow one another.
  std::int64_t last_parent = -1;
  std::uint64_t of_last_parent = 0;
  std::uint64_t towards_minimums = 0;  // The children that their parents had to have.
};

/// Takes the rows as they are stored, and merges the refusals in, and keeps only counts.
class Accounts {
 public:
  /// Gives one refusal after another, and then none. A reason's text need last only until the next call.
  using NextRefusal = std::function<std::optional<SceneRefusal>()>;

  /// The scene, the manifest and the findings must outlive the accounts.
  Accounts(const model::Scene& scene, const Manifest& manifest, NextRefusal next_refusal, Findings& findings);

  /// `scene` is 0 outside a batch.
  void add(const Row& row, std::uint64_t scene);

  void finish();

 private:
  using Key = std::tuple<std::uint64_t, std::uint16_t, std::uint64_t>;  // The scene's position, layer and id.

  void check_dropped();
  void add_refusals_up_to(const Key& key);
  Account* account_for(const Key& key, Key& last_of_its_kind);
  void close_scene();
  void report(const char* rule, std::size_t layer, const Account& account, bool of_scene, const char* what) const;

  const model::Scene* scene_;
  const Manifest* manifest_;
  NextRefusal next_refusal_;
  Findings* findings_;
  Seeds seeds_;
  SeedIndex index_;
  std::set<std::uint64_t> dropped_;
  std::optional<SceneRefusal> waiting_;
  std::uint64_t open_scene_ = 0;  // Its position among the seeds.
  std::vector<Account> open_;     // By layer, in `open_scene_`.
  std::vector<Account> totals_;
  std::optional<Key> last_;
  Key last_row_;
  Key last_refusal_;
  bool in_order_ = true;
  bool in_batch_ = true;
};

/// Checks the accounts of a whole run in memory.
void check_accounts(const model::Scene& scene, std::span<const LayerSummary> stated, std::span<const Row> rows,
                    std::span<const Refusal> refusals, Findings& findings);

}  // namespace strew::verify
