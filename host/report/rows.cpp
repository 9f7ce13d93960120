#include "host/report/rows.hpp"

#include <fmt/format.h>

#include <bit>
#include <cassert>

#include "host/base/csv_text.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/cpu/common/slot_batch.hpp"
#include "kernels/rules/context.hpp"

namespace strew {

static_assert(std::endian::native == std::endian::little, "rows are written as they lie in memory");

namespace {

bool is_laid_down(const model::Asset& asset) {
  return asset.rotate != decltype(asset.rotate)() && model::Quaternion::of_angles(asset.rotate) != model::Quaternion();
}

/// Makes a batch of rows in stages, each a tight loop of its own, which the processor overlaps or puts on vectors.
class RowMaker {
 public:
  RowMaker(const model::Scene& scene, const compile::GroundPlan& ground, std::uint16_t layer_index,
           const rules::Layer& layer)
      : ground_(&ground), layer_(&layer), layer_index_(layer_index), plane_z_(scene.surfaces[0].origin.z) {
    for (const model::Weight& used : scene.layers[layer_index].assets) {
      if (!is_laid_down(scene.assets[used.asset])) continue;
      laid_down_.resize(scene.assets.size() + 1);
      laid_down_[used.asset + 1] = model::Quaternion::of_angles(scene.assets[used.asset].rotate);
    }
    is_flat_ = layer.planar && !layer.ground_constraints.matters && !layer.ground_constraints.grounding.by_pivot &&
               laid_down_.empty();
  }

  void make(cpu::SlotBatch& batch, std::span<const Placement> placements, std::span<Row> rows) const {
    if (rules::floors_need_fetching(*layer_)) {
      for (const Placement& placement : placements.first(batch.size())) rules::fetch_floor(*layer_, placement.at);
    }
    batch.draw_each([&](std::size_t i) { return placements[i].draw; });
    std::vector<rules::FinalDraw> final_draws(is_flat_ ? 0 : batch.size());
    Field<rules::Angle> yaws;
    for (std::size_t i = 0; i < final_draws.size(); ++i) {
      const rules::Slot slot = batch.slot(i);
      const auto [at, index, draw] = placements[i];
      const rules::Site* site = rules::site_of(layer_->slots, slot, rules::attempt_of(draw));
      final_draws[i] = {at, batch.words()[i], draw, rules::floor_for(*layer_, slot, site, at, draw)};
    }
    for (std::size_t i = 0; i < final_draws.size(); ++i)
      yaws[i] = rules::yaw_of(*layer_, batch.slot(i), final_draws[i]);
    for (std::size_t i = final_draws.size(); i < batch.size(); ++i)
      yaws[i] = rules::yaw_from(layer_->slots, batch.words()[i]);
    Field<double> cosines;
    Field<double> sines;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const rules::Vec<double> half_turn = rules::direction<double>(yaws[i] / 2);
      cosines[i] = half_turn.x;
      sines[i] = half_turn.y;
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Placement& placement = placements[i];
      const rules::Traits traits = batch.traits(i);
      const rules::Vec<double> at = written_pivot(*layer_, placement.slot, placement.attempt(), placement.at);
      rows[i] = {.id = batch.id(i),
                 .layer = layer_index_,
                 .asset = traits.footprint - 1,
                 .x = at.x,
                 .y = at.y,
                 .z = plane_z_ - layer_->footprints.list[traits.footprint].bottom * static_cast<double>(traits.scale),
                 .qz = static_cast<float>(sines[i]),
                 .qw = static_cast<float>(cosines[i]),
                 .scale = traits.scale,
                 .attempt = placement.attempt(),
                 .relaxed = rules::relaxed_share(*layer_, placement.attempt())};
    }
    for (std::size_t i = 0; i < final_draws.size(); ++i) {
      const rules::Traits traits = batch.traits(i);
      const rules::Body upright =
          rules::body_of(layer_->footprints, {final_draws[i].at, 0, yaws[i], traits.scale, traits.footprint});
      put_on_ground(rules::grounded_on(*layer_, upright, final_draws[i].floor, true), {0, 0, sines[i], cosines[i]},
                    rows[i]);
      if (!layer_->slots.anchors.empty() && batch.anchor(i) != rules::kNoAnchor)
        rows[i].parent = static_cast<std::int64_t>(layer_->slots.anchors[batch.anchor(i)].id);
    }
  }

 private:
  template <typename T>
  using Field = cpu::SlotBatch::Field<T>;

  /// Gives the row its tilt, height, surface and tags. Before that, the row is of an upright object whose base is on
  /// one endless level plane.
  void put_on_ground(const rules::GroundedPose& grounded, model::Quaternion rotation, Row& row) const {
    const rules::Body& body = grounded.body;
    if (!body.upright()) {
      const double cosine = std::sqrt((1 + rules::rise_of(grounded.lean)) / 2);  // Of half the tilt.
      rotation =
          model::Quaternion{-grounded.lean.y / (2 * cosine), grounded.lean.x / (2 * cosine), 0, cosine} * rotation;
    }
    if (!laid_down_.empty() && laid_down_[body.footprint] != model::Quaternion())
      rotation = rotation * laid_down_[body.footprint];
    row.z = grounded.z + 0;
    row.qx = static_cast<float>(rotation.x) + 0;
    row.qy = static_cast<float>(rotation.y) + 0;
    row.qz = static_cast<float>(rotation.z);
    row.qw = static_cast<float>(rotation.w);
    row.surface = ground_->records[grounded.floor.part];
    row.clearance = static_cast<float>(grounded.clearance) + 0;
    const rules::ContextRule& context = layer_->ground_constraints.context;
    if (context.radius > 0)
      row.tags =
          rules::tags_of(layer_->footprints, layer_->ground, body, grounded.floor, context, rules::kAllTags).surely;
  }

  const compile::GroundPlan* ground_;
  const rules::Layer* layer_;
  std::uint16_t layer_index_;
  double plane_z_;
  std::vector<model::Quaternion> laid_down_;  // By footprint. Empty if no asset is.
  bool is_flat_ = false;
};

}  // namespace

void expand_rows(const model::Scene& scene, const compile::GroundPlan& ground, std::uint16_t layer_index,
                 const rules::Layer& layer, std::span<const Placement> placements, std::span<Row> rows) {
  assert(rows.size() == placements.size());
  const RowMaker maker(scene, ground, layer_index, layer);
  parallel_chunks(placements.size(), layer.ground_constraints.matters ? 512 : 2048,
                  [&](std::size_t begin, std::size_t end) {
                    std::vector<std::uint32_t> slots(end - begin);
                    std::ranges::transform(placements.subspan(begin, end - begin), slots.begin(), &Placement::slot);
                    cpu::for_each_batch(layer, slots, [&](cpu::SlotBatch& batch) {
                      maker.make(batch, placements.subspan(begin), rows.subspan(begin));
                      begin += batch.size();
                    });
                  });
}

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, RefusedSlot refused) {
  const rules::Slot slot = rules::any_slot_at(layer.slots, refused.slot);
  return {slot.id, layer_index, rules::any_traits_of(layer.slots, slot).footprint - 1, name_of(refused.reason),
          rules::attempt_budget(layer)};
}

rules::Vec<double> written_pivot(const rules::Layer& layer, std::uint32_t slot, std::uint32_t attempt,
                                 rules::Position at) {
  const rules::Site* site =
      layer.slots.jitter == 0 ? rules::site_of(layer.slots, {.cell_origin = {}, .index = slot}, attempt) : nullptr;
  return site != nullptr ? site->at : rules::to_units<double>(at);
}

std::string refusal_lines(const model::Scene& scene, std::span<const Refusal> refusals,
                          std::optional<std::uint64_t> seed) {
  if (refusals.empty()) return {};
  const std::string end = seed ? fmt::format(",{}\n", *seed) : "\n";
  std::string layer;
  fmt::memory_buffer text;
  for (std::size_t i = 0; i < refusals.size(); ++i) {
    const Refusal& refusal = refusals[i];
    if (i == 0 || refusal.layer != refusals[i - 1].layer) layer = csv_field(scene.layers[refusal.layer].name);
    const std::string asset =
        refusal.asset < 0 ? "" : csv_field(scene.assets[static_cast<std::size_t>(refusal.asset)].name);
    fmt::format_to(fmt::appender(text), "{},{},{},{},{}{}", layer, refusal.id, asset, refusal.reason, refusal.attempts,
                   end);
  }
  return fmt::to_string(text);
}

}  // namespace strew
