// The limits of a mesh file. An instanced mesh counts once for each instance.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace strew::assimp {

constexpr double kMaxBytes = 4294967296.0;
constexpr double kMaxTriangles = 5e7;
constexpr double kMaxVertices = 3 * kMaxTriangles;
constexpr double kMaxNodes = 5e6;

// Past these a mesh is still placed, and its exports lack a material or a texture.
constexpr std::size_t kMaxNamedFiles = 4096;
constexpr double kMaxLibraryBytes = 16 << 20;
constexpr double kMaxTextureBytes = 256 << 20;
constexpr double kMaxTexturePixels = 16384.0 * 16384;

inline void check_limit(double count, double limit, const char* what) {
  if (count > limit)
    throw std::runtime_error("has more than the limit of " + std::to_string(static_cast<std::uint64_t>(limit)) + " " +
                             what);
}

/// Nodes are walked by recursion.
inline void check_node_depth(std::size_t depth) { check_limit(static_cast<double>(depth), 1000, "levels of nesting"); }

}  // namespace strew::assimp
