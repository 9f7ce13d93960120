#include "host/model/guides.hpp"

#include <span>
#include <tuple>

namespace strew::model {
namespace {

constexpr std::size_t kLooseEnd = ~std::size_t{0};

/// Cosines. A line that doubles back on itself ends there, and at a junction only lines that run nearly straight on are
/// one.
constexpr double kDoublesBack = -0.9999;
constexpr double kRunsStraightOn = 0.7;

/// Where more lines than this meet, only those that were given one after the other are joined.
constexpr std::size_t kMaxEndsAtAJunction = 16;

/// Says which end of a segment each end is joined to. Segment i starts at end 2i, and finishes at end 2i + 1.
class Joints {
 public:
  Joints(std::span<const Capsule> segments, bool may_reverse)
      : segments_(segments), may_reverse_(may_reverse), partners_(2 * segments.size(), kLooseEnd) {
    // Segments that follow each other are one line, until it comes back to its start.
    for (std::size_t start = 0, end = 1; end < partners_.size(); end += 2) {
      const std::size_t next = place_of(end) == place_of(start) ? start : end + 1;
      if (next < partners_.size() && place_of(end) == place_of(next) && straightness(end, next) > kDoublesBack)
        join(end, next);
      if (partners_[end] != end + 1) start = end + 1;
    }
    std::vector<std::size_t> loose;
    for (std::size_t end = 0; end < partners_.size(); ++end) {
      if (partners_[end] == kLooseEnd) loose.push_back(end);
    }
    const auto place = [&](std::size_t end) { return place_of(end); };
    std::ranges::stable_sort(loose, {}, place);
    for (std::span<const std::size_t> rest = loose; !rest.empty();) {
      const std::span<const std::size_t> ends(rest.begin(), std::ranges::upper_bound(rest, place(rest[0]), {}, place));
      if (ends.size() <= kMaxEndsAtAJunction) join_straightest(ends);
      rest = rest.subspan(ends.size());
    }
  }

  std::size_t partner_of(std::size_t end) const { return partners_[end]; }

 private:
  std::tuple<Point, double> place_of(std::size_t end) const {
    const Capsule& segment = segments_[end / 2];
    return {end % 2 == 0 ? segment.from : segment.to, segment.radius};
  }

  /// The cosine of the turn from one segment into the other.
  double straightness(std::size_t a, std::size_t b) const {
    const auto way = [&](std::size_t end) {
      return segment_between(segments_[end / 2].from, segments_[end / 2].to).way;
    };
    return dot(way(a), way(b)) * (a % 2 == b % 2 ? -1 : 1);
  }

  void join(std::size_t a, std::size_t b) {
    partners_[a] = b;
    partners_[b] = a;
  }

  void join_straightest(std::span<const std::size_t> ends) {
    std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
    for (const std::size_t a : ends) {
      for (const std::size_t b : ends) {
        if (a < b && (may_reverse_ || a % 2 != b % 2) &&
            straightness(a, b) > (ends.size() == 2 ? kDoublesBack : kRunsStraightOn))
          pairs.emplace_back(-straightness(a, b), a, b);
      }
    }
    std::ranges::sort(pairs);
    for (const auto& [bend, a, b] : pairs) {
      if (partners_[a] == kLooseEnd && partners_[b] == kLooseEnd) join(a, b);
    }
  }

  std::span<const Capsule> segments_;
  bool may_reverse_;
  std::vector<std::size_t> partners_;
};

/// The true arc between two points, if they are neighbouring corners of one of the circles. Else the segment.
Curve curve_between(Point from, Point to, std::span<const Capsule> circles) {
  constexpr double kLongestChord = 0.04;  // Of the radius: a little over 2 degrees.
  const Curve chord = segment_between(from, to);
  for (const Capsule& circle : circles) {
    const auto is_on = [&](Point point) {
      return std::abs(length(point - circle.from) - circle.radius) < 1e-7 + 1e-12 * circle.radius;
    };
    if (chord.length > kLongestChord * circle.radius || !is_on(from) || !is_on(to)) continue;
    const double radians = angle_between(from - circle.from, to - circle.from);
    const double sense = radians < 0 ? -1 : 1;
    return {from, left_of(segment_between(circle.from, from).way) * sense, std::abs(radians) * circle.radius,
            sense / circle.radius};
  }
  return chord;
}

std::optional<bool> inside_of_line(const Guide& line) {
  if (line.is_closed) {
    Ring corners;
    for (const Leg& leg : line.legs) corners.push_back(leg.curve.from);
    return signed_area(corners) > 0;
  }
  const double curvature = line.legs[0].curve.curvature;
  const bool is_arc =
      std::ranges::all_of(line.legs, [&](const Leg& leg) { return leg.curve.curvature * curvature > 0; });
  return is_arc ? std::optional(curvature > 0) : std::nullopt;
}

void add_lines(const Along& along, std::uint32_t& part, std::vector<Guide>& guides) {
  std::vector<Capsule> segments;
  std::ranges::copy_if(along.shape.capsules, std::back_inserter(segments),
                       [](const Capsule& capsule) { return capsule.from != capsule.to; });
  const Joints joints(segments, along.side != LineSide::kLeft && along.side != LineSide::kRight);
  std::vector<bool> taken(segments.size());
  for (std::size_t first = 0; first < segments.size(); ++first) {
    if (taken[first]) continue;
    // The line runs as its earliest segment does. A closed one also starts there.
    std::size_t start = 2 * first;
    while (joints.partner_of(start) != kLooseEnd && (joints.partner_of(start) ^ 1) != 2 * first)
      start = joints.partner_of(start) ^ 1;
    const bool is_closed = joints.partner_of(start) != kLooseEnd;
    Guide line{
        .legs = {}, .part = part++, .half_width = segments[first].radius, .is_closed = is_closed, .inside_is_left = {}};
    for (std::size_t end = is_closed ? 2 * first : start; end != kLooseEnd && !taken[end / 2];
         end = joints.partner_of(end ^ 1)) {
      taken[end / 2] = true;
      const Capsule& segment = segments[end / 2];
      line.legs.push_back(end % 2 == 0 ? Leg{curve_between(segment.from, segment.to, along.arcs), false}
                                       : Leg{curve_between(segment.to, segment.from, along.arcs), true});
    }
    line.inside_is_left = inside_of_line(line);
    guides.push_back(std::move(line));
  }
}

/// A line that repeats a point has a capsule of no length there, which is no circle.
bool is_repeated_point(std::span<const Capsule> capsules, std::size_t i) {
  const auto continues = [&](std::size_t other) {
    return other < capsules.size() && capsules[other].radius == capsules[i].radius &&
           (other < i ? capsules[other].to : capsules[other].from) == capsules[i].from &&
           (other < i || capsules[other].from != capsules[other].to);
  };
  return continues(i - 1) || continues(i + 1);
}

}  // namespace

std::vector<Guide> guides_of(const Along& along) {
  std::vector<Guide> guides;
  std::uint32_t part = 0;
  for (const Polygon& polygon : along.shape.polygons) {
    for (const Ring& ring : polygon) {
      Guide outline{.kind = Guide::Kind::kRing,
                    .legs = {},
                    .part = part,
                    .inside_is_left = (signed_area(ring) > 0) == (&ring == polygon.data())};
      for_each_side(ring, [&](Point from, Point to) {
        if (from != to) outline.legs.push_back({segment_between(from, to)});
      });
      if (!outline.legs.empty()) guides.push_back(std::move(outline));
    }
    ++part;
  }
  add_lines(along, part, guides);
  const std::vector<Capsule>& capsules = along.shape.capsules;
  for (std::size_t i = 0; i < capsules.size(); ++i) {
    const auto& [centre, to, radius] = capsules[i];
    if (centre != to || is_repeated_point(capsules, i)) continue;
    guides.push_back({.kind = radius > 0 ? Guide::Kind::kCircle : Guide::Kind::kPoint,
                      .legs = {{radius > 0 ? circle_about(centre, radius) : segment_between(centre, centre)}},
                      .part = part++,
                      .inside_is_left = true});
  }
  return guides;
}

}  // namespace strew::model
