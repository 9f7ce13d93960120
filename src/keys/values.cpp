#include "src/keys/values.hpp"

#include <fmt/format.h>

namespace strew::keys {

double read(const Value& value, const Number& type) {
  const double number = value.number();
  if (number >= type.min && number <= type.max) return number;
  if (number <= 0 && !type.when_not_positive.empty()) value.fail(std::string(type.when_not_positive) + value.text());
  value.fail(fmt::format("must be from {} to {}, not {}", type.min, type.max, value.text()));
}

std::uint64_t read(const Value& value, const Whole& type) {
  const std::uint64_t number = value.whole_number();
  if (number < type.min || number > type.max)
    value.fail(fmt::format("must be from {} to {}, not {}", type.min, type.max, value.text()));
  return number;
}

Value needed(const Value& map, std::string_view key) {
  const std::optional<Value> value = map.find(key);
  if (!value) map.fail(fmt::format("needs `{}`", key));
  return *value;
}

bool is_set(const Value& map, std::string_view key) { return read_if_given(map, key, Flag{}).value_or(false); }

model::Point read_point(const Value& value) {
  const std::vector<double> pair = read(value, kPoint);
  return {pair[0], pair[1]};
}

model::Ring read_points(const Value& value) {
  model::Ring points;
  for (const auto& [x, y] : value.packed_points()) {
    if (std::abs(x) <= kCoordinate.max && std::abs(y) <= kCoordinate.max) points.push_back({x, y});
  }
  if (!points.empty() && points.size() == value.packed_points().size()) return points;
  // Packed points come here only if one is bad, to get the error that a file would.
  for (const Value& item : value.items()) points.push_back(read_point(item));
  return points;
}

model::Point3 read_point3(const Value& value) {
  const std::vector<double> parts = read(value, kPoint3);
  return {parts[0], parts[1], parts[2]};
}

model::Bounds read_rect(const Value& value) {
  const std::vector<double> ends = read(value, kRect);
  if (ends[0] > ends[2] || ends[1] > ends[3]) value.fail("has a min above its max; it is [xmin, ymin, xmax, ymax]");
  return {{ends[0], ends[1]}, {ends[2], ends[3]}};
}

}  // namespace strew::keys
