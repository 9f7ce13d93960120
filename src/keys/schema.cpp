#include "src/keys/schema.hpp"

#include <nlohmann/json.hpp>

#include "src/files/words.hpp"
#include "src/keys/table.hpp"

namespace strew::keys {
namespace {

using Json = nlohmann::ordered_json;

/// Each `of` gives the schema of one of the types in types.hpp.
class SchemaWriter {
 public:
  Json whole_schema() {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A strew scene"}};
    schema.update(keys_of<def::Scene>(false));
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  /// Whole numbers are written without a fraction.
  static Json limit(double number) {
    return number == std::trunc(number) && std::abs(number) < 1e18 ? Json(static_cast<std::int64_t>(number))
                                                                   : Json(number);
  }

  static Json any_of(const Json& first, const Json& second) {
    Json forms = Json::array();
    for (const Json& form : {first, second}) {
      for (const Json& one : form.value("anyOf", Json::array({form}))) forms.push_back(one);
    }
    return {{"anyOf", forms}};
  }

  static Json each_required(const std::vector<std::string_view>& keys) {
    Json forms = Json::array();
    for (const std::string_view key : keys) forms.push_back({{"required", Json::array({key})}});
    return forms;
  }

  static Json list_of(const Json& item, std::size_t min) {
    Json schema{{"type", "array"}, {"items", item}};
    if (min > 0) schema["minItems"] = min;
    return schema;
  }

  static Json of(const Number& type) {
    return {{"type", "number"}, {"minimum", limit(type.min)}, {"maximum", limit(type.max)}};
  }

  static Json of(const Whole& type) { return {{"type", "integer"}, {"minimum", type.min}, {"maximum", type.max}}; }
  static Json of(Flag /*type*/) { return {{"type", "boolean"}}; }
  static Json of(Text /*type*/) { return {{"type", {"string", "number", "boolean"}}}; }

  static Json of(const String& type) {
    Json schema{{"type", "string"}};
    if (!type.pattern.empty()) schema["pattern"] = type.pattern;
    if (!type.examples.empty()) schema["examples"] = files::split(type.examples, ' ');
    return schema;
  }

  template <typename Enum>
  static Json of(Word<Enum> /*type*/) {
    return {{"enum", kWords<Enum>.all}};
  }

  template <typename Item>
  Json of(const List<Item>& type) {
    return list_of(of(type.item), type.min);
  }

  template <typename Item>
  Json of(const Tuple<Item>& type) {
    Json schema = list_of(of(type.item), type.size);
    schema["maxItems"] = type.size;
    return schema;
  }

  template <typename End>
  Json of(const Interval<End>& type) {
    return of(Tuple<End>{type.end, 2, type.form});
  }

  template <typename End>
  Json of(const Range<End>& type) {
    return any_of(of(type.end), of(Interval<End>{type.end}));
  }

  template <typename Item>
  Json of(const OneOrMore<Item>& type) {
    return any_of(of(type.item), list_of(of(type.item), type.min));
  }

  template <typename Item>
  Json of(const Named<Item>& type) {
    Json schema = type.min > 0 ? Json{{"type", "object"}, {"minProperties", type.min}} : object_or_null();
    schema["additionalProperties"] = of(type.item);
    return schema;
  }

  template <typename First, typename Second>
  Json of(const Either<First, Second>& type) {
    const Json first = of(type.first);  // Definitions are listed in the order in which they are met.
    return any_of(first, of(type.second));
  }

  template <typename Def>
  Json of(const Map<Def>& type) {
    return defined(std::string(Table<Def>::kName), [&] { return keys_of<Def>(type.may_be_null); });
  }

  Json of(Region /*type*/) {
    return defined("region", [&] { return of(either(Text{}, either(Map<def::Shape>{}, List<Region>{}))); });
  }

  Json of(Field /*type*/) {
    return defined("field", [&] {
      return of(either(either(kFieldValue, String{}), either(Map<def::Field>{}, List<Field>{{}, 1})));
    });
  }

  static Json object_or_null() { return {{"type", Json::array({"object", "null"})}}; }

  /// A reference to a definition, which `make` gives the first time.
  Json defined(const std::string& name, const std::function<Json()>& make) {
    if (definitions_.emplace(name, nullptr).second) definitions_[name] = make();
    return {{"$ref", "#/definitions/" + name}};
  }

  static void add_key(const Key& key, const Json& type, Json& schema) {
    Json& property = schema["properties"][std::string(key.name)] = {{"description", key.help}};
    property.update(type.contains("$ref") ? Json{{"allOf", Json::array({type})}} : type);  // A $ref hides its siblings.
    if (key.presence.is_needed) schema["required"].push_back(key.name);
    if (key.presence.is_kind) schema["oneOf"].push_back(each_required({key.name})[0]);
    if (key.presence.with.empty()) return;
    const std::vector<std::string_view> others = files::split(key.presence.with, ' ');
    schema["dependencies"][std::string(key.name)] =
        others.size() == 1 ? Json(others) : Json{{"anyOf", each_required(others)}};
  }

  template <typename Def>
  Json keys_of(bool may_be_null) {
    Json schema = may_be_null ? object_or_null() : Json{{"type", "object"}};
    schema["additionalProperties"] = false;
    if constexpr (requires { Table<Def>::kOtherKeys; }) schema["additionalProperties"] = of(Table<Def>::kOtherKeys);
    for_each_key<Def>(
        [&](const Key& key, const auto& type, auto... /*rest*/) { add_key(key, this->of(type), schema); });
    return schema;
  }

  Json definitions_ = Json::object();
};

/// A map of the schema gets a line for each entry if it lists keys or holds such a list.
void write_in_lines(const Json& json, const std::string& indent, std::string& out) {
  out += '{';
  for (const auto& [name, value] : json.items()) {
    out += (out.back() == '{' ? "\n  " : ",\n  ") + indent + Json(name).dump() + ": ";
    if (name == "properties" || name == "definitions" || value.contains("properties")) {
      write_in_lines(value, indent + "  ", out);
    } else {
      out += value.dump();
    }
  }
  out += '\n' + indent + '}';
}

}  // namespace

std::string json_schema() {
  std::string text;
  write_in_lines(SchemaWriter().whole_schema(), "", text);
  return text + '\n';
}

}  // namespace strew::keys
