#pragma once

#include "host/compile/rasters.hpp"

namespace strew::compile {

/// The surfaces as flat arrays. Small rasters stay in the scene, which must outlive the plan. Large rasters have no
/// data here: see `ground_about`.
struct GroundPlan {
  GroundPlan() = default;
  explicit GroundPlan(const model::Scene& scene);

  Arena arena;
  rules::Ground rules;
  std::vector<std::int32_t> records;  // By part: a row's `surface`.
  bool heights_matter = false;        // Some rule reads how high a body reaches.
};

bool has_large_rasters(const model::Scene& scene);

/// The plan's ground, with large rasters holding every pixel that a look-up in `sight` can touch.
rules::Ground ground_about(Arena& arena, const model::Scene& scene, const GroundPlan& plan, const Sight& sight);

/// The memory that `ground_about` takes for each square unit in sight, with every layer's mask.
double raster_bytes_per_area(const model::Scene& scene);

/// An obstacle stands on the highest level plane that is not above its bottom, if there is one.
rules::HeightInterval interval_of(const model::Scene& scene, model::Range<double> z);

}  // namespace strew::compile
