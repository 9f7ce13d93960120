// Fields: numbers that vary over the ground. A scene holds them in one table, which layers refer to.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/model/raster.hpp"

namespace strew::model {

/// An index into the scene's `fields`.
using FieldId = std::int32_t;
constexpr FieldId kNoField = -1;

/// The most sources in one field and the deepest nesting, with every name in it written out.
constexpr std::size_t kMaxFieldSources = 256;
constexpr std::size_t kMaxFieldDepth = 16;
constexpr std::uint32_t kMaxOctaves = 12;

enum class Target : std::uint8_t { kObstacle, kZone, kLayer };

enum class FieldSource : std::uint8_t {
  kConstant,
  kRaster,
  kNoise,
  kAltitude,
  kSlope,
  kAspect,
  kDistance,
  kEdge,
  kAttribute,
  kProduct,  // `field: NAME` is a product of one part.
  kSum,
  kMin,
  kMax,
};

/// One feature of a map, with the number that its column gives. NaN: the feature has none.
struct Feature {
  Region region;
  double value = 0;
};

/// A source, then `range`, `ramp` and `times`. Where the source has no value, the result is `fallback`.
struct Field {
  std::string name;  // Empty unless it is in the scene's `fields` map.
  FieldSource source = FieldSource::kConstant;
  double constant = 0;

  Raster raster;
  bool smooth = false;
  Range<double> values{-kUnlimited, kUnlimited};  // Holds every value of the raster.

  double wavelength = 1;
  std::uint32_t octaves = 3;
  std::uint64_t seed = 0;

  Target target = Target::kObstacle;  // `target` and `index` are what a `distance` is measured to.
  std::size_t index = 0;
  Region outline;                 // An `edge` is measured to the sides of its polygons and the rims of its capsules.
  std::vector<Feature> features;  // The last that holds a point counts.
  std::vector<FieldId> parts;     // Each is earlier in the table.

  Range<double> range;      // The values that become 0 and 1, in either order. Equal ends: no `range`.
  std::vector<Point> ramp;  // From x to y, with x ascending.
  double times = 1;
  double fallback = 0;

  bool has_range() const { return range.min != range.max; }
  bool is_distance() const { return source == FieldSource::kDistance || source == FieldSource::kEdge; }
  /// How far a `distance` or an `edge` has to look: beyond this, its result is the same.
  double reach() const;
};

/// Whether `bounds_of` allows for the places where a source has no value and no `default` was given, which are 0.
enum class Gaps : std::uint8_t { kIncluded, kLeftOut };

/// Holds every value of the field. An end is `kUnlimited` or beyond where nothing bounds it. `kNoField` is always 1.
Range<double> bounds_of(std::span<const Field> fields, FieldId id, Gaps gaps = Gaps::kIncluded);

/// Calls `visit(field)` for the field and for all that it is made of, parts first.
template <typename Visit>
void for_each_source(std::span<const Field> fields, FieldId id, Visit visit) {
  if (id == kNoField) return;
  const Field& field = fields[static_cast<std::size_t>(id)];
  for (const FieldId part : field.parts) for_each_source(fields, part, visit);
  visit(field);
}

}  // namespace strew::model
