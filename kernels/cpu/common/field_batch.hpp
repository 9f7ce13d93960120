// Fields for a batch of draws: the shared rules, one step at a time, with noise on vectors.
#pragma once

#include <array>
#include <span>

#include "kernels/cpu/common/random_batch.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

class FieldBatch {
 public:
  static constexpr std::size_t kSize = RandomBatch::kSize;
  template <typename T>
  using Column = std::array<T, kSize>;

  /// Where the draws are. `floors` may be null if no field reads them.
  struct Places {
    const std::int64_t* xs;
    const std::int64_t* ys;
    const rules::Floor* floors;
  };

  /// `rules::value_of` for each of the listed draws, in the order of the list. The values last until the next call.
  std::span<const double> values_of(const rules::Layer& layer, rules::Field field, const Places& places,
                                    std::span<const std::uint8_t> listed);

  /// Moves to the front of the list the draws whose `rules::chance_of` is above their threshold, and counts them.
  /// `thresholds` and `chances` go by draw; those that pass get their chance.
  std::size_t keep_passing(const rules::Layer& layer, const rules::Mask& mask, const Places& places,
                           const double* thresholds, std::span<std::uint8_t> listed, double* chances);

 private:
  alignas(64) std::array<Column<double>, rules::kFieldStack> stack_;
};

/// Writes the value of a step that is noise for each of the listed draws.
void noise_at(const rules::Fields& fields, const rules::FieldOp& op, const FieldBatch::Places& places,
              std::span<const std::uint8_t> listed, double* values);

}  // namespace strew::cpu
