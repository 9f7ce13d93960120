#include "host/compile/mix.hpp"

#include <bit>
#include <cassert>

#include "host/compile/species.hpp"

namespace strew::compile {

float float_at_most(double value) {
  const auto nearest = static_cast<float>(value);
  return static_cast<double>(nearest) > value ? std::nextafter(nearest, std::numeric_limits<float>::lowest()) : nearest;
}

rules::Angle angle_of_degrees(double degrees) { return rules::nearest_angle(std::fmod(degrees, 360)); }

std::vector<double> fractions_of(const model::Layer& layer) {
  double total = 0;
  for (const model::Weight& used : layer.assets) total += used.weight;
  std::vector<double> fractions;
  fractions.reserve(layer.assets.size());
  for (const model::Weight& used : layer.assets) fractions.push_back(total > 0 ? used.weight / total : 0);
  return fractions;
}

std::vector<rules::Portion> portions_of(const model::Layer& layer) {
  const std::vector<double> fractions = fractions_of(layer);
  std::vector<rules::Portion> portions;
  if (chooses_by_place(layer) || weighs_species_by_masks(layer)) return portions;
  for (std::size_t i = 0; fractions.size() > 1 && fractions[0] > 0 && i < fractions.size(); ++i)
    portions.push_back({fractions[i], static_cast<std::uint32_t>(layer.assets[i].asset + 1)});
  return portions;
}

model::Range<float> scales_within(model::Range<double> scale) {
  const model::Range<float> inside{-float_at_most(-scale.min), float_at_most(scale.max)};
  return inside.min <= inside.max ? inside : model::Range{static_cast<float>(scale.min), static_cast<float>(scale.min)};
}

rules::YawRange yaws_within(model::Range<double> yaw, double step) {
  const double degrees = std::min(yaw.max - yaw.min, 360.0);
  if (step > 0) {
    constexpr double kRounding = 1e-9;
    const double steps =
        degrees < 360 ? std::floor(degrees / step + kRounding) + 1 : std::ceil(degrees / step - kRounding);
    return {angle_of_degrees(yaw.min), angle_of_degrees(step), static_cast<std::uint64_t>(steps)};
  }
  const auto range = static_cast<std::uint64_t>(std::llround(degrees / 360 * rules::kAnglesPerTurn));
  constexpr std::uint64_t kQuaternionError = 512;  // In angles: more than the float32 quaternion's rounding.
  const std::uint64_t inset = degrees < 360 ? std::min(kQuaternionError, range / 2) : 0;
  return {angle_of_degrees(yaw.min) + rules::low_word(inset), 1, range - 2 * inset};
}

void set_pose_ranges(const model::Layer& layer, rules::Slots& slots) {
  const model::Range<float> scales = scales_within(layer.scale);
  slots.min_scale = scales.min;
  slots.max_scale = scales.max;
  for (const model::Species& species : layer.species) {  // One fixed scale is rounded to the nearest, and not inwards.
    if (species.scale_by != model::kNoField) continue;
    slots.min_scale = std::min(slots.min_scale, scales_within(species.scale).min);
    slots.max_scale = std::max(slots.max_scale, scales_within(species.scale).max);
  }
  slots.yaw = yaws_within(layer.yaw, layer.yaw_step);
}

rules::Permutation shuffle(Arena& arena, std::uint32_t count, std::uint64_t key) {
  const std::span<std::uint16_t> listed =
      arena.keep_writable(std::vector<std::uint16_t>(count <= rules::Permutation::kMaxListed ? count : 0));
  for (std::uint32_t i = 1; i < listed.size(); ++i) listed[i] = rules::shuffle_choice(key, i);
  return rules::shuffled(key, count, listed.data());
}

void share_assets(Arena& arena, const model::Layer& layer, rules::Slots& slots) {
  const std::vector<double> fractions = fractions_of(layer);
  std::vector<rules::Share> shares;
  const bool by_place = chooses_by_place(layer);
  double shared = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    // Where the place chooses, the shares only list what it can choose.
    const double words = (by_place ? 1 / static_cast<double>(fractions.size()) : fractions[i]) * 4294967296.0;
    shared += words;
    if (words < 1) continue;
    shares.push_back({static_cast<std::uint32_t>(std::min(shared, 4294967296.0) - 1),
                      static_cast<std::uint32_t>(layer.assets[i].asset + 1)});
  }
  if (shares.empty()) shares.emplace_back();
  slots.shares = arena.keep(std::move(shares));
}

void deal_portions(Arena& arena, std::span<const rules::Portion> portions, rules::Slots& slots) {
  slots.dealt = true;
  if (portions.empty() || slots.count == 0) return;
  std::vector<rules::Remainder> remainders(portions.size());
  std::vector<rules::Share> shares(portions.size());
  shares.resize(rules::deal_tickets(slots.key, slots.count, view_of(portions), remainders.data(), shares.data()));
  slots.shares = arena.keep(std::move(shares));
  slots.tickets = shuffle(arena, slots.count, slots.key);
}

void deal_assets(Arena& arena, const model::Layer& layer, rules::Slots& slots) {
  deal_portions(arena, portions_of(layer), slots);
}

}  // namespace strew::compile
