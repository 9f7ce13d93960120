#include "host/compile/children.hpp"

#include <fmt/format.h>

#include <bit>
#include <cassert>
#include <numeric>

#include "host/compile/mix.hpp"
#include "host/compile/seats.hpp"
#include "host/compile/slots.hpp"

namespace strew::compile {
namespace {

constexpr int kIdBits = 63;

/// One parent, and what its children need of it.
struct Family {
  rules::Anchor anchor;
  const rules::Anchor* support = nullptr;
  rules::Angle yaw = 0;
  std::size_t listed = 0;  // Which of the layer's parent layers the parent is in.
};

int bits_for(std::uint64_t count) { return static_cast<int>(std::bit_width(std::max<std::uint64_t>(count, 1) - 1)); }

/// The parent's id with its coordinates wrapped to fewer bits.
std::uint64_t narrowed(std::uint64_t id, IdLayout from, int coordinate_bits) {
  if (from.coordinate_bits == 0) return id;
  const auto coordinate = [&](int shift) {
    const std::uint64_t recentred =
        (id >> shift) - (1ULL << (from.coordinate_bits - 1)) + (1ULL << (coordinate_bits - 1));
    return recentred % (1ULL << coordinate_bits);
  };
  const std::uint64_t place =
      (coordinate(from.low_bits + from.coordinate_bits) << coordinate_bits) | coordinate(from.low_bits);
  return (place << from.low_bits) | (id % (1ULL << from.low_bits));
}

/// The layout of children's ids. `coordinate_bits` is below 1 if the ids cannot hold any coordinates.
IdLayout layout_below(IdLayout parent, int own_bits, int list_bits) {
  return {std::min(parent.coordinate_bits, (kIdBits - list_bits - own_bits - parent.low_bits) / 2),
          parent.low_bits + own_bits};
}

/// A child's id is its parent's with its own number below, and above it which of several layers the parent is in. The
/// bits for both come out of the parent's coordinates, so that the ids of a world's children are as local as their
/// parents'.
IdLayout number_families(const model::Layer& layer, const EarlierLayers& earlier, std::uint64_t max,
                         std::vector<Family>& families) {
  const int own_bits = bits_for(max);
  const int list_bits = bits_for(layer.parents().size());
  std::vector<IdLayout> layouts;
  int widest = 0;
  bool fits = true;
  for (const std::size_t parent : layer.parents()) {
    const IdLayout from = earlier.parents(parent).ids;
    const int spare = kIdBits - list_bits - own_bits - from.low_bits;
    layouts.push_back(layout_below(from, own_bits, list_bits));
    widest = std::max(widest, 2 * layouts.back().coordinate_bits + layouts.back().low_bits);
    fits = fits && spare >= (from.coordinate_bits > 0 ? 2 : 0);
  }
  for (Family& family : fits ? std::span(families) : std::span<Family>()) {
    const std::uint64_t parent = narrowed(family.anchor.id, earlier.parents(layer.parents()[family.listed]).ids,
                                          layouts[family.listed].coordinate_bits);
    family.anchor.first_id = (std::uint64_t{family.listed} << widest) | (parent << own_bits);
  }
  const auto first_id = [](const Family& family) { return family.anchor.first_id; };
  if (!std::ranges::is_sorted(families, {}, first_id)) std::ranges::sort(families, {}, first_id);
  if (!fits || std::ranges::adjacent_find(families, {}, first_id) != families.end()) {
    throw InputError(layer.where, fmt::format("layer '{}' cannot number its objects in 63 bits; nest fewer layers, or "
                                              "give each parent fewer children",
                                              layer.name));
  }
  return layouts.size() == 1 ? layouts[0] : IdLayout{0, widest + list_bits};
}

std::vector<Family> families_of(const model::Layer& layer, const EarlierLayers& earlier, const Box& homes) {
  std::vector<Family> families;
  for (std::size_t listed = 0; listed < layer.parents().size(); ++listed) {
    const EarlierLayers::Parents& parents = earlier.parents(layer.parents()[listed]);
    if (is_everywhere(homes)) families.reserve(families.size() + parents.anchors.size());
    for (std::size_t i = 0; i < parents.anchors.size(); ++i) {
      if (!holds(homes, parents.anchors[i].body.at)) continue;
      Family& family = families.emplace_back(Family{parents.anchors[i], {}, parents.yaws[i], listed});
      if (!layer.inherits_zone()) family.anchor.zone = 0;
      if (layer.stands_on_parents()) {
        family.support = &parents.anchors[i];
      } else if (layer.ground_constraints.floors.pick == model::LevelPick::kParents && !parents.supports.empty()) {
        family.support = &parents.supports[i];
      }
    }
  }
  return families;
}

/// `total` gives all parents alike, and one more each to as many as are needed, drawn by seed.
std::vector<std::uint64_t> share_out(const model::Children& asked, std::uint64_t key,
                                     const std::vector<Family>& families) {
  const auto word = [&](std::size_t i) {
    return rules::random_words(key, rules::Stream::kCount, families[i].anchor.id, 1).a;
  };
  std::vector<std::uint64_t> counts(families.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = asked.is_total ? asked.count.min / counts.size()
                               : asked.count.min + rules::scaled(word(i), asked.count.max - asked.count.min + 1);
  }
  if (!asked.is_total || counts.empty()) return counts;
  std::vector<std::pair<std::uint32_t, std::size_t>> lots(counts.size());
  for (std::size_t i = 0; i < lots.size(); ++i) lots[i] = {word(i), i};
  std::ranges::sort(lots);
  for (std::size_t i = 0; i < asked.count.min % counts.size(); ++i) ++counts[lots[i].second];
  return counts;
}

std::vector<Chair> chairs_at(const model::Scene& scene, const Family& family) {
  const rules::Body& table = family.anchor.body;
  return table.footprint == 0 ? std::vector<Chair>()
                              : chairs_of(scene.assets[table.footprint - 1], static_cast<double>(table.scale));
}

std::vector<rules::Site> seats_of(const model::Scene& scene, const std::vector<Family>& families) {
  std::vector<rules::Site> sites;
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    const rules::Anchor& table = families[i].anchor;
    const model::Point way = model::direction_at(families[i].yaw / rules::kAnglesPerTurn * 360);
    const rules::Vec<double> x_axis = rules::Vec{way.x, way.y} * static_cast<double>(table.body.scale);
    std::uint64_t id = table.first_id;
    for (const Chair& chair : chairs_at(scene, families[i])) {
      sites.push_back(
          {.at = rules::to_units<double>(table.body.at) + (x_axis * chair.at.x + left_of(x_axis) * chair.at.y),
           .id = id++,
           .yaw = families[i].yaw + angle_of_degrees(chair.yaw),
           .anchor = i,
           .given = rules::Site::kAt | rules::Site::kYaw});
    }
  }
  return sites;
}

/// With no parent to share a `total` among, every child is still asked for, and has nowhere to go.
IdLayout refuse_orphans(Arena& arena, std::uint64_t total, rules::Slots& slots) {
  std::vector<rules::Site> sites(total, nowhere());
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i].id = i;
  slots.request = rules::Request::kSites;
  slots.count = static_cast<std::uint32_t>(sites.size());
  slots.sites = arena.keep(std::move(sites));
  slots.facing = {};
  slots.redraws = 0;
  return kPlainIds;
}

}  // namespace

std::uint64_t max_children(const model::Scene& scene, const model::Layer& layer) {
  if (const model::Children* asked = layer.children()) return asked->count.max;
  std::uint64_t max = 0;
  for (const std::size_t parent : layer.parents()) {
    const model::Layer& tables = scene.layers[parent];
    const double scale = tables.max_scale();
    for (const model::Weight& used : tables.assets)
      max = std::max(max, chairs_of(scene.assets[used.asset], scale * 1.001).size());
  }
  return max;
}

IdLayout local_ids(const model::Scene& scene, std::size_t index) {
  const model::Layer& layer = scene.layers[index];
  if (!layer.has_parents()) return kCellIds;
  return layout_below(local_ids(scene, layer.parents()[0]), bits_for(max_children(scene, layer)), 0);
}

IdLayout compile_children(Arena& arena, const model::Scene& scene, const model::Layer& layer,
                          const EarlierLayers& earlier, const Box& homes, rules::Layer& compiled) {
  assert(layer.has_parents());
  rules::Slots& slots = compiled.slots;
  std::vector<Family> families = families_of(layer, earlier, homes);
  const model::Children* asked = layer.children();
  const bool seated = layer.request_as<model::SeatsRequest>() != nullptr;
  assert(seated == (asked == nullptr));
  const bool is_total = asked != nullptr && asked->is_total;
  slots.dealt = is_total || !earlier.parents(layer.parents()[0]).local;
  if (families.empty() && is_total) return refuse_orphans(arena, asked->count.min, slots);
  const auto counts_of = [&] {
    if (asked != nullptr) return share_out(*asked, slots.key, families);
    std::vector<std::uint64_t> counts(families.size());
    std::ranges::transform(families, counts.begin(),
                           [&](const Family& family) { return chairs_at(scene, family).size(); });
    return counts;
  };
  const std::uint64_t max = is_total ? asked->count.max / families.size() + 1 : max_children(scene, layer);
  const IdLayout ids = number_families(layer, earlier, max, families);

  const std::vector<std::uint64_t> counts = counts_of();
  if (std::reduce(counts.begin(), counts.end()) > kMaxSlots) reject_as_too_large(layer);
  std::vector<rules::Anchor> anchors;
  std::vector<rules::Anchor> supports;
  anchors.reserve(families.size());
  const bool supported = std::ranges::any_of(families, [](const Family& family) {
    return family.support != nullptr && family.support->body.serial != rules::kNoBody;
  });
  for (std::size_t i = 0; i < families.size(); ++i) {
    slots.count += static_cast<std::uint32_t>(counts[i]);
    anchors.emplace_back(families[i].anchor).end_slot = slots.count;
    if (supported) supports.push_back(families[i].support != nullptr ? *families[i].support : rules::Anchor());
  }
  if (seated) {
    slots.sites = arena.keep(seats_of(scene, families));
  } else {
    std::vector<std::uint32_t> anchor_of;
    anchor_of.reserve(slots.count);
    for (std::uint32_t i = 0; i < counts.size(); ++i) anchor_of.insert(anchor_of.end(), counts[i], i);
    slots.anchor_of = arena.keep(std::move(anchor_of));
  }
  if (supported || seated) compiled.static_constraints.parents = arena.keep(earlier.lineage());
  slots.anchors = arena.keep(std::move(anchors));
  slots.supports = arena.keep(std::move(supports));
  if (const auto ring = layer.ring()) {
    slots.min_radius = ring->min;
    slots.max_radius = ring->max;
  }
  return ids;
}

}  // namespace strew::compile
