// Gathers the pieces of a file into one mesh.
#pragma once

#include <assimp/matrix4x4.h>
#include <assimp/types.h>

#include "host/model/point3.hpp"
#include "src/geometry/triangulate.hpp"
#include "src/modules/assimp/limits.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

using Matrix = aiMatrix4x4t<double>;

inline model::Point3 transformed(const Matrix& matrix, model::Point3 point) {
  const aiVector3t<double> moved = matrix * aiVector3t<double>(point.x, point.y, point.z);
  return {moved.x, moved.y, moved.z};
}

/// Linear blend skinning of one vertex.
class Blend {
 public:
  void add(const Matrix& joint, double weight, model::Point3 vertex) {
    sum_ = sum_ + transformed(joint, vertex) * weight;
    weight_ += weight;
  }

  /// The blended position, or `otherwise` for a vertex that no joint moves.
  model::Point3 result(model::Point3 otherwise) const { return weight_ > 0 ? sum_ * (1 / weight_) : otherwise; }

 private:
  model::Point3 sum_;
  double weight_ = 0;
};

class MeshBuilder {
 public:
  explicit MeshBuilder(MeshData& data) : data_(&data) {}

  /// The faces that follow are of this part, and count their corners from the next vertex.
  void begin_piece(const model::Part& part, bool mirrored) {
    first_ = static_cast<std::uint32_t>(data_->mesh.vertices.size());
    mirrored_ = mirrored;
    set_part(part);
  }

  void set_part(const model::Part& part) {
    const auto [entry, added] = parts_.try_emplace(part, parts_.size());
    if (added) data_->parts.push_back(part);
    part_ = entry->second;
  }

  void add_vertex(model::Point3 vertex) {
    check_limit(static_cast<double>(data_->mesh.vertices.size() + 1), kMaxVertices, "vertices");
    data_->mesh.vertices.push_back(vertex);
  }

  /// Adds a vertex that the file holds in floats, as an offset from the origin of `frame`.
  void add_float_vertex(model::Point3 vertex, const Matrix& frame) {
    add_vertex(vertex);
    data_->coarseness = std::max(data_->coarseness, 6e-8 * length(vertex - transformed(frame, {})));
  }

  void add_face(std::span<const std::uint32_t> corners) {
    corners_.clear();
    for (const std::uint32_t corner : corners) {
      if (corner >= data_->mesh.vertices.size() - first_)
        throw std::runtime_error("is truncated or damaged: a face names a vertex that is not there");
      corners_.push_back(first_ + corner);
    }
    if (mirrored_ && !corners_.empty()) std::reverse(corners_.begin() + 1, corners_.end());
    scene::triangulate(data_->mesh.vertices, corners_, part_, data_->mesh.faces);
    check_limit(static_cast<double>(data_->mesh.faces.size()), kMaxTriangles, "triangles");
  }

 private:
  MeshData* data_;
  std::map<model::Part, std::uint32_t> parts_;
  std::vector<std::uint32_t> corners_;
  std::uint32_t first_ = 0;
  std::uint32_t part_ = 0;
  bool mirrored_ = false;
};

}  // namespace strew::assimp
