#include "src/read/scene/field_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/keys/read.hpp"
#include "src/read/common/amounts.hpp"
#include "src/read/rasters/raster_reader.hpp"
#include "src/read/scene/field_sources.hpp"
#include "src/read/scene/ground_reader.hpp"

namespace strew::scene {
namespace {

using model::FieldId;
using model::FieldSource;

constexpr std::size_t kMaxFields = 65535;

/// Well past the deepest field, so that a long cycle is still named as one.
constexpr std::size_t kMaxFieldsOpen = 200;

constexpr std::uint64_t kMaxPixelsScanned = std::uint64_t{1} << 33;

[[noreturn]] void fail_too_deep(const Value& about) {
  about.fail(fmt::format("nests fields deeper than the limit of {}, counting each name in it", model::kMaxFieldDepth));
}

/// True for text that starts as a number does, and for what YAML and Python write for infinity and NaN.
bool looks_like_a_number(const std::string& text) {
  const std::size_t first = text.find_first_not_of("+-.");
  const std::string rest = files::lower_case(first == std::string::npos ? "" : text.substr(first));
  const bool has_extension =
      std::filesystem::path(rest).extension().string().find_first_of("abcdfghijklmnopqrstuvwxyz") != std::string::npos;
  return rest == "nan" || rest == "inf" || rest == "infinity" ||
         (rest.find_first_of("0123456789") == 0 && !has_extension);
}

bool is_released_mask(const Value& map) {
  const std::vector<keys::Key> own = keys::keys_of<def::Mask>();
  return map.option("file") && std::ranges::all_of(map.entries(), [&](const Value& entry) {
           return std::ranges::count(own, entry.key(), &keys::Key::name) > 0;
         });
}

bool is_shaped(const model::Field& field) { return field.has_range() || !field.ramp.empty(); }

}  // namespace

void FieldReader::declare(const Value& entry) {
  const std::string& name = entry.key();
  if (name.empty()) throw InputError(entry.where_key(), "a name cannot be empty");
  if (parse_amount(name, *reading_))
    throw InputError(entry.where_key(), "a field cannot be named '" + name + "', which is a number");
  if (!names_.try_emplace(name, Entry{entry}).second)
    throw InputError(entry.where_key(), "the field '" + name + "' is already in an included file");
  order_.push_back(name);
}

void FieldReader::read_declared() {
  for (const std::string& name : order_) named(name, {});
}

bool FieldReader::names_a_file(const Value& text) const {
  if (text.text().empty() || names_.contains(text.text()) || parse_amount(text.text(), *reading_)) return false;
  std::error_code ignored;
  return reading_->given->rasters.is_named_by(text.text()) || std::filesystem::exists(text.path(), ignored);
}

FieldId FieldReader::named(const std::string& name, const Location& where) {
  Entry& entry = names_.at(name);
  if (entry.id != model::kNoField) return entry.id;
  if (const auto first = std::ranges::find(open_, name); first != open_.end()) {
    throw InputError(where, fmt::format("the field '{}' is defined in terms of itself, in the cycle {} -> {}", name,
                                        fmt::join(first, open_.end(), " -> "), name));
  }
  open_.push_back(name);
  Draft draft = draft_of(entry.definition);
  open_.pop_back();
  draft.field.name = name;
  entry.id = add(std::move(draft), entry.definition);
  return entry.id;
}

FieldId FieldReader::id_of(const Value& value) {
  if (value.is_scalar() && names_.contains(value.text())) return named(value.text(), value.where());
  if (value.is_scalar() ? names_a_file(value) : value.option("file").has_value())
    return shared_raster(value, "values", [&] { return draft_of(value); });
  return add(draft_of(value), value);
}

/// Rasters that are written alike share one entry, so that the file is read once.
FieldId FieldReader::shared_raster(const Value& value, const std::string& use, const std::function<Draft()>& make) {
  const model::Bounds ground = ground_bounds();
  const std::string key =
      fmt::format("{} {} {} {} {} {} {}", use, ground.low.x, ground.low.y, ground.high.x, ground.high.y,
                  value.to_json(), value.option("file").value_or(value).path().string());
  const auto [entry, is_new] = rasters_.try_emplace(key);
  if (is_new) entry->second = add(make(), value);
  return entry->second;
}

FieldId FieldReader::add(Draft draft, const Value& about) {
  if (draft.facts.depth > model::kMaxFieldDepth) fail_too_deep(about);
  if (scene_->fields.size() == kMaxFields)
    about.fail("is past the limit of 65,535 fields in a scene, counting those within others");
  fold_constants(draft.field);
  scene_->fields.push_back(std::move(draft.field));
  facts_.push_back(draft.facts);
  return static_cast<FieldId>(scene_->fields.size() - 1);
}

/// Nothing refers to a constant without a name but the field that it is a part of.
void FieldReader::drop_if_unused(FieldId id) {
  if (id + 1 != std::ssize(scene_->fields) || !field(id).name.empty()) return;
  scene_->fields.pop_back();
  facts_.pop_back();
}

void FieldReader::fold_constants(model::Field& whole) {
  const auto is_constant = [&](FieldId part) { return field(part).source == FieldSource::kConstant; };
  if (whole.parts.empty() || !std::ranges::all_of(whole.parts, is_constant)) return;
  scene_->fields.push_back(whole);
  const double value = model::bounds_of(scene_->fields, static_cast<FieldId>(scene_->fields.size() - 1)).min;
  scene_->fields.pop_back();
  for (std::size_t i = whole.parts.size(); i > 0; --i) drop_if_unused(whole.parts[i - 1]);
  whole = {.name = whole.name, .constant = value};
}

FieldReader::Draft FieldReader::draft_of(const Value& value) {
  if (value.is_null()) value.fail("must be a number or a field, not empty");
  if (value.is_scalar()) return draft_of_text(value);
  if (value.is_list()) return combine(FieldSource::kProduct, value.items(), value);
  const std::optional<Value> kind = keys::check_keys<def::Field>(value);
  if (!kind)
    value.fail(
        "needs a source: `file`, `noise`, `terrain`, `distance`, `edge`, `attribute`, `field`, `sum`, `min` or `max`");
  Draft draft = draft_of_source(value, *kind);
  keys::read_keys<def::Field>(value, draft.field);
  read_shaping(value, *reading_, draft.field);
  if (draft.field.is_distance() && draft.field.ramp.empty())
    kind->fail("needs a `ramp`, which bounds how far it looks, such as `ramp: {0: 0, 25: 1}`");
  if (const std::optional<Value> given = value.find("default")) {
    draft.facts.has_default = true;
    if (!draft.field.parts.empty()) pass_default_on(*given, draft);
  }
  return draft;
}

FieldReader::Draft FieldReader::draft_of_text(const Value& text) {
  if (names_.contains(text.text())) return combine(FieldSource::kProduct, {text}, text);
  if (names_a_file(text)) return {raster_field(text, text, ground_bounds(), *reading_)};
  if (parse_amount(text.text(), *reading_) || looks_like_a_number(text.text()))
    return {{.constant = read_amount(text, keys::kFieldValue, *reading_)}};
  const std::string missing = "cannot read " + text.path().string() + ": No such file or directory";
  if (order_.empty() && text.path().has_extension()) throw InputError(text.where(), missing);
  throw InputError(text.where(), files::describe_unknown("field", text.text(), order_) +
                                     ". Nor is it a finite number, or a raster: " + missing);
}

FieldReader::Draft FieldReader::draft_of_source(const Value& map, const Value& kind) {
  const std::string& key = kind.key();
  if (key == "file") return {raster_field(kind, map, ground_bounds(), *reading_)};
  if (key == "noise") return {{.source = FieldSource::kNoise}};
  if (key == "terrain") return {terrain_field(kind)};
  if (key == "edge") return {edge_field(kind, *regions_)};
  if (key == "attribute") return {attribute_field(map, *regions_, *reading_)};
  if (key == "field") return combine(FieldSource::kProduct, {kind}, kind);
  if (key == "distance") {
    const model::Relation to = regions_->look_up(kind.text(), kind.where(), scene_->layers.size());
    return {{.source = FieldSource::kDistance, .target = to.target, .index = to.index},
            {.layers = to.target == model::Target::kLayer ? to.index + 1 : 0}};
  }
  if (key == "product" || key == "sum")
    return combine(key == "sum" ? FieldSource::kSum : FieldSource::kProduct, kind.items(), kind);
  return combine(key == "min" ? FieldSource::kMin : FieldSource::kMax, kind.items(), kind);
}

FieldReader::Draft FieldReader::combine(FieldSource how, const std::vector<Value>& parts, const Value& about) {
  if (parts.empty()) about.fail("lists no field");
  if (++depth_ > kMaxFieldsOpen) fail_too_deep(about);
  Draft draft{{.source = how}, {.sources = 0}};
  for (const Value& part : parts) {
    const Facts own = facts(draft.field.parts.emplace_back(id_of(part)));
    draft.facts = {draft.facts.sources + own.sources, std::max(draft.facts.depth, own.depth + 1),
                   std::max(draft.facts.layers, own.layers)};
    if (draft.facts.sources > model::kMaxFieldSources) {
      about.fail(fmt::format("has more than the limit of {} sources, with each name in it written out",
                             model::kMaxFieldSources));
    }
  }
  --depth_;
  return draft;
}

/// A field of fields has a value everywhere. So that `{field: NAME, default: 1}` fills the gaps of NAME, the two become
/// one field, where one can hold the keys of both.
void FieldReader::pass_default_on(const Value& given, Draft& draft) const {
  const model::Field outer = draft.field;
  const model::Field& inner = field(outer.parts[0]);
  const bool has_gaps = outer.parts.size() == 1 && may_have_gaps(inner) && !facts(outer.parts[0]).has_default;
  if (!has_gaps || (is_shaped(outer) && (is_shaped(inner) || inner.times != 1))) {
    reading_->provenance->warn(
        given.where(),
        "this `default` has no effect; give it to the `file`, `attribute` or `terrain` that may have no value");
    return;
  }
  draft.field = inner;
  draft.field.name.clear();
  draft.field.times *= outer.times;
  draft.field.fallback = outer.fallback;
  if (!is_shaped(outer)) return;
  draft.field.range = outer.range;
  draft.field.ramp = outer.ramp;
}

model::Bounds FieldReader::ground_bounds() const {
  model::Bounds bounds;
  bounds.add(plan_of_floors(floors_, false, *reading_).value_or(model::Region()));
  return bounds;
}

FieldId FieldReader::id_for_layer(const Value& value, std::size_t layer) {
  floors_ = scene_->layers[layer].ground_constraints.floors;
  const FieldId id = id_of(value);
  if (facts(id).layers <= layer) return id;
  value.fail(
      fmt::format("takes a distance to '{}', which is not an earlier layer than '{}'; layers are placed in order",
                  scene_->layers[facts(id).layers - 1].name, scene_->layers[layer].name));
}

FieldOrNumber FieldReader::read(const Value& value, std::size_t layer, const keys::Number& limits) {
  if (value.is_scalar() && parse_amount(value.text(), *reading_)) return {read_amount(value, limits, *reading_)};
  const FieldId id = id_for_layer(value, layer);
  if (field(id).source != FieldSource::kConstant) return {1, id};
  const double number = field(id).constant;
  if (number < limits.min || number > limits.max)
    value.fail(fmt::format("must be from {} to {}, but comes to {}", limits.min, limits.max, number));
  drop_if_unused(id);
  return {number};
}

FieldId FieldReader::read_mask(const Value& mask, std::size_t layer) {
  if (mask.is_scalar() ? names_a_file(mask) : is_released_mask(mask)) {
    floors_ = scene_->layers[layer].ground_constraints.floors;
    return shared_raster(mask, "shares", [&] {
      return Draft{{.source = FieldSource::kRaster,
                    .raster = scene::read_mask(mask, ground_bounds(), *reading_),
                    .values = {0, 1}}};
    });
  }
  const FieldId id = id_for_layer(mask, layer);
  const double max = model::bounds_of(scene_->fields, id).max;
  bool has_raw_raster = false;
  model::for_each_source(scene_->fields, id, [&](const model::Field& source) {
    has_raw_raster = has_raw_raster || (source.source == FieldSource::kRaster && !is_shaped(source));
  });
  if (max > 1.001 && max < model::kUnlimited && (has_raw_raster || field(id).source == FieldSource::kConstant)) {
    reading_->provenance->warn(
        mask.where(),
        fmt::format("the mask reaches {:.3g}, and all over 1 counts as 1; a `range` maps values to 0..1", max));
  }
  return id;
}

model::Range<double> FieldReader::exact_bounds(FieldId id, const Value& about, model::Gaps gaps) {
  for (const FieldId part : field(id).parts) exact_bounds(part, about, gaps);
  model::Field& own = field(id);
  if (own.source == FieldSource::kRaster && own.values.max >= model::kUnlimited) {
    if (own.raster.all().size() > kMaxPixelsScanned)
      about.fail(
          "needs a `ramp` or a `range`: its raster is past the limit of 2^33 pixels that are read for their bounds");
    own.values = range_of_values(own.raster);
  }
  return model::bounds_of(scene_->fields, id, gaps);
}

double FieldReader::upper_bound(FieldId id, const Value& about, double limit) {
  double max = model::bounds_of(scene_->fields, id).max;
  if (max > limit) max = exact_bounds(id, about).max;
  // A sum can take a little off the number that stands for no limit.
  if (max > model::kUnlimited / 1e100) about.fail("has no upper bound, so it needs a `ramp` or a `range`");
  if (max > limit) about.fail(fmt::format("can reach {:.6g}, which is past the limit of {}", max, limit));
  return max;
}

}  // namespace strew::scene
