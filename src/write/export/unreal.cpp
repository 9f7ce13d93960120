// A CSV file that Unreal Engine imports as a data table: left-handed, z up, in centimetres.
#include <limits>

#include "host/base/csv_text.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::string_view kUnrealColumns = "Name,Layer,Asset,Model,Class,Id,Parent,Transform";

/// Prints an FTransform as Unreal's editor does, with no exponents.
void print_transform(Text& text, const Row& row, model::Point3 origin, double centimetres) {
  const model::Point3 at = offset_of(row, origin);
  print(text, "\"(Rotation=(X={:.8f},Y={:.8f},Z={:.8f},W={:.8f}),", 0 - row.qx, +row.qy, 0 - row.qz, +row.qw);
  print(text, "Translation=(X={:.4f},Y={:.4f},Z={:.4f}),", at.x * centimetres, 0 - at.y * centimetres,
        at.z * centimetres);
  print(text, "Scale3D=(X={0:.8f},Y={0:.8f},Z={0:.8f}))\"", +row.scale);
}

}  // namespace

void write_unreal(const Source& source, const std::filesystem::path& path) {
  check_fits(source.rows->size(), std::numeric_limits<std::int32_t>::max(), "an Unreal data table");
  const model::Scene& scene = *source.scene;
  const std::string columns = std::string(kUnrealColumns) + (source.rows->has_scenes() ? ",Scene" : "");
  const FurtherColumns further(source, files::lower_case(columns));
  const std::vector<std::string> layer_names = identifiers(files::names_of(scene.layers));
  const double centimetres = 100 * model::metres_per_unit(scene.units);
  std::vector<std::string> assets{",,"};
  for (const model::Asset& asset : scene.assets)
    assets.push_back(csv_field(asset.name) + "," + csv_field(asset.model) + "," + csv_field(asset.class_name));

  TextFile file(path);
  file.append(columns);
  // A column is matched to a member of the row's struct, so it needs a member's kind of name.
  for (const std::string& name : identifiers(files::names_of(further.columns()))) file.append("," + name);
  file.append("\n");
  for_each_layer(source, [&](const RowSet& set) {
    const std::string row_name = (set.scene ? fmt::format("scene_{}_", *set.scene) : "") + layer_names[set.layer];
    const std::string layer = csv_field(scene.layers[set.layer].name);
    const std::string seed = set.scene ? fmt::format(",{}", *set.scene) : "";
    file.print_in_chunks(set, "", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      const Row& row = chunk.rows[i];
      print(text, "{0}_{1},{2},{3},{1},{4},", row_name, +row.id, layer, assets[asset_number_of(row)], +row.parent);
      print_transform(text, row_for_file(row, asset_in(scene, asset_number_of(row))), source.origin, centimetres);
      text.append(seed);
      for (std::size_t column = 0; column < further.columns().size(); ++column)
        print(text, ",{}", as_utf8(csv_cell(further.text(column, chunk, i))));
      text.push_back('\n');
    });
  });
  file.close();
}

}  // namespace strew::exports
