#include "host/compile/mix.hpp"

#include <bit>
#include <cassert>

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
  for (std::size_t i = 0; fractions.size() > 1 && fractions[0] > 0 && i < fractions.size(); ++i)
    portions.push_back({fractions[i], static_cast<std::uint32_t>(layer.assets[i].asset + 1)});
  return portions;
}

void set_pose_ranges(const model::Layer& layer, rules::Slots& slots) {
  slots.min_scale = -float_at_most(-layer.scale.min);
  slots.max_scale = float_at_most(layer.scale.max);
  if (slots.min_scale > slots.max_scale) slots.min_scale = slots.max_scale = static_cast<float>(layer.scale.min);

  const double degrees = std::min(layer.yaw.max - layer.yaw.min, 360.0);
  const auto range = static_cast<std::uint64_t>(std::llround(degrees / 360 * rules::kAnglesPerTurn));
  constexpr std::uint64_t kQuaternionError = 512;  // In angles: more than the float32 quaternion's rounding.
  const std::uint64_t inset = degrees < 360 ? std::min(kQuaternionError, range / 2) : 0;
  slots.min_yaw = angle_of_degrees(layer.yaw.min) + rules::low_word(inset);
  slots.yaw_range = range - 2 * inset;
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
  double shared = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const double words = fractions[i] * 4294967296.0;
    shared += words;
    if (words < 1) continue;
    shares.push_back({static_cast<std::uint32_t>(std::min(shared, 4294967296.0) - 1),
                      static_cast<std::uint32_t>(layer.assets[i].asset + 1)});
  }
  if (shares.empty()) shares.emplace_back();
  slots.shares = arena.keep(std::move(shares));
}

void deal_assets(Arena& arena, const model::Layer& layer, rules::Slots& slots) {
  slots.dealt = true;
  const std::vector<rules::Portion> portions = portions_of(layer);
  if (portions.empty() || slots.count == 0) return;
  std::vector<rules::Remainder> remainders(portions.size());
  std::vector<rules::Share> shares(portions.size());
  shares.resize(rules::deal_tickets(slots.key, slots.count, view_of(portions), remainders.data(), shares.data()));
  slots.shares = arena.keep(std::move(shares));
  slots.tickets = shuffle(arena, slots.count, slots.key);
}

}  // namespace strew::compile
