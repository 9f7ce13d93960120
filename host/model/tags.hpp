// The names of context tags, and the words that give them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace strew::model {

/// Tag i is bit i.
constexpr std::array<std::string_view, 6> kTagNames{"near_wall",  "near_road", "near_corner",
                                                    "near_water", "elevated",  "open_field"};

constexpr std::uint8_t kWallTag = 1;
constexpr std::uint8_t kRoadTag = 2;
constexpr std::uint8_t kWaterTag = 8;

/// Empty for no tags.
std::string_view dominant_tag(std::uint8_t tags);

/// Wall, road and water, as far as the start of any word of the name says so.
std::uint8_t tags_in(std::string_view name);

}  // namespace strew::model
