#pragma once

#include <tuple>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

/// What solving a layer, or some parts of it, has taken.
struct Effort {
  std::string_view engine = "none";  // Static text: the engine of the part with the most slots.
  std::uint64_t slots = 0;           // The slots of the part with the most.
  double seconds = 0;

  void add(const Effort& other) {
    if (other.slots > slots) std::tie(engine, slots) = std::tie(other.engine, other.slots);
    seconds += other.seconds;
  }
};

/// `efforts` goes by layer.
inline std::vector<LayerRun> layer_runs_of(const model::Scene& scene, const std::vector<Effort>& efforts) {
  std::vector<LayerRun> runs;
  runs.reserve(efforts.size());
  for (const Effort& effort : efforts)
    runs.push_back({scene.layers[runs.size()].name, std::string(effort.engine), effort.seconds});
  return runs;
}

}  // namespace strew
