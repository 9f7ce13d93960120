// The materials of OBJ, FBX and the other formats that are older than glTF, and their nearest in glTF.
#pragma once

#include "src/modules/assimp/look_builder.hpp"

namespace strew::assimp {

struct TextureMap {
  ImageSource image;
  std::array<double, 2> offset{0, 0};  // With v running up the image.
  std::array<double, 2> scale{1, 1};
  bool clamps = false;
};

struct ClassicMaterial {
  std::string name;
  std::array<double, 3> colour{0.8, 0.8, 0.8};
  std::array<double, 3> emission{};
  double opacity = 1;
  double roughness = 1;
  double metallic = 0;
  TextureMap colour_map;
  TextureMap opacity_map;
  TextureMap normal_map;  // Or a height map: files name both alike.
  TextureMap roughness_map;
  TextureMap metallic_map;
  TextureMap emission_map;

  std::array<const TextureMap*, 6> maps() const {
    return {&colour_map, &opacity_map, &normal_map, &roughness_map, &metallic_map, &emission_map};
  }
};

/// Phong's exponent runs from 0 to 1,000.
inline double roughness_from_shininess(double exponent) { return 1 - std::sqrt(std::max(exponent, 0.0) / 1000); }

/// Returns the index for `Style::material`.
std::int32_t add_classic_material(const ClassicMaterial& material, LookBuilder& looks);

}  // namespace strew::assimp
