#include "host/verify/stored_rows.hpp"

#include "host/base/memory.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/verify/facing_check.hpp"
#include "host/verify/patches.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

/// Larger patches are no faster, unless they save passes over scattered rows.
constexpr model::Range<std::uint64_t> kPatchRows{1024, 1 << 20};

std::uint64_t bytes_per_row(const model::Scene& scene) {
  constexpr std::uint64_t kIndexes =
      160;  // A row's entries in an index and among its siblings, and what the heap wastes.
  constexpr std::uint64_t kSpaceIndex = 120;  // While it is built.
  const bool any_faces =
      std::ranges::any_of(scene.layers, [](const model::Layer& layer) { return layer_faced(layer).has_value(); });
  return sizeof(Row) + 2 * sizeof(float) * attribute_names(scene).size() + sizeof(Placed) + kIndexes +
         (any_faces ? sizeof(FacingCheck) : 0) +
         (std::ranges::any_of(scene.layers, &model::Layer::is_free) ? kSpaceIndex : 0);
}

class PatchChecks {
 public:
  PatchChecks(const Checker& checker, const RowIndex& row_index, Patches& patches, Scope scope)
      : checker_(&checker), row_index_(&row_index), patches_(&patches), scope_(std::move(scope)) {
    scope_.placed = row_index.placed;
    for (const model::Layer& layer : checker.scene().layers) {
      const std::optional<std::size_t> faced = layer_faced(layer);
      if (!faced || targets_.contains(*faced)) continue;
      Target& target = targets_[*faced];
      target.margins = margins_for_layer(checker.scene(), row_index.reaches, *faced);
      patches.for_each(target.margins, [&](const Window& core) { target.cores.push_back(core); });
    }
  }

  void run(Findings& findings) {
    patches_->for_each(margins_for_rules(checker_->scene(), row_index_->reaches), [&](const Window& core) {
      for (auto& [layer, facing_checks] : check_all_but_facing(core, findings)) {
        follow(facing_checks, targets_.at(layer), core);
        const World empty = checker_->without_rows(scope_);
        for (const FacingCheck& facing_check : facing_checks) facing_check.judge(empty, findings);
      }
    });
  }

 private:
  /// A layer that others turn to, in patches of its own.
  struct Target {
    Margins margins;
    std::vector<Window> cores;
  };

  /// Returns the facing checks, by the layer that they search.
  std::map<std::size_t, std::vector<FacingCheck>> check_all_but_facing(const Window& core, Findings& findings) {
    Scope scope = scope_;
    scope.core = core;
    const World world = checker_->index(patches_->rows(), scope);
    checker_->check(world, findings);
    std::map<std::size_t, std::vector<FacingCheck>> facing_checks;
    for (std::size_t i = 0; i < world.layers.size(); ++i) {
      const std::optional<std::size_t> target = layer_faced(world.scene->layers[i]);
      if (!target) continue;
      std::vector<FacingCheck>& found = facing_checks[*target];
      found.reserve(found.size() + world.layers[i].objects.size());
      for (const Placed& object : world.layers[i].objects) {
        if (const std::optional<FacingCheck> facing_check = FacingCheck::of(world, object);
            facing_check && world.is_checked(*object.row))
          found.push_back(*facing_check);
      }
    }
    return facing_checks;
  }

  /// The nearest patches come first, so that the rest are seldom read.
  void follow(std::vector<FacingCheck>& facing_checks, Target& target, const Window& from) {
    std::ranges::sort(target.cores, {}, [&](const Window& core) {
      return length(Point{std::max({core.xmin - from.xmax, from.xmin - core.xmax, 0.0}),
                          std::max({core.ymin - from.ymax, from.ymin - core.ymax, 0.0})});
    });
    const double skin = checker_->without_rows(scope_).skin;
    for (const Window& core : target.cores) {
      if (std::ranges::none_of(facing_checks,
                               [&](const FacingCheck& facing_check) { return facing_check.reaches(core, skin); }))
        continue;
      patches_->load(core, target.margins);
      const World world = checker_->index(patches_->rows(), scope_);
      parallel_chunks(facing_checks.size(), 2048, [&](std::size_t begin, std::size_t end) {
        for (FacingCheck& facing_check : std::span(facing_checks).subspan(begin, end - begin)) {
          if (facing_check.reaches(core, skin)) facing_check.search_in(world);
        }
      });
    }
  }

  const Checker* checker_;
  const RowIndex* row_index_;
  Patches* patches_;
  Scope scope_;
  std::map<std::size_t, Target> targets_;
};

}  // namespace

std::uint64_t rows_at_once(const model::Scene& scene, std::uint64_t memory) {
  return std::clamp(memory / bytes_per_row(scene), kPatchRows.min, kPatchRows.max);
}

void check_stored_rows(const Checker& checker, const StoredRows& rows, const Scope& scope, std::uint64_t memory,
                       Findings& findings) {
  const std::uint64_t row_bytes = bytes_per_row(checker.scene());
  const std::uint64_t usual = rows_at_once(checker.scene(), memory);
  std::uint64_t held = rows.size;
  if (rows.size <= usual) {
    checker.check_whole(rows.read(0, rows.size), scope, findings);
  } else {
    const RowIndex row_index(checker, rows, scope, findings);
    const std::uint64_t limit = std::max(usual, std::min(row_index.scattered() / 4, memory / row_bytes));
    Patches patches(checker, rows, row_index, {limit, std::max(limit, memory_budget(0) / row_bytes)});
    PatchChecks(checker, row_index, patches, scope).run(findings);
    held = patches.max_held();
  }
  if (held * row_bytes > memory) findings.note("checking needed more memory than was allowed, and took it");
}

}  // namespace strew::verify
