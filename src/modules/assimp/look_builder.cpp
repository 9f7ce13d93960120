#include "src/modules/assimp/look_builder.hpp"

#include <meshoptimizer.h>

#include "src/modules/assimp/gltf_file.hpp"

namespace strew::assimp {
namespace {

void weld_submesh(Submesh& submesh) {
  std::uint32_t* corners = submesh.triangles[0].data();
  const std::size_t count = 3 * submesh.triangles.size();
  std::vector<Vertex>& vertices = submesh.vertices;
  const meshopt_Stream unpadded{vertices.data(), offsetof(Vertex, colour) + sizeof(Vertex::colour), sizeof(Vertex)};
  std::vector<std::uint32_t> places(vertices.size());
  std::vector<Vertex> welded(
      meshopt_generateVertexRemapMulti(places.data(), corners, count, places.size(), &unpadded, 1));
  meshopt_remapVertexBuffer(welded.data(), vertices.data(), vertices.size(), sizeof(Vertex), places.data());
  meshopt_remapIndexBuffer(corners, corners, count, places.data());
  vertices = std::move(welded);
}

/// A vertex with no normal takes that of a face.
void mend_vertices(Submesh& submesh) {
  Style& style = submesh.style;
  for (const auto& [a, b, c] : submesh.triangles) {
    std::vector<Vertex>& all = submesh.vertices;
    for (const model::Point3 way : {vector_area(all[a].position, all[b].position, all[c].position), {0, 0, 1}}) {
      for (Vertex* vertex : {&all[a], &all[b], &all[c]}) {
        if (style.has_normals && direction_of(vertex->normal) == model::Point3{}) set_direction(vertex->normal, way);
      }
    }
  }
  for (Vertex& vertex : submesh.vertices) {
    if (!style.has_normals || direction_of(vertex.tangent) == model::Point3{}) style.has_tangents = false;
    for (float& part : vertex.colour) part = part > 0 ? std::min(part, 1.0F) : 0;
    for (std::array<float, 2>& uv : vertex.uv) {
      if (!std::isfinite(uv[0] + uv[1])) uv = {};
    }
  }
}

}  // namespace

float linear_from_srgb(double value) {
  const double linear = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  return static_cast<float>(std::round(linear * 65535) / 65535);  // Libraries differ in the last bits of a power.
}

std::int32_t LookBuilder::add_material(Json material, bool lost_texture) {
  if (lost_texture) {
    Json& factor = material["pbrMetallicRoughness"]["baseColorFactor"];
    std::array<double, 4> colour = factor.is_null() ? std::array{1.0, 1.0, 1.0, 1.0} : factor.get<decltype(colour)>();
    for (std::size_t i = 0; i < 3; ++i) colour.at(i) *= static_cast<double>(request_->stand_in.at(i));
    factor = colour;
  }
  std::size_t sets = 0;
  for_each_texture(material, [&](const Json& texture) {
    for (const Json* holder : {&texture, &extension_of(texture, "KHR_texture_transform")})
      sets = std::max(sets, holder->contains("texCoord") ? whole((*holder)["texCoord"]) + 1 : 1);
  });
  uv_sets_.push_back(static_cast<std::uint8_t>(sets));
  looks_->materials.push_back(material.dump(-1, ' ', false, Json::error_handler_t::replace));
  return static_cast<std::int32_t>(uv_sets_.size() - 1);
}

void LookBuilder::add(Style style, std::span<const Vertex> vertices, std::span<const model::Face> faces,
                      std::size_t first) {
  const auto [entry, is_new] = submeshes_.try_emplace(style, submeshes_.size());
  Submesh& submesh = is_new ? looks_->submeshes.emplace_back(Submesh{style}) : looks_->submeshes[entry->second];
  const auto shift = static_cast<std::uint32_t>(submesh.vertices.size() - first);
  submesh.vertices.insert(submesh.vertices.end(), vertices.begin(), vertices.end());
  for (const model::Face& face : faces) {
    const auto [a, b, c] = face.corners;
    const auto at = [&](std::uint32_t corner) { return vertices[corner - first].position; };
    if (at(a) != at(b) && at(b) != at(c) && at(c) != at(a))
      submesh.triangles.push_back({a + shift, b + shift, c + shift});
  }
}

void LookBuilder::finish() {
  std::erase_if(looks_->submeshes, [](const Submesh& submesh) { return submesh.triangles.empty(); });
  for (Submesh& submesh : looks_->submeshes) {
    Style& style = submesh.style;
    if (style.material >= 0 && uv_sets_[static_cast<std::size_t>(style.material)] > style.uv_sets) {
      warn("has faces with a texture but no texture coordinates, which take the colour of its corner");
      style.uv_sets = uv_sets_[static_cast<std::size_t>(style.material)];
    }
    mend_vertices(submesh);
    weld_submesh(submesh);
  }
}

}  // namespace strew::assimp
