// What a finished layer leaves: its rows or samples, and its record for later layers. Only .cu files include this
// header.
#pragma once

#include "kernels/cuda/scenes/scene.hpp"
#include "kernels/rules/attributes.hpp"

namespace strew::scenes {

/// Puts the layer's bodies in Morton order, and builds a complete binary BVH over them, from the leaves up.
__device__ inline void index_bodies(Scene& scene) {
  const Record& record = scene.recipe().record;
  const std::uint32_t count = scene.progress.counts.placed;
  if (count == 0) return;
  const rules::Body* unsorted = scene.at(scene.scratch().bodies);
  rules::Body* bodies = scene.at(record.bodies);
  const int height = rules::bit_width((count - 1) / kLeafBodies);
  SortItem* sorted = scene.at(scene.scratch().sorted);
  if (height > 0) {
    for_each_together(count, [&](std::uint32_t i) {
      const rules::Position at = unsorted[i].at - scene.recipe().origin;
      const auto code = [&](std::int64_t ticks) {
        return rules::spread_bits(static_cast<std::uint32_t>(ticks >> record.morton_shift) ^ (1U << 31));
      };
      sorted[i] = {2 * code(at.y) + code(at.x), i};
    });
    scene.sort(count);
  }
  for_each_together(count, [&](std::uint32_t i) { bodies[i] = unsorted[height > 0 ? sorted[i].value : i]; });

  rules::BvhNode* nodes = scene.at(record.nodes);
  for (int depth = height; depth >= 0; --depth) {
    const std::uint32_t below = (2U << (height - depth)) - 1;  // A node and all below it.
    for_each_together(1U << depth, [&](std::uint32_t path) {
      const std::uint32_t index = static_cast<std::uint32_t>(depth - __popc(path)) + (2 * path << (height - depth));
      rules::BvhNode node{.box = {}, .skip = index + below};
      if (depth < height) {
        node.box = rules::merged(nodes[index + 1].box, nodes[index + 1 + below / 2].box);
      } else {
        node.first = static_cast<std::uint32_t>(std::uint64_t{path} * count >> height);
        node.count = static_cast<std::uint32_t>(std::uint64_t{path + 1} * count >> height) - node.first;
        node.box = {bodies[node.first].at, bodies[node.first].at};
        STREW_ROLLED
        for (std::uint32_t i = node.first; i < node.first + node.count; ++i) {
          const float radius = rules::outer_radius(scene.layer().footprints, bodies[i]);
          node.box = rules::merged(node.box, rules::box_about(bodies[i].at, rules::ticks_beyond(radius)));
        }
      }
      nodes[index] = node;
    });
  }
  if (threadIdx.x == 0) scene.at(record.header)->nodes = (2U << height) - 1;
}

__device__ __noinline__ inline void keep_as_parent(const Scene scene, std::uint32_t slot, std::uint32_t draw,
                                                   std::uint32_t index) {
  const rules::Layer& layer = scene.layer();
  const Record& record = scene.recipe().record;
  const rules::Pose pose = rules::pose_of(layer, slot, draw, true);
  const std::uint32_t serial = record.first_serial + index;
  scene.at(record.anchors)[index] = rules::anchor_for_later(layer.slots, pose, scene.progress.layer, serial);
  scene.at(record.yaws)[index] = pose.candidate.yaw;
  scene.at(scene.program->lineage)[serial] = rules::parent_serial(layer.slots, pose.slot);
  if (layer.slots.supports.empty()) return;
  const rules::Anchor* support = rules::support_of(layer.slots, pose.slot);
  scene.at(record.supports)[index] = support != nullptr ? *support : rules::Anchor();
}

/// Keeps what later layers need of the layer's `index`-th object.
__device__ inline void keep_for_later(const Scene& scene, std::uint32_t slot, const Fate& fate, std::uint32_t index) {
  const Record& record = scene.recipe().record;
  if (record.keeps_parents) keep_as_parent(scene, slot, fate.draw, index);
  if (!record.keeps_bodies) return;
  const rules::Layer& layer = scene.layer();
  const rules::DrawnCandidate drawn =
      rules::draw_candidate(layer, rules::any_slot_at(layer.slots, slot), fate.traits, fate.draw);
  rules::Body& body = scene.at(scene.scratch().bodies)[index];
  body = rules::body_for_later(layer, drawn);
  body.serial = record.first_serial + index;
}

/// `rules::row_of`, without drawing the slot's traits again.
__device__ inline rules::Row row_of(const rules::Layer& layer, const rules::RowFormat& format, std::uint32_t index,
                                    const Fate& fate) {
  const rules::Slot slot = rules::any_slot_at(layer.slots, index);
  const rules::Words words = rules::random_words(layer.slots.key, rules::Stream::kPose, slot.id, fate.draw);
  if (rules::rows_are_flat(layer, format)) {
    return rules::upright_row(layer, format, slot.id, rules::to_units<double>(fate.at), fate.traits,
                              rules::attempt_of(fate.draw), rules::half_turn_of(rules::yaw_from(layer.slots, words)));
  }
  const rules::FinalDraw final_draw = rules::placed_draw(layer, slot, fate.at, fate.draw, words);
  const rules::Angle yaw = rules::yaw_of(layer, slot, final_draw);
  return rules::grounded_row(layer, format, slot, fate.traits, final_draw, yaw, rules::half_turn_of(yaw));
}

__device__ __noinline__ inline SceneRefusal refusal_of(const rules::Layer& layer, std::uint32_t slot,
                                                       rules::Reason reason) {
  return {rules::any_slot_at(layer.slots, slot).id, rules::footprint_of(layer, slot, 0) - 1, reason};
}

/// The next free column of each placed object's run. The warps take turns, so columns go in order of slot.
__device__ inline std::uint32_t take_column(const Scene& scene, bool placed, std::int32_t asset) {
  const Span<rules::ColumnRun> runs = scene.recipe().runs;
  std::uint32_t* taken = scene.at(scene.scratch().run_counts);
  const std::uint32_t run = placed ? rules::run_for(runs, asset) : runs.size;
  const std::uint32_t peers = __match_any_sync(kAllLanes, run);
  std::uint32_t column = 0;
  STREW_ROLLED
  for (std::uint32_t warp = 0; warp < blockDim.x / kWarp; ++warp) {
    if (placed && warp == threadIdx.x / kWarp) {
      const std::uint32_t before = taken[run];
      column = runs[run].first + before + static_cast<std::uint32_t>(__popc(peers & lanes_before()));
      __syncwarp(peers);
      if ((peers & lanes_before()) == 0) taken[run] = before + static_cast<std::uint32_t>(__popc(peers));
      assert(column < runs[run].end);
    }
    __syncthreads();
  }
  return column;
}

__device__ inline void clear_unused_columns(const Scene& scene, const rules::SampleView& samples) {
  const Span<rules::ColumnRun> runs = scene.recipe().runs;
  STREW_ROLLED
  for (std::uint32_t i = 0; i < runs.size; ++i) {
    const std::uint32_t first = runs[i].first + scene.at(scene.scratch().run_counts)[i];
    for_each_together(runs[i].end - first, [&](std::uint32_t j) { samples.clear(first + j, runs[i].asset); });
  }
}

/// True once the attributes of all the layer's rows are written. Each row has room for `stride` of them in `values`.
__device__ inline bool write_attributes(Scene& scene, float* values, std::uint32_t stride) {
  const rules::Layer& layer = scene.layer();
  Progress& progress = scene.progress;
  if (!progress.begun) {
    progress.begun = true;
    progress.counts = {};
  }
  for (; progress.cursor < layer.slots.count; progress.cursor += blockDim.x) {
    if (!scene.take_step()) return false;
    const std::uint32_t slot = progress.cursor + threadIdx.x;
    const Fate* fate = slot < layer.slots.count ? &scene.at(scene.scratch().fates)[slot] : nullptr;
    const bool placed = fate != nullptr && fate->state == Fate::kPlaced;
    const Prefix placements = prefix_count(placed);
    const std::size_t row = scene.recipe().first_slot + progress.counts.placed + placements.before;
    STREW_ROLLED
    for (std::uint32_t i = 0; placed && i < layer.attributes.size; ++i)
      values[row * stride + i] = rules::attribute_of(layer, i, fate->at, slot, fate->draw);
    progress.counts.placed += placements.total;
  }
  return true;
}

/// True once all the layer's slots are written.
__device__ inline bool write_layer(Scene& scene, const SceneOutput& out) {
  const LayerRecipe& recipe = scene.recipe();
  const rules::Layer& layer = scene.layer();
  Progress& progress = scene.progress;
  if (!progress.begun) {
    progress.begun = true;
    progress.counts = {};
    for_each_together(recipe.runs.size, [&](std::uint32_t i) { scene.at(scene.scratch().run_counts)[i] = 0; });
  }
  for (; progress.cursor < layer.slots.count; progress.cursor += blockDim.x) {
    if (!scene.take_step()) return false;
    const std::uint32_t slot = progress.cursor + threadIdx.x;
    const Fate fate = slot < layer.slots.count ? scene.at(scene.scratch().fates)[slot] : Fate{{}, 0, Fate::kAbsent, {}};
    const bool placed = fate.state == Fate::kPlaced;
    const bool refused = fate.state < Fate::kPlaced && !layer.slots.saturates;
    const Prefix placements = prefix_count(placed);
    const Prefix refusals = prefix_count(refused);
    const std::uint32_t index = progress.counts.placed + placements.before;
    rules::Row row;
    if (placed) {
      keep_for_later(scene, slot, fate, index);
      row = row_of(layer, recipe.format, slot, fate);
    }
    if (out.rows == nullptr) {
      const std::uint32_t column = take_column(scene, placed, row.asset);
      if (placed) out.samples.write(column, row);
    } else if (placed) {
      out.rows[recipe.first_slot + index] = row;
    } else if (refused) {
      out.refusals[recipe.first_slot + progress.counts.refused + refusals.before] =
          refusal_of(layer, slot, static_cast<rules::Reason>(fate.state));
    }
    progress.counts = {progress.counts.placed + placements.total, progress.counts.refused + refusals.total};
  }
  once([&] {
    scene.at(recipe.record.header)->objects = progress.counts.placed;
    if (out.counts != nullptr)
      out.counts[progress.layer] = {progress.counts.placed, progress.counts.refused, scene.layer().slots.displaced};
  });
  if (out.rows == nullptr) clear_unused_columns(scene, out.samples);
  if (recipe.record.keeps_bodies) index_bodies(scene);
  progress.ok = progress.ok && (!recipe.required || progress.counts.refused == 0);
  return true;
}

}  // namespace strew::scenes
