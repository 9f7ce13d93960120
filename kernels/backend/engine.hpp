// The interface of an engine: a parallel way to place one layer, which the host's resolver drives.
//
// The *reference loop* defines the result: in each round, every open slot throws one dart, and the candidates are taken
// in order and placed if they keep every rule. Each engine must give exactly that result.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/backend/tuning.hpp"
#include "kernels/core/page_buffer.hpp"
#include "kernels/rules/pose.hpp"

namespace strew {

/// The compact result. Everything else in a row follows from the slot and the draw.
struct Placement {
  rules::Position at;
  std::uint32_t slot = 0;
  std::uint32_t draw = 0;  // The final draw of the attempt that placed the slot.

  std::uint32_t attempt() const { return rules::attempt_of(draw); }
};

struct RefusedSlot {
  std::uint32_t slot = 0;
  rules::Reason reason = rules::Reason::kNone;
};

/// A placed layer. Both lists are in order of slot.
struct Outcome {
  PageBuffer<Placement> placements;
  std::vector<RefusedSlot> refusals;
  std::string_view engine{};  // The engine's name, for the manifest. Static text.
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The engine's name, for the manifest. Static text.
  virtual std::string_view name() const = 0;

  /// How many slots may yet be placed.
  virtual std::uint32_t open_slots() const = 0;

  /// Runs one round, as the reference loop would, and returns how many objects it placed.
  virtual std::uint32_t run_round(std::uint32_t attempt) = 0;

  /// How many rounds are done, for an engine whose `run_round` goes on through later ones.
  virtual std::uint32_t rounds_run() const { return 0; }

  /// A round that places fewer objects than this is not worth its fixed cost. 0: the engine runs all rounds itself, the
  /// relaxed ones too.
  virtual std::uint32_t smallest_worthwhile_round() const = 0;

  /// The open slots' candidates, over `attempts` attempts from `first`, that keep every rule against what is placed
  /// now, in any order. Nothing if there are too many to hold, which never happens for a single attempt. Slots times
  /// attempts must fit 32 bits.
  virtual std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t first, std::uint32_t attempts) = 0;

  /// Places candidates that the resolver has ordered and tested against each other.
  virtual void commit(std::span<const rules::DrawnCandidate> winners) = 0;

  /// Ends the placing, once the budget is spent or no slot is open. The result may still be on the device.
  virtual void finish() = 0;

  virtual Outcome take_outcome() = 0;
};

}  // namespace strew
