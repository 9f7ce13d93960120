// Resetting many simulator environments at once. Installed as <strew/sampler.hpp>.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/samples.hpp"
#include "strew.hpp"

namespace strew {

/// One scene, compiled once, that fills arrays of fixed shape with the placements of any seeds. Row i of the arrays is
/// `solve` with the seed `seeds[i]`, rounded to float32, on every device. One thread at a time may use a sampler.
class STREW_API Sampler {
 public:
  /// For a GPU, uploads the scene and takes all the device memory that `sample` will need.
  explicit Sampler(const Scene& scene, const SamplerOptions& options = {});
  ~Sampler();
  Sampler(Sampler&& other) noexcept;
  Sampler& operator=(Sampler&& other) noexcept;

  const SamplerOptions& options() const;
  /// The columns of a scene, in order: the most objects that any seed can give.
  const std::vector<SampleColumn>& columns() const;
  /// What a user should know of this scene on this device, such as work that stays on the host.
  const std::vector<std::string>& warnings() const;

  /// Places a scene for each seed that the mask picks, and leaves the other scenes' values as they are. `out` is in the
  /// memory of the sampler's device. On a GPU the call only puts work on `stream`, a `cudaStream_t`: it allocates
  /// nothing and waits for nothing, so a CUDA graph can capture it. Seeds and a mask on the host are read before it
  /// returns. The sampler must outlive any graph that captured it.
  void sample(const SeedList& seeds, const SampleArrays& out, const SceneMask& mask = {}, void* stream = nullptr);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace strew
