#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/geometry/body.hpp"

namespace strew::compile {

/// After the point and the assets come the layers' envelopes, and then the tops of tables.
class FootprintList {
 public:
  explicit FootprintList(const model::Scene& scene);

  /// The new footprint is its own top face.
  rules::Footprint& add(const model::Plan& plan, model::Range<double> z);
  rules::Footprint& add(rules::Footprint copy) { return list_.emplace_back(copy); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(list_.size()); }
  rules::Footprint& operator[](std::size_t i) { return list_[i]; }

  rules::Footprints move_to(Arena& arena) {
    return {arena.keep(std::move(list_)), arena.keep(std::move(corners_)), {}};
  }

 private:
  std::vector<rules::Vec<float>> corners_{{0, 0}, {1, 0}};
  std::vector<rules::Footprint> list_{1};
};

/// A round footprint that holds each of the layer's assets at any yaw.
inline std::uint32_t envelope_of(const model::Scene& scene, std::size_t layer) {
  return static_cast<std::uint32_t>(1 + scene.assets.size() + layer);
}

/// The area of all that is within `margin` of the scaled footprint.
double grown_area(const model::Asset& asset, double scale, double margin);

}  // namespace strew::compile
