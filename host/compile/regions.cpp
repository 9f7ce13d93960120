#include "host/compile/regions.hpp"

#include "host/compile/bvh_builder.hpp"
#include "host/compile/trapezoids.hpp"

namespace strew::compile {
namespace {

/// Covers the doubles' rounding at the largest coordinate, where their step is a tick.
constexpr double kMinSlack = 4 / rules::kTicksPerUnit;

rules::Box box_between(double left, double bottom, double right, double top) {
  return {rules::to_ticks({left, bottom}) - rules::Position{2, 2},
          rules::to_ticks({right, top}) + rules::Position{2, 2}};
}

/// The lesser end goes first, so that a ring's winding changes no rounding.
rules::Stroke stroke_of(const model::Capsule& capsule, double pad) {
  const auto [from, to] = std::minmax(capsule.from, capsule.to);
  return {{from.x, from.y}, {to.x, to.y}, capsule.radius + pad};
}

}  // namespace

rules::Box box_of(const model::Bounds& bounds) {
  return box_between(bounds.low.x, bounds.low.y, bounds.high.x, bounds.high.y);
}

rules::Box stroke_box(const rules::Stroke& stroke) {
  const auto [left, right] = std::minmax(stroke.from.x, stroke.to.x);
  const auto [bottom, top] = std::minmax(stroke.from.y, stroke.to.y);
  return box_between(left - stroke.radius, bottom - stroke.radius, right + stroke.radius, top + stroke.radius);
}

rules::Box piece_box(const rules::Trapezoid& piece) {
  return box_between(std::min(piece.bottom_left, piece.top_left), piece.bottom,
                     std::max(piece.bottom_right, piece.top_right), piece.top);
}

float compiled_slack(double slack) { return static_cast<float>(slack + kMinSlack); }

rules::Bvh<rules::Stroke> index_strokes(Arena& arena, const std::vector<rules::Stroke>& strokes) {
  return build_bvh(arena, strokes, stroke_box);
}

RegionBuilder& RegionBuilder::owned_by(const rules::Owner& owner) {
  owners_.push_back(owner);
  return *this;
}

RegionBuilder& RegionBuilder::add(const model::Capsule& capsule, double pad) {
  strokes_.push_back(stroke_of(capsule, pad));
  strokes_.back().owner = static_cast<std::uint32_t>(std::max<std::size_t>(owners_.size(), 1) - 1);
  return *this;
}

RegionBuilder& RegionBuilder::add(const model::Region& region, double pad) {
  for (const model::Polygon& polygon : region.polygons) {
    model::for_each_side(polygon, [&](model::Point from, model::Point to) { add(model::Capsule{from, to}, pad); });
  }
  for (const model::Capsule& capsule : region.capsules) add(capsule, pad);
  for (rules::Trapezoid piece : cut_into_trapezoids(region.polygons)) {
    piece.owner = strokes_.back().owner;
    pieces_.push_back(piece);
  }
  slack_ = std::max(slack_, region.slack);
  return *this;
}

rules::Region RegionBuilder::build(Arena& arena) const {
  return {index_strokes(arena, strokes_), build_bvh(arena, pieces_, piece_box), arena.keep(owners_),
          compiled_slack(slack_)};
}

rules::Zone compile_zone(Arena& arena, const model::Area& area, const RegionBuilder& outline) {
  std::vector<rules::Stroke> round_parts;
  round_parts.reserve(area.round_parts.size());
  for (const model::Capsule& part : area.round_parts) round_parts.push_back(stroke_of(part, 0));
  return {outline.build(arena), build_bvh(arena, round_parts, stroke_box), static_cast<float>(area.bulge)};
}

}  // namespace strew::compile
