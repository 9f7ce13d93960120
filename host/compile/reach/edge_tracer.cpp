#include "host/compile/reach/edge_tracer.hpp"

#include <fmt/format.h>

#include "host/compile/regions.hpp"
#include "kernels/geometry/seams.hpp"

namespace strew::compile {
namespace {

constexpr std::uint64_t kMaxEdgeSamples = 1 << 25;

/// A part of a longer line that is shorter than this is a pinhole or a hairline crack.
constexpr double kSkinsOfASliver = 30;

}  // namespace

void reject_as_too_intricate(const model::Layer& layer) {
  throw InputError(layer.where, fmt::format("the ground of layer '{}' has too many walls and cliffs for `reach`; give "
                                            "that a greater `width` or `slope`, or cut the ground to the part that "
                                            "people walk on",
                                            layer.name));
}

/// `across` leads from the line at `at` to where `beyond` was probed, and the floor is as far the other way.
bool EdgeTracer::goes_on(const PossibleEdge& edge, const GroundHit& floor, rules::Vec<double> at,
                         rules::Vec<double> across, const Column& beyond) {
  const rules::Gait& gait = tracing_->gait;
  const auto rise_to = [&](const GroundHit& next) { return std::abs(next.slant.z - floor.slant.z); };
  const auto carries_on = [&](const GroundHit& next) {
    const bool is_own = next.surface == floor.surface;
    const double step = is_own ? tracing_->ground->step_within(floor.surface, gait.height) : gait.step;
    return rise_to(next) <= step + 2 * gait.skin &&
           (edge.kind != PossibleEdge::Kind::kNavWall || next.surface != edge.surface);
  };
  if (std::ranges::any_of(beyond.floors, carries_on)) return true;
  // The cracks within one floor have been bridged, but not those between two steps.
  const double crack = rules::kSkinsInASeam * gait.skin;
  tracing_->ground->probe(at + across * (crack / length(across)), gait.height, further_);
  return std::ranges::any_of(further_.floors, [&](const GroundHit& next) {
    return carries_on(next) && (next.surface != floor.surface || rise_to(next) > crack);
  });
}

EdgeTracer::Ends EdgeTracer::ends_at(const PossibleEdge& edge, double share) {
  const rules::Gait& gait = tracing_->gait;
  const WalkableGround& ground = *tracing_->ground;
  const model::Point3 point = point_along(edge.line, share);
  const rules::Vec<double> at = vec_of(point.plan());
  const rules::Vec<double> way = vec_of(edge.line.to.plan()) - vec_of(edge.line.from.plan());
  const std::array aside{left_of(way) * (gait.skin / 2 / length(way)), left_of(way) * (-gait.skin / 2 / length(way))};
  const bool is_wall = edge.kind == PossibleEdge::Kind::kWall;
  const bool is_rough = ground.ground().surfaces[edge.surface].kind == rules::Kind::kHeightmap;
  const double leeway = !is_wall ? 0 : is_rough ? 2 * kSkinsOfATriangle * gait.skin : gait.skin / 10;
  const double off_line =
      3 * kSkinsOfATriangle * gait.skin + (is_wall ? 0 : ground.step_within(edge.surface, gait.height));
  for (std::size_t side = 0; side < 2; ++side) ground.probe(at + aside.at(side), gait.height, beside_.at(side), leeway);
  Ends ends;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const GroundHit& floor : beside_.at(side).floors) {
      if (std::abs(floor.slant.z - point.z) <= off_line &&
          (is_wall || !goes_on(edge, floor, at, aside.at(1 - side), beside_.at(1 - side))))
        ends.at(side) = floor.slant.z;
    }
  }
  return ends;
}

/// Joins the marks by as few straight blockers as follow their heights.
void EdgeTracer::add_blockers(const PossibleEdge& edge, std::size_t side, std::span<const Mark> marks) {
  const double skin = tracing_->gait.skin;
  const double share = marks.back().share - marks.front().share;
  if (share < 1 && share * length(vec_of(edge.line.to.plan()) - vec_of(edge.line.from.plan())) < kSkinsOfASliver * skin)
    return;
  for (std::size_t first = 0, last = 1; last < marks.size(); first = last++) {
    const double slope = (marks[last].z - marks[first].z) / (marks[last].share - marks[first].share);
    const auto is_in_line = [&](Mark mark) {
      return std::abs(marks[first].z + slope * (mark.share - marks[first].share) - mark.z) <= kSkinsOfATriangle * skin;
    };
    while (last + 1 < marks.size() && is_in_line(marks[last + 1])) ++last;
    const Mark from = marks[side == 0 ? first : last];
    const Mark to = marks[side == 0 ? last : first];
    if (from.share == to.share) continue;
    blockers_.push_back(
        {{vec_of(point_along(edge.line, from.share).plan()), vec_of(point_along(edge.line, to.share).plan())},
         from.z,
         to.z,
         true});
  }
}

/// For a side of a lone sheet with no classes, which ends a floor all along or nowhere. Another side may touch it at a
/// point, so two are tried.
void EdgeTracer::trace_whole(const PossibleEdge& edge) {
  if (++tracing_->samples > kMaxEdgeSamples / 8) reject_as_too_intricate(*tracing_->layer);
  const std::array ends{ends_at(edge, 0.37), ends_at(edge, 0.61)};
  for (std::size_t side = 0; side < 2; ++side) {
    if (ends[0].at(side) || ends[1].at(side))
      add_blockers(edge, side, std::array<Mark, 2>{{{0, edge.line.from.z}, {1, edge.line.to.z}}});
  }
}

void EdgeTracer::trace(const PossibleEdge& edge) {
  const double total = length(vec_of(edge.line.to.plan()) - vec_of(edge.line.from.plan()));
  if (total < tracing_->gait.skin / 10) return;
  const rules::Span<rules::Surface> surfaces = tracing_->ground->ground().surfaces;
  if (surfaces.size == 1 && surfaces[0].kind != rules::Kind::kMesh && surfaces[0].classes.flags.empty()) {
    trace_whole(edge);
    return;
  }
  const std::uint64_t steps = static_cast<std::uint64_t>(total / tracing_->interval) + 1;
  if (tracing_->samples.fetch_add(steps) + steps > kMaxEdgeSamples) reject_as_too_intricate(*tracing_->layer);
  // At the very ends, a probe beside the line could fall beyond a corner.
  const double inset = std::min(tracing_->gait.skin / total, 0.5);
  const auto probe = [&](double share) { return ends_at(edge, std::clamp(share, inset, 1 - inset)); };
  double before = 0;
  for (std::uint64_t i = 0; i <= steps; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(steps);
    const Ends ends = probe(share);
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<Mark>& marks = marks_.at(side);
      const auto add_limit = [&](double inside, double outside) {
        const double limit =
            last_share_where(inside, outside, [&](double at) { return probe(at).at(side).has_value(); });
        if (const std::optional<double> z = probe(limit).at(side); z && limit != inside) marks.push_back({limit, *z});
      };
      const std::optional<double> z = ends.at(side);
      if (z && marks.empty() && i > 0) add_limit(share, before);
      if (z) marks.push_back({share, *z});
      if (marks.empty() || (z && i < steps)) continue;
      if (!z) add_limit(before, share);
      add_blockers(edge, side, marks);
      marks.clear();
    }
    before = share;
  }
}

}  // namespace strew::compile
