// The meshes, materials and textures of a GLB file, and their part of its buffer.
#pragma once

#include <map>
#include <set>

#include "src/write/export/looks/shape.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

/// glTF's codes for the components of an accessor.
constexpr int kGltfUnsignedShort = 5123;
constexpr int kGltfUnsignedInt = 5125;
constexpr int kGltfFloat = 5126;

class GlbMeshes {
 public:
  explicit GlbMeshes(double metres_per_unit) : metres_(metres_per_unit) {}

  /// Returns the mesh's index. `extras` are members of a JSON object.
  std::size_t add(const std::string& name, const Shape& shape, std::string_view extras);

  void require(const std::string& extension);

  bool empty() const { return meshes_.empty(); }
  const std::vector<std::string>& accessors() const { return accessors_; }
  const std::vector<std::string>& views() const { return views_; }

  /// The bytes of all the views, which are a multiple of 4.
  std::string_view buffer() const { return {buffer_.data(), buffer_.size()}; }

  /// Prints the lists but for accessors and views, each as a further member of the root.
  void print_lists(TextFile& file) const;

 private:
  /// A list of JSON values, each of which is in it once.
  struct DistinctList {
    std::vector<std::string> items;
    std::map<std::string, std::size_t> places;

    std::size_t add(const std::string& item);
  };

  std::string primitive_of(const Submesh& submesh, const Material& material);
  std::size_t add_material(const Material& material);
  std::size_t add_texture(const TextureFile& file, const std::string& sampler);

  /// Makes a view of the buffer from `start` to its end.
  std::size_t add_view(std::size_t start, std::string_view target);

  double metres_;
  Text buffer_;
  std::vector<std::string> meshes_;
  std::vector<std::string> accessors_;
  std::vector<std::string> views_;
  std::vector<std::string> images_;
  std::map<const TextureFile*, std::size_t> image_of_file_;
  DistinctList materials_;
  DistinctList textures_;
  DistinctList samplers_;
  std::set<std::string> used_;  // Extensions, quoted, as `required_` are.
  std::set<std::string> required_;
};

}  // namespace strew::exports
