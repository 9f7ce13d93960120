#include "host/compile/mix.hpp"

#include <bit>
#include <cassert>
#include <map>

#include "host/base/digest.hpp"
#include "host/compile/species.hpp"
#include "host/model/solids.hpp"

namespace strew::compile {
namespace {

rules::Deck deck_of(Arena& arena, const model::Scene& scene, const model::Layer& layer) {
  std::map<std::string_view, std::vector<rules::Portion>> by_class;
  for (const model::Weight& used : layer.assets) {
    if (used.weight > 0)
      by_class[layer.balanced ? std::string_view(scene.assets[used.asset].class_name) : ""].push_back(
          {used.weight, static_cast<std::uint32_t>(used.asset + 1)});
  }
  std::vector<rules::Portion> portions;
  std::vector<rules::Portion> classes;
  for (const auto& [name, members] : by_class) {
    double total = 0;
    for (const rules::Portion& member : members) total += member.fraction;
    for (const rules::Portion& member : members) portions.push_back({member.fraction / total, member.footprint});
    classes.push_back({1 / static_cast<double>(by_class.size()), static_cast<std::uint32_t>(portions.size())});
  }
  const std::uint64_t max_count = layer.unique ? model::max_objects(scene, layer).value_or(0) : 0;
  return {arena.keep(std::move(portions)), arena.keep(std::move(classes)), hash_of(layer.name, 0),
          static_cast<std::uint32_t>(max_count)};
}

}  // namespace

rules::Variety variety_of(Arena& arena, const model::Scene& scene, std::size_t index) {
  const model::Layer& layer = scene.layers[index];
  if ((!layer.balanced && !layer.unique) || portions_of(layer).empty()) return {};
  std::vector<rules::Deck> decks;
  for (std::size_t i = 0; i <= index; ++i) {
    if (i == index || (layer.unique && scene.layers[i].unique)) decks.push_back(deck_of(arena, scene, scene.layers[i]));
  }
  return {arena.keep(std::move(decks)), layer.unique};
}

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
  if (const auto* around = layer.request_as<model::AroundRequest>()) {
    slots.min_radius = around->radius.min;
    slots.max_radius = around->radius.max;
    slots.sector = yaws_within(around->angle, 0);
    slots.has_sector = around->angle.max - around->angle.min < 360;
  }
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

void deal_assets(Arena& arena, const model::Layer& layer, const rules::Variety& variety, std::uint64_t seed,
                 rules::Slots& slots) {
  if (variety.decks.empty() || slots.count == 0) {
    deal_portions(arena, portions_of(layer), slots);
    return;
  }
  std::vector<rules::Remainder> remainders(variety.room());
  std::vector<rules::Share> shares(variety.room());
  std::vector<std::uint16_t> marks(variety.marks());
  shares.resize(
      rules::deal_with_variety(seed, slots.key, slots.count, variety, remainders.data(), marks.data(), shares.data()));
  slots.dealt = true;
  slots.shares = arena.keep(std::move(shares));
  slots.tickets = shuffle(arena, slots.count, slots.key);
}

}  // namespace strew::compile
