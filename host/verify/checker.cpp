#include "host/verify/checker.hpp"

#include <cassert>
#include <numbers>
#include <utility>

#include "host/verify/arrangement.hpp"
#include "host/verify/distances.hpp"
#include "host/verify/facing_check.hpp"
#include "host/verify/families.hpp"
#include "host/verify/field_values.hpp"
#include "host/verify/separation.hpp"
#include "host/verify/sight.hpp"
#include "host/verify/standing.hpp"
#include "host/verify/traits.hpp"
#include "host/verify/variety.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

constexpr std::size_t kChunk = 2048;

void check_attempt(const World& world, const Placed& object, Findings& findings) {
  const Row& row = *object.row;
  const model::Layer& layer = world.layer_of(object);
  const bool foreign = world.reading.foreign;
  const bool attempt_fits = foreign || (row.attempt < (layer.relax > 0 ? 2 : 1) * layer.attempts &&
                                        (row.relaxed == 0 || row.attempt >= layer.attempts));
  const auto relaxed = static_cast<double>(row.relaxed);
  if (!attempt_fits || !(relaxed >= 0) || relaxed > layer.relax * (foreign ? 1 + 1e-7 : 1))
    world.report(findings, "relax", row,
                 [] { return "has an attempt or a relaxed share that its layer does not allow"; });
}

/// True if no search can tell the two objects apart.
bool repeats(const Placed& one, const Placed& other) {
  const Footprint& a = one.footprint;
  const Footprint& b = other.footprint;
  return a.at == b.at && a.plan == b.plan && one.heights == other.heights && one.spacing == other.spacing &&
         one.row->relaxed == other.row->relaxed &&
         ((a.is_point() && b.is_point()) || (a.x_axis == b.x_axis && a.y_axis == b.y_axis && a.z_axis == b.z_axis));
}

/// A pile of equal objects is entered about once, or each search beside it would meet them all.
BoundsIndex index_of(std::span<const Placed> objects) {
  constexpr std::size_t kRemembered = 4096;
  std::vector<const Placed*> recent(std::min(objects.size(), kRemembered));
  std::vector<BoundsIndex::Entry> entries;
  entries.reserve(objects.size());
  for (const Placed& object : objects) {
    const Point at = object.footprint.at;
    const Placed* last =
        std::exchange(recent[std::hash<double>()(at.x + std::numbers::pi * at.y) % recent.size()], &object);
    if (last == nullptr || !repeats(object, *last))
      entries.push_back({{at, at}, object.footprint.reach, static_cast<std::uint32_t>(&object - objects.data())});
  }
  return BoundsIndex(std::move(entries));
}

/// True if a layer faces this one, is about it, or has a field that measures to it.
bool is_sought_in_plan(const World& world, std::size_t sought) {
  return std::ranges::any_of(world.scene->layers,
                             [&](const model::Layer& layer) {
                               return layer_faced(layer) == sought || std::ranges::count(layer.parents(), sought) > 0;
                             }) ||
         std::ranges::any_of(world.layer_rules, [&](const LayerRules& rules) {
           return std::ranges::count(rules.layers_measured, sought, &std::pair<std::size_t, double>::first) > 0;
         });
}

void index_layer(const World& world, PlacedLayer& layer, std::span<Row> rows) {
  const auto id_of = [](const Placed& object) { return +object.row->id; };
  if (!std::ranges::is_sorted(layer.objects, {}, id_of)) std::ranges::stable_sort(layer.objects, {}, id_of);
  parallel_chunks(layer.objects.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      Placed& object = layer.objects[i];
      object.footprint = {.at = {object.row->x, object.row->y}};
      find_family(world, object);
      if (world.layer_of(object).rests) object.stance = stance_on_floor(world, object);
      if (world.reading.foreign) {
        object.footprint = Footprint::of(*world.scene, *object.row, object.stance);
        complete(world, object, rows[static_cast<std::size_t>(object.row - rows.data())]);
      }
      object.footprint = Footprint::of(*world.scene, *object.row, object.stance);
      const bool needs_floor = !world.is_free(object) || world.reads_fields(object);
      const std::optional<Hit> floor = needs_floor ? floor_of(world, object) : std::nullopt;
      object.heights = heights_on(world, object, floor);
      const model::Species& species = world.species_of(*object.row);
      object.spacing = species.spacing * std::max(values_on(world, object, floor, species.spacing_by).min, 0.0);
    }
  });
  for (const Placed& object : layer.objects) layer.reach = std::max(layer.reach, object.footprint.reach);
  if (layer.objects.empty()) return;
  const std::size_t own = layer.objects[0].row->layer;
  if (!world.layer_rules[own].is_free || is_sought_in_plan(world, own)) layer.index = index_of(layer.objects);
  if (!world.layer_rules[own].is_free) return;
  std::vector<Box> boxes(layer.objects.size());
  parallel_chunks(boxes.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      boxes[i] = bounds_in_space(world, layer.objects[i], model::Measure::kFootprint);
  });
  layer.in_space = SpaceIndex(boxes);
}

}  // namespace

bool Checker::is_readable(const Row& row) const {
  const float rotation = row.qx * row.qx + row.qy * row.qy + row.qz * row.qz + row.qw * row.qw;
  return row.layer < scene().layers.size() && row.asset >= -1 && row.asset < std::ssize(scene().assets) &&
         row.surface >= 0 && row.surface < std::ssize(empty_.records) && std::abs(row.x) + std::abs(row.y) < 1e12 &&
         (std::isfinite(row.z) || empty_.reading.foreign) && std::isfinite(row.scale + row.clearance) &&
         row.scale > 0 && std::abs(rotation - 1) < 1e-5F &&
         (empty_.layer_rules[row.layer].is_free || attitude_of(scene(), row).turn({0, 0, 1}).z > 0);
}

void Checker::check_each_alone(RowSet& rows, const Scope& scope, Findings& findings) const {
  findings.verdict().checked += rows.rows.size();
  const World world = empty_.with(scope);
  rows.erase_if([&](const Row& row) {
    if (!is_readable(row)) {
      world.report(findings, "pose", row, [] { return "has an unknown layer, asset or surface, or no sound pose"; });
      return true;
    }
    if (world.reading.window && !world.reading.window->holds(row.x, row.y))
      world.report(findings, "record", row, [] { return "is outside the folder's window"; });
    return false;
  });
}

World Checker::index(RowSet& row_set, const Scope& scope) const {
  const std::span<Row> rows = row_set.rows;
  assert(std::ranges::all_of(rows, [&](const Row& row) { return is_readable(row); }));
  World world = empty_.with(scope);
  world.rows = &row_set;
  std::vector<std::size_t> counts(world.layers.size());
  for (const Row& row : rows) ++counts[row.layer];
  for (std::size_t i = 0; i < counts.size(); ++i) world.layers[i].objects.reserve(counts[i]);
  for (const Row& row : rows) world.layers[row.layer].objects.push_back({&row, {}, {}});
  for (PlacedLayer& layer : world.layers) index_layer(world, layer, rows);
  return world;
}

void Checker::check(const World& world, Findings& findings) const {
  for (std::size_t index = 0; index < world.layers.size(); ++index) {
    const std::span objects(world.layers[index].objects);
    std::vector<Findings> parts(chunk_count(objects.size(), kChunk));
    parallel_chunks(objects.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      Findings& part = parts[begin / kChunk];
      if (findings.has_failed()) part.take_as_failed();
      for (const Placed& object : objects.subspan(begin, end - begin)) {
        if (!world.is_checked(*object.row)) continue;
        check_attempt(world, object, part);
        check_traits(world, object, part);
        check_arrangement(world, object, part);
        if (std::optional<FacingCheck> facing_check =
                world.scope.core ? std::nullopt : FacingCheck::of(world, object)) {
          facing_check->search_in(world);
          facing_check->judge(world, part);
        }
        check_standing(world, object, part);
        surroundings_.check(world, object, part);
        check_distances(world, object, part);
        check_sight(world, object, part);
      }
    });
    for (const Findings& part : parts) findings.add(part);
    check_families(world, index, findings);
    reach_.check(world, index, findings);
  }
}

void Checker::check_whole(RowSet rows, const Scope& scope, Findings& findings) const {
  check_each_alone(rows, scope, findings);
  const World world = index(rows, scope);
  check_unique(world, rows.rows, findings);
  check(world, findings);
}

void Checker::check_scenes(std::span<const Row> rows, std::span<const float> attributes,
                           std::span<const std::uint64_t> scenes,
                           const std::function<std::string(std::uint64_t)>& name_of, Findings& findings) const {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    if (i == 0 || scenes[i] != scenes[i - 1]) starts.push_back(i);
  }
  const std::size_t count = starts.size();
  starts.push_back(rows.size());
  const std::size_t chunk = count / (16 * thread_count()) + 1;
  std::vector<Findings> parts(chunk_count(count, chunk));
  parallel_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      check_whole(RowSet::part_of(rows, attributes, starts[i], starts[i + 1] - starts[i]),
                  {scenes[starts[i]], name_of(scenes[starts[i]])}, parts[begin / chunk]);
    }
  });
  for (const Findings& part : parts) findings.add(part);
}

}  // namespace strew::verify
