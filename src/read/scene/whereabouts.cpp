#include "src/read/scene/whereabouts.hpp"

#include "src/keys/values.hpp"
#include "src/read/scene/along_reader.hpp"
#include "src/read/scene/lists.hpp"
#include "src/read/scene/request_reader.hpp"

namespace strew::scene {
namespace {

/// The bounds are also whole multiples of the margin, so that a small edit to a zone leaves them as they are.
constexpr double kMarginInMetres = 2048;

/// Bounds about one layer's zone or points. Empty for a layer that takes the whole of unbounded ground.
model::Bounds own_whereabouts(const Value& item, RegionReader& regions, const Reading& reading) {
  model::Bounds bounds;
  if (const std::optional<Value> zone = item.find("zone")) {
    bounds.add(regions.read(*zone));
  } else if (const std::optional<Value> at = item.find("at")) {
    bounds.add(listed_positions(*at, reading));
  } else if (const std::optional<Value> along = item.find("along")) {
    const model::AlongRequest request = read_along(*along, regions);
    bounds.add(request.shape);
    bounds = bounds.grown(request.distance + request.rows * request.row_step);
  } else if (const std::optional<Value> features = item.find("count").value_or(item).option("of")) {
    bounds.add(regions.read(*features));
  } else if (const std::optional<Value> lattice = item.find("grid"); lattice && lattice->option("shape")) {
    const model::GridRequest grid = read_grid(*lattice);
    bounds.add(grid.origin, std::abs(grid.step.x) * static_cast<double>(grid.shape[0]) +
                                std::abs(grid.step.y) * static_cast<double>(grid.shape[1]));
  } else {
    for (const model::Surface& surface : reading.scene->surfaces) bounds.add(surface.extent.outline);
  }
  return bounds;
}

}  // namespace

model::Bounds whereabouts_of(const std::vector<Value>& layers, RegionReader& regions, const Reading& reading) {
  const double step = reading.metres(kMarginInMetres);
  double margin = step;
  model::Bounds all;
  for (const Value& item : layers) {
    const std::optional<Value> parent = item.one_of({"around", "on_top_of", "on_seats_of"});
    const std::optional<Value> radius = parent ? parent->option("radius") : std::nullopt;
    if (radius) margin += keys::read(*radius, keys::Range<keys::Number>{keys::kDistance}).max;
    if (parent) continue;
    const model::Bounds own = own_whereabouts(item, regions, reading);
    if (own.empty()) return {};
    all.add(own);
  }
  all = all.grown(margin);
  return {{std::floor(all.low.x / step) * step, std::floor(all.low.y / step) * step},
          {std::ceil(all.high.x / step) * step, std::ceil(all.high.y / step) * step}};
}

}  // namespace strew::scene
