#include "src/scene/quantities.hpp"

#include <fmt/core.h>

#include "kernels/rules/position.hpp"

namespace strew::scene {

double read_between(const Value& value, double least, double most) {
  const double number = value.number();
  if (number < least || number > most)
    value.fail(fmt::format("must be from {} to {}, not {}", least, most, value.text()));
  return number;
}

double read_coordinate(const Value& value) {
  return read_between(value, -rules::kLargestCoordinate, rules::kLargestCoordinate);
}

double read_distance(const Value& value) {
  if (value.number() < 0) value.fail("must not be negative, but is " + value.text());
  return read_between(value, 0, rules::kLargestCoordinate);
}

double read_size(const Value& value) {
  if (value.number() <= 0) value.fail("must be above 0, not " + value.text());
  return read_between(value, 1e-6, rules::kLargestCoordinate);
}

model::Point read_point(const Value& value) {
  const std::vector<Value> pair = value.tuple(2, "points as [x, y]");
  return {read_coordinate(pair[0]), read_coordinate(pair[1])};
}

model::Ring read_points(const Value& value) {
  model::Ring points;
  for (const Value& item : value.items()) points.push_back(read_point(item));
  return points;
}

double optional_distance(const Value& map, std::string_view key) {
  const std::optional<Value> value = map.find(key);
  return value ? read_distance(*value) : 0;
}

}  // namespace strew::scene
