// What is asked of an export, checked against the scene before any work is done.
#pragma once

#include "src/include/strew/strew.hpp"
#include "src/write/export/formats.hpp"

namespace strew::exports {

struct ExportPlan {
  std::vector<Format> formats;
  std::optional<model::Point3> origin;  // The user's, from the options or the scene.
  std::optional<double> tile;
  std::vector<bool> layers;  // By layer, whether it is wanted.
  std::optional<std::uint64_t> scene;
  bool ground = false;

  bool takes_all_rows() const { return !scene && std::ranges::count(layers, false) == 0; }
};

/// `seeds` are those of a batch. Throws InputError for an option that does not fit the run or the formats.
ExportPlan plan_export(const model::Scene& scene, const std::optional<Seeds>& seeds, std::vector<Format> formats,
                       const ExportOptions& options);

/// Throws InputError, naming the flag, unless one of the formats has one of the traits.
void check_some_format_takes(std::string_view flag, unsigned traits, const std::vector<Format>& formats);

}  // namespace strew::exports
