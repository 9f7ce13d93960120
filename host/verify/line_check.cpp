#include "host/verify/line_check.hpp"

#include <numbers>

#include "host/model/degrees.hpp"
#include "host/model/offset_lines.hpp"
#include "host/verify/facing_check.hpp"
#include "host/verify/poses.hpp"

namespace strew::verify {
namespace {

/// One way to read where a pivot stands: square to a leg, or about a corner.
struct Bearing {
  const model::Guide* guide;
  Point way;       // The guide's direction there.
  double to_left;  // From the guide's axis to the pivot.
  double radius;   // From the point about which `way` turns, or `kUnlimited` if it does not.
  bool is_reversed;
  bool is_about_corner = false;
};

class LineCheck {
 public:
  LineCheck(const World& world, const Placed& object, const model::AlongRequest& along)
      : world_(&world),
        object_(&object),
        along_(&along),
        indexed_(&world.requests[object.row->layer]),
        furthest_(along.distance + along.row_step * (along.rows - 1)),
        // The placer stands a little clear of the distance, so that rounding and snapping never bring an object nearer.
        give_(along.jitter + world.skin / 10 + 2e-6 + 2 * along.shape.slack +
              1e-5 * (furthest_ + object.footprint.reach)) {}

  /// True if `test(bearing, on_left)` accepts a bearing that has the object on a right side and in one of the rows.
  template <typename Test>
  bool any_place(Test test) const {
    return any_bearing([&](const Bearing& bearing) {
      return std::ranges::any_of(std::array{true, false}, [&](bool on_left) {
        return model::has_row_on(*bearing.guide, along_->side, on_left) && is_in_a_row(bearing, on_left) &&
               test(bearing, on_left);
      });
    });
  }

  bool is_turned(const Bearing& bearing, bool on_left) const {
    constexpr double kDegrees = 180 / std::numbers::pi;
    const Point outwards = model::left_of(bearing.way) * (on_left ? 1 : -1);
    const Point front = along_->turn == model::Turn::kForward ? bearing.way * (bearing.is_reversed ? -1 : 1)
                        : along_->turn == model::Turn::kAway  ? outwards
                                                              : outwards * -1;
    const double moved = along_->jitter + world_->tolerance(*object_) + 2e-7;
    const double swing = moved < bearing.radius ? std::asin(moved / bearing.radius) * kDegrees : 180;
    return yaw_fits(*world_, *object_, degrees_of(front), 10 * kYawTolerance + swing);
  }

  bool is_at_a_station() const {
    const model::Tracks& tracks = along_->tracks;
    const Point at = object_->footprint.at;
    const auto is_at = [&](std::size_t station) {
      bool found = false;
      for_each_stretch(tracks, tracks.stations[station], [&](const model::Curve& stretch) {
        const model::Nearest nearest = model::nearest_on(stretch, at);
        found =
            found || (nearest.distance <= tracks.push + give_ && std::abs(dot(at - nearest.at, nearest.way)) <= give_);
      });
      return found;
    };
    if (world_->reading.foreign) return indexed_->sites.any(bounds_about(at, tracks.push + give_), is_at);
    return object_->row->id < tracks.stations.size() && is_at(object_->row->id);
  }

 private:
  template <typename Test>
  bool any_leg(double reach, Test test) const {
    return indexed_->leg_index.any(bounds_about(object_->footprint.at, reach), [&](std::size_t i) {
      const model::Guide& guide = indexed_->guides[indexed_->legs[i].first];
      return test(guide, indexed_->legs[i].second);
    });
  }

  template <typename Test>
  bool any_bearing(Test test) const {
    const Point at = object_->footprint.at;
    return any_leg(furthest_ + along_->tracks.push + give_, [&](const model::Guide& guide, std::size_t leg) {
      const auto& [curve, is_reversed] = guide.legs[leg];
      const model::Nearest foot = model::nearest_on(curve, at);
      const double radius = curve.curvature != 0 ? length(at - model::centre_of(curve)) : model::kUnlimited;
      if (guide.kind != model::Guide::Kind::kPoint && std::abs(dot(at - foot.at, foot.way)) <= give_ &&
          test(Bearing{&guide, foot.way, cross(foot.way, at - foot.at), radius, is_reversed}))
        return true;
      if (leg + 1 == guide.legs.size() && !guide.is_closed) return false;
      // Under a `gap`, a pivot that lies outside its own footprint may be across the corner from it.
      return any_about_corner(guide, leg, 1, test) || (along_->is_gap && any_about_corner(guide, leg, -1, test));
    });
  }

  /// The offset line goes round the outer side of the corner at the leg's end. `sense` is -1 for a pivot across it.
  template <typename Test>
  bool any_about_corner(const model::Guide& guide, std::size_t leg, double sense, Test& test) const {
    const auto& [curve, is_reversed] = guide.legs[leg];
    const model::Curve end = model::part_of(curve, curve.length, curve.length);
    const Point next = guide.legs[(leg + 1) % guide.legs.size()].curve.way;
    const Point out = (object_->footprint.at - end.from) * sense;
    const double side = cross(end.way, next) < 0 ? 1 : -1;
    const bool in_wedge =
        dot(out, end.way) >= -give_ && dot(out, next) <= give_ && side * cross(end.way + next, out) >= -2 * give_;
    const model::Curve spoke = model::segment_between({}, out);
    return (in_wedge || guide.kind == model::Guide::Kind::kPoint) &&
           test(Bearing{&guide, model::left_of(spoke.way) * -side, sense * side * spoke.length, spoke.length,
                        is_reversed, true});
  }

  /// What the layer's distance is measured to. A `gap` is kept before the object leans.
  Footprint measured() const {
    Footprint footprint = object_->footprint;
    if (!along_->is_gap) return footprint.pivot();
    if (!footprint.is_tilted()) return footprint;
    footprint.x_axis = model::direction_at(yaw_in(*world_, *object_)) * static_cast<double>(object_->row->scale);
    footprint.y_axis = model::left_of(footprint.x_axis);
    footprint.z_axis = {};
    footprint.reach = footprint.plan->reach() * static_cast<double>(object_->row->scale);
    return footprint;
  }

  /// True if an edge of the shape is closer than `distance`. Inside a polygon or a circle, only its own edges count.
  bool has_edge_within(const model::Guide& own, bool is_inside, double distance) const {
    const Footprint footprint = measured();
    return any_leg(footprint.reach + distance, [&](const model::Guide& guide, std::size_t leg) {
      if (is_inside && guide.part != own.part) return false;
      const model::Curve& curve = guide.legs[leg].curve;
      if (guide.kind != model::Guide::Kind::kCircle)
        return closer_than(footprint, {curve.from, model::point_on(curve, curve.length), guide.half_width}, distance);
      const model::Capsule disc{model::centre_of(curve), model::centre_of(curve), 1 / curve.curvature};
      return is_inside ? !holds(disc, footprint, distance) : closer_than(footprint, disc, distance);
    });
  }

  bool is_in_a_row(const Bearing& bearing, bool on_left) const {
    const bool is_centred = along_->side == model::LineSide::kCenter;
    const bool is_inside = model::is_within(*bearing.guide, on_left);
    const double from_edge = bearing.to_left * (on_left ? 1 : -1) - (is_centred ? 0 : bearing.guide->half_width);
    for (std::uint32_t row = 0; row < along_->rows; ++row) {
      const double distance = along_->distance + row * along_->row_step;
      if (std::abs(from_edge - distance) > along_->tracks.push + give_) continue;
      if (is_centred || (along_->is_gap && !world_->reading.has_yaw && !object_->footprint.is_round())) return true;
      // The footprint is on the right side too, unless it has a corner to reach past.
      const Point middle = measured().middle() - object_->footprint.at;
      if (!bearing.is_about_corner && from_edge + cross(bearing.way, middle) * (on_left ? 1 : -1) < -give_) continue;
      const bool is_clear =
          distance < give_ + world_->skin || !has_edge_within(*bearing.guide, is_inside, distance - give_);
      if (is_clear && (!along_->is_gap || has_edge_within(*bearing.guide, is_inside, distance + give_))) return true;
    }
    return false;
  }

  const World* world_;
  const Placed* object_;
  const model::AlongRequest* along_;
  const IndexedRequest* indexed_;
  double furthest_;  // The last row's distance.
  double give_;
};

}  // namespace

bool is_on_its_line(const World& world, const Placed& object, const model::AlongRequest& along) {
  const LineCheck check(world, object, along);
  return (!along.has_stations() || check.is_at_a_station()) &&
         check.any_place([](const Bearing& /*bearing*/, bool /*on_left*/) { return true; });
}

bool turns_with_its_line(const World& world, const Placed& object, const model::AlongRequest& along) {
  const LineCheck check(world, object, along);
  bool has_place = false;
  return check.any_place([&](const Bearing& bearing, bool on_left) {
    has_place = true;
    return check.is_turned(bearing, on_left);
  }) || !has_place;
}

}  // namespace strew::verify
