// The sites of `at`, `grid` and `hex`.
#pragma once

#include "host/compile/earlier_layers.hpp"
#include "kernels/rules/lattice.hpp"

namespace strew::compile {

using rules::HexLattice;
using rules::LatticePoint;

HexLattice lattice_of(const model::HexRequest& given);

/// The footprint that has to fit at a `hex` layer's site: the objects' own if they are all alike, else their envelope.
std::uint32_t footprint_to_fit(const model::Scene& scene, std::size_t index);

/// One of the layer's zones, grown so that its bounds hold a point on its outline.
rules::Zone zone_with_outline(const rules::Layer& compiled, std::uint32_t zone);

/// The lattice points in and about one of the layer's zones, on each of its levels, in no order. With a `footprint`,
/// only the points where the footprint fits.
std::vector<LatticePoint> points_in_zone(const model::Layer& layer, const rules::Layer& compiled, std::uint32_t zone,
                                         const HexLattice& lattice, std::optional<std::uint32_t> footprint);

/// Keeps `count` of the points, drawn by seed, and puts them in order.
void keep_random_choice(std::uint64_t key, std::size_t count, std::vector<LatticePoint>& points);

std::vector<rules::Site> listed_sites(const model::ListedRequest& listed);
std::vector<rules::Site> grid_sites(const model::GridRequest& grid);

constexpr IdLayout kHexIds{rules::kLatticeCoordinateBits, rules::kLatticeLevelBits};

/// Every lattice point that may be legal, with ids from their place in the lattice.
std::vector<rules::Site> hex_sites(const model::Layer& layer, const model::HexRequest& hex,
                                   const rules::Layer& compiled);

/// One site for each of the layer's slots. Sites beyond the legal points lie nowhere.
std::vector<rules::Site> chosen_hex_sites(const model::Layer& layer, const model::HexRequest& hex,
                                          const rules::Layer& compiled, std::uint32_t footprint);

}  // namespace strew::compile
