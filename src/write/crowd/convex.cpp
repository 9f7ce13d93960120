#include "src/write/crowd/convex.hpp"

#include <map>

#include "host/model/bounds_index.hpp"

namespace strew::crowd {
namespace {

bool has_a_side_that_parts(const Ring& a, const Ring& b, double depth) {
  bool parts = false;
  model::for_each_side(a, [&](Point from, Point to) {
    const Segment side{from, to};
    parts = parts || (from != to && std::ranges::all_of(b, [&](Point at) { return side.beyond(at) >= -depth; }));
  });
  return parts;
}

Ring starting_at(Ring ring, Point first) {
  std::ranges::rotate(ring, std::ranges::find(ring, first));
  return ring;
}

}  // namespace

bool narrow(Interval& shares, double first, double last, Interval allowed) {
  if (first == last) return first >= allowed.min && first <= allowed.max && shares.min < shares.max;
  const double enters = (allowed.min - first) / (last - first);
  const double leaves = (allowed.max - first) / (last - first);
  shares = {std::max(shares.min, std::min(enters, leaves)), std::min(shares.max, std::max(enters, leaves))};
  return shares.min < shares.max;
}

Point centre_of(const Ring& ring) {
  Point sum;
  for (const Point corner : ring) sum = sum + corner;
  return sum * (1 / static_cast<double>(ring.size()));
}

Point nearest_in(const Ring& ring, Point point) {
  bool is_inside = true;
  Point nearest = ring[0];
  model::for_each_side(ring, [&](Point from, Point to) {
    is_inside = is_inside && cross(to - from, point - from) >= 0;
    const Point own = Segment{from, to}.nearest_to(point);
    if (length(own - point) < length(nearest - point)) nearest = own;
  });
  return is_inside ? point : nearest;
}

Point moved_into(const Ring& ring, Point point, double margin) {
  const Point centre = centre_of(ring);
  double share = 0;
  model::for_each_side(ring, [&](Point from, Point to) {
    const double own = Segment{from, to}.beyond(point);
    const double centres = Segment{from, to}.beyond(centre);
    if (own > -margin && own > centres) share = std::max(share, (own + margin) / (own - centres));
  });
  return share == 0 ? point : Segment{point, centre}.at(std::min(share, 1.0));
}

bool overlap(const Ring& a, const Ring& b, double depth) {
  return !has_a_side_that_parts(a, b, depth) && !has_a_side_that_parts(b, a, depth);
}

Ring cut_off(Ring& ring, Point point, double snap) {
  const auto distance = [&](Point at) { return length(at - point); };
  Segment side{ring.back(), ring[0]};
  model::for_each_side(ring, [&](Point from, Point to) {
    if (distance(Segment{from, to}.nearest_to(point)) < distance(side.nearest_to(point))) side = {from, to};
  });
  const Point across = std::ranges::min(ring, {}, [&](Point at) { return side.beyond(at); });
  const Point corner = std::ranges::min(ring, {}, distance);
  Ring first = starting_at(ring, distance(corner) <= snap ? corner : side.to);
  if (distance(corner) > snap) first.insert(first.begin(), side.nearest_to(point));
  const auto end = std::ranges::find(first, across);
  Ring second(end, first.end());
  second.push_back(first[0]);
  first.erase(end + 1, first.end());
  if (side.beyond(across) > -snap || first.size() < 3 || second.size() < 3) return {};
  ring = std::move(first);
  return second;
}

std::vector<Ring> joined(std::vector<Ring> triangles, double pinch) {
  std::vector<Ring> rings = std::move(triangles);
  std::map<std::pair<Point, Point>, std::size_t> owners;
  const auto own_sides = [&](std::size_t i) {
    model::for_each_side(rings[i], [&](Point from, Point to) { owners[{from, to}] = i; });
  };
  for (std::size_t i = 0; i < rings.size(); ++i) own_sides(i);
  std::vector<Segment> between;
  for (const auto& [side, owner] : owners) {
    if (side.first < side.second && owners.contains({side.second, side.first}))
      between.push_back({side.first, side.second});
  }
  std::ranges::stable_sort(between, std::greater(), &Segment::size);

  const auto turns_left = [](Point a, Point b, Point c) { return cross(b - a, c - b) >= 0; };
  for (const auto& [from, to] : between) {
    const std::size_t left = owners.at({from, to});
    const std::size_t right = owners.at({to, from});
    if (left == right || length(to - from) < pinch) continue;
    Ring first = starting_at(rings[left], to);  // It ends at `from`, where `second` starts.
    const Ring second = starting_at(rings[right], from);
    if (!turns_left(first[first.size() - 2], from, second[1]) || !turns_left(second[second.size() - 2], to, first[1]))
      continue;
    first.insert(first.end(), second.begin() + 1, second.end() - 1);
    rings[left] = std::move(first);
    rings[right].clear();
    own_sides(left);
  }
  std::erase_if(rings, [](const Ring& ring) { return ring.empty(); });
  return rings;
}

Polygon with_pinch_points(const Polygon& polygon, double pinch) {
  constexpr double kNear = 0.01;  // A nearer corner is the wall's own other face, or as good as the new one.
  std::vector<std::array<Point, 3>> corners;  // Each between its neighbours.
  std::vector<model::Bounds> bounds;
  for (const Ring& ring : polygon) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      corners.push_back({ring[(i + ring.size() - 1) % ring.size()], ring[i], ring[(i + 1) % ring.size()]});
      bounds.push_back({ring[i], ring[i]});
    }
  }
  const model::BoundsIndex index(bounds);
  Polygon refined;
  for (const Ring& ring : polygon) {
    const double outwards = (model::signed_area(ring) > 0) == refined.empty() ? 1 : -1;
    Ring& own = refined.emplace_back();
    model::for_each_side(ring, [&](Point from, Point to) {
      const Segment side{from, to};
      const auto gap_to = [&](Point point) { return -outwards * side.beyond(point); };
      std::vector<double> shares;
      index.any(side.bounds(pinch), [&](std::size_t i) {
        const auto [before, corner, after] = corners[i];
        const double gap = gap_to(corner);
        if (gap > kNear && gap < pinch && std::min(gap_to(before), gap_to(after)) > gap - kGrid)
          shares.push_back(side.share_of(corner));
        return false;
      });
      std::ranges::sort(shares);
      own.push_back(from);
      double last = 0;
      for (const double share : shares) {
        if (std::min(share - last, 1 - share) * side.size() < kNear) continue;
        own.push_back(side.at(share));
        last = share;
      }
    });
  }
  return refined;
}

}  // namespace strew::crowd
