#include "host/model/tags.hpp"

#include <algorithm>
#include <utility>

namespace strew::model {
namespace {

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0; }

/// After anything but a letter, or at the capital in `mainRoads` and `OSMRoads`.
bool starts_word(std::string_view name, std::size_t at) {
  if (at == 0 || !(is_upper(name[at - 1]) || is_lower(name[at - 1]))) return true;
  return is_upper(name[at]) && (is_lower(name[at - 1]) || (at + 1 < name.size() && is_lower(name[at + 1])));
}

}  // namespace

std::string_view dominant_tag(std::uint8_t tags) {
  for (const unsigned bit : {2U, 0U, 3U, 1U, 4U, 5U}) {
    if ((tags & (1U << bit)) != 0) return kTagNames.at(bit);
  }
  return {};
}

std::uint8_t tags_in(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::uint8_t>, 6> kWords{{{"wall", kWallTag},
                                                                             {"building", kWallTag},
                                                                             {"road", kRoadTag},
                                                                             {"path", kRoadTag},
                                                                             {"spline", kRoadTag},
                                                                             {"water", kWaterTag}}};
  const auto lower = [](char letter) { return is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter; };
  std::uint8_t tags = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    for (const auto& [word, tag] : kWords) {
      if (starts_word(name, at) && std::ranges::equal(name.substr(at, word.size()), word, {}, lower)) tags |= tag;
    }
  }
  return tags;
}

}  // namespace strew::model
