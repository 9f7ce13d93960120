#include "host/world/budget.hpp"

#include <fmt/format.h>

#include "host/base/memory.hpp"
#include "host/compile/slots.hpp"

namespace strew::world {
namespace {

constexpr double kMegabyte = 1 << 20;

/// Any cap allows this much: less would only make for tiles that are all halo.
constexpr double kMinBytes = 4 * kMegabyte;
constexpr double kPlainlySmall = 16 * kMegabyte;

/// Larger tiles are no faster, and would delay the first rows and the first checkpoint.
constexpr double kLargestTile = 1024 * kMegabyte;
constexpr double kLargestTileOnGpu = 8192 * kMegabyte;

}  // namespace

double Budget::bytes_for(double need) {
  if (asked_ == 0 && need < kPlainlySmall) return kPlainlySmall;
  if (bytes_ == 0) bytes_ = std::max(static_cast<double>(memory_budget(asked_)), kMinBytes);
  return bytes_;
}

void Budget::reject(std::size_t index, double need, const char* why) {
  const model::Layer& layer = plan_->scene().layers[index];
  throw InputError(
      layer.where,
      fmt::format("layer '{}' needs about {} of memory, and {} {}: {}", layer.name, in_bytes(need),
                  asked_ > 0 ? "the memory cap leaves" : "this machine can spare", in_bytes(bytes_for(need)), why));
}

void Budget::check_global_layers(const Solver& solver) {
  double kept = 0;
  for (std::size_t i = 0; i < plan_->localities().size(); ++i) {
    if (plan_->localities()[i].local) continue;
    const Cost cost = solver.cost(i, rules::everywhere(), placer_->backend());
    if (cost.slots > 4.0 * compile::kMaxSlots) compile::reject_as_too_large(plan_->scene().layers[i]);
    const double need = static_cast<double>(plan_->bytes()) + kept + cost.solving;
    if (need > bytes_for(need))
      reject(i, need,
             "it is solved whole, with all that it meets; allow more memory, ask for fewer objects, or use `density`, "
             "which is solved in tiles");
    kept += cost.keeping;
  }
}

bool Budget::will_do(const Solver& solver, std::size_t index, const Box& core, bool all_halo) {
  const Cost cost = solver.cost(index, core, placer_->backend());
  const double on_gpu = placer_->bytes_on_gpu(cost.slots);
  const auto held = static_cast<double>(plan_->bytes() + solver.bytes());
  const double spare_bytes = std::max(bytes_for(held + cost.solving) - held, kMinBytes);
  if (all_halo) {
    if (cost.solving > std::max(spare_bytes, kPlainlySmall))
      reject(index, held + cost.solving, "that is for one small tile and its surroundings; allow more memory");
    return true;
  }
  if (on_gpu > 0 && cost.slots * cuda::kBytesPerSlot > std::max(on_gpu, kMinBytes)) return false;
  return cost.slots <= max_slots_ &&
         cost.solving <= std::min(spare_bytes, on_gpu > 0 ? kLargestTileOnGpu : kLargestTile);
}

bool Budget::can_keep(const Solver& solver, std::size_t index, const Box& core) {
  const double need = 4 * (static_cast<double>(solver.bytes()) + solver.cost(index, core, placer_->backend()).keeping);
  return need <= std::min(bytes_for(need), 2 * kLargestTile);
}

}  // namespace strew::world
