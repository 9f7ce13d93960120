// The quick answers that a parent's shelves give for a child: its floor, and whether it surely has room or surely none.
#pragma once

#include "kernels/rules/support_floors.hpp"

namespace strew::rules {

/// `level: lowest` takes no floor above this height of a parent's own, so that nothing stands on the rim of a crate.
STREW_HOST_DEVICE double top_of_bottom(const Solid& solid, double skin) {
  return solid.shelves.empty() ? kInfinity : solid.shelves[0].z + kSkinsInAStep * skin;
}

/// Where a draw falls in the plan of an upright parent that is a mesh.
STREW_HOST_DEVICE Vec<double> point_over_floors(const Layer& layer, const Solid& parent, Words words) {
  const PlanRect& rect = layer.ground_constraints.choice.pick == Pick::kLowest ? parent.bottom : parent.floors;
  return {rect.low.x + (rect.high.x - rect.low.x) * fraction_of(words.b),
          rect.low.y + (rect.high.y - rect.low.y) * fraction_of(words.c)};
}

/// The shelves of a slot's support, as a child at one point meets them. A support that leans has none.
class ShelvesAbout {
 public:
  STREW_HOST_DEVICE ShelvesAbout(const Layer& layer, const Slot& slot, Position at)
      : layer_(&layer),
        slot_(&slot),
        parent_(&layer.slots.supports[slot.anchor]),
        solid_(&layer.footprints.solids[parent_->body.footprint]),
        scale_(static_cast<double>(parent_->body.scale)),
        per_scale_(1 / scale_),
        way_(convert<double>(parent_->body.facing) * per_scale_),
        pivot_(own(to_units<double>(at - parent_->body.at))) {}

  /// Moves the child to where `point_over_floors` puts it.
  STREW_HOST_DEVICE void aim(Words words) { pivot_ = point_over_floors(*layer_, *solid_, words); }

  STREW_HOST_DEVICE double z_of(const Shelf& shelf) const { return parent_->z + shelf.z * scale_; }
  STREW_HOST_DEVICE bool is_beyond_floors() const { return parent_->body.upright() && !solid_->floors.holds(pivot_); }

  /// The shelf that is the child's floor, if that is plain to see with `room` to spare. Else null.
  STREW_HOST_DEVICE const Shelf* picked(double room = 0) const {
    const Pick pick = layer_->ground_constraints.choice.pick;
    return find(room, [&](const Shelf& shelf) {
      if (pick == Pick::kLowest) return shelf.is_lowest && &shelf == solid_->shelves.data;
      if (pick == Pick::kNumbered) return false;
      return layer_->slots.request == Request::kOnTop ? shelf.headroom == kInfinity
                                                      : z_of(shelf) == layer_->slots.anchors[slot_->anchor].body.ground;
    });
  }

  /// The shelf that an upright child stands on, or null.
  STREW_HOST_DEVICE const Shelf* under(const Body& child) const {
    return child.upright() ? find(0, [&](const Shelf& shelf) { return z_of(shelf) == child.ground; }) : nullptr;
  }

  STREW_HOST_DEVICE bool holds_feet(const PlanRect& rect, const Body& child, double margin = 0) const {
    const Array<Vec3<float>, Solid::kFeet>& feet = layer_->footprints.solids[child.footprint].feet;
    const Array<Vec<float>, Solid::kFeet> points{{feet[0].plan(), feet[1].plan(), feet[2].plan(), feet[3].plan()}};
    return holds(rect, child, {points.items, Solid::kFeet}, margin);
  }

  /// True if the shelf holds the whole prism of an upright child, and its margin.
  STREW_HOST_DEVICE bool has_room_for(const Shelf& shelf, const Body& child, double clearance) const {
    const auto size =
        static_cast<double>(outer_radius(layer_->footprints, child) + outer_radius(layer_->footprints, parent_->body));
    return layer_->footprints.list[child.footprint].form != Form::kHalfDisc &&
           1.0001 * (height_of(child) + max(clearance, 0.0)) < shelf.headroom * scale_ &&
           holds_footprint(shelf.clear, child,
                           with_slack(static_cast<double>(layer_->static_constraints.margin), size));
  }

  /// True if an upright child on the shelf reaches more than `room` into its fence, or beyond what has to bear it.
  STREW_HOST_DEVICE bool has_no_room_for(const Shelf& shelf, const Body& child, double room = 0) const {
    if (is_fenced(shelf, child)) return !holds_footprint(shelf.whole, child, -room - layer_->ground.skin * scale_);
    if (layer_->posing.rests && !holds_feet(shelf.whole, child, -room)) return true;
    return (layer_->posing.rests || !layer_->static_constraints.pivot_only) &&
           !holds_footprint(solid_->floors, child, -room);
  }

  /// True if that is so at any yaw, because of the disc within the child's footprint and a fence.
  STREW_HOST_DEVICE bool is_too_near_fence(const Shelf& shelf, const Body& child, double room) const {
    const auto inner = static_cast<double>(layer_->footprints.list[child.footprint].inner * child.scale);
    return is_fenced(shelf, child) && !shelf.whole.holds(pivot_, (inner - room) * per_scale_ - layer_->ground.skin);
  }

 private:
  STREW_HOST_DEVICE bool is_fenced(const Shelf& shelf, const Body& child) const {
    return height_of(child) <= shelf.fence * scale_;
  }
  STREW_HOST_DEVICE Vec<double> own(Vec<double> offset) const { return {dot(way_, offset), cross(way_, offset)}; }

  template <typename Wanted>
  STREW_HOST_DEVICE const Shelf* find(double room, Wanted wanted) const {
    if (!parent_->body.upright()) return nullptr;
    for (const Shelf& shelf : solid_->shelves) {
      if (shelf.clear.holds(pivot_, room * per_scale_) && wanted(shelf)) return &shelf;
    }
    return nullptr;
  }

  STREW_HOST_DEVICE double height_of(const Body& child) const {
    const Footprint& footprint = layer_->footprints.list[child.footprint];
    return (footprint.top - footprint.bottom) * static_cast<double>(child.scale);
  }

  /// True if the rectangle holds these points of the child's own plan, and `margin` about them.
  STREW_HOST_DEVICE bool holds(const PlanRect& rect, const Body& child, Span<Vec<float>> points, double margin) const {
    const Vec<float> x_axis = convert<float>(own(convert<double>(child.facing * child.scale)));
    Vec<float> low = x_axis * points[0].x + left_of(x_axis) * points[0].y;
    Vec<float> high = low;
    for (std::uint32_t i = 1; i < points.size; ++i) {
      const Vec<float> offset = x_axis * points[i].x + left_of(x_axis) * points[i].y;
      low = {quick_min(low.x, offset.x), quick_min(low.y, offset.y)};
      high = {quick_max(high.x, offset.x), quick_max(high.y, offset.y)};
    }
    return PlanRect{rect.low - convert<double>(low), rect.high - convert<double>(high)}.holds(pivot_,
                                                                                              margin * per_scale_);
  }

  /// A half disc counts as its flat side.
  STREW_HOST_DEVICE bool holds_footprint(const PlanRect& rect, const Body& child, double margin) const {
    const Footprint& footprint = layer_->footprints.list[child.footprint];
    if (footprint.form != Form::kRound) return holds(rect, child, corners_of(layer_->footprints, footprint), margin);
    return rect.holds(pivot_, (margin + static_cast<double>(footprint.outer * child.scale)) * per_scale_);
  }

  const Layer* layer_;
  const Slot* slot_;
  const Anchor* parent_;
  const Solid* solid_;
  double scale_;
  double per_scale_;
  Vec<double> way_;
  Vec<double> pivot_;
};

}  // namespace strew::rules
