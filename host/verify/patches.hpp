// Cutting stored rows into patches of ground whose rows fit in memory.
#pragma once

#include "host/verify/margins.hpp"
#include "host/verify/row_index.hpp"

namespace strew::verify {

class Patches {
 public:
  /// A patch holds up to `usual` rows. Where its margins alone hold more it may have `max`, and beyond that loading
  /// throws std::runtime_error.
  struct Limits {
    std::uint64_t usual = 0;
    std::uint64_t max = 0;
  };

  /// The checker, the rows and the index must outlive the patches.
  Patches(const Checker& checker, const StoredRows& stored, const RowIndex& row_index, Limits limits)
      : checker_(&checker), stored_(&stored), row_index_(&row_index), limits_(limits) {}

  /// Calls `visit(core)` for each patch, while `rows()` holds it. Every pivot is in exactly one core.
  void for_each(const Margins& margins, const std::function<void(const Window&)>& visit);

  /// False if loading stopped, since the patch should be halved.
  bool load(const Window& core, const Margins& margins);

  /// The readable rows in the core and its margins, in the file's order.
  RowSet& rows() { return rows_; }

  std::uint64_t max_held() const { return max_held_; }

 private:
  std::vector<std::size_t> runs_near(const model::Bounds& core, const Margins& margins) const;
  RowSet rows_near(std::size_t run, const model::Bounds& core, const Margins& margins) const;

  const Checker* checker_;
  const StoredRows* stored_;
  const RowIndex* row_index_;
  Limits limits_;
  RowSet rows_;
  std::uint64_t max_held_ = 0;
};

}  // namespace strew::verify
