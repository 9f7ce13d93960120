// What a USD file says of itself. A reference applies neither its unit nor its up axis, so the referrer must.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace strew::exports {

struct UsdHeader {
  std::optional<bool> y_up;
  std::optional<double> metres_per_unit;
  bool has_default_prim = false;
  std::string first_prim;  // Only of a text file.
};

/// Reads text, crate and zipped files. Throws std::runtime_error with a cause that goes on from the file's name.
UsdHeader read_usd_header(const std::filesystem::path& path);

}  // namespace strew::exports
