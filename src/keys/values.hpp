// Reading one value of a scene by its type. A value that does not fit throws InputError.
#pragma once

#include "src/document/value.hpp"
#include "src/keys/types.hpp"

namespace strew::keys {

using scene::Value;

double read(const Value& value, const Number& type);
std::uint64_t read(const Value& value, const Whole& type);
inline bool read(const Value& value, Flag /*type*/) { return value.boolean(); }
inline std::string read(const Value& value, Text /*type*/) { return value.text(); }

template <typename Enum>
Enum read(const Value& value, Word<Enum> /*type*/) {
  constexpr const auto& kOwn = kWords<Enum>;
  return static_cast<Enum>(value.choice(kOwn.kind, {kOwn.all.begin(), kOwn.all.end()}));
}

template <typename Item>
auto read_each(const std::vector<Value>& values, const Item& type) {
  std::vector<decltype(read(values[0], type))> items;
  items.reserve(values.size());
  for (const Value& value : values) items.push_back(read(value, type));
  return items;
}

template <typename Item>
auto read(const Value& value, const Tuple<Item>& type) {
  return read_each(value.tuple(type.size, type.form), type.item);
}

template <typename Item>
auto read(const Value& value, const OneOrMore<Item>& type) {
  return read_each(value.one_or_more(), type.item);
}

template <typename End>
auto read(const Value& value, const Interval<End>& type) {
  const std::vector<Value> ends = value.tuple(2, type.form);
  const model::Range<decltype(read(value, type.end))> range{read(ends[0], type.end), read(ends[1], type.end)};
  if (range.min > range.max) value.fail("has its min " + ends[0].text() + " above its max " + ends[1].text());
  return range;
}

template <typename End>
auto read(const Value& value, const Range<End>& type) -> model::Range<decltype(read(value, type.end))> {
  if (value.is_list()) return read(value, Interval<End>{type.end, "one value or [min, max]"});
  const auto only = read(value, type.end);
  return {only, only};
}

/// The value under `key`, if the map has one.
template <typename Type>
auto read_if_given(const Value& map, std::string_view key, const Type& type) {
  const std::optional<Value> value = map.option(key);
  return value ? std::optional(read(*value, type)) : std::nullopt;
}

/// True if the map has this word under `key`.
template <typename Enum>
bool says(const Value& map, std::string_view key, Enum word) {
  return read_if_given(map, key, Word<Enum>{}) == word;
}

/// The entry under `key`, which the map must have.
Value needed(const Value& map, std::string_view key);

/// False if the key is absent.
bool is_set(const Value& map, std::string_view key);

model::Point read_point(const Value& value);
model::Ring read_points(const Value& value);
model::Point3 read_point3(const Value& value);
model::Bounds read_rect(const Value& value);

}  // namespace strew::keys
