// The types of the values in a scene, with their limits. The readers and the JSON schema both follow them.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <tuple>

#include "host/model/limits.hpp"
#include "host/model/scene.hpp"
#include "host/model/units.hpp"
#include "kernels/geometry/position.hpp"
#include "src/include/strew/definitions.hpp"

namespace strew::keys {

struct Number {
  double min = 0;
  double max = 0;
  std::string_view when_not_positive{};  // Words the error for a value under `min` and not above 0, before the value.
};

struct Whole {
  std::uint64_t min = 0;
  std::uint64_t max = std::numeric_limits<std::uint64_t>::max();
};

struct Flag {};

/// Any single value, taken as text: `7` is a good name.
struct Text {};

/// Text that no number could be, such as a path.
struct String {
  std::string_view pattern{};   // A regular expression, for the schema.
  std::string_view examples{};  // For editors to offer, split by spaces.
};

/// One of `kWords<Enum>`.
template <typename Enum>
struct Word {};

/// A map with the keys that table.hpp lists for `Def`.
template <typename Def>
struct Map {
  bool may_be_null = false;
};

/// A shape, a name, or a list of regions.
struct Region {};

/// A number, a name, a file, a map with the keys of `def::Field`, or a list of fields.
struct Field {};

template <typename Item>
struct List {
  Item item;
  std::size_t min = 0;
};

/// A list of exactly `size` items. `form` shows it in errors.
template <typename Item>
struct Tuple {
  Item item;
  std::size_t size = 0;
  std::string_view form;
};

/// [min, max].
template <typename End>
struct Interval {
  End end;
  std::string_view form = "[min, max]";
};

/// One value, or [min, max].
template <typename End>
struct Range {
  End end;
};

/// An item, or a list of at least `min`.
template <typename Item>
struct OneOrMore {
  Item item;
  std::size_t min = 0;
};

/// A map whose keys are the user's own names.
template <typename Item>
struct Named {
  Item item;
  std::size_t min = 0;
};

template <typename First, typename Second>
struct Either {
  First first;
  Second second;
};

template <typename First, typename Second>
constexpr Either<First, Second> either(First first, Second second) {
  return {first, second};
}

/// How a scene spells an enumeration's values, in their order. `kind` names them in errors.
template <std::size_t N>
struct Words {
  std::string_view kind;
  std::array<std::string_view, N> all;
};

template <typename... Texts>
constexpr Words<sizeof...(Texts)> words(std::string_view kind, Texts... all) {
  return {kind, {all...}};
}

/// An enumeration that is not spelled out below fails to compile where it is used.
template <typename Enum>
inline constexpr std::nullptr_t kWords = nullptr;

template <>
inline constexpr auto kWords<def::Units> =
    std::apply([](auto... unit) { return words("unit", unit.name...); }, model::kUnits);
template <>
inline constexpr auto kWords<def::Closed> = words("kind of closed outline", "area", "line");
template <>
inline constexpr auto kWords<def::UpAxis> = words("up axis", "y", "z");
template <>
inline constexpr auto kWords<def::Interpolation> = words("interpolation", "bilinear", "triangles");
template <>
inline constexpr auto kWords<def::Voids> = words("way with voids", "keep", "fill");
template <>
inline constexpr auto kWords<def::SeatStyle> = words("seat style", "round", "rect", "semi", "main_table");
template <>
inline constexpr auto kWords<def::Contain> = words("contain mode", "footprint", "pivot");
template <>
inline constexpr auto kWords<def::Measure> = words("mode", "center", "footprint");
template <>
inline constexpr auto kWords<def::Collision> = words("collision mode", "bounds", "disabled", "mesh");
template <>
inline constexpr auto kWords<def::Grounding> = words("grounding mode", "bounds_bottom", "pivot");
template <>
inline constexpr auto kWords<def::Tag> = Words<model::kTagNames.size()>{"tag", model::kTagNames};
template <>
inline constexpr auto kWords<def::Arrangement> = words("arrangement", "random", "packed");
template <>
inline constexpr auto kWords<def::Terrain> = words("terrain value", "altitude", "slope", "aspect");
template <>
inline constexpr auto kWords<def::Side> = words("side", "center", "left", "right", "both", "inside", "outside");
template <>
inline constexpr auto kWords<def::Turn> = words("turn", "forward", "toward", "away");
template <>
inline constexpr auto kWords<def::Rotation> = words("rotation", "longest_edge");
template <>
inline constexpr auto kWords<def::Rest> = words("way to rest", "upright", "stable");
template <>
inline constexpr auto kWords<def::Balance> = words("balance", "none", "class");
template <>
inline constexpr auto kWords<def::Pivot> = words("pivot", "origin", "base", "center");
template <>
inline constexpr auto kWords<def::Front> = words("front", "x", "y", "-x", "-y");

constexpr Number kCoordinate{-rules::kLargestCoordinate, rules::kLargestCoordinate};
constexpr Number kDistance{0, rules::kLargestCoordinate, "must not be negative, but is "};
constexpr Number kSize{1e-6, rules::kLargestCoordinate, "must be above 0, not "};
constexpr Number kDegrees{-1e6, 1e6};
constexpr Number kScale{1e-6, 1e6};
constexpr Number kWeight{0, 1e15};
constexpr Number kFieldValue{-1e30, 1e30};
constexpr Number kYawStep{0.001, 360};
constexpr Whole kCount{0, model::kMaxSlots};
constexpr Whole kRowCount{1, model::kMaxRows};
constexpr Whole kBand{1, 65535};

constexpr Tuple<Number> kPoint{kCoordinate, 2, "points as [x, y]"};
constexpr Tuple<Number> kPoint3{kCoordinate, 3, "[x, y, z]"};
constexpr Tuple<Number> kRect{kCoordinate, 4, "[xmin, ymin, xmax, ymax]"};
constexpr Tuple<Number> kCircle{kCoordinate, 3, "[x, y, radius]"};
constexpr Tuple<Number> kArc{kCoordinate, 5, "[x, y, radius, from, to]"};
constexpr Tuple<Number> kSides{kSize, 2, "[x, y]"};
constexpr Tuple<Number> kKnot{kFieldValue, 2, "pairs as [in, out]"};
constexpr Tuple<Number> kMaskRange{kFieldValue, 2, "[value for 0, value for 1]"};
constexpr Tuple<Whole> kRasterSize{{1, 1 << 30}, 2, "[columns, rows]"};
constexpr Tuple<Whole> kGridShape{{0, model::kMaxSites}, 2, "[nx, ny]"};
constexpr Tuple<Tuple<Number>> kRamp{kPoint3, 3, "a height, or three points as [x, y, z]"};
constexpr Interval<Number> kHeights{kCoordinate, "[bottom, top]"};
constexpr List<Tuple<Number>> kRing{kPoint, 3};
constexpr List<Tuple<Number>> kLine{kPoint, 2};

constexpr Range<Number> kLean{{0, model::kMaxLeanInDegrees}};
constexpr std::size_t kMaxRampKnots = 256;

/// A number in a field, which may also be written as a density such as 600/ha.
using Amount = Either<Number, String>;
constexpr Amount kAmount{kFieldValue, {"/ *(ha|k?m[2²]) *$"}};

/// A distance, or {distance, mode}.
using Measured = Either<Number, Map<def::Distance>>;
constexpr Measured kMeasured{kDistance, {}};

}  // namespace strew::keys
