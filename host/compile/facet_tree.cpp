#include "host/compile/facet_tree.hpp"

#include <numeric>
#include <tuple>

#include "host/base/disjoint_sets.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::compile {
namespace {

using Corner = rules::Vec3<float>;

std::vector<rules::Facet> facets_of(const model::Mesh& mesh, model::Point3 origin) {
  DisjointSets pieces(mesh.vertices.size());
  for (const model::Face& face : mesh.faces) {
    pieces.join(face.corners[0], face.corners[1]);
    pieces.join(face.corners[0], face.corners[2]);
  }
  std::vector<bool> has_seed(mesh.vertices.size());
  std::vector<rules::Facet> facets;
  facets.reserve(mesh.faces.size() + mesh.caps.size());
  const auto add = [&](const model::Face& face, std::uint8_t flags) -> rules::Facet& {
    const auto corner = [&](std::size_t i) {
      return rules::convert<float>(point_of(mesh.vertices[face.corners.at(i)] - origin));
    };
    const bool inverted = (face.flags & model::Face::kInverted) != 0;
    if ((face.flags & model::Face::kSolid) != 0) flags |= rules::Face::kSolid;
    return facets.emplace_back(rules::Facet{{{corner(0), corner(inverted ? 2 : 1), corner(inverted ? 1 : 2)}}, flags});
  };
  for (const model::Face& face : mesh.faces) {
    const std::uint32_t piece = pieces.root(face.corners[0]);
    add(face, 0).is_seed = !has_seed[piece];
    has_seed[piece] = true;
  }
  for (const model::Face& cap : mesh.caps) add(cap, rules::Face::kCap);
  return facets;
}

struct Extent {
  static constexpr float kFar = std::numeric_limits<float>::max();

  Corner low{kFar, kFar, kFar};
  Corner high{-kFar, -kFar, -kFar};

  void add(Corner point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
  }

  void add(const Extent& other) {
    add(other.low);
    add(other.high);
  }

  float half_area() const {
    const Corner size = high - low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
  }

  /// Rounded outwards.
  rules::Box3<float> box() const {
    return {(low + high) * 0.5F, (high - low) * 0.5F + (absolute(low) + absolute(high)) * 2e-7F};
  }
};

/// Splits by the surface area heuristic (MacDonald and Booth, 1990), which keeps a table's top apart from its legs.
class FacetTreeBuilder {
 public:
  explicit FacetTreeBuilder(std::vector<rules::Facet> facets)
      : facets_(std::move(facets)), extents_(facets_.size()), areas_(facets_.size()), goes_first_(facets_.size()) {
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      for (const Corner corner : facets_[i].corners.items) extents_[i].add(corner);
    }
    const std::array<float Corner::*, 3> axes{&Corner::x, &Corner::y, &Corner::z};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      std::vector<std::uint32_t>& order = orders_.at(axis);
      order.resize(facets_.size());
      std::iota(order.begin(), order.end(), 0U);
      std::ranges::stable_sort(order, {}, [&, along = axes.at(axis)](std::uint32_t i) {
        return extents_[i].low.*along + extents_[i].high.*along;
      });
    }
    add_node(0, static_cast<std::uint32_t>(facets_.size()), 1);
  }

  rules::FacetTree keep_in(Arena& arena) {
    std::vector<rules::Facet> sorted(facets_.size());
    std::ranges::transform(orders_[0], sorted.begin(), [&](std::uint32_t i) { return facets_[i]; });
    return {arena.keep(std::move(nodes_)), arena.keep(std::move(sorted))};
  }

 private:
  static constexpr std::uint32_t kLeafFacets = 2;

  /// Returns where the second child's facets begin. Neither child gets more than the depth that is left can hold.
  std::uint32_t split(std::uint32_t first, std::uint32_t end, std::uint32_t depth) {
    const auto room = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        std::uint64_t{kLeafFacets} << (rules::FacetTree::kMaxDepth - depth - 1), end - first - 1));
    std::tuple<float, std::uint32_t, std::size_t, std::uint32_t> best{std::numeric_limits<float>::infinity(), end, 0,
                                                                      first + (end - first) / 2};
    for (std::size_t axis = 0; axis < orders_.size(); ++axis) {
      const std::vector<std::uint32_t>& order = orders_.at(axis);
      Extent after;
      for (std::uint32_t i = end - 1; i > first; --i) {
        after.add(extents_[order[i]]);
        areas_[i] = after.half_area();
      }
      Extent before;
      for (std::uint32_t i = first + 1; i <= first + room; ++i) {
        before.add(extents_[order[i - 1]]);
        const float cost = before.half_area() * static_cast<float>(i - first) + areas_[i] * static_cast<float>(end - i);
        if (end - i <= room) best = std::min(best, {cost, std::max(i - first, end - i), axis, i});
      }
    }
    const std::uint32_t middle = std::get<3>(best);
    for (std::uint32_t i = first; i < end; ++i) goes_first_[orders_.at(std::get<2>(best))[i]] = i < middle ? 1 : 0;
    for (std::vector<std::uint32_t>& order : orders_)
      std::stable_partition(order.begin() + first, order.begin() + end,
                            [&](std::uint32_t i) { return goes_first_[i] != 0; });
    return middle;
  }

  void add_node(std::uint32_t first, std::uint32_t end, std::uint32_t depth) {
    Extent all;
    bool has_seed = false;
    for (std::uint32_t i = first; i < end; ++i) {
      all.add(extents_[orders_[0][i]]);
      has_seed = has_seed || facets_[orders_[0][i]].is_seed;
    }
    const std::size_t index = nodes_.size();
    const bool is_leaf = end - first <= kLeafFacets;
    nodes_.push_back({all.box(), 0, first, static_cast<std::uint16_t>(is_leaf ? end - first : 0), has_seed});
    if (!is_leaf) {
      const std::uint32_t middle = split(first, end, depth);
      add_node(first, middle, depth + 1);
      add_node(middle, end, depth + 1);
    }
    nodes_[index].skip = static_cast<std::uint32_t>(nodes_.size());
  }

  std::vector<rules::Facet> facets_;
  std::vector<Extent> extents_;
  std::array<std::vector<std::uint32_t>, 3> orders_;  // Each node's facets, along each axis.
  std::vector<float> areas_;
  std::vector<std::uint8_t> goes_first_;
  std::vector<rules::FacetNode> nodes_;
};

}  // namespace

rules::FacetTree facet_tree_of(Arena& arena, const model::Mesh& mesh, model::Point3 origin) {
  assert(!mesh.faces.empty());
  return FacetTreeBuilder(facets_of(mesh, origin)).keep_in(arena);
}

}  // namespace strew::compile
