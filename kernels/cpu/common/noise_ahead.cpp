#include "kernels/cpu/common/noise_ahead.hpp"

namespace strew::cpu {

void NoiseAhead::fold(rules::Field field) {
  for (std::uint32_t i = field.first; i < field.end; ++i) {
    if (ops_[i].kind != rules::FieldOp::Kind::kNoise) continue;
    ops_[i].kind = rules::FieldOp::Kind::kConstant;
    steps_.push_back(i);
  }
}

void NoiseAhead::prepare(const rules::Layer& layer, const FieldBatch::Places& places,
                         std::span<const std::uint8_t> listed) {
  layer_ = &layer;
  steps_.clear();
  if (layer.fields.octaves.empty() || listed.empty()) return;
  ops_.assign(layer.fields.ops.begin(), layer.fields.ops.end());
  for (const rules::Species& species : layer.mix.species) {
    for (const rules::Field field : {species.weight_by, species.spacing_by, species.scale_by}) fold(field);
    for (const rules::Field factor : species.mask.factors) fold(factor);
  }
  if (steps_.empty()) return;
  values_.resize(steps_.size());
  for (std::size_t k = 0; k < steps_.size(); ++k)
    noise_at(layer.fields, layer.fields.ops[steps_[k]], places, listed, values_[k].data());
  layer_ = &copy_.emplace(layer);
  copy_->fields.ops.data = ops_.data();
}

}  // namespace strew::cpu
