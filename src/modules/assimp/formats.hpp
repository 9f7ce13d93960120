// The readers of the module. Each adds to `data`, whose first file is the one that `bytes` are of, and throws
// std::runtime_error with the cause alone. Given `looks`, a reader fills those too, and takes further files from their
// request. Otherwise it only notes which files they would need.
#pragma once

#include <functional>

#include "src/modules/assimp/look_builder.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

void read_obj(std::string bytes, MeshData& data, LookBuilder* looks);

/// Returns false, having read nothing, for glTF 1.
bool read_gltf(std::string_view bytes, MeshData& data, LookBuilder* looks);

void read_through_assimp(std::string_view extension, std::string_view bytes, MeshData& data, LookBuilder* looks);

/// Lets a child process do `read`, so that a library which crashes, hangs or swells on a file of `size` bytes ends in
/// an error.
void read_isolated(std::size_t size, MeshData& data, const std::function<void()>& read);

}  // namespace strew::assimp
