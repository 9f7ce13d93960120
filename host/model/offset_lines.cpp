#include "host/model/offset_lines.hpp"

namespace strew::model {
namespace {

/// The sine of the widest angle at which two lines still run together.
constexpr double kParallel = 0.02;

Point end_of(const OffsetLine& line) {
  const Curve& last = line.pieces.back().curve;
  return point_on(last, last.length);
}

/// Joins each run to the one that starts within `give` of its end.
std::vector<OffsetLine> linked(const std::vector<OffsetLine>& runs, double give) {
  constexpr std::size_t kNone = ~std::size_t{0};
  std::vector<Bounds> starts;
  starts.reserve(runs.size());
  for (const OffsetLine& run : runs) starts.push_back(bounds_about(run.pieces[0].curve.from, give));
  const BoundsIndex index(starts);
  std::vector<std::size_t> next(runs.size(), kNone);
  std::vector<bool> follows(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    index.any(bounds_about(end_of(runs[i]), 0), [&](std::size_t other) {
      if (!follows[other]) next[i] = std::min(next[i], other);
      return false;
    });
    if (next[i] != kNone) follows[next[i]] = true;
  }
  std::vector<OffsetLine> lines;
  std::vector<bool> taken(runs.size());
  for (const bool is_closed : {false, true}) {
    for (std::size_t first = 0; first < runs.size(); ++first) {
      if (taken[first] || follows[first] != is_closed) continue;
      OffsetLine& line = lines.emplace_back(OffsetLine{{}, is_closed});
      for (std::size_t i = first; i != kNone && !taken[i]; i = next[i]) {
        taken[i] = true;
        line.pieces.insert(line.pieces.end(), runs[i].pieces.begin(), runs[i].pieces.end());
      }
    }
  }
  return lines;
}

}  // namespace

bool has_row_on(const Guide& guide, LineSide side, bool on_left) {
  if (side == LineSide::kLeft || side == LineSide::kRight) return on_left == (side == LineSide::kLeft);
  return side == LineSide::kBoth || (on_left == guide.inside_is_left.value_or(true)) == (side == LineSide::kInside);
}

OffsetLines::OffsetLines(std::span<const Guide> guides, LineSide side, double seam, double furthest)
    : guides_(guides), side_(side), seam_(seam) {
  std::vector<Bounds> bounds;
  Bounds all = bounds_about({}, 0);
  for (const Guide& guide : guides) {
    Bounds own;
    for (const Leg& leg : guide.legs) {
      legs_.push_back({&leg.curve, &guide});
      own.add(bounds.emplace_back(bounds_of(leg.curve).grown(half_width(guide))));
    }
    all.add(own);
    if (!guide.has_area() || (!areas_.empty() && areas_.back()->part == guide.part)) continue;
    areas_.push_back(&guide);
    area_bounds_.push_back(own);
  }
  leg_index_ = BoundsIndex(bounds);
  area_index_ = BoundsIndex(area_bounds_);
  rounding_ = 1e-9 + 2e-15 * (all.longest_side() + furthest);  // Some ten steps of a double.
}

/// A row inside a polygon takes no notice of lines. Under `side: center`, lines and outlines take none of each other.
bool OffsetLines::heeds(const Job& job, const Guide& other) const {
  return (!job.is_inside && side_ != LineSide::kCenter) || other.has_area() == job.guide->has_area();
}

std::vector<Leg> OffsetLines::moved_aside(const Job& job) const {
  const std::vector<Leg>& legs = job.guide->legs;
  const double to_left = (half_width(*job.guide) + job.offset.distance) * (job.offset.on_left ? 1 : -1);
  std::vector<Leg> moved;
  if (job.guide->kind == Guide::Kind::kPoint) {
    if (to_left < 0) moved.push_back({circle_about(legs[0].curve.from, -to_left)});
    return moved;
  }
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const Curve& curve = legs[i].curve;
    if (const std::optional<Curve> aside = offset_of(curve, to_left)) moved.push_back({*aside, legs[i].is_reversed});
    if (i + 1 == legs.size() && !job.guide->is_closed) break;
    const Curve& next = legs[(i + 1) % legs.size()].curve;
    const Point way = part_of(curve, curve.length, curve.length).way;
    const double about_corner = -angle_between(way, next.way) * to_left;
    if (about_corner > rounding_)
      moved.push_back({{next.from + left_of(way) * to_left, way, about_corner, -1 / to_left}, legs[i].is_reversed});
  }
  return moved;
}

/// The lengths along the curve between which its fate is the same, from 0 to its end. None if all of it is
/// plainly cut away.
std::vector<double> OffsetLines::cuts_in(const Job& job, const Curve& curve) const {
  std::vector<double> cuts;
  const bool is_cut = leg_index_.any(bounds_of(curve).grown(job.offset.distance + seam_), [&](std::size_t i) {
    const auto& [other, guide] = legs_[i];
    const double reach = half_width(*guide) + job.offset.distance;
    if (!heeds(job, *guide) || (guide == job.guide && reach == 0)) return false;
    const double beyond = length(curve.from - other->from) - reach;
    if (std::abs(beyond) > curve.length + other->length + seam_) return beyond < 0 && guide == job.guide;
    add_crossings(curve, *other, guide == job.guide ? reach : std::max(reach, seam_), cuts);
    if (guide < job.guide) {
      cuts.push_back(projection_on(curve, other->from));
      cuts.push_back(projection_on(curve, point_on(*other, other->length)));
    }
    return false;
  });
  if (is_cut) return {};
  std::erase_if(
      cuts, [&](double cut) { return std::isnan(cut) || cut <= 8 * rounding_ || cut >= curve.length - 8 * rounding_; });
  cuts.insert(cuts.end(), {0, curve.length});
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts, [&](double a, double b) { return b - a < 4 * rounding_; }).begin(), cuts.end());
  return cuts;
}

/// True if an earlier guide's offset line runs through the place too.
bool OffsetLines::shares_its_line(const Job& job, const Curve& place, const Guide& other,
                                  const Nearest& nearest) const {
  if (&other >= job.guide || std::abs(nearest.distance - half_width(other) - job.offset.distance) > seam_) return false;
  if (nearest.is_end) {  // Polygons with a corner in common go round it together.
    return other.has_area() && job.guide->has_area() && !job.is_inside && place.curvature != 0 &&
           length(centre_of(place) - nearest.at) < seam_;
  }
  if (std::abs(cross(place.way, nearest.way)) > kParallel) return false;
  if (job.is_on_guide) return true;
  const bool on_left = nearest.distance > 2 * seam_ ? cross(nearest.way, place.from - nearest.at) > 0
                                                    : job.offset.on_left == (dot(place.way, nearest.way) > 0);
  return has_row_on(other, side_, on_left) && is_within(other, on_left) == job.is_inside;
}

/// A polygon holds the point if a ray to the east crosses its rings an odd number of times.
bool OffsetLines::holds(const Guide& outer, const Bounds& bounds, Point point) const {
  if (outer.kind == Guide::Kind::kCircle)
    return length(point - centre_of(outer.legs[0].curve)) * outer.legs[0].curve.curvature < 1;
  bool inside = false;
  leg_index_.any(Bounds{point, {bounds.high.x, point.y}}.grown(rounding_), [&](std::size_t i) {
    const auto& [side, ring] = legs_[i];
    if (ring->part != outer.part) return false;
    const Point to = (side == &ring->legs.back().curve ? ring->legs[0].curve : *legs_[i + 1].curve).from;
    if ((side->from.y > point.y) != (to.y > point.y) && (cross(side->way, point - side->from) > 0) == (to.y > point.y))
      inside = !inside;
    return false;
  });
  return inside;
}

/// True if the place is deeper in another polygon or circle than its row is in its own.
bool OffsetLines::lies_in_other_area(const Job& job, const Curve& place) const {
  const bool is_outside = !job.is_inside && !job.is_on_guide;
  // A row that lies on the edge between two neighbours is outside neither.
  const double nudge = is_outside && job.offset.distance < seam_ ? (job.offset.on_left ? 2 : -2) * seam_ : 0;
  const Point point = place.from + left_of(place.way) * nudge;
  const double depth = std::max(job.offset.distance + rounding_, seam_);
  return area_index_.any(bounds_about(point, 0), [&](std::size_t area) {
    const Guide& outer = *areas_[area];
    if (outer.part == job.guide->part || !heeds(job, outer) || !holds(outer, area_bounds_[area], point)) return false;
    return is_outside || !leg_index_.any(bounds_about(point, depth), [&](std::size_t i) {
      return legs_[i].guide->part == outer.part && nearest_on(*legs_[i].curve, point).distance <= depth;
    });
  });
}

/// `cutter` is the guide's leg that last cut a place away, if any. It mostly cuts the next one too.
OffsetLines::Fate OffsetLines::fate_at(const Job& job, const Curve& place, const Curve*& cutter) const {
  const auto is_too_near = [&](const Guide& guide, const Nearest& nearest) {
    return nearest.distance < half_width(guide) + job.offset.distance - rounding_;
  };
  if (cutter != nullptr && is_too_near(*job.guide, nearest_on(*cutter, place.from))) return Fate::kCutAway;
  bool is_hidden = false;
  const bool is_cut = leg_index_.any(bounds_about(place.from, job.offset.distance + seam_), [&](std::size_t i) {
    const auto& [curve, guide] = legs_[i];
    const double in_reach = half_width(*guide) + job.offset.distance + curve->length + seam_;
    if (dot(place.from - curve->from, place.from - curve->from) > in_reach * in_reach || !heeds(job, *guide))
      return false;
    const Nearest nearest = nearest_on(*curve, place.from);
    const bool is_near = is_too_near(*guide, nearest);
    if (guide == job.guide) {
      if (is_near) cutter = curve;
      return is_near;
    }
    is_hidden = is_hidden || (is_near && (!job.is_inside || guide->part == job.guide->part)) ||
                shares_its_line(job, place, *guide, nearest);
    return false;
  });
  if (is_cut) return Fate::kCutAway;
  return is_hidden || lies_in_other_area(job, place) ? Fate::kHidden : Fate::kShown;
}

double OffsetLines::pairs_at(double distance) const {
  constexpr std::size_t kSamples = 64;
  const std::size_t stride = legs_.size() / kSamples + 1;
  double pairs = 0;
  for (std::size_t i = 0; i < legs_.size(); i += stride) {
    leg_index_.any(bounds_of(*legs_[i].curve).grown(half_width(*legs_[i].guide) + distance), [&](std::size_t /*leg*/) {
      pairs += static_cast<double>(stride);
      return false;
    });
  }
  return pairs;
}

std::vector<OffsetLine> OffsetLines::of(std::size_t guide, Offset offset) const {
  const Guide& own = guides_[guide];
  const Job job{&own, offset, is_within(own, offset.on_left), side_ == LineSide::kCenter && offset.distance == 0};
  // At a very slight inner corner, two pieces overlap by this much before either is measurably too near.
  const double give = 4 * std::sqrt(rounding_ * (half_width(own) + offset.distance)) + 100 * rounding_;
  std::vector<OffsetLine> runs;
  const Curve* cutter = nullptr;
  for (const Leg& leg : moved_aside(job)) {
    const std::vector<double> cuts = cuts_in(job, leg.curve);
    std::vector<Fate> fates;
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      const double middle = (cuts[i] + cuts[i + 1]) / 2;
      fates.push_back(fate_at(job, part_of(leg.curve, middle, middle), cutter));
    }
    for (std::size_t first = 0, end = 0; first < fates.size(); first = end) {
      while (end < fates.size() && fates[end] == fates[first]) ++end;
      if (fates[first] == Fate::kCutAway) continue;
      const Curve kept = part_of(leg.curve, cuts[first], cuts[end]);
      if (runs.empty() || length(end_of(runs.back()) - kept.from) > give) runs.emplace_back();
      runs.back().pieces.push_back({{kept, leg.is_reversed}, fates[first] == Fate::kHidden});
    }
  }
  // Where a curve only touches the limit, rounding leaves specks.
  std::erase_if(runs, [&](const OffsetLine& run) {
    return std::ranges::all_of(run.pieces, [&](const Leg& leg) { return leg.curve.length < give; }) &&
           length(end_of(run) - run.pieces[0].curve.from) < 2 * give && run.pieces.size() < 8;
  });
  return linked(runs, give);
}

}  // namespace strew::model
