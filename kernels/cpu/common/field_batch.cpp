#include "kernels/cpu/common/field_batch.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cpu/common/vector_rules.hpp"

namespace strew::cpu {
namespace {

constexpr std::uint32_t kCachedPixels = 1 << 16;

void fetch_pixels(const rules::Raster& raster, const FieldBatch::Places& places, std::span<const std::uint8_t> listed) {
  for (const std::uint8_t i : listed) {
    const rules::Position at{places.xs[i], places.ys[i]};
    if (!holds(raster.bounds, at)) continue;
    const rules::Position pixel = rules::convert<std::int64_t>(chart_at(raster.map, rules::to_units<double>(at)).pixel);
    fetch_soon(&raster.pixel(pixel.x, pixel.y));
  }
}

/// `rules::source_value` for each of the listed draws. The commonest sources have loops of their own.
void read_source(const rules::Layer& layer, const rules::FieldOp& op, const FieldBatch::Places& places,
                 std::span<const std::uint8_t> listed, double* values) {
  const auto read_each = [&](auto read) {
    for (std::size_t j = 0; j < listed.size(); ++j)
      values[j] = read(listed[j], rules::Position{places.xs[listed[j]], places.ys[listed[j]]});
  };
  if (op.kind == rules::FieldOp::Kind::kNoise) {
    noise_at(layer.fields, op, places, listed, values);
  } else if (op.kind == rules::FieldOp::Kind::kRaster) {
    const rules::Raster raster = layer.fields.rasters[op.first];
    if (!layer.slots.in_cells() && raster.values.size > kCachedPixels) fetch_pixels(raster, places, listed);
    read_each(
        [&](std::size_t /*i*/, rules::Position at) { return rules::nearest_value(raster, at, rules::kNotANumber); });
  } else if (op.kind == rules::FieldOp::Kind::kAltitude) {
    read_each([&](std::size_t i, rules::Position /*at*/) { return rules::altitude_of(places.floors[i]); });
  } else {
    const rules::Floor none;
    read_each([&](std::size_t i, rules::Position at) {
      return rules::source_value(layer.fields, layer.footprints, op, at, op.reads_floor() ? places.floors[i] : none);
    });
  }
}

}  // namespace

void noise_at(const rules::Fields& fields, const rules::FieldOp& op, const FieldBatch::Places& places,
              std::span<const std::uint8_t> listed, double* values) {
  FieldBatch::Column<double> xs;
  FieldBatch::Column<double> ys;
  for (std::size_t j = 0; j < listed.size(); ++j) {
    const rules::Vec<double> point =
        rules::to_units<double>(rules::Position{places.xs[listed[j]], places.ys[listed[j]]});
    xs[j] = point.x;
    ys[j] = point.y;
  }
  noise_on_vectors({fields.octaves.data + op.first, op.count}, fields.seed, {xs.data(), listed.size()}, ys.data(),
                   values);
}

std::span<const double> FieldBatch::values_of(const rules::Layer& layer, rules::Field field, const Places& places,
                                              std::span<const std::uint8_t> listed) {
  const rules::Fields fields = layer.fields;
  const std::size_t count = listed.size();
  std::size_t depth = 0;
  if (field.empty()) std::fill_n(stack_[0].begin(), count, 1);
  for (const rules::FieldOp op : std::span(fields.ops.data + field.first, field.end - field.first)) {
    depth = op.is_source() ? depth + 1 : op.is_binary() ? depth - 1 : depth;
    double* top = stack_[depth - 1].data();
    if (op.is_source()) {
      read_source(layer, op, places, listed, top);
    } else if (op.is_binary()) {
      for (std::size_t j = 0; j < count; ++j) top[j] = rules::combined(op.kind, top[j], stack_[depth][j]);
    } else {
      for (std::size_t j = 0; j < count; ++j) top[j] = rules::reshaped(fields, op, top[j]);
    }
  }
  return {stack_[0].data(), count};
}

std::size_t FieldBatch::keep_passing(const rules::Layer& layer, const rules::Mask& mask, const Places& places,
                                     const double* thresholds, std::span<std::uint8_t> listed, double* chances) {
  std::size_t count = listed.size();
  // Those that fail are swapped to the back, so the list keeps every draw.
  const auto keep_above = [&](auto chance_at) {
    for (std::size_t j = 0, end = std::exchange(count, 0); j < end; ++j) {
      const std::uint8_t i = listed[j];
      chances[i] = chance_at(j, i);
      listed[j] = std::exchange(listed[count], i);
      count += chances[i] > thresholds[i] ? 1U : 0U;
    }
  };
  keep_above([&](std::size_t /*j*/, std::size_t /*i*/) { return mask.gain; });
  for (const rules::Field factor : mask.factors) {
    const std::span<const double> values = values_of(layer, factor, places, listed.first(count));
    keep_above([&](std::size_t j, std::size_t i) { return chances[i] * values[j]; });
  }
  return count;
}

}  // namespace strew::cpu
