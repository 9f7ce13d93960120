#include "src/write/export/derived_columns.hpp"

#include "host/model/footprint.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/formats.hpp"

namespace strew::exports {

DerivedColumns::DerivedColumns(const model::Scene& scene, std::string_view passed)
    : scene_(&scene), skin_(model::kSkinInMetres / model::metres_per_unit(scene.units)) {
  const std::string lower = files::lower_case(passed);
  const auto is_free = [&](std::string_view name) { return std::ranges::count(files::split(lower, ','), name) == 0; };
  if (is_free("radius")) columns_.push_back({"radius", Type::kReal});
  if (!is_free("level")) return;
  columns_.push_back({"level", Type::kInteger});
  if (scene.surfaces.size() == 1 && !scene.has_meshes()) return;
  surfaces_.reserve(scene.surfaces.size());
  for (const model::Surface& surface : scene.surfaces) surfaces_.emplace_back(surface, skin_);
  records_ = model::records_of(scene.surfaces);
}

Value DerivedColumns::value(std::size_t column, const Row& row) const {
  return columns_[column].type == Type::kReal ? Value(radius_of(*scene_, row)) : Value(level_of(row));
}

std::int64_t DerivedColumns::level_of(const Row& row) const {
  std::vector<double> heights;
  const auto record = static_cast<std::size_t>(row.surface);
  const std::size_t own = record < records_.size() ? records_[record].surface : surfaces_.size();
  for (std::size_t i = 0; i < surfaces_.size(); ++i) {
    if (i != own) surfaces_[i].add_heights({row.x, row.y}, false, heights);
  }
  // A large heightmap is slow to read, and has only one floor.
  if (own < surfaces_.size() && (!heights.empty() || scene_->surfaces[own].has_faces()))
    surfaces_[own].add_heights({row.x, row.y}, true, heights);
  if (heights.size() <= 1) return 1;
  std::ranges::sort(heights);
  double ground = ground_under(*scene_, row);
  const model::Layer& layer = scene_->layers[row.layer];
  // A tilt leaves the height a little off its floor's. What is on a parent or on a wall may be nearer to the next
  // floor.
  if (!layer.stands_on_parents() && layer.request_as<model::FacesRequest>() == nullptr)
    ground = std::ranges::min(heights, {}, [&](double z) { return std::abs(z - ground); });
  std::int64_t level = 1;
  double last = heights[0];
  for (const double z : heights) {
    if (z <= last + skin_ || z > ground + skin_) continue;
    last = z;
    ++level;
  }
  return level;
}

std::string names_in(std::span<const Column> columns) {
  std::string names;
  for (const Column& column : columns) names += "," + column.name;
  return names;
}

double radius_of(const model::Scene& scene, const Row& row) {
  if (row.asset < 0) return 0;
  const model::Plan* stance = model::stance_of(scene, row);
  const model::Plan& plan = stance != nullptr ? *stance : scene.assets[static_cast<std::size_t>(row.asset)];
  return plan.reach() * static_cast<double>(row.scale);
}

const DerivedColumns& derived_columns_of(const Source& source, const std::string& taken) {
  std::shared_ptr<const DerivedColumns>& made = source.workspace->derived_columns[taken];
  if (made == nullptr) made = std::make_shared<const DerivedColumns>(*source.scene, taken);
  return *made;
}

}  // namespace strew::exports
