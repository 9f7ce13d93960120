#include <fmt/format.h>

#include <set>

#include "host/base/csv_text.hpp"
#include "src/files/csv_table.hpp"
#include "src/keys/read.hpp"
#include "src/read/common/extras.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/read/scene/list_rows.hpp"
#include "src/read/scene/lists.hpp"
#include "src/read/shapes/map_files.hpp"
#include "src/read/shapes/text_shapes.hpp"

namespace strew::scene {
namespace {

template <typename Table>
class PointReader {
 public:
  PointReader(Table& table, const model::Scene& scene, std::vector<model::Weight>& mix,
              std::vector<model::FloorName>& floors)
      : table_(&table),
        scene_(&scene),
        mix_(&mix),
        floors_(&floors),
        assets_(files::names_of(scene.assets)),
        x_(table.column("x")),
        y_(table.column("y")),
        asset_(table.find_column("asset")),
        yaw_(table.find_column("yaw")),
        scale_(table.find_column("scale")),
        surface_(table.find_column("surface")) {}

  model::ListedPoint read() const {
    model::ListedPoint point{{between(x_, keys::kCoordinate), between(y_, keys::kCoordinate)}};
    if (const auto column = table_->filled(yaw_)) point.yaw = between(*column, keys::kDegrees);
    if (const auto column = table_->filled(scale_)) point.scale = between(*column, keys::kScale);
    if (const auto column = table_->filled(asset_)) point.asset = asset_in(*column);
    if (const auto column = table_->filled(surface_)) point.floor = floor_in(*column);
    return point;
  }

 private:
  double between(std::size_t column, const keys::Number& type) const {
    const double number = table_->number(column);
    if (number >= type.min && number <= type.max) return number;
    throw InputError(table_->where(), fmt::format("'{}' must be from {} to {}, not {}", table_->columns()[column],
                                                  type.min, type.max, number));
  }

  std::int32_t asset_in(std::size_t column) const {
    const std::size_t asset = table_->choice(column, "asset", assets_);
    if (std::ranges::count(*mix_, asset, &model::Weight::asset) == 0) mix_->push_back({asset, 0});
    return static_cast<std::int32_t>(asset);
  }

  std::int32_t floor_in(std::size_t column) const {
    std::string name = table_->text(column);
    const auto starts_it = [&](const model::Surface& surface) { return (name + '/').starts_with(surface.name + '/'); };
    if (name.starts_with('\'') && std::ranges::none_of(scene_->surfaces, starts_it))
      name = std::string(without_formula_guard(name));
    std::vector<model::FloorName>& floors = *floors_;
    const model::FloorName floor = look_up_floor(*scene_, name, table_->where());
    const auto index = std::ranges::find(floors, floor) - floors.begin();
    if (index == std::ssize(floors)) floors.push_back(floor);
    if (floors.size() > 65535) throw InputError(table_->where(), "names more than 65,535 surfaces and groups");
    return static_cast<std::int32_t>(index);
  }

  Table* table_;
  const model::Scene* scene_;
  std::vector<model::Weight>* mix_;
  std::vector<model::FloorName>* floors_;
  files::Fields assets_;
  std::size_t x_;
  std::size_t y_;
  std::optional<std::size_t> asset_;
  std::optional<std::size_t> yaw_;
  std::optional<std::size_t> scale_;
  std::optional<std::size_t> surface_;
};

/// If the column holds only numbers, so that exports take it for numbers too.
void use_decimal_points(std::size_t column, model::Extras& extras) {
  const auto respelled = [&](const std::vector<std::string>& row) {
    std::string text = row[column];
    std::ranges::replace(text, ',', '.');
    return text;
  };
  for (const std::vector<std::string>& row : extras.rows) {
    if (!row[column].empty() && !files::parse_number(respelled(row))) return;
  }
  for (std::vector<std::string>& row : extras.rows) row[column] = respelled(row);
}

template <typename Table>
model::ListedRequest read_rows(Table& table, const model::Scene& scene, std::vector<model::Weight>& mix) {
  model::ListedRequest listed;
  const PointReader points(table, scene, mix, listed.floors);
  const ExtrasReader extras(table, {"x", "y", "asset", "yaw", "scale", "surface"}, listed.extras);
  const std::vector<std::string>& columns = listed.extras.columns;
  for (const char* name : {"id", "table", "name"}) {
    const auto found = std::ranges::find(columns, name, files::lower_case);
    if (found != columns.end()) listed.extras.name_column = static_cast<std::int32_t>(found - columns.begin());
  }
  while (table.next_row()) {
    listed.points.push_back(points.read());
    if (!columns.empty()) listed.extras.rows.push_back(extras.row());
  }
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < listed.points.size(); ++i) {
    const std::string* name = listed.extras.name_of(i);
    if (name != nullptr && !names.insert(*name).second) listed.extras.name_column = -1;  // They name nothing.
  }
  return listed;
}

/// The pairs, or the name of the list, in an `at` that names no map.
Value pairs_or_table_of(const Value& at) {
  if (!at.is_map()) return at;
  const std::optional<Value> file = at.find("file");
  if (!file) at.fail("needs a `file`, or pairs such as [[x, y], …]");
  for (const Value& entry : at.entries()) {
    if (entry.key() != "file") entry.fail("does not apply to " + file->text());
  }
  return *file;
}

}  // namespace

model::ListedRequest read_listed_points(const Value& at, const Reading& reading, std::vector<model::Weight>& mix) {
  if (at.is_map()) keys::check_keys<def::PointFile>(at);
  if (const std::optional<Value> map = map_of_points(at, reading)) {
    gdal::VectorData data = read_vector_file(at, *map, true, reading);
    if (data.shapes.nulls > 0) reading.warn_of(*map, {fmt::format("skipped {} with no geometry", data.shapes.nulls)});
    ListRows table(std::move(data), map->where().describe(map->text()));
    return read_rows(table, *reading.scene, mix);
  }
  const Value given = pairs_or_table_of(at);
  model::ListedRequest listed;
  if (!given.is_scalar()) {
    for (const model::Point point : keys::read_points(given)) listed.points.push_back({point});
    return listed;
  }
  if (reading.given->lists.is_named_by(given.text())) {
    ListRows list(given, reading);
    return read_rows(list, *reading.scene, mix);
  }
  files::CsvTable table(given.path(), given.where(), {{"x", "y"}}, reading.warn());
  listed = read_rows(table, *reading.scene, mix);
  reading.note_inputs({given.path().string()}, given.where());
  for (std::size_t i = 0; i < listed.extras.columns.size() && table.has_decimal_commas(); ++i)
    use_decimal_points(i, listed.extras);
  return listed;
}

model::Ring listed_positions(const Value& at, const Reading& reading) {
  if (const std::optional<Value> map = map_of_points(at, reading))
    return read_vector_file(at, *map, true, reading).shapes.points;
  const Value given = pairs_or_table_of(at);
  if (!given.is_scalar()) return keys::read_points(given);
  if (!reading.given->lists.is_named_by(given.text())) return read_csv_points(given, reading).shapes.points;
  model::Ring points;
  for (ListRows list(given, reading); list.next_row();)
    points.push_back({list.number(list.column("x")), list.number(list.column("y"))});
  return points;
}

}  // namespace strew::scene
