// The container of glTF 2.0: its JSON, buffers and accessors. Failures throw std::runtime_error, or nlohmann's errors.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string_view>

#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

using Json = nlohmann::json;

/// An object's member, or an empty value if the key is absent.
const Json& member_of(const Json& object, const char* key);

inline const Json& extension_of(const Json& object, const char* name) {
  return member_of(member_of(object, "extensions"), name);
}

/// Throws unless `number` is a whole number from 0 up.
inline std::size_t whole(const Json& number) { return number.get_ref<const Json::number_unsigned_t&>(); }

constexpr const char* kDraco = "KHR_draco_mesh_compression";

/// Maps the integers of an accessor that says so to the range from -1 or 0 to 1.
void normalise(const Json& accessor, std::vector<double>& values);

inline bool is_index(double value, std::size_t count) { return value >= 0 && value < static_cast<double>(count); }

class GltfFile {
 public:
  /// `bytes` are a .gltf or .glb file, the first of `data.files`. Further files come from the request, if there is one,
  /// and else are read and noted in `data`. The arguments must outlive this object.
  GltfFile(std::string_view bytes, MeshData& data, const LookRequest* request);

  bool is_version_1() const { return is_version_1_; }
  const Json& root() const { return root_; }

  /// An entry of a top-level list, such as `item("nodes", index)`.
  const Json& item(const char* list, const Json& index) const;

  /// The bytes of a `data:` URI, or of a buffer's file.
  std::string load(const std::string& uri);

  /// A buffer view's bytes, decompressed, which last as long as this object.
  std::string_view bytes_of(const Json& view_index);

  /// An accessor's values, one element after another. Each element must have `width` components.
  std::vector<double> values_of(const Json& accessor_index, std::size_t width);

 private:
  std::string_view split_chunks(std::string_view bytes);
  void check_extensions() const;
  std::string_view part_of_buffer(const Json& view);
  std::string decompressed(const Json& meshopt);

  /// `place` has a `bufferView`, and perhaps a `byteOffset`.
  std::vector<double> read_elements(const Json& place, const Json& type, std::size_t count, std::size_t width);

  MeshData* data_;
  const LookRequest* request_;
  Json root_;
  std::string_view binary_chunk_;
  bool is_version_1_ = false;
  std::map<std::size_t, std::string> buffers_;
  std::map<std::size_t, std::string> decompressed_;  // By view.
};

}  // namespace strew::assimp
