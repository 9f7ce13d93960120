// Species: what each asset of a layer has for itself, and how a `count` is shared out among them and over its mask.
#pragma once

#include "kernels/rules/field.hpp"
#include "kernels/rules/ground_constraints.hpp"
#include "kernels/rules/slots.hpp"

namespace strew::rules {

/// The most species of a layer that chooses among them by place.
constexpr std::uint32_t kMaxSpecies = 256;

/// A value that is drawn evenly between two ends.
struct Spread {
  double min = 0;
  double max = 0;

  STREW_HOST_DEVICE double drawn_by(std::uint32_t word) const { return min + fraction_of(word) * (max - min); }
};

struct Species {
  std::uint16_t footprint = 0;
  double weight = 1;  // Times `weight_by`.
  Field weight_by;
  Mask mask;

  bool has_limits = false;
  FloorLimits limits;
  ContextRule context;
  std::uint32_t first_target = 0;  // Its `within` and then its `keep_away`, among `Fields::targets`.
  std::uint32_t end_target = 0;

  double spacing = 0;  // Times `spacing_by`.
  Field spacing_by;
  float min_scale = 1;  // Times `scale_by`.
  float max_scale = 1;
  Field scale_by;
  YawRange yaw;
  double align = 0;
  bool embed = false;
  Spread lean;  // In turns.
  Spread sink;
};

/// Empty for a layer whose objects are all set up alike.
struct Mix {
  Span<Species> species;
  Span<std::uint16_t> by_footprint;  // An index into `species`. Any other footprint stands as the first species does.
  bool by_place = false;             // Where a draw falls changes which species it is likely to be.

  STREW_HOST_DEVICE bool empty() const { return species.empty(); }
  STREW_HOST_DEVICE const Species& of(std::uint32_t footprint) const {
    return species[footprint < by_footprint.size ? by_footprint[footprint] : 0];
  }
};

/// A further column of a layer's rows: its field, or if that is empty, a draw.
struct Attribute {
  Field field;
  Spread range;
  std::uint64_t name_hash = 0;  // So that each column keeps its draws when others are added.
};

}  // namespace strew::rules
