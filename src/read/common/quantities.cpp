#include "src/read/common/quantities.hpp"

#include <fmt/format.h>

#include "kernels/geometry/position.hpp"

namespace strew::scene {

double read_between(const Value& value, double min, double max) {
  const double number = value.number();
  if (number < min || number > max) value.fail(fmt::format("must be from {} to {}, not {}", min, max, value.text()));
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

model::Point3 read_point3(const Value& value) {
  const std::vector<Value> parts = value.tuple(3, "[x, y, z]");
  return {read_coordinate(parts[0]), read_coordinate(parts[1]), read_coordinate(parts[2])};
}

model::Bounds read_rect(const Value& value) {
  const std::vector<Value> ends = value.tuple(4, "[xmin, ymin, xmax, ymax]");
  const model::Point low{read_coordinate(ends[0]), read_coordinate(ends[1])};
  const model::Point high{read_coordinate(ends[2]), read_coordinate(ends[3])};
  if (low.x > high.x || low.y > high.y) value.fail("has a min above its max; it is [xmin, ymin, xmax, ymax]");
  return {low, high};
}

std::uint64_t read_whole_between(const Value& value, std::uint64_t min, std::uint64_t max) {
  const std::uint64_t number = value.whole_number();
  read_between(value, static_cast<double>(min), static_cast<double>(max));
  return number;
}

model::Range<double> read_heights(const Value& value) {
  value.tuple(2, "[bottom, top]");
  return read_range(value, read_coordinate);
}

bool is_set(const Value& map, std::string_view key) {
  const std::optional<Value> value = map.find(key);
  return value && value->boolean();
}

double optional_distance(const Value& map, std::string_view key) {
  const std::optional<Value> value = map.find(key);
  return value ? read_distance(*value) : 0;
}

}  // namespace strew::scene
