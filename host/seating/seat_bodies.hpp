#pragma once

#include "host/compile/layer_plan.hpp"
#include "host/seating/bodies.hpp"
#include "kernels/backend/engine.hpp"

namespace strew::seating {

/// Tries guests' own assets on a layer's seats, by the shared rules. It runs on the host and reads no cell class, so
/// its answers are the same after any back end.
class SeatBodies final : public Bodies {
 public:
  /// `placed` is by seat, and null for a blocked one. `assets` are by kind, and start with -1.
  SeatBodies(const compile::LayerPlan& plan, std::span<const Placement* const> placed,
             std::span<const std::int32_t> assets);

  bool fits(Sitter sitter) override;
  bool clash(Sitter a, Sitter b) override;
  std::vector<Index> near(Index seat) const override;

  rules::Pose pose_of(Sitter sitter);

 private:
  using Cell = std::pair<std::int64_t, std::int64_t>;

  Cell cell_of(Index seat) const;
  bool are_within(Index a, Index b, double distance) const;

  rules::Layer layer_;
  std::vector<rules::Site> sites_;  ///< The layer's. `pose_of` lends one of them an asset for a moment.
  std::span<const Placement* const> placed_;
  std::span<const std::int32_t> assets_;
  std::vector<double> radii_;                    ///< By kind, a bound on the personal radius.
  double reach_ = 0;                             ///< Sitters who are further apart never clash.
  std::vector<std::pair<Cell, Index>> by_cell_;  ///< The seats, sorted by squares of side `reach_`.
};

}  // namespace strew::seating
