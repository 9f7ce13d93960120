// The kinds of number in a scene, each with its limits.
#pragma once

#include "host/model/scene.hpp"
#include "src/document/value.hpp"

namespace strew::scene {

double read_between(const Value& value, double min, double max);
double read_coordinate(const Value& value);
double read_distance(const Value& value);
double read_size(const Value& value);  // Above 0.
model::Point read_point(const Value& value);
model::Ring read_points(const Value& value);
model::Point3 read_point3(const Value& value);
model::Bounds read_rect(const Value& value);
std::uint64_t read_whole_between(const Value& value, std::uint64_t min, std::uint64_t max);

/// [low, high].
model::Range<double> read_heights(const Value& value);

/// False if the key is absent.
bool is_set(const Value& map, std::string_view key);

/// The distance under `key`, or 0.
double optional_distance(const Value& map, std::string_view key);

/// A value or [min, max], each read by `read`.
template <typename Read>
auto read_range(const Value& value, Read read) -> model::Range<decltype(read(value))> {
  if (!value.is_list()) return {read(value), read(value)};
  const std::vector<Value> ends = value.tuple(2, "one value or [min, max]");
  if (read(ends[0]) > read(ends[1])) value.fail("has its min " + ends[0].text() + " above its max " + ends[1].text());
  return {read(ends[0]), read(ends[1])};
}

}  // namespace strew::scene
