// Planning a layer on the device: what `compile::plan_layer` adds to a layer's basis for one seed. Only .cu files
// include this header.
#pragma once

#include "kernels/cuda/scenes/scene.hpp"
#include "kernels/rules/stratify.hpp"

namespace strew::scenes {

__device__ inline rules::Bvh<rules::Body> bodies_of(const Scene& scene, std::uint32_t layer) {
  const Record& record = scene.program->layers[layer].record;
  const RecordHeader& header = *scene.at(record.header);
  return {{scene.at(record.nodes), header.nodes}, {scene.at(record.bodies), header.objects}, {}};
}

/// Copies some rules to the workspace, and gives each the bodies of the layer that it names.
__device__ inline void link_rules(const Scene& scene, Span<rules::Proximity> given, Span<std::uint32_t> layers,
                                  rules::Proximity* copies, Span<rules::Proximity>& linked) {
  copy_together(given.data, layers.size, copies);
  if (threadIdx.x == 0) linked.data = copies;
  for_each_together(layers.size, [&](std::uint32_t i) {
    if (layers[i] != kNoLayer) copies[i].bodies = bodies_of(scene, layers[i]);
  });
}

/// Gives the layer the bodies of the earlier layers that it keeps clear of, keeps close to or faces.
__device__ inline void link_earlier_layers(const Scene& scene) {
  const LayerRecipe& recipe = scene.recipe();
  if (threadIdx.x == 0 && recipe.faced_layer != kNoLayer)
    scene.layer().slots.facing.bodies = bodies_of(scene, recipe.faced_layer);
  if (recipe.proximity_layers.empty()) return;
  link_rules(scene, recipe.layer.static_constraints.proximities, recipe.proximity_layers,
             scene.at(scene.scratch().proximities), scene.layer().static_constraints.proximities);
}

/// Gives the layer's fields their seed and their earlier layers, and samples its strata. Returns the portions to deal.
__device__ __noinline__ inline Span<rules::Portion> plan_fields(const Scene scene) {
  const LayerRecipe& recipe = scene.recipe();
  rules::Layer& layer = scene.layer();
  if (!recipe.target_layers.empty())
    link_rules(scene, recipe.layer.fields.targets, recipe.target_layers, scene.at(scene.scratch().targets),
               layer.fields.targets);
  once([&] { layer.fields.seed = rules::noise_seed(scene.progress.seed); });
  const rules::Strata& strata = recipe.layer.slots.strata;
  if (!strata.applies) return recipe.portions;
  std::uint64_t* sums = scene.at(scene.scratch().strata);
  auto* words = reinterpret_cast<unsigned long long*>(sums);  // NOLINT(google-runtime-int): as the atomics take them.
  const std::uint32_t kinds = rules::kinds_of(layer);
  for_each_together(kinds * rules::Strata::kSumsPerKind, [&](std::uint32_t i) { sums[i] = 0; });
  for_each_together(strata.trials, [&](std::uint32_t trial) {
    rules::sample_for_strata(
        layer, trial, [&](std::uint32_t i, std::uint64_t amount) { atomicAdd(&words[i], amount); },
        [&](std::uint32_t i, std::uint64_t least) { atomicMax(&words[i], least); });
  });
  rules::Portion* portions = scene.at(scene.scratch().portions);
  once([&] { rules::settle_strata(sums, portions, layer); });
  return strata.deals_species ? Span<rules::Portion>{portions, kinds} : recipe.portions;
}

__device__ inline void draw_counts(const Scene& scene, std::uint64_t key) {
  const LayerRecipe& recipe = scene.recipe();
  const Span<rules::Quota> given = recipe.layer.slots.quotas;
  rules::Quota* quotas = scene.at(scene.scratch().quotas);
  const std::uint32_t count = set_end_slots(quotas, given.size, [&](std::uint32_t zone) {
    quotas[zone] = given[zone];
    if (!recipe.counts_are_given) return rules::count_in_zone(key, zone, recipe.count);
    return std::uint64_t{given[zone].end_slot - (zone > 0 ? given[zone - 1].end_slot : 0)};
  });
  once([&] {
    scene.layer().slots.quotas.data = quotas;
    scene.layer().slots.count = count;
  });
}

__device__ inline void deal_assets(const Scene& scene, std::uint64_t key, Span<rules::Portion> portions) {
  rules::Slots& slots = scene.layer().slots;
  const std::uint32_t count = slots.count;
  if (portions.empty() || !slots.dealt || count == 0) return;
  std::uint16_t* tickets = scene.at(scene.scratch().tickets);
  for_each_together(count <= rules::Permutation::kMaxListed ? count : 0,
                    [&](std::uint32_t i) { tickets[i] = rules::shuffle_choice(key, i); });
  once([&] {
    rules::Share* shares = scene.at(scene.scratch().shares);
    rules::Remainder* remainders = scene.at(scene.scratch().remainders);
    const rules::Variety& variety = scene.recipe().variety;
    slots.shares = {shares, variety.decks.empty()
                                ? rules::deal_tickets(key, count, portions, remainders, shares)
                                : rules::deal_with_variety(scene.progress.drawn_seed, key, count, variety, remainders,
                                                           scene.at(scene.scratch().marks), shares)};
    slots.tickets = rules::shuffled(key, count, tickets);
  });
}

/// Gives a layer its parents, and each parent its children or its seats.
class FamilyPlanner {
 public:
  __device__ FamilyPlanner(const Scene& scene, std::uint64_t key)
      : scene_(scene),
        recipe_(scene.recipe()),
        key_(key),
        sorted_(scene.at(scene.scratch().sorted)),
        anchors_(scene.at(scene.scratch().anchors)),
        sites_(scene.at(scene.scratch().sites)) {
    for (std::uint32_t listed = 0; listed < recipe_.family.parent_layers.size; ++listed)
      families_ += header(listed).objects;
  }

  /// Returns the layout of the children's ids.
  __device__ __noinline__ rules::IdLayout plan() {
    const FamilyRecipe& family = recipe_.family;
    rules::Slots& slots = scene_.layer().slots;
    if (threadIdx.x == 0) slots.dealt = family.is_total || !header(0).local;
    if (families_ == 0 && family.is_total) {
      const auto total = static_cast<std::uint32_t>(recipe_.count.min);
      for_each_together(total, [&](std::uint32_t i) { sites_[i] = rules::site_nowhere(i); });
      once([&] { rules::make_orphans({sites_, total}, slots); });
      return recipe_.ids;
    }
    const rules::ChildNumbering numbering(
        family.is_total ? rules::max_share_of_total(recipe_.count.max, families_) : family.max_children,
        family.parent_layers.size, [&](std::uint32_t listed) { return header(listed).ids; });
    order_by_id(numbering);
    const bool supported = copy_parents();
    if (family.is_total) share_total();
    const std::uint32_t count = set_end_slots(anchors_, families_, [&](std::uint32_t i) { return children_of(i); });
    std::uint32_t* anchor_of = scene_.at(scene_.scratch().anchor_of);
    for_each_together(families_, [&](std::uint32_t i) {
      const std::uint32_t first = i > 0 ? anchors_[i - 1].end_slot : 0;
      if (is_seated()) {
        const rules::Angle yaw = scene_.at(record_of(i).yaws)[rules::low_word(sorted_[i].value)];
        rules::lay_seats(seats_of(i), anchors_[i], yaw, i, sites_ + first);
      } else {
        for (std::uint32_t slot = first; slot < anchors_[i].end_slot; ++slot) anchor_of[slot] = i;
      }
    });
    once([&] {
      slots.count = count;
      slots.anchors = {anchors_, families_};
      slots.supports = {scene_.at(scene_.scratch().supports), supported ? families_ : 0};
      slots.sites = {sites_, is_seated() ? count : 0};
      slots.anchor_of = {anchor_of, is_seated() ? 0 : count};
      scene_.layer().static_constraints.parents = {scene_.at(scene_.program->lineage),
                                                   supported || is_seated() ? scene_.program->serials : 0};
    });
    return numbering.ids();
  }

 private:
  __device__ bool is_seated() const { return recipe_.source == SlotSource::kSeats; }

  __device__ const Record& record(std::uint32_t listed) const {
    return scene_.program->layers[recipe_.family.parent_layers[listed]].record;
  }
  __device__ const RecordHeader& header(std::uint32_t listed) const { return *scene_.at(record(listed).header); }
  __device__ const Record& record_of(std::uint32_t family) const {
    return record(rules::high_word(sorted_[family].value));
  }
  __device__ const rules::TableSeats& seats_of(std::uint32_t family) const {
    return scene_.program->seats[rules::asset_footprint_of(recipe_.layer.footprints, anchors_[family].body.footprint)];
  }

  /// Lists each parent's layer and index, in the order of its children's ids.
  __device__ void order_by_id(const rules::ChildNumbering& numbering) const {
    std::uint32_t first = 0;
    for (std::uint32_t listed = 0; listed < recipe_.family.parent_layers.size; first += header(listed++).objects) {
      for_each_together(header(listed).objects, [&](std::uint32_t i) {
        sorted_[first + i] = {numbering.first_id(listed, header(listed).ids, scene_.at(record(listed).anchors)[i].id),
                              (std::uint64_t{listed} << 32) | i};
      });
    }
    bool falls = false;
    for_each_together(families_, [&](std::uint32_t i) { falls |= i > 0 && sorted_[i].minor < sorted_[i - 1].minor; });
    if (any_thread(falls)) sort_together(sorted_, families_);
  }

  /// True if any parent's children stand on an object.
  __device__ bool copy_parents() const {
    const rules::StandsOn stands_on = recipe_.family.stands_on;
    bool supported = false;
    for_each_together(families_, [&](std::uint32_t i) {
      const Record& from = record_of(i);
      const std::uint32_t index = rules::low_word(sorted_[i].value);
      anchors_[i] = scene_.at(from.anchors)[index];
      anchors_[i].first_id = sorted_[i].minor;
      if (!recipe_.family.inherits_zone) anchors_[i].zone = 0;
      if (stands_on == rules::StandsOn::kGround) return;
      rules::Anchor& support = scene_.at(scene_.scratch().supports)[i];
      support = stands_on == rules::StandsOn::kParent  ? anchors_[i]
                : scene_.at(from.header)->has_supports ? scene_.at(from.supports)[index]
                                                       : rules::Anchor();
      supported |= support.body.serial != rules::kNoBody;
    });
    return any_thread(supported);
  }

  /// Leaves each parent's share in its `end_slot`.
  __device__ void share_total() const {
    for_each_together(families_, [&](std::uint32_t i) { sorted_[i] = {i, 0, rules::family_word(key_, anchors_[i])}; });
    sort_together(sorted_, families_);
    const auto total = static_cast<std::uint32_t>(recipe_.count.min);
    for_each_together(families_, [&](std::uint32_t i) {
      anchors_[sorted_[i].minor].end_slot = total / families_ + (i < total % families_ ? 1 : 0);
    });
  }

  __device__ std::uint64_t children_of(std::uint32_t family) const {
    const rules::Anchor& parent = anchors_[family];
    if (is_seated()) return rules::chair_count(seats_of(family), static_cast<double>(parent.body.scale));
    return recipe_.family.is_total ? parent.end_slot : recipe_.count.drawn_by(rules::family_word(key_, parent));
  }

  Scene scene_;
  const LayerRecipe& recipe_;  // NOLINT(*-avoid-const-or-ref-data-members)
  std::uint64_t key_;
  SortItem* sorted_;
  rules::Anchor* anchors_;
  rules::Site* sites_;
  std::uint32_t families_ = 0;
};

/// Leaves the layer in the workspace with its key, its slots and its assets dealt. Lattice points come later.
__device__ inline void plan_layer(Scene& scene) {
  const LayerRecipe& recipe = scene.recipe();
  const std::uint64_t key = recipe.name.key_for(scene.progress.drawn_seed);
  copy_together(&recipe.layer, 1, &scene.layer());
  if (threadIdx.x == 0) scene.layer().slots.key = key;
  link_earlier_layers(scene);
  rules::IdLayout ids = recipe.ids;
  if (!recipe.family.parent_layers.empty()) {
    ids = FamilyPlanner(scene, key).plan();
  } else if (recipe.source != SlotSource::kFixed) {
    draw_counts(scene, key);
  }
  const bool has_fields = !recipe.layer.fields.ops.empty() || !recipe.layer.mix.empty();
  deal_assets(scene, key, has_fields ? plan_fields(scene) : recipe.portions);
  once([&] {
    const rules::Slots& slots = scene.layer().slots;
    *scene.at(recipe.record.header) = {0, 0, ids, rules::are_local_parents(slots, ids), !slots.supports.empty()};
  });
  scene.work_left -= recipe.planning_work;
}

}  // namespace strew::scenes
