#include "host/compile/mix.hpp"

#include <bit>
#include <cassert>

namespace strew::compile {
namespace {

/// Each asset gets its whole share. The rest go to one draw each along the shuffled remainders (Madow's systematic
/// sampling, 1949), so an asset's chance of one more is its remainder.
std::vector<std::uint32_t> quotas_of(const std::vector<double>& fractions, const rules::Slots& slots) {
  const auto random = [&](std::uint64_t i) { return rules::random_words(slots.key, rules::Stream::kRemainders, i, 0); };
  std::vector<std::uint32_t> quotas;
  std::vector<std::pair<std::uint32_t, double>> remainders;
  std::uint32_t left = slots.count;
  for (const double fraction : fractions) {
    const double share = fraction * slots.count;
    quotas.push_back(std::min(left, static_cast<std::uint32_t>(share * (1 + 1e-12))));  // 3 x 1/3 may fall short of 1.
    left -= quotas.back();
    remainders.emplace_back(quotas.size() - 1, share - quotas.back());
    std::swap(remainders.back(), remainders[rules::scaled(random(quotas.size()).a, remainders.size())]);
  }
  double until_next = (random(0).a + 0.5) / 4294967296.0;
  for (std::size_t i = 0; i < remainders.size() && left > 0; ++i) {
    until_next -= remainders[i].second;
    if (until_next < 0 || remainders.size() - i <= left) {
      ++quotas[remainders[i].first];
      --left;
      until_next += 1;
    }
  }
  assert(left == 0);
  return quotas;
}

}  // namespace

float float_at_most(double value) {
  const auto nearest = static_cast<float>(value);
  return static_cast<double>(nearest) > value ? std::nextafter(nearest, std::numeric_limits<float>::lowest()) : nearest;
}

rules::Angle angle_of_degrees(double degrees) {
  return rules::low_word(
      static_cast<std::uint64_t>(std::llround(std::fmod(degrees, 360) / 360 * rules::kAnglesPerTurn)));
}

std::vector<double> fractions_of(const model::Layer& layer) {
  double total = 0;
  for (const model::Weight& used : layer.assets) total += used.weight;
  std::vector<double> fractions;
  fractions.reserve(layer.assets.size());
  for (const model::Weight& used : layer.assets) fractions.push_back(total > 0 ? used.weight / total : 0);
  return fractions;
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
  assert(count > 0);
  const auto words_for = [&](std::uint32_t i) { return rules::random_words(key, rules::Stream::kRemainders, i, 1); };
  const rules::Words words = words_for(0);
  std::vector<std::uint16_t> listed(count <= rules::Permutation::kMaxListed ? count : 0);
  for (std::uint32_t i = 1; i < listed.size(); ++i) {  // Fisher and Yates, inside out.
    std::uint16_t& other = listed[rules::scaled(words_for(i).a, i + 1)];
    listed[i] = other;
    other = static_cast<std::uint16_t>(i);
  }
  return {count, static_cast<std::uint32_t>(std::bit_width(count) + 1) / 2, (std::uint64_t{words.a} << 32) | words.b,
          arena.keep(std::move(listed))};
}

void deal_assets(Arena& arena, const model::Layer& layer, rules::Slots& slots) {
  const std::vector<double> fractions = fractions_of(layer);
  const bool exact = slots.dealt && slots.count > 0 && !fractions.empty() && fractions[0] > 0;
  const std::vector<std::uint32_t> quotas = exact ? quotas_of(fractions, slots) : std::vector<std::uint32_t>();
  std::vector<rules::Share> shares;
  double dealt = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const double tickets = exact ? quotas[i] : fractions[i] * 4294967296.0;
    dealt += tickets;
    if (tickets < 1) continue;
    shares.push_back({static_cast<std::uint32_t>(std::min(dealt, 4294967296.0) - 1),
                      static_cast<std::uint32_t>(layer.assets[i].asset + 1)});
  }
  if (shares.empty()) shares.emplace_back();
  slots.shares = arena.keep(std::move(shares));
  if (exact) slots.tickets = shuffle(arena, slots.count, slots.key);
}

}  // namespace strew::compile
