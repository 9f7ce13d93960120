#include "host/compile/fields.hpp"

#include <algorithm>
#include <bit>

#include "host/compile/regions.hpp"
#include "kernels/geometry/angle.hpp"

namespace strew::compile {
namespace {

using Op = rules::FieldOp::Kind;
using Source = model::FieldSource;

static_assert(model::kMaxFieldDepth + 3 <= rules::kFieldStack);

/// Roughly the time that a step takes, in nanoseconds. It orders a mask's factors, and so their rounding.
int cost_of(const rules::FieldOp& op) {
  if (op.kind == Op::kNoise) return 4 * static_cast<int>(op.count);
  if (op.kind == Op::kDistance || op.kind == Op::kEdge || op.kind == Op::kAttribute) return 100;
  return op.kind == Op::kSlope || op.kind == Op::kAspect ? 40 : op.is_source() ? 5 : 1;
}

Op combination_of(Source source) {
  return source == Source::kProduct ? Op::kProduct
         : source == Source::kSum   ? Op::kSum
         : source == Source::kMin   ? Op::kMin
                                    : Op::kMax;
}

}  // namespace

bool FieldLinks::names_layers() const {
  return std::ranges::any_of(layers, [](const std::optional<std::size_t>& layer) { return layer.has_value(); });
}

/// Each octave has half the wavelength and half the amplitude of the last, and is turned against it.
rules::FieldOp FieldCompiler::noise_of(const model::Field& field) {
  constexpr rules::Angle kFirstTurn = 0x0C5A3F17;    // 17 degrees, so that no line of the lattice runs along an axis.
  constexpr rules::Angle kTurn = 0x104C1DB7;         // 23 degrees, the golden share of the lattice's 60.
  constexpr double kPerHeight = 1.1547005383792515;  // 2 / sqrt(3).
  const rules::FieldOp op{Op::kNoise, static_cast<std::uint32_t>(octaves_.size()), field.octaves};
  for (std::uint32_t i = 0; i < field.octaves; ++i) {
    const rules::Vec<double> along = rules::direction<double>(kFirstTurn + i * kTurn) * ((1U << i) / field.wavelength);
    const rules::Vec<double> to_row = left_of(along) * kPerHeight;
    octaves_.push_back({along + to_row * 0.5, to_row, 1 / static_cast<float>(1U << i),
                        rules::random_words(field.seed, rules::Stream::kNoise, i, 1).a});
  }
  return op;
}

rules::FieldOp FieldCompiler::distance_of(const model::Field& field) {
  if (field.source == Source::kEdge) {
    RegionBuilder outline;
    for (const model::Polygon& polygon : field.outline.polygons)
      model::for_each_side(polygon, [&](model::Point from, model::Point to) { outline.add(model::Capsule{from, to}); });
    for (const model::Capsule& capsule : field.outline.capsules) outline.add(capsule);
    add_target({.region = outline.build(*arena_)}, std::nullopt);
    return {Op::kEdge, targets() - 1, 0, field.reach()};
  }
  const auto [found, is_new] = measured_.try_emplace({field.target, field.index}, targets());
  if (is_new && field.target == model::Target::kLayer) {
    add_target({}, field.index);
  } else if (is_new) {
    add_target({.region = RegionBuilder().add(scene_->region_of({field.target, field.index, {}})).build(*arena_)},
               std::nullopt);
  }
  return {Op::kDistance, found->second, 0, field.reach()};
}

rules::FieldOp FieldCompiler::attribute_of(const model::Field& field) {
  rules::FieldOp op{Op::kAttribute, targets(), static_cast<std::uint32_t>(numbers_.size())};
  RegionBuilder features;
  for (const model::Feature& feature : field.features) {
    features.owned_by({}).add(feature.region);
    numbers_.push_back(feature.value);
    for (const model::Capsule& capsule : feature.region.capsules) op.a = std::max(op.a, capsule.radius);
  }
  rules::Region region = features.build(*arena_);
  region.owners = {};  // Only their numbers are read.
  add_target({.region = region}, std::nullopt);
  return op;
}

rules::FieldOp FieldCompiler::source_of(model::FieldId id) {
  const model::Field& field = field_at(id);
  switch (field.source) {
    case Source::kRaster:
      links_.rasters.push_back(id);
      return {field.smooth ? Op::kSmoothRaster : Op::kRaster, static_cast<std::uint32_t>(links_.rasters.size() - 1)};
    case Source::kNoise:
      return noise_of(field);
    case Source::kAltitude:
      return {Op::kAltitude};
    case Source::kSlope:
      return {Op::kSlope};
    case Source::kAspect:
      return {Op::kAspect};
    case Source::kDistance:
    case Source::kEdge:
      return distance_of(field);
    case Source::kAttribute:
      return attribute_of(field);
    default:
      return {.a = field.constant};
  }
}

void FieldCompiler::push(model::FieldId id) {
  if (id == model::kNoField) {
    append({.a = 1});
    return;
  }
  const model::Field& field = field_at(id);
  for (std::size_t i = 0; i < field.parts.size(); ++i) {
    push(field.parts[i]);
    if (i > 0) append({combination_of(field.source)});
  }
  if (field.parts.empty()) {
    if (!sources_.contains(id)) sources_[id] = source_of(id);
    append(sources_[id]);
  }
  if (field.has_range()) append({.kind = Op::kRange, .a = field.range.min, .b = field.range.max - field.range.min});
  if (!field.ramp.empty()) {
    const auto [first, is_new] = first_knots_.try_emplace(id, static_cast<std::uint32_t>(knots_.size()));
    if (is_new) std::ranges::transform(field.ramp, std::back_inserter(knots_), vec_of);
    append({Op::kRamp, first->second, static_cast<std::uint32_t>(field.ramp.size())});
  }
  if (field.times != 1) append({.kind = Op::kTimes, .a = field.times});
  const bool always_has_value =
      field.source == Source::kConstant || field.source == Source::kNoise || field.is_distance();
  if (!always_has_value) append({.kind = Op::kDefault, .a = field.fallback});
}

rules::Field FieldCompiler::add(model::FieldId id) {
  if (id == model::kNoField) return {};
  if (!compiled_.contains(id)) {
    const rules::Field begun = begin();
    push(id);
    compiled_[id] = end(begun);
  }
  return compiled_[id];
}

/// For a field that is bounded and never negative. Each factor is scaled to reach 1 at most.
void FieldCompiler::split_product(model::FieldId id, double& gain, std::vector<rules::Field>& factors) {
  const model::Field& field = field_at(id);
  const auto is_factor = [&](model::FieldId part) {
    const model::Range<double> bounds = model::bounds_of(scene_->fields, part);
    return bounds.min >= 0 && bounds.max < model::kUnlimited;
  };
  if (field.source == Source::kProduct && !field.has_range() && field.ramp.empty() &&
      std::ranges::all_of(field.parts, is_factor)) {
    gain *= field.times;
    for (const model::FieldId part : field.parts) split_product(part, gain, factors);
    return;
  }
  const model::Range<double> bounds = model::bounds_of(scene_->fields, id);
  gain *= bounds.max;
  if (bounds.min == bounds.max) return;
  const rules::Field begun = begin();
  push(id);
  if (bounds.max != 1) append({.kind = Op::kRange, .a = 0, .b = bounds.max});
  factors.push_back(end(begun));
}

rules::Mask FieldCompiler::add_mask(std::span<const MaskTerm> terms) {
  double gain = 1;
  std::vector<rules::Field> factors;
  for (const auto [id, ceiling] : terms) {
    if (id == model::kNoField) continue;
    const model::Range<double> bounds = model::bounds_of(scene_->fields, id);
    if (bounds.min >= 0 && bounds.max <= ceiling) {
      double own = 1;
      split_product(id, own, factors);
      gain *= own > 0 ? own / ceiling : 0;
      continue;
    }
    const double top = std::clamp(bounds.max, 0.0, ceiling);
    gain *= top > 0 ? top / ceiling : 0;
    const rules::Field begun = begin();
    push(id);
    append({.kind = Op::kRange, .a = 0, .b = top > 0 ? top : 1});
    factors.push_back(end(begun));
  }
  if (factors.empty() && gain < 1) factors.emplace_back();
  return mask_of(std::move(factors), std::min(gain, 1.0));
}

rules::Mask FieldCompiler::mask_of(rules::Field field) { return mask_of({field}, 1); }

rules::Mask FieldCompiler::mask_of(std::vector<rules::Field> factors, double gain) {
  const auto ops_of = [&](rules::Field field) { return std::span(ops_).subspan(field.first, field.end - field.first); };
  std::ranges::stable_sort(factors, {}, [&](rules::Field field) {
    int cost = 0;
    for (const rules::FieldOp& op : ops_of(field)) cost += cost_of(op);
    return cost;
  });
  const bool reads_floor = std::ranges::any_of(
      factors, [&](rules::Field field) { return std::ranges::any_of(ops_of(field), &rules::FieldOp::reads_floor); });
  return {factors.empty() ? rules::Span<rules::Field>() : arena_->keep(std::move(factors)), gain, reads_floor};
}

void FieldCompiler::add_target(const rules::Proximity& rule, std::optional<std::size_t> layer) {
  targets_.push_back(rule);
  links_.layers.push_back(layer);
}

rules::Fields FieldCompiler::finish() {
  if (ops_.empty() && targets_.empty()) return {};
  return {
      arena_->keep(std::move(ops_)),     arena_->keep(std::move(knots_)),           arena_->keep(std::move(numbers_)),
      arena_->keep(std::move(octaves_)), compile_rasters(*arena_, *scene_, links_), arena_->keep(std::move(targets_))};
}

rules::Span<rules::Raster> compile_rasters(Arena& arena, const model::Scene& scene, const FieldLinks& links,
                                           const std::optional<Sight>& sight) {
  std::vector<rules::Raster> rasters;
  rasters.reserve(links.rasters.size());
  for (const model::FieldId id : links.rasters)
    rasters.push_back(compile_raster(arena, scene.fields[static_cast<std::size_t>(id)].raster, sight));
  return arena.keep(std::move(rasters));
}

}  // namespace strew::compile
