// Adds the earlier layers that are on the device to the cell classes that the host has worked out for all else.
#include <bit>

#include "kernels/cuda/resident/store.hpp"
#include "kernels/cuda/runtime/launch.hpp"
#include "kernels/rules/square_bounds.hpp"

namespace strew::cuda {
namespace {

using rules::CellClass;
using rules::Known;

/// Each square has room for a mask of each refined test, so no thread depends on another.
struct RefineSquare {
  rules::Layer layer;
  DeferredTests deferred;
  bool on_every_level;
  CellClass* cell_classes;
  std::uint32_t* first_clear;
  std::uint64_t* clear;

  /// By the number of a test's bit: the parts of a square where its rule may be broken.
  using NearParts = rules::Array<std::uint64_t, CellClass::kTestBits>;

  __device__ void operator()(std::uint32_t index) const {
    const CellClass before = layer.static_constraints.grid.cell_classes[index];
    NearParts near{};
    const CellClass after = before.sure_reason() == rules::Reason::kNone ? judged(index, before, near) : before;
    cell_classes[index] = after;
    if (first_clear != nullptr) first_clear[index] = write_masks(index, after, near);
  }

  __device__ CellClass judged(std::uint32_t index, CellClass before, NearParts& near) const {
    const rules::CellClassGrid& grid = layer.static_constraints.grid;
    rules::Square square = rules::square_from(grid, index % grid.columns, index / grid.columns, 0);
    const float lean = rules::min(deferred.max_lean, rules::lean_class_at(grid, square.centre.at));
    square.radius = grid.largest_radius + lean * layer.extremes.axis;
    std::uint32_t bits = before.bits & ~std::uint32_t{deferred.tests};
    for (std::uint32_t i = 0; i < layer.static_constraints.proximities.size; ++i) {
      const std::uint32_t test = CellClass::proximity_test(i);
      if ((deferred.tests & test) == 0) continue;
      const rules::Proximity rule = layer.static_constraints.proximities[i];
      std::uint64_t own = ~std::uint64_t{0};
      Known known = Known::kNothing;  // A region that shares its bit with bodies is always tested.
      if (!rule.bodies.items.empty()) {
        if ((deferred.by_parts & test) != 0)
          own = rules::parts_near(layer.footprints, rule, square, rules::square_side(grid));
        known = rules::judge_by_parts(own, [&] { return rules::judge_proximity(layer, rule, square, on_every_level); });
      }
      near[static_cast<std::uint32_t>(__ffs(static_cast<int>(test)) - 1)] |= own;
      if (known == Known::kBroken) return {static_cast<std::uint16_t>(bits | CellClass::breaks(rule.reason))};
      if (known == Known::kNothing) bits |= test;
    }
    return {static_cast<std::uint16_t>(bits)};
  }

  /// Merges the host's masks with the new ones, in the order of their bits. Returns where they begin.
  __device__ std::uint32_t write_masks(std::uint32_t index, CellClass cell_class, const NearParts& near) const {
    const rules::CellClassGrid& grid = layer.static_constraints.grid;
    const std::uint32_t refined = grid.refined_tests | deferred.by_parts;
    std::uint32_t tests = cell_class.bits & refined;
    if (tests == 0 || cell_class.sure_reason() != rules::Reason::kNone) return rules::kNoSquare;
    const std::uint32_t first = index * static_cast<std::uint32_t>(__popc(refined));
    std::uint32_t from_host = grid.first_clear.empty() ? rules::kNoSquare : grid.first_clear[index];
    for (std::uint64_t* mask = clear + first; tests != 0; ++mask) {
      const std::uint32_t bit = pop_bit(tests);
      if (((deferred.by_parts >> bit) & 1U) != 0) {
        *mask = ~near[bit];
      } else {
        *mask = from_host == rules::kNoSquare ? 0 : grid.clear[from_host++];
      }
    }
    return first;
  }
};

}  // namespace

Resident<rules::CellClassGrid> Store::refine_cell_classes(const rules::Layer& layer, DeferredTests deferred) {
  const OnDevice on_device(device_);
  const Stream stream;
  rules::Layer needed = layer;
  needed.slots = {};
  needed.ground = {};
  needed.ground_constraints.mask = {};
  needed.fields = {};
  needed.mix = {};
  needed.static_constraints.grid.floors = {};
  const DeviceLayer device_layer(needed, stream, lookup());

  Resident<rules::CellClassGrid> refined{layer.static_constraints.grid};
  rules::CellClassGrid& grid = refined.view;
  const std::uint32_t squares = grid.cell_classes.size;
  grid.refined_tests |= deferred.by_parts;
  const auto masks = static_cast<std::size_t>(std::popcount(grid.refined_tests));
  const std::span<CellClass> cell_classes = make_array<CellClass>(refined, squares);
  const std::span<std::uint32_t> first_clear = make_array<std::uint32_t>(refined, masks > 0 ? squares : 0);
  const std::span<std::uint64_t> clear = make_array<std::uint64_t>(refined, masks * squares);
  for_each_async<4>(stream, {squares},
                    RefineSquare{device_layer.view(), deferred, rules::meets_every_level(layer), cell_classes.data(),
                                 first_clear.data(), clear.data()});
  grid.cell_classes = span_of(cell_classes);
  grid.first_clear = span_of(first_clear);
  grid.clear = span_of(clear);
  return refined;
}

}  // namespace strew::cuda
