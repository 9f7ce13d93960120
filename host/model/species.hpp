// Species: the rules and settings of one asset within one layer.
#pragma once

#include <string>
#include <vector>

#include "host/model/ground.hpp"

namespace strew::model {

/// The most assets of a layer in which one has a `weight` that is a field, or limits of its own.
constexpr std::size_t kMaxSpecies = 256;
constexpr double kMaxLeanInDegrees = 60;
constexpr std::size_t kMaxAttributes = 64;

/// No object is smaller. Where `scale.by` would make it so, nothing stands.
constexpr double kMinScale = 1e-6;

enum class Measure : std::uint8_t { kCenter, kFootprint };

struct Distance {
  double distance = 0;
  Measure measure = Measure::kCenter;
};

/// An entry of `keep_away` or `within`.
struct Relation {
  Target target = Target::kObstacle;
  std::size_t index = 0;
  Distance by;
};

struct Species {
  FieldId weight_by = kNoField;  // Multiplies the asset's `Weight`. Values under 0 count as 0.
  FieldId mask = kNoField;

  // Limits, which add to the layer's.
  Range<double> slope{0, 90};
  Range<double> altitude{-kUnlimited, kUnlimited};
  std::vector<Relation> keep_away;
  std::vector<Relation> within;
  Context context;

  // Settings: the asset's own, or else the layer's.
  double spacing = 0;             // It is measured as the layer's is.
  FieldId spacing_by = kNoField;  // Multiplies `spacing`, which is then 1. Values under 0 count as 0.
  Range<double> scale{1, 1};
  FieldId scale_by = kNoField;
  Range<double> yaw{0, 360};
  double yaw_step = 0;
  double align = 0;
  bool embed = false;
  Range<double> lean;
  Range<double> sink;

  bool has_limits() const {
    return slope.min > 0 || slope.max < 90 || altitude.min > -kUnlimited || altitude.max < kUnlimited ||
           !keep_away.empty() || !within.empty() || (context.require | context.avoid) != 0;
  }
};

/// A further column of a layer's rows: the field at the pivot, or if there is none, a draw from the range.
struct Attribute {
  std::string name;
  Range<double> range;
  FieldId field = kNoField;
};

}  // namespace strew::model
