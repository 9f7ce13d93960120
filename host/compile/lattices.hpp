// The sites of `at`, `grid` and `hex`.
#pragma once

#include "host/compile/earlier_layers.hpp"
#include "kernels/rules/lattice.hpp"

namespace strew::compile {

using rules::Lattice;
using rules::LatticePoint;

/// The request's lattice through a point, with its rows along the unit vector `way`.
Lattice lattice_of(const model::LatticeRequest& given, model::Point origin, model::Point way);

/// The one lattice of a request that has no plots.
Lattice lattice_of(const model::LatticeRequest& given);

/// The footprint that has to fit at a lattice's site: the objects' own if they are all alike, else their envelope.
std::uint32_t footprint_to_fit(const model::Scene& scene, std::size_t index);

/// The bounds of one of the layer's zones, grown to hold a point on its outline. Empty if the zone is.
Box bounds_with_outline(const rules::Layer& compiled, std::uint32_t zone);

/// How many levels a lattice lies on.
inline std::uint32_t levels_in(const rules::Layer& compiled) {
  return std::max(compiled.ground_constraints.choice.numbers.size, 1U);
}

/// The lattice points in and about one of the layer's zones, on each of its levels, in no order. With a `footprint`,
/// only the points where the footprint fits.
std::vector<LatticePoint> points_in_zone(const model::Layer& layer, const rules::Layer& compiled, std::uint32_t zone,
                                         const Lattice& lattice, std::optional<std::uint32_t> footprint);

/// Keeps the `count` points with the lowest `lots`, and puts them in order.
void keep_lowest_points(std::span<const std::uint32_t> lots, std::size_t count, std::vector<LatticePoint>& points);

std::vector<rules::Site> listed_sites(const model::ListedRequest& listed);
std::vector<rules::Site> grid_sites(const model::GridRequest& grid);

constexpr IdLayout kLatticeIds{rules::kLatticeCoordinateBits, rules::kLatticeLevelBits};

/// Every point of the layer's lattice that may be legal, with ids from their places.
std::vector<rules::Site> lattice_sites(const model::Scene& scene, std::size_t index, const rules::Layer& compiled);

/// One site for each of the layer's slots. Sites beyond the legal points lie nowhere.
std::vector<rules::Site> chosen_lattice_sites(const model::Scene& scene, std::size_t index,
                                              const rules::Layer& compiled);

}  // namespace strew::compile
