// What the rules of the ground make of a whole square, told from bounds on its sheets.
#pragma once

#include <span>

#include "host/compile/sheets.hpp"

namespace strew::compile {

/// For every draw in a square.
struct GroundClass {
  std::uint16_t looks = rules::CellClass::kTestFloor | rules::CellClass::kTestGround | rules::CellClass::kTestLimits;
  rules::Reason broken = rules::Reason::kNone;  // This rule or an earlier one.
  float lean = 0;                               // The most.
  bool settled = false;                         // Smaller squares would tell nothing more that is of use.
};

/// A fill's cover masks go by how far the objects about each one can lean.
inline bool wants_leans(const rules::Layer& layer) {
  return layer.extremes.lean_affects_pairs && layer.slots.request == rules::Request::kFill;
}

/// A thread's own.
class GroundClassifier {
 public:
  /// For footprints up to `radius` when upright. `smallest_effort` is the most faces or pixels worth reading for one of
  /// the smallest squares.
  GroundClassifier(const rules::Layer& layer, float radius, double smallest_effort);

  /// `looks` are those that a larger square has left. `floors` has one for each level number, or is empty.
  GroundClass classify(const Box& square, bool smallest, std::uint16_t looks, std::span<rules::FloorClass> floors);

  /// On any ground at all.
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
  bool has_limits_;  // On slope or altitude.
  SheetFinder finder_;
  std::vector<Sheet> under_;          // The pivots.
  std::vector<Sheet> around_;         // As far as their rules look.
  std::vector<const Sheet*> chosen_;  // Among `under_`: by level number, and null if absent; or all that may be taken.
};

}  // namespace strew::compile
