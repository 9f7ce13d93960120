#pragma once

#include "host/solve/placer.hpp"

namespace strew::world {

/// Holds every tick that a window does.
Box box_of(const std::optional<Window>& window);

/// A solved piece of a layer on its way out: only what belongs to its tile and the window. Its rows are made where its
/// placements are.
class Part {
 public:
  /// `tile` holds the roots of its slots.
  Part(const compile::ScenePlan& plan, std::size_t index, Solved solved, const Box& tile,
       const std::optional<Window>& window);

  const Solved& solved() const { return solved_; }
  bool is_on_device() const { return solved_.on_device != nullptr; }

  /// What is left to take.
  std::size_t placements() const { return placements_.count; }
  std::size_t size() const { return placements_.count + refusals_.count; }

  /// Replaces `rows` and `refusals` with up to `max` each of what is left, and `attributes` with the rows' own in the
  /// scene's columns. A GPU that has no room for so many rows makes fewer.
  void take(std::size_t max, std::vector<Row>& rows, std::vector<float>& attributes, std::vector<Refusal>& refusals);

  /// Takes up to `max` rows of a part that `is_on_device`, and leaves them there. Takes none if it throws.
  std::pair<DeviceRows, RowCounts> take_on_device(std::size_t max);

 private:
  rules::Selection selection_of(const Box& tile, const std::optional<Window>& window) const;
  void keep_only(const rules::Selection& selection);
  void make_rows(PlacementRange range, std::vector<Row>& rows, std::vector<float>& attributes);

  const compile::ScenePlan* plan_;
  std::uint16_t index_;
  Solved solved_;
  rules::RowFormat format_;
  std::vector<std::int32_t> sources_;  // The layer's `attribute_sources`.
  std::size_t max_rows_ = SIZE_MAX;    // Lowered when the GPU runs out of memory.
  PlacementRange placements_;
  PlacementRange refusals_;
  std::vector<RefusedObject> described_;  // The refusals of a part that was on the device.
};

}  // namespace strew::world
