#include "host/compile/fine_classes.hpp"

#include <algorithm>

namespace strew::compile {
namespace {

using rules::PartMarks;

bool context_is_kept_far_from_landmarks(const rules::Layer& layer) {
  const rules::ContextRule& rule = layer.ground_constraints.context;
  return (rule.require | rule.avoid) != 0 && (rule.require & ~rules::kOpenField) == 0 &&
         (rule.avoid & (rules::kOpenField | rules::kElevated)) == 0 &&
         std::ranges::all_of(layer.ground.surfaces,
                             [](const rules::Surface& one) { return one.classes.flags.empty(); });
}

}  // namespace

std::uint16_t tests_for_parts(const rules::Layer& layer, bool own_zones) {
  std::uint16_t tests = 0;
  std::uint16_t within = 0;  // Late rules share a bit.
  for (std::uint32_t i = 0; i < layer.static_constraints.proximities.size; ++i)
    (layer.static_constraints.proximities[i].reason == rules::Reason::kWithin ? within : tests) |=
        rules::CellClass::proximity_test(i);
  tests &= static_cast<std::uint16_t>(~within);
  // A zone of few sides is as quickly tested in full.
  const auto has_many_sides = [](const rules::Zone& zone) { return !zone.outline.strokes.entrances.squares.empty(); };
  if (own_zones && std::ranges::any_of(layer.static_constraints.zones, has_many_sides))
    tests |= rules::CellClass::kTestZone;
  const rules::GroundConstraints& asked = layer.ground_constraints;
  if (context_is_kept_far_from_landmarks(layer) && !asked.reach.applies && !asked.in_sight)
    tests |= rules::CellClass::kTestContext;
  return tests;
}

std::uint64_t FineClassifier::near_landmark(const Square& square) const {
  const rules::ContextRule& rule = layer_->ground_constraints.context;
  const rules::Region& landmarks = layer_->ground.landmarks;
  PartMarks marks(square, side_, static_cast<float>(rule.radius) + landmarks.slack);
  const auto matters = [&](std::uint32_t owner) {
    return (landmarks.owners[owner].tags & (rule.require | rule.avoid)) != 0;
  };
  if (!marks.add_strokes(landmarks, matters)) marks.add_interior(landmarks, matters);
  return marks.marked();
}

std::uint64_t FineClassifier::near_zone_edge(const rules::Region& outlines, const Square& square) const {
  const rules::StaticConstraints& static_constraints = layer_->static_constraints;
  PartMarks edge(square, side_,
                 static_constraints.margin + (static_constraints.pivot_only ? 0 : square.radius) + outlines.slack +
                     std::abs(static_constraints.tolerance.excess));
  if (edge.add_strokes(outlines)) return edge.marked();
  PartMarks inside(square, side_, 0);
  inside.add_interior(outlines);
  return edge.marked() | ~inside.surely_marked();
}

}  // namespace strew::compile
