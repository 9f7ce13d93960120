#include "src/read/rasters/height_units.hpp"

#include <algorithm>
#include <map>

#include "src/files/words.hpp"

namespace strew::scene {

std::optional<double> metres_in_unit(std::string_view name) {
  constexpr double kFoot = 0.3048;
  constexpr double kSampleFoot = 1200.0 / 3937;
  static const std::map<std::string, double, std::less<>> units{{"m", 1},
                                                                {"metre", 1},
                                                                {"meter", 1},
                                                                {"masl", 1},
                                                                {"gpm", 1},
                                                                {"km", 1000},
                                                                {"kilometre", 1000},
                                                                {"kilometer", 1000},
                                                                {"dm", 0.1},
                                                                {"decimetre", 0.1},
                                                                {"decimeter", 0.1},
                                                                {"cm", 0.01},
                                                                {"centimetre", 0.01},
                                                                {"centimeter", 0.01},
                                                                {"mm", 0.001},
                                                                {"millimetre", 0.001},
                                                                {"millimeter", 0.001},
                                                                {"ft", kFoot},
                                                                {"foot", kFoot},
                                                                {"feet", kFoot},
                                                                {"ftus", kSampleFoot},
                                                                {"usft", kSampleFoot},
                                                                {"usfoot", kSampleFoot},
                                                                {"usfeet", kSampleFoot},
                                                                {"sft", kSampleFoot},
                                                                {"inch", 0.0254},
                                                                {"inche", 0.0254},
                                                                {"yd", 3 * kFoot},
                                                                {"yard", 3 * kFoot},
                                                                {"fath", 6 * kFoot},
                                                                {"fathom", 6 * kFoot}};
  std::string words = files::lower_case(name);
  if (words == "in") return units.at("inch");
  if (words.find('/') != std::string::npos) return std::nullopt;  // A rate, such as mm/day.
  std::ranges::replace_if(
      words, [](char letter) { return std::string_view("_-.,()[]").find(letter) != std::string_view::npos; }, ' ');
  std::optional<double> metres;
  bool is_survey = false;
  std::string_view rest = words;
  for (std::string_view word; !(word = files::next_word(rest)).empty();) {
    is_survey = is_survey || word == "us" || word == "survey";
    if (!metres && std::isdigit(static_cast<unsigned char>(word[0])) != 0) return std::nullopt;  // A multiple of one.
    if (word.size() > 3 && word.ends_with('s') && !units.contains(word)) word.remove_suffix(1);
    if (const auto unit = units.find(word); !metres && unit != units.end()) metres = unit->second;
  }
  return metres == kFoot && is_survey ? kSampleFoot : metres;
}

}  // namespace strew::scene
