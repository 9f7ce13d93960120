#pragma once

#include "host/solve/placer.hpp"

namespace strew::world {

/// Holds every tick that a window does.
Box box_of(const std::optional<Window>& window);

/// A solved piece of a layer on its way out: only what belongs to its tile and the window.
class Part {
 public:
  /// `tile` holds the roots of its slots.
  Part(const compile::ScenePlan& plan, std::size_t index, Solved solved, const Box& tile,
       const std::optional<Window>& window);

  const Solved& solved() const { return solved_; }
  std::size_t placements() const { return placements_.size(); }
  std::size_t size() const { return placements_.size() + refusals_.size(); }

  /// Replaces `rows` and `refusals` with up to `max` each of what is left.
  void take(std::size_t max, std::vector<Row>& rows, std::vector<Refusal>& refusals);

 private:
  void keep_only(const Box& tile, const std::optional<Window>& window);

  const compile::ScenePlan* plan_;
  std::uint16_t index_;
  Solved solved_;
  std::span<Placement> placements_;
  std::span<RefusedSlot> refusals_;
};

}  // namespace strew::world
