#include "src/geometry/mesh_shells.hpp"

#include <map>
#include <set>

#include "host/base/disjoint_sets.hpp"
#include "host/model/point3.hpp"

namespace strew::scene {
namespace {

class ShellFinder {
 public:
  ShellFinder(const model::Mesh& mesh, const MeshSides& edges)
      : mesh_(&mesh),
        edges_(&edges),
        two_sided_(mesh.faces.size()),
        left_out_(mesh.faces.size()),
        sets_(mesh.faces.size()) {
    leave_out_back_faces();
    for_each_edge([&](std::span<const Side> sides) {
      if (sides.size() == 2) sets_.join(sides[0].face, sides[1].face, sides[0].way == sides[1].way);
    });
    join_those_closed_together();
  }

  Shells shells() {
    Shells found{{}, std::vector<bool>(mesh_->faces.size())};
    std::vector<std::uint32_t> places(mesh_->faces.size());
    for (std::uint32_t face = 0; face < places.size(); ++face) {
      if (left_out_[face]) continue;
      if (sets_.root(face) == face) {
        places[face] = static_cast<std::uint32_t>(found.list.size());
        found.list.emplace_back();
      }
      found.list[places[sets_.root(face)]].faces.push_back(face);
      found.inverted[face] = sets_.is_opposed(face);
    }
    for (auto& [root, sides] : open_sides()) found.list[places[root]].holes = holes_of(std::move(sides));
    for (Shell& shell : found.list) measure(shell, found.inverted);
    return found;
  }

 private:
  using OpenSides = std::multimap<std::uint32_t, std::uint32_t>;  // From vertex to vertex.

  template <typename Visit>
  void for_each_edge(Visit visit) const {
    std::vector<Side> kept;
    edges_->for_each_edge([&](std::span<const Side> sides) {
      kept.clear();
      std::ranges::copy_if(sides, std::back_inserter(kept), [&](const Side& side) { return !left_out_[side.face]; });
      if (!kept.empty()) visit(std::span(kept));
    });
  }

  void leave_out_back_faces() {
    for_each_edge([&](std::span<Side> sides) {
      if (sides.size() == 2 && sides[0].apex(*mesh_) != sides[1].apex(*mesh_)) return;
      std::ranges::stable_sort(sides, {}, [&](const Side& side) { return side.apex(*mesh_); });
      for (std::size_t i = 1; i < sides.size(); ++i) {
        if (sides[i].apex(*mesh_) == sides[i - 1].apex(*mesh_) && sides[i].way != sides[i - 1].way)
          two_sided_[sides[i].face] = two_sided_[sides[i - 1].face] = true;
      }
    });
    if (std::ranges::count(two_sided_, true) == 0) return;
    DisjointSets pieces(two_sided_.size());
    for_each_edge([&](std::span<const Side> sides) {
      for (const Side& side : sides) pieces.join(side.face, sides[0].face);
    });
    std::vector<bool> has_one_sided(two_sided_.size());
    for (std::uint32_t face = 0; face < two_sided_.size(); ++face) {
      if (!two_sided_[face]) has_one_sided[pieces.root(face)] = true;
    }
    std::set<std::array<std::uint32_t, 3>> fronts;
    for (std::uint32_t face = 0; face < two_sided_.size(); ++face) {
      two_sided_[face] = !has_one_sided[pieces.root(face)];
      std::array corners = mesh_->faces[face].corners;
      std::ranges::sort(corners);
      left_out_[face] = two_sided_[face] && !fronts.insert(corners).second;
    }
  }

  /// By the root of each set that has any: the sides that its faces leave unmatched, run backwards.
  std::map<std::uint32_t, OpenSides> open_sides() {
    std::map<std::uint32_t, OpenSides> open;
    std::map<std::uint32_t, int> balances;
    for_each_edge([&](std::span<const Side> sides) {
      const auto way_of = [&](const Side& side) { return sets_.is_opposed(side.face) ? -side.way : side.way; };
      if (sides.size() == 2 && way_of(sides[0]) != way_of(sides[1])) return;
      balances.clear();
      for (const Side& side : sides) balances[sets_.root(side.face)] += way_of(side);
      const std::uint32_t from = sides[0].from(*mesh_);
      for (const auto& [root, balance] : balances) {
        for (int i = 0; i < std::abs(balance); ++i)
          balance > 0 ? open[root].emplace(sides[0].to, from) : open[root].emplace(from, sides[0].to);
      }
    });
    return open;
  }

  /// Joins the open sets that meet, where as the file winds them they leave no side unmatched.
  void join_those_closed_together() {
    bool any_shared_by_many = false;
    edges_->for_each_edge(
        [&](std::span<const Side> sides) { any_shared_by_many = any_shared_by_many || sides.size() > 2; });
    if (!any_shared_by_many) return;
    const std::map<std::uint32_t, OpenSides> open = open_sides();
    DisjointSets groups(left_out_.size());
    std::vector<std::uint32_t> leaks;
    for_each_edge([&](std::span<const Side> sides) {
      int balance = 0;
      const Side* first = nullptr;
      for (const Side& side : sides) {
        if (!open.contains(sets_.root(side.face))) continue;
        first = first == nullptr ? &side : first;
        groups.join(side.face, first->face);
        balance += side.way;
      }
      if (balance != 0) leaks.push_back(first->face);
    });
    std::vector<bool> leaky(left_out_.size());
    for (const std::uint32_t face : leaks) leaky[groups.root(face)] = true;
    for (std::uint32_t face = 0; face < leaky.size(); ++face) {
      if (!leaky[groups.root(face)]) sets_.join(face, groups.root(face));
    }
  }

  std::vector<Hole> holes_of(OpenSides sides) const {
    std::vector<Hole> holes;
    while (!sides.empty()) {
      std::vector<std::uint32_t> loop;
      for (auto side = sides.begin(); side != sides.end();) {
        const std::uint32_t to = side->second;
        loop.push_back(side->first);
        sides.erase(side);
        side = to == loop[0] ? sides.end() : sides.lower_bound(to);
      }
      holes.push_back(without_straight_corners(loop));
    }
    return holes;
  }

  std::vector<std::uint32_t> without_straight_corners(const std::vector<std::uint32_t>& loop) const {
    std::vector<std::uint32_t> corners;
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const model::Point3 in = mesh_->vertices[loop[i]] - mesh_->vertices[loop[(i + loop.size() - 1) % loop.size()]];
      const model::Point3 out = mesh_->vertices[loop[(i + 1) % loop.size()]] - mesh_->vertices[loop[i]];
      if (length(cross(in, out)) > 1e-12 * dot(in, out)) corners.push_back(loop[i]);
    }
    return corners;
  }

  /// Also turns the shell so that its volume is positive.
  void measure(Shell& shell, std::vector<bool>& inverted) const {
    const std::vector<model::Point3>& vertices = mesh_->vertices;
    const model::Point3 origin = vertices[mesh_->faces[shell.faces[0]].corners[0]];
    std::array<double, 2> shown_up{};  // Of what faces down and what faces up: the area that the file has facing up.
    for (const std::uint32_t face : shell.faces) {
      const auto [a, b, c] = mesh_->faces[face].corners;
      const model::Point3 given = vector_area(vertices[a], vertices[b], vertices[c]);
      const model::Point3 area = given * (inverted[face] ? -1 : 1);
      shell.volume += dot(vertices[a] - origin, area) / 3;
      shell.area += length(area);
      shown_up.at(area.z > 0 ? 1 : 0) += given.z;
      for (const std::uint32_t corner : {a, b, c}) {
        shell.plan.add(vertices[corner].plan());
        shell.z = {std::min(shell.z.min, vertices[corner].z), std::max(shell.z.max, vertices[corner].z)};
      }
    }
    for (const Hole& hole : shell.holes) {
      for (std::size_t i = 2; i < hole.size(); ++i) {
        const model::Point3 first = vertices[hole[0]];
        shell.volume += dot(first - origin, vector_area(first, vertices[hole[i - 1]], vertices[hole[i]])) / 3;
      }
    }
    if (shell.volume < 0) {
      shell.volume = -shell.volume;
      std::swap(shown_up[0], shown_up[1]);
      for (const std::uint32_t face : shell.faces) inverted[face] = !inverted[face];
      for (Hole& hole : shell.holes) std::ranges::reverse(hole);
    }
    shell.points_in = shown_up[0] > shown_up[1];
    shell.is_two_sided = two_sided_[shell.faces[0]];
  }

  const model::Mesh* mesh_;
  const MeshSides* edges_;
  std::vector<bool> two_sided_;
  std::vector<bool> left_out_;
  DisjointSets sets_;
};

}  // namespace

Shells shells_of(const model::Mesh& mesh, const MeshSides& edges) { return ShellFinder(mesh, edges).shells(); }

}  // namespace strew::scene
