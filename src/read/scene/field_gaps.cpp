#include "src/read/scene/field_gaps.hpp"

#include "host/model/bounds_index.hpp"

namespace strew::scene {
namespace {

constexpr int kProbesAcross = 48;

/// Points that lie well inside the layer's zone.
model::Ring probes_in(const model::Layer& layer, const Reading& reading) {
  const model::Region& zone = reading.scene->areas[layer.areas.at(0)].outline;
  if (zone.polygons.empty()) return {};
  model::Bounds all;
  all.add(zone);
  model::Ring points;
  std::vector<model::Bounds> squares;
  for (int row = 0; row < kProbesAcross; ++row) {
    for (int column = 0; column < kProbesAcross; ++column) {
      points.push_back({std::lerp(all.low.x, all.high.x, (column + 0.37) / kProbesAcross),
                        std::lerp(all.low.y, all.high.y, (row + 0.61) / kProbesAcross)});
      squares.emplace_back().add(points.back(), 1e-4 * all.longest_side());
    }
  }
  const std::vector<bool> covered = reading.tools->cover(zone.polygons, squares);
  model::Ring inside;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (covered[i]) inside.push_back(points[i]);
  }
  return inside;
}

bool holds_point(const model::Region& region, model::Point at) {
  const auto in_polygon = [&](const model::Polygon& polygon) {
    bool inside = false;
    model::for_each_side(polygon, [&](model::Point a, model::Point b) {
      if ((a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)) inside = !inside;
    });
    return inside;
  };
  const auto in_capsule = [&](const model::Capsule& part) {
    const model::Point way{part.to.x - part.from.x, part.to.y - part.from.y};
    const model::Point off{at.x - part.from.x, at.y - part.from.y};
    const double square = way.x * way.x + way.y * way.y;
    const double along = square > 0 ? std::clamp((off.x * way.x + off.y * way.y) / square, 0.0, 1.0) : 0;
    return std::hypot(off.x - along * way.x, off.y - along * way.y) <= part.radius;
  };
  return std::ranges::any_of(region.polygons, in_polygon) || std::ranges::any_of(region.capsules, in_capsule);
}

bool lacks_pixel(const model::Raster& raster, model::Point at) {
  const model::Point pixel = raster.map.pixel_of(at);
  const bool is_inside = pixel.x >= 0 && pixel.x < raster.columns && pixel.y >= 0 && pixel.y < raster.rows;
  if (!is_inside) return true;
  const model::PixelRect one{static_cast<std::uint32_t>(pixel.x), static_cast<std::uint32_t>(pixel.y), 1, 1};
  return !raster.is_large() && std::isnan(raster.values[raster.all().index_of(one.column, one.row)]);
}

std::vector<bool> gaps_among_features(const std::vector<model::Feature>& features, const model::Ring& points) {
  std::vector<model::Bounds> bounds(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) bounds[i].add(features[i].region);
  const model::BoundsIndex index(bounds);
  std::vector<bool> gaps;
  for (const model::Point at : points) {
    std::size_t end = 0;  // One past the last feature that holds the point.
    index.any({at, at}, [&](std::size_t i) {
      if (i >= end && holds_point(features[i].region, at)) end = i + 1;
      return false;
    });
    gaps.push_back(end == 0 || std::isnan(features[end - 1].value));
  }
  return gaps;
}

/// For each point, whether the field is surely 0 there for want of a value.
std::vector<bool> gaps_at(const model::Scene& scene, model::FieldId id, const model::Ring& points) {
  using model::FieldSource;
  const model::Field& field = scene.fields[static_cast<std::size_t>(id)];
  std::vector<bool> gaps(points.size());
  if (field.fallback != 0 || model::bounds_of(scene.fields, id).min > 0) return gaps;
  if (field.source == FieldSource::kAttribute) return gaps_among_features(field.features, points);
  if (field.source == FieldSource::kAspect)
    gaps.assign(gaps.size(), std::ranges::all_of(scene.surfaces, &model::Surface::is_deck));
  for (std::size_t i = 0; i < points.size() && field.source == FieldSource::kRaster; ++i)
    gaps[i] = lacks_pixel(field.raster, points[i]);
  const bool needs_all = field.source == FieldSource::kSum || field.source == FieldSource::kMax;
  if (needs_all) gaps.flip();
  for (const model::FieldId part : field.parts) {
    const std::vector<bool> own = gaps_at(scene, part, points);
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = needs_all ? gaps[i] && own[i] : gaps[i] || own[i];
  }
  return gaps;
}

}  // namespace

std::optional<model::Point> find_gap(model::FieldId id, const model::Layer& layer, const Reading& reading) {
  const model::Ring points = probes_in(layer, reading);
  const std::vector<bool> gaps = gaps_at(*reading.scene, id, points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (gaps[i]) return points[i];
  }
  return std::nullopt;
}

}  // namespace strew::scene
