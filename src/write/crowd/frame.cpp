#include "src/write/crowd/frame.hpp"

#include "host/model/round_parts.hpp"

namespace strew::crowd {

std::vector<Polygon> Frame::local(const model::Region& region) const {
  constexpr double kMaxSag = 0.02;  // Of a side from its arc. Every corner costs a simulator time.
  std::vector<Polygon> polygons = region.polygons;
  for (Polygon& polygon : polygons) {
    for (Ring& ring : polygon) std::ranges::transform(ring, ring.begin(), [&](Point at) { return local(at); });
  }
  for (const model::Capsule& capsule : region.capsules) {
    const double radius = std::max(capsule.radius * metres, kWallWidth / 2);
    std::uint32_t sides = 2;  // To half a turn, of which each sags by under 1.24 r / sides².
    while (1.24 * radius > kMaxSag * sides * sides) sides *= 2;
    polygons.push_back({model::inscribed({local(capsule.from), local(capsule.to), radius}, sides)});
  }
  return polygons;
}

}  // namespace strew::crowd
