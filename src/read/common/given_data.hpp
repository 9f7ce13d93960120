// Rasters and shapes that a program hands over in memory, for its scene to name in place of files.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace strew::scene {

struct GivenArray {
  std::string name;               // Such as "<array 1>".
  std::span<const float> values;  // Row by row, from the north; at least one. NaN: no data.
  std::uint32_t columns = 0;
  double full_scale = 0;                             // The value of white, if they are grey levels; else 0.
  std::shared_ptr<const void> owner;                 // Keeps the values alive.
  std::optional<std::array<double, 6>> placement{};  // As GDAL's geotransform.
  std::string crs{};
  std::string unit{};
  bool is_depth = false;
};

struct GivenTable {
  std::string name;  // Such as "<table 1>".
  std::string geojson;
  std::string crs;  // Empty: the scene's.
};

struct GivenData {
  std::vector<GivenArray> arrays;
  std::vector<GivenTable> tables;
};

inline bool names_array(std::string_view text) { return text.starts_with("<array ") && text.ends_with('>'); }
inline bool names_table(std::string_view text) { return text.starts_with("<table ") && text.ends_with('>'); }

}  // namespace strew::scene
