#include "src/api/foreign_placements.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "host/verify/shapes.hpp"
#include "src/files/csv_table.hpp"
#include "src/files/words.hpp"

namespace strew::files {
namespace {

class RowReader {
 public:
  RowReader(const model::Scene& scene, CsvTable& table, std::set<std::string>& notes)
      : scene_(&scene),
        table_(&table),
        notes_(&notes),
        layers_(names_of(scene.layers)),
        assets_(names_of(scene.assets)),
        x_(table.column("x")),
        y_(table.column("y")),
        z_(table.find_column("z")),
        layer_(table.find_column("layer")),
        asset_(table.find_column("asset")),
        yaw_(table.find_column("yaw")),
        scale_(table.find_column("scale")),
        relaxed_(table.find_column("relaxed")),
        rotation_{table.find_column("qx"), table.find_column("qy"), table.find_column("qz"), table.find_column("qw")} {}

  verify::Reading reading() const {
    const bool has_rotation = std::ranges::all_of(rotation_, [](const auto& column) { return column.has_value(); });
    return {
        .foreign = true, .has_yaw = yaw_.has_value(), .has_scale = scale_.has_value(), .has_rotation = has_rotation};
  }

  Row read() {
    Row row{.id = static_cast<std::uint64_t>(table_->where().line), .x = table_->number(x_), .y = table_->number(y_)};
    const std::optional<std::size_t> named_asset = index_in(assets_, asset_, "asset");
    const std::optional<std::size_t> named_layer = index_in(layers_, layer_, "layer");
    row.layer = static_cast<std::uint16_t>(named_layer ? *named_layer : likely_layer(named_asset));
    const model::Layer& layer = scene_->layers[row.layer];
    if (named_asset || layer.assets.size() == 1) {
      row.asset = static_cast<std::int32_t>(named_asset ? *named_asset : layer.assets[0].asset);
    } else if (!layer.assets.empty()) {
      notes_->insert("rows of '" + layer.name + "' with no asset were checked as bare points");
    }
    const auto number_or = [&](std::optional<std::size_t> column, double absent) {
      column = table_->filled(column);
      return column ? table_->number(*column) : absent;
    };
    const double yaw = number_or(yaw_, layer.yaw.min == layer.yaw.max ? layer.yaw.min : 0);
    const model::Point3 rotate =
        row.asset < 0 ? model::Point3{} : scene_->assets[static_cast<std::size_t>(row.asset)].rotate;
    verify::set_rotation(row, model::Quaternion::of_angles({0, 0, yaw}) * model::Quaternion::of_angles(rotate));
    if (reading().gives_rotation(layer)) {
      verify::set_rotation(row, read_rotation());
    } else if ((layer.rests || layer.tumbles) && row.asset >= 0) {
      fail_for(layer, "the columns `qx`, `qy`, `qz` and `qw`, since a yaw does not say how they are turned");
    }
    if (layer.request_as<model::FacesRequest>() != nullptr && !table_->filled(z_))
      fail_for(layer, "a `z`, since they are `on_faces`");

    row.scale = static_cast<float>(number_or(scale_, std::clamp(1.0, layer.scale.min, layer.scale.max)));
    row.z = number_or(z_, std::numeric_limits<double>::quiet_NaN());
    row.relaxed = static_cast<float>(number_or(relaxed_, 0));
    return row;
  }

 private:
  [[noreturn]] void fail_for(const model::Layer& layer, const std::string& need) const {
    throw InputError(table_->where(), "rows of '" + layer.name + "' need " + need);
  }

  /// It is made of unit length, since a file may have few digits.
  model::Quaternion read_rotation() {
    std::array<double, 4> parts{};
    std::ranges::transform(rotation_, parts.begin(),
                           [&](std::optional<std::size_t> column) { return column ? table_->number(*column) : 0; });
    const auto [x, y, z, w] = parts;
    const double size = std::sqrt(x * x + y * y + z * z + w * w);
    if (!(std::abs(size - 1) < 0.01))
      throw InputError(table_->where(), "`qx`, `qy`, `qz` and `qw` are no unit quaternion");
    return {x / size, y / size, z / size, w / size};
  }

  std::optional<std::size_t> index_in(const Fields& names, std::optional<std::size_t> column, const char* kind) const {
    column = table_->filled(column);
    return column ? std::optional(table_->choice(*column, kind, names)) : std::nullopt;
  }

  /// The first that lists the asset, or else the first of all.
  std::size_t likely_layer(std::optional<std::size_t> asset) {
    const std::vector<model::Layer>& layers = scene_->layers;
    auto found = std::ranges::find_if(layers, [&](const model::Layer& layer) {
      return asset && std::ranges::count(layer.assets, *asset, &model::Weight::asset) > 0;
    });
    if (found == layers.end()) found = layers.begin();
    if (layers.size() > 1) notes_->insert("rows with no layer were checked as '" + found->name + "'");
    return static_cast<std::size_t>(found - layers.begin());
  }

  const model::Scene* scene_;
  CsvTable* table_;
  std::set<std::string>* notes_;
  Fields layers_;
  Fields assets_;
  std::size_t x_;
  std::size_t y_;
  std::optional<std::size_t> z_;
  std::optional<std::size_t> layer_;
  std::optional<std::size_t> asset_;
  std::optional<std::size_t> yaw_;
  std::optional<std::size_t> scale_;
  std::optional<std::size_t> relaxed_;
  std::array<std::optional<std::size_t>, 4> rotation_;
};

}  // namespace

ForeignPlacements read_foreign_placements(const model::Scene& scene, const std::filesystem::path& path) {
  std::set<std::string> notes;
  CsvTable table(path, {}, {{"x", "y"}},
                 [&](const Location& where, const std::string& text) { notes.insert(where.describe(text)); });
  RowReader reader(scene, table, notes);
  const std::optional<std::size_t> scene_column = table.find_column("scene");
  ForeignPlacements placements{.rows = {}, .scenes = {}, .scene_names = {}, .reading = reader.reading(), .notes = {}};
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<Row>> scenes;
  while (table.next_row()) {
    const auto [entry, is_new] = numbers.try_emplace(scene_column ? table.text(*scene_column) : "", scenes.size());
    if (is_new) {
      placements.scene_names.push_back(entry->first);
      scenes.emplace_back();
    }
    scenes[entry->second].push_back(reader.read());
  }
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    placements.rows.insert(placements.rows.end(), scenes[i].begin(), scenes[i].end());
    placements.scenes.resize(placements.rows.size(), i);
  }
  placements.notes = {notes.begin(), notes.end()};
  if (scenes.empty()) placements.notes.emplace_back("the file has no rows");
  return placements;
}

}  // namespace strew::files
