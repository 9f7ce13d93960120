#include "src/write/export/models.hpp"

#include <cassert>

#include "host/model/footprint.hpp"
#include "host/model/point3.hpp"
#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/preview/legend.hpp"

namespace strew::exports {
namespace {

// An asset with no size must still be visible.
constexpr double kMarkerRadiusInMetres = 0.1;
constexpr double kThinnestInMetres = 0.01;

/// A footprint's outline, anticlockwise. Round footprints are inscribed, so that stand-ins overlap no more than the
/// footprints do.
model::Ring ring_of(const model::Plan& plan, double metre) {
  if (!plan.corners.empty()) {
    model::Ring ring = plan.corners;
    if (model::signed_area(ring) < 0) std::ranges::reverse(ring);
    return ring;
  }
  const bool is_point = plan.form == model::Form::kPoint;
  const double radius = is_point ? kMarkerRadiusInMetres * metre : plan.radius;
  const int step = is_point ? 90 : 15;
  model::Ring ring;
  for (int degrees = 0; degrees < (plan.form == model::Form::kSemicircle ? 181 : 360); degrees += step) {
    const model::Point way = model::direction_at(degrees);
    ring.push_back({radius * way.x, radius * way.y});
  }
  return ring;
}

Model model_of(const model::Asset& asset, double metre) {
  Model made = asset.shape.faces.empty() ? stand_in_for(asset, metre) : Model{.vertices = asset.shape.vertices};
  for (const model::Face& face : asset.shape.faces) made.triangles.push_back(face.corners);
  made.name = asset.name;
  made.engine_name = asset.model;
  made.class_name = asset.class_name;
  made.colour = {0.5, 0.5, 0.5};
  return made;
}

}  // namespace

Model stand_in_for(const model::Asset& asset, double metre) {
  // An asset that is laid down rests on the sides of the polygon about its footprint.
  const bool is_laid = !asset.stances.empty() && asset.shape.faces.empty();
  const model::Ring ring = is_laid ? model::polygon_about(asset) : ring_of(asset.top_face(), metre);
  Model made;
  const double usual = (asset.form == model::Form::kPoint ? 2 * kMarkerRadiusInMetres : kThinnestInMetres) * metre;
  const double top = asset.z.max > asset.z.min ? asset.z.max : asset.z.min + usual;
  const model::Quaternion stand_up = model::Quaternion::of_angles(asset.rotate).inverse();
  for (const double z : {asset.z.min, top}) {
    for (const model::Point corner : ring) made.vertices.push_back(stand_up.turn({corner.x, corner.y, z}));
  }
  const auto count = static_cast<std::uint32_t>(ring.size());
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t next = (i + 1) % count;
    made.triangles.insert(made.triangles.end(), {{i, next, count + next}, {i, count + next, count + i}});
    if (i > 0 && next > 0)
      made.triangles.insert(made.triangles.end(), {{0, next, i}, {count, count + i, count + next}});
  }
  return made;
}

Row row_for_file(Row row, const model::Asset& asset) {
  if (!is_reframed(asset)) return row;
  const model::Point3 shift = rotation_of(row).turn(asset.shift * static_cast<double>(row.scale));
  row.x += shift.x;
  row.y += shift.y;
  row.z += shift.z;
  model::set_rotation(row, rotation_of(row) * model::Quaternion::of_angles({0, 0, asset.turn}));
  return row;
}

Floats3 linear_colour(const Floats3& srgb) {
  Floats3 linear{};
  std::ranges::transform(srgb, linear.begin(),
                         [](float value) { return std::round(1000 * std::pow(value, 2.2F)) / 1000; });
  return linear;
}

std::vector<Model> models_of(const model::Scene& scene) {
  const double metre = 1 / model::metres_per_unit(scene.units);
  std::vector<Model> models{model_of({}, metre)};
  models[0].identifier = "point";
  const std::vector<std::string> names = identifiers(files::names_of(scene.assets), {"point"});
  for (std::size_t i = 0; i < names.size(); ++i)
    models.emplace_back(model_of(scene.assets[i], metre)).identifier = names[i];

  const preview::Palette palette(scene);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const preview::Colour colour = palette.colour_of(0, static_cast<std::int32_t>(i));
    models[i + 1].colour = {colour.red / 255, colour.green / 255, colour.blue / 255};
  }
  return models;
}

std::array<Floats3, 2> box_of(const std::vector<Floats3>& points) {
  assert(!points.empty());
  std::array box{points[0], points[0]};
  for (const Floats3& point : points) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box[0].at(axis) = std::min(box[0].at(axis), point.at(axis));
      box[1].at(axis) = std::max(box[1].at(axis), point.at(axis));
    }
  }
  return box;
}

}  // namespace strew::exports
