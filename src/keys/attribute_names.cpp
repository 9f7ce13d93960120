#include "src/keys/attribute_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/species.hpp"
#include "src/files/npy.hpp"
#include "src/files/words.hpp"

namespace strew::keys {
namespace {

constexpr std::size_t kLongestAttributeName = 63;

bool is_identifier(const std::string& lower) {
  return !lower.empty() && lower.size() <= kLongestAttributeName && (lower[0] < '0' || lower[0] > '9') &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

bool is_own_column(std::string_view lower) {
  static const std::vector<std::string_view> of_exports =
      files::split("scene yaw dominant model class guest fid geom geometry positions quaternions matrices", ' ');
  return std::ranges::count(of_exports, lower) > 0 ||
         std::ranges::any_of(files::kRowFields, [&](const auto& field) { return field.name == lower; });
}

}  // namespace

std::optional<std::string> AttributeNames::add(const std::string& name) {
  const std::string lower = files::lower_case(name);
  if (!is_identifier(lower)) {
    return fmt::format("must be named with up to {} letters from a to z, digits and underscores, and no digit first",
                       kLongestAttributeName);
  }
  if (is_own_column(lower)) return "has the name of one of strew's own columns; choose another";
  if (const auto other = std::ranges::find(names_, lower, files::lower_case); other != names_.end()) {
    if (*other == name) return std::nullopt;
    return "differs from the attribute '" + *other + "' only in case, which some formats ignore";
  }
  if (names_.size() == model::kMaxAttributes)
    return fmt::format("is past the limit of {} names of attributes in a scene", model::kMaxAttributes);
  names_.push_back(name);
  return std::nullopt;
}

}  // namespace strew::keys
