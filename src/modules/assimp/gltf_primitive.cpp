#include "src/modules/assimp/gltf_primitive.hpp"

#include <draco/compression/decode.h>

#include <numeric>

namespace strew::assimp {
namespace {

constexpr int kTriangles = 4;
constexpr int kStrip = 5;
constexpr int kFan = 6;

std::unique_ptr<draco::Mesh> decode_draco(std::string_view bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok())
    throw std::runtime_error("has Draco data that cannot be decoded: " + decoded.status().error_msg_string());
  return std::move(decoded).value();
}

std::vector<double> draco_values(draco::Mesh& mesh, const Json& id, std::size_t width) {
  draco::PointAttribute* attribute =
      mesh.attribute(mesh.GetAttributeIdByUniqueId(static_cast<std::uint32_t>(whole(id))));
  attribute->set_normalized(false);  // The accessor decides whether to normalise.
  std::vector<double> values(mesh.num_points() * width);
  for (draco::PointIndex i(0); i < mesh.num_points(); ++i)
    attribute->ConvertValue(attribute->mapped_index(i), static_cast<std::int8_t>(width), &values[i.value() * width]);
  return values;
}

std::vector<std::uint32_t> corners_in(const std::vector<double>& indices, int mode) {
  std::vector<std::uint32_t> corners;
  for (std::size_t i = 0; i + 2 < indices.size(); i += mode == kTriangles ? 3 : 1) {
    const std::size_t odd = mode == kStrip ? i % 2 : 0;
    for (const std::size_t at : {mode == kFan ? 0 : i, i + 1 + odd, i + 2 - odd})
      corners.push_back(is_index(indices[at], ~0U) ? static_cast<std::uint32_t>(indices[at]) : ~0U);
  }
  return corners;
}

/// `values_of(name, width)` decodes an attribute.
void decode_attributes(const GltfFile& file, const Json& attributes, const auto& values_of, Primitive& decoded) {
  const auto values_if_given = [&](const std::string& name, std::size_t width) {
    if (!attributes.contains(name)) return std::vector<double>();
    std::vector<double> values = values_of(name, width);
    if (3 * values.size() != width * decoded.positions.size())
      throw std::runtime_error("has a " + name + " that does not fit its mesh");
    return values;
  };
  decoded.normals = values_if_given("NORMAL", 3);
  decoded.tangents = values_if_given("TANGENT", 4);
  if (attributes.contains("COLOR_0"))
    decoded.colours =
        values_if_given("COLOR_0", file.item("accessors", attributes["COLOR_0"]).at("type") == "VEC3" ? 3 : 4);
  for (std::size_t set = 0; set < kMaxUvSets && attributes.contains("TEXCOORD_" + std::to_string(set)); ++set)
    decoded.uv_sets.push_back(values_if_given("TEXCOORD_" + std::to_string(set), 2));
}

}  // namespace

bool has_triangles(const Json& primitive) {
  const Json& mode = member_of(primitive, "mode");
  return (mode.is_null() || mode == kTriangles || mode == kStrip || mode == kFan) &&
         primitive.at("attributes").contains("POSITION");
}

Primitive decode_primitive(GltfFile& file, const Json& primitive, bool with_looks) {
  const Json& attributes = primitive.at("attributes");
  const Json& compression = extension_of(primitive, kDraco);
  const std::unique_ptr<draco::Mesh> mesh =
      compression.is_null() ? nullptr : decode_draco(file.bytes_of(compression.at("bufferView")));
  const auto values_of = [&](const std::string& name, std::size_t width) {
    if (!mesh || !compression.at("attributes").contains(name)) return file.values_of(attributes.at(name), width);
    const Json& id = compression["attributes"][name];
    if (mesh->GetAttributeIdByUniqueId(static_cast<std::uint32_t>(whole(id))) < 0)
      throw std::runtime_error("has Draco data that lack their " + name);
    std::vector<double> values = draco_values(*mesh, id, width);
    normalise(file.item("accessors", attributes.at(name)), values);
    return values;
  };

  Primitive decoded{values_of("POSITION", 3), {}, {}};
  for (std::size_t set = 0; attributes.contains("JOINTS_" + std::to_string(set)); ++set) {
    decoded.influences.push_back(
        {values_of("JOINTS_" + std::to_string(set), 4), values_of("WEIGHTS_" + std::to_string(set), 4)});
  }
  if (with_looks) decode_attributes(file, attributes, values_of, decoded);
  if (mesh) {
    for (draco::FaceIndex i(0); i < mesh->num_faces(); ++i) {
      for (const draco::PointIndex& corner : mesh->face(i)) decoded.corners.push_back(corner.value());
    }
    return decoded;
  }
  std::vector<double> indices(primitive.contains("indices") ? 0 : decoded.positions.size() / 3);
  std::iota(indices.begin(), indices.end(), 0);
  if (primitive.contains("indices")) indices = file.values_of(primitive["indices"], 1);
  const Json& mode = member_of(primitive, "mode");
  decoded.corners = corners_in(indices, mode.is_null() ? kTriangles : mode.get<int>());
  return decoded;
}

}  // namespace strew::assimp
