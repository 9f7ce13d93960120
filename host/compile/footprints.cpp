#include "host/compile/footprints.hpp"

#include <numbers>

#include "host/model/solids.hpp"

namespace strew::compile {
namespace {

using model::Form;
using model::Point;

/// Not std::hypot, whose rounding differs between libraries.
double length(double x, double y) { return std::sqrt(x * x + y * y); }

void measure_polygon(const model::Ring& corners, rules::Footprint& footprint) {
  double inner = std::numeric_limits<double>::infinity();
  double outer = 0;
  model::for_each_side(corners, [&](Point a, Point b) {
    inner = std::min(inner, (a.x * b.y - a.y * b.x) / length(b.x - a.x, b.y - a.y));
    outer = std::max(outer, length(a.x, a.y));
  });
  footprint.outer = static_cast<float>(outer);
  footprint.inner = inner < 0 ? -footprint.outer : static_cast<float>(inner);
}

rules::Footprint compile_footprint(const model::Plan& asset, std::vector<rules::Vec<float>>& corners) {
  rules::Footprint footprint;
  const auto radius = static_cast<float>(asset.radius);
  if (asset.form == Form::kPoint || asset.form == Form::kDisc) {
    footprint.inner = radius;
    footprint.outer = radius;
  } else {
    footprint.first_corner = static_cast<std::uint32_t>(corners.size());
    if (asset.form == Form::kSemicircle) {
      footprint.form = rules::Form::kHalfDisc;
      footprint.outer = radius;
      corners.insert(corners.end(), {{-radius, 0}, {radius, 0}, {0, 0}});
    } else {
      footprint.form = asset.form == Form::kRectangle ? rules::Form::kRectangle : rules::Form::kPolygon;
      measure_polygon(asset.corners, footprint);
      for (const Point corner : asset.corners) corners.push_back(rules::convert<float>(rules::Vec{corner.x, corner.y}));
    }
    footprint.corner_count = static_cast<std::uint32_t>(corners.size()) - footprint.first_corner;
  }
  const float half_square = std::max(footprint.inner, 0.0F) * 0.7071F;
  footprint.half = asset.form == Form::kRectangle ? rules::Vec{std::abs(corners.back().x), std::abs(corners.back().y)}
                                                  : rules::Vec{half_square, half_square};
  return footprint;
}

}  // namespace

FootprintList::FootprintList(const model::Scene& scene) {
  for (const model::Asset& asset : scene.assets) add(asset, asset.z);
  for (const model::Layer& layer : scene.layers) {
    model::Plan envelope{.form = Form::kDisc, .corners = {}};
    model::Range<double> z = layer.assets.empty() ? model::Range<double>() : scene.assets[layer.assets[0].asset].z;
    for (const model::Weight& used : layer.assets) {
      const model::Bulk bulk = model::bulk_of(layer, scene.assets[used.asset]);
      envelope.radius = std::max(envelope.radius, bulk.reach);
      z = {std::min(z.min, bulk.z.min), std::max(z.max, bulk.z.max)};
    }
    add(envelope, layer.is_free() ? model::Range<double>() : z).is_free = layer.is_free();
  }
  for (std::size_t i = 0; i < scene.assets.size(); ++i) {
    if (scene.assets[i].seats.style == model::SeatStyle::kNone) continue;
    const std::uint32_t top_face = add(scene.assets[i].table, scene.assets[i].z).top_face;
    list_[i + 1].top_face = top_face;
  }
}

rules::Footprint& FootprintList::add(const model::Plan& plan, model::Range<double> z) {
  rules::Footprint& footprint = add(compile_footprint(plan, corners_));
  footprint.top_face = size() - 1;
  footprint.bottom = z.min;
  footprint.top = z.max;
  return footprint;
}

double grown_area(const model::Asset& asset, double scale, double margin) {
  constexpr double kPi = std::numbers::pi;
  const bool half = asset.form == Form::kSemicircle;
  const double area = (half ? kPi / 2 : kPi) * asset.radius * asset.radius + model::signed_area(asset.corners);
  double perimeter = (half ? kPi + 2 : 2 * kPi) * asset.radius;
  model::for_each_side(asset.corners, [&](Point a, Point b) { perimeter += length(b.x - a.x, b.y - a.y); });
  return area * scale * scale + perimeter * scale * margin + kPi * margin * margin;  // Steiner's formula.
}

}  // namespace strew::compile
