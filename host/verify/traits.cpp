#include "host/verify/traits.hpp"

#include <fmt/format.h>

#include "host/report/attribute_columns.hpp"
#include "host/verify/field_values.hpp"
#include "host/verify/standing.hpp"

namespace strew::verify {
namespace {

/// True if a row's float32 may be one of the values.
bool holds_float(Interval values, float written) {
  const auto value = static_cast<double>(written);
  const double give = 1e-6 * std::abs(value) + static_cast<double>(std::numeric_limits<float>::min());
  return value >= values.min - give && value <= values.max + give;
}

class TraitCheck {
 public:
  TraitCheck(const World& world, const Placed& object, Findings& findings)
      : world_(&world),
        object_(&object),
        layer_(&world.layer_of(object)),
        species_(&world.species_of(*object.row)),
        findings_(&findings),
        floor_(world.reads_fields(object) ? floor_of(world, object) : std::nullopt) {
    if (!world.reading.foreign && object.row->id < layer_->points().size()) listed_ = layer_->points()[object.row->id];
  }

  void check_asset() const {
    const std::int32_t asset = object_->row->asset;
    const bool in_mix =
        asset < 0
            ? world_->reading.foreign || std::ranges::none_of(
                                             layer_->assets, [](const model::Weight& used) { return used.weight > 0; })
            : std::ranges::count(layer_->assets, static_cast<std::size_t>(asset), &model::Weight::asset) > 0;
    if (listed_.asset >= 0 ? asset != listed_.asset : !in_mix) {
      report("asset", "has an asset that its layer does not give it");
    } else if (listed_.asset < 0 && !is_any_listed_point() && !layer_->pinned && !may_be_above_0(species_->weight_by)) {
      report("asset", "is where its asset's weight is 0");
    }
  }

  void check_masks() const {
    if (layer_->pinned) return;
    if (!may_be_above_0(layer_->ground_constraints.mask)) report(name_of(Reason::kMask), "is where its mask is 0");
    if (!may_be_above_0(species_->mask)) report(name_of(Reason::kMask), "is where its asset's mask is 0");
    if (!may_be_above_0(layer_->density_field())) report(name_of(Reason::kMask), "is where its density is 0");
  }

  void check_scale() const {
    if (!world_->reading.has_scale || is_any_listed_point()) return;
    const float scale = object_->row->scale;
    const bool drawn = std::isnan(listed_.scale);
    const Interval range = drawn ? species_->scale : Interval{listed_.scale, listed_.scale};
    const auto fits = [&](Interval by) { return holds_float({range.min * by.min, range.max * by.max}, scale); };
    if (may_be(*world_, *object_, floor_, drawn ? species_->scale_by : model::kNoField, fits)) return;
    report("pose", fmt::format("has scale {:g}, outside its layer's range", scale));
  }

  void check_attributes() const {
    const std::span<const float> values = world_->rows->attributes_of(*object_->row);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::int32_t source = world_->layer_rules[object_->row->layer].attribute_sources[i];
      if (source == kNoAttribute) {
        if (!std::isnan(values[i])) report("attribute", "has a value for an attribute of another layer");
        continue;
      }
      const model::Attribute& attribute = layer_->attributes[static_cast<std::size_t>(source)];
      const auto fits = [&](Interval allowed) { return holds_float(allowed, values[i]); };
      if (attribute.field == model::kNoField ? fits(attribute.range)
                                             : may_be(*world_, *object_, floor_, attribute.field, fits))
        continue;
      report("attribute", fmt::format("has '{}' {:g}, which its layer does not give it", attribute.name, values[i]));
    }
  }

  void note_unknown_distances() const {
    if (!world_->reading.window) return;
    const auto is_unknown = [&](const std::pair<std::size_t, double>& measured) {
      return world_->may_lie_outside(measured.first, object_->footprint.at,
                                     measured.second + world_->extents[measured.first].reach);
    };
    if (std::ranges::any_of(world_->layer_rules[object_->row->layer].layers_measured, is_unknown))
      findings_->waive(Waiver::kDistance);
  }

 private:
  /// Which point another tool's row stands for is unknown, and so is what it may be.
  bool is_any_listed_point() const { return world_->reading.foreign && !layer_->points().empty(); }

  bool may_be_above_0(model::FieldId id) const {
    return may_be(*world_, *object_, floor_, id, [](Interval values) { return values.max > 0; });
  }

  void report(std::string_view rule, const std::string& what) const {
    world_->report(*findings_, rule, *object_->row, [&] { return what; });
  }

  const World* world_;
  const Placed* object_;
  const model::Layer* layer_;
  const model::Species* species_;
  Findings* findings_;
  std::optional<Hit> floor_;
  model::ListedPoint listed_;
};

}  // namespace

void check_traits(const World& world, const Placed& object, Findings& findings) {
  const TraitCheck check(world, object, findings);
  check.check_asset();
  check.check_masks();
  check.check_scale();
  check.check_attributes();
  check.note_unknown_distances();
}

}  // namespace strew::verify
