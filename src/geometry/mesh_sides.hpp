// Which faces of a welded mesh share each edge.
#pragma once

#include <numeric>
#include <span>

#include "host/model/ground.hpp"

namespace strew::scene {

/// One face's use of the edge from a vertex to a later one.
struct Side {
  std::uint32_t to = 0;
  std::uint32_t face = 0;
  std::uint8_t index = 0;
  std::int8_t way = 0;  // 1 if the face runs along it, and -1 if against it.

  auto operator<=>(const Side&) const = default;

  /// The face's third corner.
  std::uint32_t apex(const model::Mesh& mesh) const { return mesh.faces[face].corners.at((index + 2U) % 3); }
  std::uint32_t from(const model::Mesh& mesh) const {
    return mesh.faces[face].corners.at((index + (way > 0 ? 0U : 1U)) % 3);
  }
};

class MeshSides {
 public:
  explicit MeshSides(const model::Mesh& mesh) : ends_(mesh.vertices.size()), sides_(3 * mesh.faces.size()) {
    const auto for_each_side = [&](auto note) {
      for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
        for (std::uint8_t i = 0; i < 3; ++i) {
          const std::uint32_t from = mesh.faces[face].corners.at(i);
          const std::uint32_t to = mesh.faces[face].corners.at((i + 1U) % 3);
          note(std::min(from, to), Side{std::max(from, to), face, i, static_cast<std::int8_t>(from < to ? 1 : -1)});
        }
      }
    };
    for_each_side([&](std::uint32_t from, Side /*side*/) { ++ends_[from]; });
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), std::size_t{0});
    for_each_side([&](std::uint32_t from, Side side) { sides_[ends_[from]++] = side; });
    for (std::size_t vertex = 0, first = 0; vertex < ends_.size(); first = ends_[vertex++])
      std::ranges::sort(std::span(sides_).subspan(first, ends_[vertex] - first));
  }

  /// Calls `visit(sides)` with all the uses of each edge, in order of face.
  template <typename Visit>
  void for_each_edge(Visit visit) const {
    for (std::size_t vertex = 0, first = 0; vertex < ends_.size(); first = ends_[vertex++]) {
      for (std::span<const Side> rest = std::span(sides_).subspan(first, ends_[vertex] - first); !rest.empty();) {
        const std::span<const Side> edge(rest.begin(), std::ranges::upper_bound(rest, rest[0].to, {}, &Side::to));
        visit(edge);
        rest = rest.subspan(edge.size());
      }
    }
  }

 private:
  std::vector<std::size_t> ends_;  // By vertex, where its sides end.
  std::vector<Side> sides_;
};

}  // namespace strew::scene
