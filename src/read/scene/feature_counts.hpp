#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// The features of a `count: {attribute, of}` that ask for any objects. Each one's `value` is its whole number.
std::vector<model::Feature> read_feature_counts(const Value& count, RegionReader& regions, const Reading& reading);

/// An area for each feature, cut to `zone` and to `ground` where those are given. Errors name `about`.
std::vector<model::Area> areas_of_features(const std::vector<model::Feature>& features,
                                           const std::optional<model::Region>& zone,
                                           const std::optional<model::Region>& ground, const Value& about,
                                           const RegionReader& regions, const Reading& reading);

}  // namespace strew::scene
