#include "src/read/common/amounts.hpp"

#include <fmt/format.h>

#include <map>

#include "src/keys/values.hpp"

namespace strew::scene {

std::optional<double> parse_amount(std::string_view text, const Reading& reading) {
  static const std::map<std::string_view, double> sides{
      {"m2", 1}, {"m²", 1}, {"ha", 100}, {"km2", 1000}, {"km²", 1000}};
  if (const std::optional<double> number = files::parse_number(text)) return number;
  const std::string plain = files::with_plain_signs(text);
  const std::vector<std::string_view> parts = files::split(plain, '/');
  const std::optional<double> count = files::parse_number(parts[0]);
  if (parts.size() == 1) return count;
  if (parts.size() != 2 || !count || *count < 0 || !sides.contains(parts[1])) return std::nullopt;
  const double side = reading.metres(sides.at(parts[1]));
  return *count / (side * side);
}

double read_amount(const Value& value, const keys::Number& limits, const Reading& reading) {
  if (!value.is_scalar() || value.text().find('/') == std::string::npos) return keys::read(value, limits);
  const std::optional<double> density = parse_amount(value.text(), reading);
  if (!density)
    value.fail("must be a number, or one such as 600/ha, 5/m2 or 2/km2; not '" + value.text().substr(0, 60) + "'");
  if (*density < limits.min || *density > limits.max)
    value.fail(fmt::format("is past the limit of {} to {} to a square unit", limits.min, limits.max));
  return *density;
}

}  // namespace strew::scene
