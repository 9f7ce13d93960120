// Which asset, scale and yaw a layer's slots take.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/variety.hpp"

namespace strew::compile {

/// Each asset's part of the layer's weights. The parts sum to 1.
std::vector<double> fractions_of(const model::Layer& layer);

/// The same parts, with their footprints, if the layer has several assets that can be dealt by their weights alone.
/// Else none.
std::vector<rules::Portion> portions_of(const model::Layer& layer);

/// No decks, unless the layer has `balance` or `unique`, and portions.
rules::Variety variety_of(Arena& arena, const model::Scene& scene, std::size_t index);

/// Ranges are rounded inwards, so that what is written lies within what was asked.
model::Range<float> scales_within(model::Range<double> scale);
rules::YawRange yaws_within(model::Range<double> yaw, double step);
void set_pose_ranges(const model::Layer& layer, rules::Slots& slots);

/// A random permutation of the numbers below `count`, which is not 0.
rules::Permutation shuffle(Arena& arena, std::uint32_t count, std::uint64_t key);

/// Sets the shares by which each slot draws its own asset.
void share_assets(Arena& arena, const model::Layer& layer, rules::Slots& slots);

/// Gives exact shares of the assets to slots that have their key, their count and the shares of `share_assets`.
void deal_assets(Arena& arena, const model::Layer& layer, const rules::Variety& variety, std::uint64_t seed,
                 rules::Slots& slots);
void deal_portions(Arena& arena, std::span<const rules::Portion> portions, rules::Slots& slots);

rules::Angle angle_of_degrees(double degrees);

/// The nearest float that is not above `value`.
float float_at_most(double value);

}  // namespace strew::compile
