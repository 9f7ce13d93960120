// The noise of kernels/rules/noise.hpp, written again in doubles.
#pragma once

#include "host/model/field.hpp"

namespace strew::verify {

/// From 0 to 1.
double noise_at(const model::Field& field, std::uint64_t scene_seed, model::Point point);

/// How far the kernels' noise may be from `noise_at`. They work in floats within each cell of the lattice.
double noise_tolerance(const model::Field& field, model::Point point);

}  // namespace strew::verify
