#include "src/geometry/outlines.hpp"

#include <map>
#include <utility>

#include "host/model/bounds_index.hpp"

namespace strew::scene {
namespace {

/// How far apart two ends may be that were meant to meet, as a share of the drawing's size.
constexpr double kLooseEnd = 1e-7;

/// The ends of lines are numbered: 2i is the start of line i, and 2i + 1 its end.
class LineEnds {
 public:
  explicit LineEnds(const std::vector<model::Ring>& lines) : partners_(2 * lines.size(), kNone) {
    std::vector<model::Bounds> ends;
    model::Bounds all;
    for (const model::Ring& line : lines) {
      ends.insert(ends.end(), {{line.front(), line.front()}, {line.back(), line.back()}});
      all.add(line);
    }
    const double gap = kLooseEnd * all.longest_side();
    for (std::size_t end = 0; end < ends.size(); end += 2) {
      if (ends[end].grown(gap).cut_to(ends[end + 1]).empty()) continue;
      partners_[end] = end + 1;
      partners_[end + 1] = end;
    }
    const std::vector<std::size_t> of_rings = partners_;
    const model::BoundsIndex index(ends);
    for (std::size_t end = 0; end < ends.size(); ++end) {
      if (of_rings[end] != kNone) continue;
      // Where three meet, no way on is better than another.
      const bool forks = index.any(ends[end].grown(gap), [&](std::size_t other) {
        return other != end && of_rings[other] == kNone && std::exchange(partners_[end], other) != kNone;
      });
      if (forks) partners_[end] = kNone;
    }
  }

  /// The ends at which lines are entered, going on from the start of this one until the chain stops or closes.
  std::vector<std::size_t> chain_from(std::size_t line, std::vector<bool>& seen) const {
    std::vector<std::size_t> chain;
    for (std::size_t end = 2 * line; end != kNone && !seen[end / 2]; end = partners_[end ^ 1]) {
      seen[end / 2] = true;
      chain.push_back(end);
    }
    return chain;
  }

  bool closes(const std::vector<std::size_t>& chain) const { return partners_[chain.back() ^ 1] == chain[0]; }

 private:
  static constexpr std::size_t kNone = ~std::size_t{0};

  std::vector<std::size_t> partners_;
};

}  // namespace

std::vector<model::Ring> take_closed(std::vector<model::Ring>& lines) {
  std::erase_if(lines, [](const model::Ring& line) { return line.empty(); });
  const LineEnds ends(lines);
  std::vector<bool> seen(lines.size());
  std::vector<model::Ring> rings;
  std::vector<model::Ring> open;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    const std::vector<std::size_t> chain = ends.chain_from(first, seen);
    model::Ring ring;
    for (const std::size_t end : chain) {
      const model::Ring& line = lines[end / 2];
      end % 2 == 0 ? ring.insert(ring.end(), line.begin(), line.end() - 1)
                   : ring.insert(ring.end(), line.rbegin(), line.rend() - 1);
    }
    if (ring.size() > 2 && ends.closes(chain)) {
      rings.push_back(std::move(ring));
    } else {
      for (const std::size_t end : chain) open.push_back(std::move(lines[end / 2]));
    }
  }
  lines = std::move(open);
  return rings;
}

std::vector<model::Polygon> nested(std::vector<model::Ring> rings, const PolygonTools& tools) {
  const auto area_of = [](const model::Ring& ring) { return std::abs(model::signed_area(ring)); };
  std::vector<std::pair<double, model::Ring>> sized;
  sized.reserve(rings.size());
  for (model::Ring& ring : rings) sized.emplace_back(area_of(ring), std::move(ring));
  std::ranges::stable_sort(sized, std::greater(), &std::pair<double, model::Ring>::first);
  std::vector<model::Bounds> bounds(sized.size());
  for (std::size_t i = 0; i < sized.size(); ++i) bounds[i].add(sized[i].second);
  const model::BoundsIndex index(bounds);

  std::map<std::size_t, std::size_t> parents;  // The smallest ring about each.
  for (std::size_t outer = 0; outer < sized.size(); ++outer) {
    const double slack = kLooseEnd * bounds[outer].longest_side();
    const model::Bounds about = bounds[outer].grown(slack);
    std::vector<std::size_t> inside;
    std::vector<const model::Ring*> candidates;
    index.any(about, [&](std::size_t i) {
      const model::Bounds both = bounds[i].cut_to(about);
      if (i <= outer || both.low != bounds[i].low || both.high != bounds[i].high) return false;
      inside.push_back(i);
      candidates.push_back(&sized[i].second);
      return false;
    });
    const std::vector<bool> held = tools.hold(sized[outer].second, slack, candidates);
    for (std::size_t i = 0; i < inside.size(); ++i) {
      if (held[i]) parents[inside[i]] = outer;
    }
  }

  struct Place {
    std::size_t polygon = 0;
    bool is_hole = false;
  };
  std::vector<Place> places(sized.size());
  std::vector<model::Polygon> polygons;
  for (std::size_t i = 0; i < sized.size(); ++i) {
    const auto parent = parents.find(i);
    const bool is_inside = parent != parents.end();
    if (is_inside && sized[i].first > sized[parent->second].first * (1 - 1e-6)) {
      places[i] = places[parent->second];  // It was drawn twice.
      continue;
    }
    const bool is_hole = is_inside && !places[parent->second].is_hole;
    places[i] = {is_hole ? places[parent->second].polygon : polygons.size(), is_hole};
    (is_hole ? polygons[places[i].polygon] : polygons.emplace_back()).push_back(std::move(sized[i].second));
  }
  return polygons;
}

}  // namespace strew::scene
