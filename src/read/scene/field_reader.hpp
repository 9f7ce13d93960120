#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// A field, or the plain number that stands for a constant one.
struct FieldOrNumber {
  double number = 1;  // 1 with a field.
  model::FieldId field = model::kNoField;
};

/// The names of a scene's fields, and its table of them.
class FieldReader {
 public:
  FieldReader(model::Scene& scene, RegionReader& regions, const Reading& reading)
      : scene_(&scene), regions_(&regions), reading_(&reading) {}

  /// An entry of `fields`. It is read when first needed, so order does not matter.
  void declare(const Value& entry);

  /// Reads every declared field into the scene, which has its surfaces, obstacles and zones.
  void read_declared();

  /// True if the text is no field's name and no number, and a file or an array has that name.
  bool names_a_file(const Value& text) const;

  /// A field for the scene's layer `layer`, which has its floors. A constant must be within `limits`.
  FieldOrNumber read(const Value& value, std::size_t layer, const keys::Number& limits);

  /// As `read`, but a bare file is scaled to lie from 0 to 1.
  model::FieldId read_mask(const Value& mask, std::size_t layer);

  /// The field's bounds, for which its large rasters are read to their ends. Errors name `about`.
  model::Range<double> exact_bounds(model::FieldId id, const Value& about, model::Gaps gaps = model::Gaps::kIncluded);

  /// The most that the field can be. Throws InputError at `about` if nothing bounds that, or if it is over `limit`.
  double upper_bound(model::FieldId id, const Value& about, double limit);

 private:
  struct Entry {
    Value definition;
    model::FieldId id = model::kNoField;
  };

  /// What is known of a field, with every name in it written out.
  struct Facts {
    std::size_t sources = 1;
    std::size_t depth = 1;
    std::size_t layers = 0;  // So many of the scene's layers must come before one that uses it.
    bool has_default = false;
  };

  /// A field that is not yet in the table.
  struct Draft {
    model::Field field;
    Facts facts{};
  };

  model::FieldId named(const std::string& name, const Location& where);
  model::FieldId id_of(const Value& value);
  model::FieldId id_for_layer(const Value& value, std::size_t layer);
  model::FieldId shared_raster(const Value& value, const std::string& use, const std::function<Draft()>& make);
  model::FieldId add(Draft draft, const Value& about);
  void drop_if_unused(model::FieldId id);
  void fold_constants(model::Field& whole);

  Draft draft_of(const Value& value);
  Draft draft_of_text(const Value& text);
  Draft draft_of_source(const Value& map, const Value& kind);
  Draft combine(model::FieldSource how, const std::vector<Value>& parts, const Value& about);
  void pass_default_on(const Value& given, Draft& draft) const;

  /// What a raster covers if it is not georeferenced.
  model::Bounds ground_bounds() const;

  model::Field& field(model::FieldId id) const { return scene_->fields[static_cast<std::size_t>(id)]; }
  const Facts& facts(model::FieldId id) const { return facts_[static_cast<std::size_t>(id)]; }

  model::Scene* scene_;
  RegionReader* regions_;
  const Reading* reading_;
  std::map<std::string, Entry> names_;
  std::vector<std::string> order_;  // As they were declared.
  std::vector<std::string> open_;   // The names that are being read, the outermost first.
  std::size_t depth_ = 0;
  std::vector<Facts> facts_;  // By field.
  std::map<std::string, model::FieldId> rasters_;
  model::Floors floors_;  // Of the layer that is being read. Named fields have all floors.
};

}  // namespace strew::scene
