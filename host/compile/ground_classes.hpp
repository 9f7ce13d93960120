// What the ground constraints make of a whole square, told from bounds on its sheets.
#pragma once

#include <span>

#include "host/compile/sheets.hpp"

namespace strew::compile {

/// What holds for every draw in a square.
struct GroundClass {
  std::uint16_t tests = rules::CellClass::kTestFloor | rules::CellClass::kTestGround | rules::CellClass::kTestLimits;
  rules::Reason broken = rules::Reason::kNone;  // Every draw breaks this rule or an earlier one.
  float lean = 0;                               // No draw leans more.
  bool settled = false;                         // Smaller squares would tell nothing more that is of use.
};

/// A fill's cover masks go by how far the objects about each one can lean.
inline bool wants_leans(const rules::Layer& layer) {
  return layer.extremes.lean_affects_pairs && layer.slots.request == rules::Request::kFill;
}

/// Each thread needs its own classifier.
class GroundClassifier {
 public:
  /// Classifies for footprints up to `radius` when upright. `smallest_effort` is the most faces or pixels worth reading
  /// for one of the smallest squares.
  GroundClassifier(const rules::Layer& layer, float radius, double smallest_effort);

  /// `tests` are the tests that a larger square has left. `floors` has an entry for each level number, or is empty.
  GroundClass classify(const Box& square, bool smallest, std::uint16_t tests, std::span<rules::FloorClass> floors);

  /// The most that the layer's objects can lean, on any ground.
  float max_lean() const { return lean_at(rules::kInfinity); }

 private:
  float lean_at(double steepness) const;
  void find_sheets(const Box& box, bool smallest, bool measure, std::vector<Sheet>& sheets);
  bool stack_is_constant(std::span<const Sheet> sheets) const;
  bool choose_sheets(const Box& square);
  bool breaks_limits(const Sheet& sheet, const Box& square) const;
  bool keeps_limits(const Sheet& sheet) const;
  const Sheet* wider(const Sheet& sheet) const;
  bool is_plain(const Sheet& sheet, const Box& around, double radius, float lean) const;
  bool is_even(const Sheet* sheet) const;
  bool fill_floors(bool constant, double radius, std::span<rules::FloorClass> floors) const;

  const rules::Layer* layer_;
  float radius_;
  double smallest_effort_;
  bool has_limits_;  // The layer limits slope or altitude.
  SheetFinder finder_;
  std::vector<Sheet> under_;          // The sheets under the square's pivots.
  std::vector<Sheet> around_;         // The sheets as far from those pivots as any rule reads.
  std::vector<const Sheet*> chosen_;  // Among `under_`: by level number, and null if absent; or all that may be taken.
};

}  // namespace strew::compile
