#pragma once

#include <optional>
#include <vector>

#include "kernels/cpu/common/field_batch.hpp"

namespace strew::cpu {

/// Works out on vectors the noise that a layer's species read, for a batch of draws. The shared rules then take each
/// draw in turn, from a copy of the layer in which that noise is a constant.
class NoiseAhead {
 public:
  void prepare(const rules::Layer& layer, const FieldBatch::Places& places, std::span<const std::uint8_t> listed);

  /// The layer as it is at the j-th listed draw, and nowhere else. It lasts until the next call.
  const rules::Layer& layer_at(std::size_t j) {
    for (std::size_t k = 0; k < steps_.size(); ++k) ops_[steps_[k]].a = values_[k][j];
    return *layer_;
  }

 private:
  void fold(rules::Field field);

  const rules::Layer* layer_ = nullptr;
  std::optional<rules::Layer> copy_;
  std::vector<rules::FieldOp> ops_;
  std::vector<std::uint32_t> steps_;  // Those of `ops_` that were noise.
  std::vector<FieldBatch::Column<double>> values_;
};

}  // namespace strew::cpu
