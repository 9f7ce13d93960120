// The sites of `at`, `grid` and `hex`.
#pragma once

#include "host/compile/earlier_layers.hpp"

namespace strew::compile {

/// Points are origin + column x u + row x v, where v is u turned by 60 degrees.
struct HexLattice {
  rules::Vec<double> origin;
  rules::Vec<double> u;

  struct Point {
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::uint8_t level = 0;

    auto operator<=>(const Point&) const = default;
  };

  rules::Vec<double> v() const { return u * 0.5 + left_of(u) * 0.8660254037844386; }
  rules::Site site_of(Point point) const {
    return {.at = origin + (u * static_cast<double>(point.column) + v() * static_cast<double>(point.row)),
            .level = point.level,
            .given = rules::Site::kAt | rules::Site::kLevel};
  }
};

/// The lattice points in and about one of the layer's zones, on each of its levels, in no order. With a `footprint`,
/// only the points where the footprint fits.
std::vector<HexLattice::Point> points_in_zone(const model::Layer& layer, const rules::Layer& compiled,
                                              std::uint32_t zone, const HexLattice& lattice,
                                              std::optional<std::uint32_t> footprint);

/// Keeps `count` of the points, drawn by seed, and puts them in order.
void keep_random_choice(std::uint64_t key, std::size_t count, std::vector<HexLattice::Point>& points);

std::vector<rules::Site> listed_sites(const model::ListedRequest& listed);
std::vector<rules::Site> grid_sites(const model::GridRequest& grid);

constexpr IdLayout kHexIds{28, 6};

/// Every lattice point that may be legal, with ids from their place in the lattice.
std::vector<rules::Site> hex_sites(const model::Layer& layer, const model::HexRequest& hex,
                                   const rules::Layer& compiled);

/// One site for each of the layer's slots. Sites beyond the legal points lie nowhere.
std::vector<rules::Site> chosen_hex_sites(const model::Layer& layer, const model::HexRequest& hex,
                                          const rules::Layer& compiled, std::uint32_t footprint);

}  // namespace strew::compile
