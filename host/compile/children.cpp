#include "host/compile/children.hpp"

#include <fmt/format.h>

#include <bit>
#include <cassert>
#include <numeric>

#include "host/compile/mix.hpp"
#include "host/compile/ranked_cells.hpp"
#include "host/compile/residence.hpp"
#include "host/compile/seats.hpp"
#include "host/compile/slots.hpp"
#include "kernels/backend/draw_boxes.hpp"

namespace strew::compile {
namespace {

/// One parent, and what its children need of it.
struct Family {
  rules::Anchor anchor;
  const rules::Anchor* support = nullptr;
  rules::Angle yaw = 0;
  std::uint32_t listed = 0;  // Which of the layer's parent layers the parent is in.
};

/// Gives each family its first id, and puts the families in the order of those.
IdLayout number_families(const model::Layer& layer, const EarlierLayers& earlier, std::uint64_t max,
                         std::vector<Family>& families) {
  const auto ids_of = [&](std::uint32_t listed) { return earlier.parents(layer.parents()[listed]).ids; };
  const rules::ChildNumbering numbering(max, static_cast<std::uint32_t>(layer.parents().size()), ids_of);
  if (!numbering.fits()) reject_as_unnumberable(layer);
  for (Family& family : families)
    family.anchor.first_id = numbering.first_id(family.listed, ids_of(family.listed), family.anchor.id);
  const auto first_id = [](const Family& family) { return family.anchor.first_id; };
  if (!std::ranges::is_sorted(families, {}, first_id)) std::ranges::sort(families, {}, first_id);
  if (std::ranges::adjacent_find(families, {}, first_id) != families.end()) reject_as_unnumberable(layer);
  return numbering.ids();
}

std::vector<Family> families_of(const model::Layer& layer, const EarlierLayers& earlier, const Box& homes) {
  std::vector<Family> families;
  const rules::StandsOn support = stands_on(layer);
  for (std::uint32_t listed = 0; listed < layer.parents().size(); ++listed) {
    const ParentList parents = earlier.parents_on_host(layer.parents()[listed]);
    if (is_everywhere(homes)) families.reserve(families.size() + parents.anchors.size);
    for (std::uint32_t i = 0; i < parents.anchors.size; ++i) {
      if (!holds(homes, parents.anchors[i].body.at)) continue;
      Family& family = families.emplace_back(Family{parents.anchors[i], {}, parents.yaws[i], listed});
      if (!layer.inherits_zone()) family.anchor.zone = 0;
      if (support == rules::StandsOn::kParent) {
        family.support = &parents.anchors[i];
      } else if (support == rules::StandsOn::kParentsSupport && !parents.supports.empty()) {
        family.support = &parents.supports[i];
      }
    }
  }
  return families;
}

/// `total` gives all parents alike, and one more each to as many as are needed, drawn by seed.
std::vector<std::uint64_t> share_out(const model::Children& asked, std::uint64_t key,
                                     const std::vector<Family>& families) {
  const auto word = [&](std::size_t i) { return rules::family_word(key, families[i].anchor); };
  std::vector<std::uint64_t> counts(families.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = asked.is_total ? asked.count.min / counts.size()
                               : rules::CountRange{asked.count.min, asked.count.max}.drawn_by(word(i));
  }
  if (!asked.is_total || counts.empty()) return counts;
  std::vector<std::pair<std::uint32_t, std::size_t>> lots(counts.size());
  for (std::size_t i = 0; i < lots.size(); ++i) lots[i] = {word(i), i};
  std::ranges::sort(lots);
  for (std::size_t i = 0; i < asked.count.min % counts.size(); ++i) ++counts[lots[i].second];
  return counts;
}

/// The most children of one parent, where so many share a total.
std::uint64_t max_of_total(const model::Children& asked, std::size_t parents) {
  return asked.each ? std::min(asked.each->max, asked.count.max) : rules::max_share_of_total(asked.count.max, parents);
}

/// The children that no parent can have go to a further family, which `Placer` refuses without a try.
std::vector<std::uint64_t> form_parties(const model::Layer& layer, std::vector<Family>& families, LayerPlan& plan) {
  std::vector<std::uint32_t> words(families.size());
  std::ranges::transform(families, words.begin(),
                         [&](const Family& family) { return rules::family_word(plan.rules.slots.key, family.anchor); });
  if (layer.children()->count.max > kMaxSlots) reject_as_too_large(layer);
  const Parties& parties = plan.parties.emplace(layer, words);
  std::vector<std::uint64_t> counts = parties.counts();
  if (parties.surplus() == 0) return counts;
  families.push_back(families.back());
  families.back().anchor.first_id += max_of_total(*layer.children(), words.size());
  counts.push_back(parties.surplus());
  return counts;
}

IdLayout refuse_orphans(Arena& arena, std::uint64_t total, rules::Slots& slots) {
  std::vector<rules::Site> sites(total);
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = rules::site_nowhere(i);
  rules::make_orphans(arena.keep(std::move(sites)), slots);
  return kPlainIds;
}

/// Makes the families where their parents are, if that is on a device. Nothing where the host has to: for seats, for
/// parties, for ids that have wrapped about the world and so are out of order, and for whatever is an error.
std::optional<IdLayout> make_families_on_device(const model::Layer& layer, const EarlierLayers& earlier,
                                                const Box& homes, LayerPlan& plan) {
  const model::Children* asked = layer.children();
  const EarlierLayers::Parents& parents = earlier.parents(layer.parents()[0]);
  if (asked == nullptr || asked->each || !plan.store || !plan.store->is_resident(parents.list.anchors.data))
    return std::nullopt;
  assert(layer.parents().size() == 1 && (!asked->is_total || is_everywhere(homes)));
  const std::uint64_t max =
      asked->is_total ? rules::max_share_of_total(asked->count.max, parents.list.anchors.size) : asked->count.max;
  const rules::ChildNumbering numbering(max, 1, [&](std::uint32_t /*listed*/) { return parents.ids; });
  if (!numbering.fits()) return std::nullopt;
  rules::Slots& slots = plan.rules.slots;
  const FamilyRequest request{.parents = parents.list,
                              .parent_ids = parents.ids,
                              .numbering = numbering,
                              .homes = homes,
                              .count = {asked->count.min, asked->count.max},
                              .is_total = asked->is_total,
                              .inherits_zone = layer.inherits_zone(),
                              .stands_on = stands_on(layer)};
  std::optional<Families> made;
  rules::Span<std::uint32_t> lineage;
  const bool had_room = try_on_device(*plan.store, [&] {
    made = keep_in(plan.arena, plan.store->make_families(plan.rules, request));
    if (made && !made->supports.empty()) lineage = keep_in(plan.arena, plan.store->join_lineage(earlier.lineages()));
  });
  if (!had_room || !made) return std::nullopt;
  slots.count = made->anchor_of.size;
  slots.anchors = made->anchors;
  slots.supports = made->supports;
  slots.anchor_of = made->anchor_of;
  plan.rules.static_constraints.parents = lineage;
  slots.about_anchors = made->draws;
  plan.squared_radii = made->squared_radii;
  return numbering.ids();
}

}  // namespace

rules::StandsOn stands_on(const model::Layer& layer) {
  if (layer.stands_on_parents()) return rules::StandsOn::kParent;
  return layer.ground_constraints.floors.pick == model::LevelPick::kParents ? rules::StandsOn::kParentsSupport
                                                                            : rules::StandsOn::kGround;
}

void reject_as_unnumberable(const model::Layer& layer) {
  throw InputError(layer.where, fmt::format("layer '{}' cannot number its objects in 63 bits; nest fewer layers, or "
                                            "give each parent fewer children",
                                            layer.name));
}

std::uint64_t max_children(const model::Scene& scene, const model::Layer& layer) {
  if (const model::Children* asked = layer.children()) return asked->count.max;
  std::uint64_t max = 0;
  for (const std::size_t parent : layer.parents()) {
    const model::Layer& tables = scene.layers[parent];
    const double scale = tables.max_scale();
    for (const model::Weight& used : tables.assets)
      max = std::max<std::uint64_t>(max, rules::chair_count(seats_of(scene.assets[used.asset]), scale * 1.001));
  }
  return max;
}

IdLayout local_ids(const ScenePlan& plan, std::size_t index) {
  const model::Layer& layer = plan.scene().layers[index];
  if (!layer.has_parents()) {
    const rules::Layer& compiled = plan.basis(index)->rules;
    return compiled.slots.is_ranked() && compiled.slots.cell > 0 ? ranked_ids(compiled) : kCellIds;
  }
  const IdLayout parent_ids = local_ids(plan, layer.parents()[0]);
  return rules::ChildNumbering(max_children(plan.scene(), layer), 1,
                               [&](std::uint32_t /*listed*/) { return parent_ids; })
      .ids();
}

IdLayout compile_children(const model::Scene& scene, const model::Layer& layer, const EarlierLayers& earlier,
                          const Box& homes, LayerPlan& plan) {
  assert(layer.has_parents());
  Arena& arena = plan.arena;
  rules::Slots& slots = plan.rules.slots;
  const model::Children* asked = layer.children();
  const bool seated = layer.request_as<model::SeatsRequest>() != nullptr;
  assert(seated == (asked == nullptr));
  const bool is_total = asked != nullptr && asked->is_total;
  slots.dealt = is_total || !earlier.parents(layer.parents()[0]).local;
  if (const std::optional<IdLayout> ids = make_families_on_device(layer, earlier, homes, plan)) return *ids;
  std::vector<Family> families = families_of(layer, earlier, homes);
  if (families.empty() && is_total) return refuse_orphans(arena, asked->count.min, slots);
  const std::vector<rules::TableSeats> seats = seated ? seats_by_footprint(scene) : std::vector<rules::TableSeats>();
  const auto seats_at = [&](const rules::Body& table) {
    return seats[rules::asset_footprint_of(plan.rules.footprints, table.footprint)];
  };
  const auto counts_of = [&] {
    if (asked != nullptr)
      return asked->each ? form_parties(layer, families, plan) : share_out(*asked, slots.key, families);
    std::vector<std::uint64_t> counts(families.size());
    std::ranges::transform(families, counts.begin(), [&](const Family& family) {
      const rules::Body& table = family.anchor.body;
      return rules::chair_count(seats_at(table), static_cast<double>(table.scale));
    });
    return counts;
  };
  const std::uint64_t max = is_total ? max_of_total(*asked, families.size()) : max_children(scene, layer);
  const IdLayout ids = number_families(layer, earlier, max, families);

  const std::vector<std::uint64_t> counts = counts_of();
  if (std::reduce(counts.begin(), counts.end()) > kMaxSlots) reject_as_too_large(layer);
  std::vector<rules::Anchor> anchors;
  std::vector<rules::Anchor> supports;
  anchors.reserve(families.size());
  slots.about_anchors = kNoBox;
  const bool supported = std::ranges::any_of(families, [](const Family& family) {
    return family.support != nullptr && family.support->body.serial != rules::kNoBody;
  });
  for (std::size_t i = 0; i < families.size(); ++i) {
    slots.count += static_cast<std::uint32_t>(counts[i]);
    anchors.emplace_back(families[i].anchor).end_slot = slots.count;
    slots.about_anchors = rules::merged(slots.about_anchors, draw_box_of(plan.rules, anchors.back()));
    const auto radius = static_cast<double>(rules::outer_radius(plan.rules.footprints, anchors.back().body));
    plan.squared_radii += radius * radius;
    if (supported) supports.push_back(families[i].support != nullptr ? *families[i].support : rules::Anchor());
  }
  std::span<std::uint32_t> kept_anchor_of;
  if (seated) {
    std::vector<rules::Site> sites(slots.count);
    for (std::uint32_t i = 0; i < anchors.size(); ++i) {
      rules::lay_seats(seats_at(anchors[i].body), anchors[i], families[i].yaw, i,
                       sites.data() + (anchors[i].end_slot - counts[i]));
    }
    slots.sites = arena.keep(std::move(sites));
  } else {
    std::vector<std::uint32_t> anchor_of;
    anchor_of.reserve(slots.count);
    for (std::uint32_t i = 0; i < counts.size(); ++i) anchor_of.insert(anchor_of.end(), counts[i], i);
    kept_anchor_of = arena.keep_writable(std::move(anchor_of));
    slots.anchor_of = view_of(kept_anchor_of);
  }
  if (supported || seated) plan.rules.static_constraints.parents = arena.keep(earlier.lineage());
  const std::span<rules::Anchor> kept = arena.keep_writable(std::move(anchors));
  slots.anchors = view_of(kept);
  if (plan.parties) plan.parties->rewrite(kept, kept_anchor_of);
  slots.supports = arena.keep(std::move(supports));
  return ids;
}

}  // namespace strew::compile
