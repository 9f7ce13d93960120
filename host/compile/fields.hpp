// Turns the scene's fields into programs for the rules' stack machine.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/compile/rasters.hpp"
#include "kernels/rules/field.hpp"

namespace strew::compile {

/// Where the parts of compiled fields come from that a seed or a part of the world changes.
struct FieldLinks {
  std::vector<std::optional<std::size_t>> layers;  // By target: the earlier layer whose bodies it lacks, if any.
  std::vector<model::FieldId> rasters;             // By raster.

  bool names_layers() const;
};

/// One of the terms of a `Mask`: the field over `ceiling`, clamped to 0 and 1.
struct MaskTerm {
  model::FieldId field = model::kNoField;
  double ceiling = 1;
};

/// Gathers the fields of one layer. What two of them share is compiled once.
class FieldCompiler {
 public:
  FieldCompiler(const model::Scene& scene, Arena& arena) : scene_(&scene), arena_(&arena) {}

  rules::Field add(model::FieldId id);
  rules::Mask add_mask(std::span<const MaskTerm> terms);

  /// A field can also be written step by step: `begin`, any `push` and `append`, and then `end`.
  rules::Field begin() const { return {size(), size()}; }
  void push(model::FieldId id);
  void append(rules::FieldOp op) { ops_.push_back(op); }
  rules::Field end(rules::Field begun) const { return {begun.first, size()}; }

  /// A mask of one field that runs from 0 to 1.
  rules::Mask mask_of(rules::Field field);

  /// Adds a rule to `Fields::targets`.
  void add_target(const rules::Proximity& rule, std::optional<std::size_t> layer);
  std::uint32_t targets() const { return static_cast<std::uint32_t>(targets_.size()); }

  /// The fields have no seed, no bodies of earlier layers, and no pixels of large rasters.
  rules::Fields finish();
  const FieldLinks& links() const { return links_; }

 private:
  std::uint32_t size() const { return static_cast<std::uint32_t>(ops_.size()); }
  const model::Field& field_at(model::FieldId id) const { return scene_->fields[static_cast<std::size_t>(id)]; }
  rules::FieldOp source_of(model::FieldId id);
  rules::FieldOp noise_of(const model::Field& field);
  rules::FieldOp distance_of(const model::Field& field);
  rules::FieldOp attribute_of(const model::Field& field);
  void split_product(model::FieldId id, double& gain, std::vector<rules::Field>& factors);
  rules::Mask mask_of(std::vector<rules::Field> factors, double gain);

  const model::Scene* scene_;
  Arena* arena_;
  std::vector<rules::FieldOp> ops_;
  std::vector<rules::Vec<double>> knots_;
  std::vector<double> numbers_;
  std::vector<rules::Octave> octaves_;
  std::vector<rules::Proximity> targets_;
  FieldLinks links_;
  std::map<model::FieldId, rules::Field> compiled_;
  std::map<model::FieldId, rules::FieldOp> sources_;
  std::map<model::FieldId, std::uint32_t> first_knots_;
  std::map<std::pair<model::Target, std::size_t>, std::uint32_t> measured_;  // The targets of distances.
};

/// The rasters of compiled fields. Large ones hold the pixels in `sight`, or none.
rules::Span<rules::Raster> compile_rasters(Arena& arena, const model::Scene& scene, const FieldLinks& links,
                                           const std::optional<Sight>& sight = {});

}  // namespace strew::compile
