#include "src/read/meshes/nav_mesh_reader.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/geometry/position.hpp"
#include "src/files/typed_numbers.hpp"
#include "src/files/words.hpp"

namespace strew::scene {
namespace {

using model::Point;

/// The words of the file, each asked for by what it should be.
class Tokens {
 public:
  Tokens(std::string_view text, const std::string& file) : rest_(text), where_{file, 1}, numbers_(file, ' ') {}

  bool at_end() {
    for (std::size_t size = 0; (size = blank_at(0)) > 0; rest_.remove_prefix(size)) lines_ += rest_[0] == '\n' ? 1 : 0;
    return rest_.empty();
  }

  std::string_view word(std::string_view what) {
    if (at_end()) fail(fmt::format("is truncated: it ends before {}", what));
    where_.line = lines_;
    std::size_t size = 0;
    while (size < rest_.size() && blank_at(size) == 0) ++size;
    const std::string_view found = rest_.substr(0, size);
    rest_.remove_prefix(found.size());
    return found;
  }

  double number(std::string_view what) {
    const std::string_view text = word(what);
    const std::optional<double> value = numbers_.read(text, where_.line);
    if (!value || std::abs(*value) > rules::kLargestCoordinate)
      fail(fmt::format("{} must be a number, not '{:.40}'", what, text));
    return *value;
  }

  std::size_t below(std::size_t limit, std::string_view what) {
    const std::string_view text = word(what);
    const std::optional<std::uint64_t> value = files::parse_whole_number(text);
    if (!value || *value >= limit)
      fail(fmt::format("{} must be a whole number below {}, not '{:.40}'", what, limit, text));
    return *value;
  }

  std::size_t count(std::string_view what) { return below(1U << 31, what); }

  void skip(std::size_t words, std::string_view what) {
    while (words-- > 0) number(what);
  }

  void finish(const files::Warn& warn) const { numbers_.finish(warn); }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where_, cause); }

 private:
  /// The length in bytes of the blank character at `at`, or 0 if there is none.
  std::size_t blank_at(std::size_t at) const {
    const std::string_view text = rest_.substr(at);
    if (text.starts_with("\u00A0")) return 2;
    return text.starts_with(' ') || text.starts_with('\t') || text.starts_with('\n') ? 1 : 0;
  }

  std::string_view rest_;
  Location where_;
  files::TypedNumbers numbers_;
  int lines_ = 1;
};

struct Node {
  model::Ring corners;  // Anticlockwise.
  model::Point3 plane;  // z = Ax + By + C.

  model::Point3 lifted(Point point) const {
    return {point.x, point.y, plane.x * point.x + plane.y * point.y + plane.z};
  }
};

struct Wall {
  Point from;
  Point to;
  std::size_t node = 0;
};

Node read_node(Tokens& tokens, const model::Ring& vertices, double scale) {
  Node node;
  tokens.skip(2, "a node's centre");
  for (std::size_t left = tokens.count("a node's number of corners"); left > 0; --left)
    node.corners.push_back(vertices[tokens.below(vertices.size(), "a node's corner")]);
  if (node.corners.size() < 3) tokens.fail("a node needs at least 3 corners");
  if (model::signed_area(node.corners) < 0) std::ranges::reverse(node.corners);
  node.plane = {tokens.number("a node's plane"), tokens.number("a node's plane"),
                tokens.number("a node's plane") * scale};
  tokens.skip(tokens.count("a node's number of portals"), "a node's portal");
  tokens.skip(tokens.count("a node's number of walls"), "a node's wall");
  return node;
}

void add_faces(const Node& node, std::uint32_t part, model::Mesh& mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Point corner : node.corners) mesh.vertices.push_back(node.lifted(corner));
  for (std::uint32_t i = 2; i < node.corners.size(); ++i) {
    if (model::signed_area({node.corners[0], node.corners[i - 1], node.corners[i]}) > 0)
      mesh.faces.push_back({{first, first + i - 1, first + i}, part});
  }
}

model::Rim rim_of(const Wall& wall, const Node& node) {
  double side = 0;
  for (const Point corner : node.corners) side += model::signed_area({wall.from, wall.to, corner});
  return {node.lifted(side > 0 ? wall.from : wall.to), node.lifted(side > 0 ? wall.to : wall.from)};
}

}  // namespace

std::vector<model::Polygon> read_nav_mesh(const Value& file, double scale, const Reading& reading,
                                          model::Surface& surface) {
  const std::string text = reading.text_of(file);
  Tokens tokens(text, file.path().string());
  model::Ring vertices;
  for (std::size_t left = tokens.count("the number of vertices"); left > 0; --left)
    vertices.push_back({tokens.number("a vertex") * scale, tokens.number("a vertex") * scale});
  const auto vertex = [&](std::string_view what) { return vertices[tokens.below(vertices.size(), what)]; };
  std::size_t nodes_named = 0;
  for (std::size_t left = tokens.count("the number of portals"); left > 0; --left) {
    for (int end = 0; end < 2; ++end) vertex("a portal's vertex");
    for (int side = 0; side < 2; ++side) nodes_named = std::max(nodes_named, tokens.count("a portal's node") + 1);
  }
  std::vector<Wall> walls;
  for (std::size_t left = tokens.count("the number of walls"); left > 0; --left) {
    walls.push_back({vertex("a wall's vertex"), vertex("a wall's vertex"), tokens.count("a wall's node")});
    nodes_named = std::max(nodes_named, walls.back().node + 1);
    tokens.skip(1, "a wall's successor");
  }

  std::vector<Node> nodes;
  std::map<std::string, std::uint32_t> parts;
  surface.parts.clear();
  while (nodes.empty() || !tokens.at_end()) {
    const std::string name(tokens.word("a group of nodes"));
    const std::uint32_t part = parts.try_emplace(name, parts.size()).first->second;
    if (part == surface.parts.size()) surface.parts.push_back({name, ""});
    for (std::size_t left = tokens.count("a group's number of nodes"); left > 0; --left)
      add_faces(nodes.emplace_back(read_node(tokens, vertices, scale)), part, surface.mesh);
  }
  tokens.finish(reading.warn());
  if (nodes_named > nodes.size())
    tokens.fail(
        fmt::format("is truncated: its portals and walls name {} nodes, and it has {}", nodes_named, nodes.size()));
  for (const Wall& wall : walls) {
    if (wall.from != wall.to) surface.mesh.rims.push_back(rim_of(wall, nodes[wall.node]));
  }
  std::vector<model::Polygon> plans;
  for (const Node& node : nodes) {
    if (model::Ring hull = reading.tools->convex_hull(node.corners); !hull.empty()) plans.push_back({std::move(hull)});
  }
  return plans;
}

}  // namespace strew::scene
