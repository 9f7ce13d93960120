// Gathers the pieces of a file into a submesh for each style.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "host/model/ground.hpp"
#include "src/modules/assimp/images.hpp"

namespace strew::assimp {

/// Vertex colours are in sRGB in every format but glTF.
float linear_from_srgb(double value);

class LookBuilder {
 public:
  LookBuilder(const LookRequest& request, Looks& looks) : request_(&request), looks_(&looks), images_(request, looks) {}

  const LookRequest& request() const { return *request_; }
  Images& images() { return images_; }

  /// `text` goes on from the mesh's name.
  void warn(const std::string& text) { looks_->warnings.push_back(text); }

  /// Returns the index for `Style::material`. `lost_texture` says that the base colour's texture could not be read.
  std::int32_t add_material(nlohmann::json material, bool lost_texture);

  /// The corners of the faces count the vertices from `first`.
  void add(Style style, std::span<const Vertex> vertices, std::span<const model::Face> faces, std::size_t first);

  /// Welds equal vertices, and mends those that glTF would not allow.
  void finish();

 private:
  const LookRequest* request_;
  Looks* looks_;
  Images images_;
  std::map<Style, std::size_t> submeshes_;
  std::vector<std::uint8_t> uv_sets_;  // By material: how many it reads.
};

}  // namespace strew::assimp
