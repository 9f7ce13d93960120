#include "src/write/crowd/seams.hpp"

#include <map>
#include <utility>

#include "host/compile/line_parts.hpp"
#include "host/model/units.hpp"

namespace strew::crowd {
namespace {

/// A shorter stretch beside a portal is only rounding, and is neither wall nor portal.
constexpr double kShortestStretch = 2 * kSeam;

/// A stretch of a side that is a portal, as shares of the side.
struct Opening {
  Interval shares;
  std::size_t portal = 0;
};

struct NodeSide : Segment {
  std::size_t node = 0;
  std::vector<Opening> openings;
};

/// The shares of `side` that `other` runs along, within a band of distances beyond `side`.
std::optional<Interval> abreast(const Segment& side, const Segment& other, Interval band) {
  Interval shares{0, 1};
  if (!narrow(shares, side.beyond(other.from), side.beyond(other.to), band)) return std::nullopt;
  const double first = side.share_of(other.at(shares.min));
  const double last = side.share_of(other.at(shares.max));
  const Interval along{std::max(std::min(first, last), 0.0), std::min(std::max(first, last), 1.0)};
  return (along.max - along.min) * side.size() > kShortestStretch ? std::optional(along) : std::nullopt;
}

class Seams {
 public:
  Seams(const model::Scene& scene, const std::vector<Patch>& patches, const std::vector<Node>& nodes, Gait gait)
      : scene_(&scene), patches_(&patches), nodes_(&nodes), gait_(gait) {
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      model::for_each_side(nodes[node].corners,
                           [&](Point from, Point to) { sides_.push_back({{from, to}, node, {}}); });
    }
    for (const Patch& patch : patches) {
      std::vector<model::Bounds> bounds;
      bounds.reserve(patch.fences.size());
      for (const Segment& fence : patch.fences) bounds.push_back(fence.bounds());
      fences_.emplace_back(bounds);
    }
  }

  /// Opens the sides that two nodes of one patch share.
  void open_within_patches() {
    std::map<std::tuple<std::size_t, Point, Point>, std::size_t> unmatched;
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      NodeSide& side = sides_[i];
      const auto twin = unmatched.find({patch_of(side), side.to, side.from});
      if (twin == unmatched.end()) {
        unmatched[{patch_of(side), side.from, side.to}] = i;
        continue;
      }
      open(side, {0, 1}, sides_[twin->second], {0, 1});
      unmatched.erase(twin);
    }
  }

  /// Opens the stretches where other sides face each other across a crack or a step.
  void open_across_seams() {
    std::vector<std::size_t> outer;
    std::vector<model::Bounds> bounds;
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      if (!sides_[i].openings.empty()) continue;
      outer.push_back(i);
      bounds.push_back(sides_[i].bounds(kSeam));
    }
    const model::BoundsIndex index(bounds);
    for (std::size_t i = 0; i < outer.size(); ++i) {
      index.any(bounds[i], [&](std::size_t j) {
        if (j > i) open_between(sides_[outer[i]], sides_[outer[j]]);
        return false;
      });
    }
  }

  std::vector<Border> borders() {
    std::vector<Border> all;
    std::vector<std::size_t> first_halves(portals_, kNone);
    for (NodeSide& side : sides_) {
      std::ranges::sort(side.openings, {}, [](const Opening& opening) { return opening.shares.min; });
      double reached = 0;
      const auto wall_up_to = [&](double share) {
        if ((share - reached) * side.size() > (side.openings.empty() ? kGrid / 2 : kShortestStretch))
          all.push_back({{side.at(reached), side.at(share)}, side.node});
      };
      for (const auto& [shares, portal] : side.openings) {
        wall_up_to(shares.min);
        const std::size_t twin = std::exchange(first_halves[portal], all.size());
        if (twin != kNone) all[twin].twin = all.size();
        all.push_back({{side.at(shares.min), side.at(shares.max)}, side.node, twin});
        reached = shares.max;
      }
      wall_up_to(1);
    }
    return all;
  }

 private:
  std::size_t patch_of(const NodeSide& side) const { return (*nodes_)[side.node].patch; }

  void open(NodeSide& a, Interval of_a, NodeSide& b, Interval of_b) {
    a.openings.push_back({of_a, portals_});
    b.openings.push_back({of_b, portals_++});
  }

  /// The nodes of one nav mesh are joined at any step that does not make them two levels.
  double step_between(const Patch& a, const Patch& b) const {
    const bool is_nav_mesh = a.surface == b.surface && scene_->surfaces[a.surface].kind == model::SurfaceKind::kNavMesh;
    return (is_nav_mesh ? scene_->level_gap * model::metres_per_unit(scene_->units) : gait_.step) +
           model::kSkinInMetres;
  }

  void open_between(NodeSide& a, NodeSide& b) {
    constexpr Interval kGap{-2 * kSmoothing, kSeam};
    if (a.node == b.node || dot(a.way(), b.way()) > -0.9) return;
    std::optional<Interval> shares = abreast(a, b, kGap);
    const Patch& own = (*patches_)[patch_of(a)];
    const Patch& other = (*patches_)[patch_of(b)];
    const auto rise = [&](Point at) { return other.plane.at(at) - own.plane.at(at); };
    const double step = step_between(own, other);
    if (!shares || !narrow(*shares, rise(a.from), rise(a.to), {-step, step})) return;

    std::vector<Interval> closed;
    closed.reserve(a.openings.size() + b.openings.size());
    for (const Opening& opening : a.openings) closed.push_back(opening.shares);
    for (const Opening& opening : b.openings)
      closed.push_back({a.share_of(b.at(opening.shares.max)), a.share_of(b.at(opening.shares.min))});
    for (const std::size_t patch : {patch_of(a), patch_of(b)}) {
      fences_[patch].any(a.bounds(2 * kSeam), [&](std::size_t i) {
        if (const auto fenced = abreast(a, (*patches_)[patch].fences[i], kGap)) closed.push_back(*fenced);
        return false;
      });
    }
    const auto on_b = [&](double share) { return std::clamp(b.share_of(a.at(share)), 0.0, 1.0); };
    for (const Interval part : compile::left_over(*shares, std::move(closed), kShortestStretch / a.size()))
      open(a, part, b, {on_b(part.max), on_b(part.min)});
  }

  const model::Scene* scene_;
  const std::vector<Patch>* patches_;
  const std::vector<Node>* nodes_;
  Gait gait_;
  std::vector<NodeSide> sides_;
  std::vector<model::BoundsIndex> fences_;  // By patch.
  std::size_t portals_ = 0;
};

}  // namespace

std::vector<Border> borders_of(const model::Scene& scene, const std::vector<Patch>& patches,
                               const std::vector<Node>& nodes, Gait gait) {
  Seams seams(scene, patches, nodes, gait);
  seams.open_within_patches();
  seams.open_across_seams();
  return seams.borders();
}

}  // namespace strew::crowd
