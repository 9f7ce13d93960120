#include "src/assimp/gltf_sizes.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "src/assimp/limits.hpp"
#include "src/files/nesting.hpp"

namespace strew::assimp {
namespace {

using Json = nlohmann::json;

/// Values that no buffer holds are zeros, but for a few, and take no room in the file.
constexpr double kMostUnstoredValues = 1e7;

std::string_view json_in(std::string_view bytes) {
  constexpr std::size_t kHeader = 20;
  if (!bytes.starts_with("glTF") || bytes.size() < kHeader) return bytes;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[12], sizeof length);
  if (length > bytes.size() - kHeader) throw std::runtime_error("is truncated");
  return bytes.substr(kHeader, length);
}

/// Empty if it is not there.
const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : none;
}

/// The nodes under each, itself included, where one that has two parents counts twice.
class NodeCounts {
 public:
  explicit NodeCounts(const Json& nodes) : nodes_(&nodes), trees_(nodes.size()) {}

  double under(const Json& indices) { return measure(indices, 0).nodes; }

 private:
  struct Tree {
    double nodes = 0;
    std::size_t depth = 0;
  };

  Tree measure(const Json& indices, std::size_t depth) {
    check_node_depth(depth);
    Tree all;
    for (const Json& index : indices) {
      if (!index.is_number_unsigned() || index.get<std::size_t>() >= trees_.size()) continue;
      Tree& tree = trees_[index.get<std::size_t>()];
      if (tree.nodes == 0) {
        const Tree below = measure(list_in(nodes_->at(index.get<std::size_t>()), "children"), depth + 1);
        tree = {below.nodes + 1, below.depth + 1};
      }
      all = {all.nodes + tree.nodes, std::max(all.depth, tree.depth)};
    }
    check_node_depth(depth + all.depth);
    return all;
  }

  const Json* nodes_;
  std::vector<Tree> trees_;
};

}  // namespace

void check_gltf_sizes(std::string_view bytes) {
  files::check_nesting(json_in(bytes), "");  // Assimp's parser recurses without a bound.
  const Json root = Json::parse(json_in(bytes), nullptr, false);
  double unstored = 0;
  for (const Json& accessor : list_in(root, "accessors")) {
    const auto count = accessor.find("count");
    if (count == accessor.end() || !count->is_number()) continue;
    check_limit(count->get<double>(), kMostVertices, "vertices");
    if (accessor.contains("sparse") && !accessor.contains("bufferView"))
      unstored = std::max(unstored, count->get<double>());
  }
  check_limit(unstored, kMostUnstoredValues, "values in an accessor with no buffer");
  NodeCounts counts(list_in(root, "nodes"));
  for (const Json& scene : list_in(root, "scenes"))
    check_limit(counts.under(list_in(scene, "nodes")), kMostNodes, "nodes");
}

}  // namespace strew::assimp
