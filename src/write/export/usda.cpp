// OpenUSD text: a PointInstancer for each layer.
#include <fmt/ranges.h>

#include <limits>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/looks/ground.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/looks/usd_meshes.hpp"
#include "src/write/export/looks/usd_reference.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

class Stage {
 public:
  Stage(const Source& source, const std::filesystem::path& path)
      : source_(&source),
        scene_(source.scene),
        census_(source),
        shapes_(&Shapes::of(source)),
        further_(source, ""),
        layer_names_(identifiers(files::names_of(scene_->layers), {"_assets", "_ground"})),
        // Renderers give the listed names a meaning of their own.
        column_names_(identifiers(files::names_of(further_.columns()),
                                  {"displayColor", "displayOpacity", "normals", "st", "indices"})),
        radii_(census_.has_asset.size()),
        file_(path) {
    const std::string origin = fmt::format("({}, {}, {})", source_->origin.x, source_->origin.y, source_->origin.z);
    file_.print("#usda 1.0\n(\n  defaultPrim = \"strew\"\n  metersPerUnit = {}\n  upAxis = \"Z\"\n",
                model::metres_per_unit(scene_->units));
    file_.print("  customLayerData = {{\n    string crs = {}\n    double3 origin = {}\n  }}\n)\n\n",
                usd_string(true_crs(*scene_)), origin);
    file_.print("def Xform \"strew\"\n{{\n  double3 xformOp:translate = {}\n", origin);
    file_.append("  uniform token[] xformOpOrder = [\"xformOp:translate\"]\n\n  class Scope \"_assets\"\n  {\n");
    for (std::size_t asset_number = 0; asset_number < census_.has_asset.size(); ++asset_number) {
      if (census_.has_asset[asset_number]) add_model(asset_number);
    }
    file_.append("  }\n");
    add_ground(ground_of(source));
  }

  void add_layer(const RowSet& set) {
    check_fits(set.size, std::numeric_limits<std::int32_t>::max(), "a USD PointInstancer");
    if (set.scene && set.scene != open_scene_)
      file_.print("{}\n  def Xform \"scene_{}\"\n  {{", open_scene_ ? "  }\n" : "", *set.scene);
    open_scene_ = set.scene;
    file_.print("\n  def PointInstancer \"{}\"\n  {{\n", layer_names_[set.layer]);
    file_.print("    custom string strew:layer = {}\n", usd_string(scene_->layers[set.layer].name));
    add_prototypes(set);
    add_poses(set);
    for (const std::size_t column : further_.used_by(set)) add_column(set, column);
    file_.append("  }\n");
  }

  void close() {
    file_.append(open_scene_ ? "  }\n}\n" : "}\n");
    file_.close();
  }

 private:
  void add_model(std::size_t asset_number) {
    const Model& shown = shapes_->model(asset_number);
    for (const model::Point3 vertex : shown.vertices)
      radii_[asset_number] = std::max(radii_[asset_number], std::hypot(vertex.x, vertex.y, vertex.z));
    file_.print("    def Xform \"{}\"\n    {{\n", shown.identifier);
    for (const auto& [key, text] :
         {std::pair("asset", &shown.name), {"model", &shown.engine_name}, {"class", &shown.class_name}}) {
      if (!text->empty()) file_.print("      custom string strew:{} = {}\n", key, usd_string(*text));
    }
    if (output::is_usd_file(shown.engine_name)) {
      file_.append(usd_reference(*source_, asset_number - 1));
    } else {
      print_usd_shape(file_, *source_, shapes_->of_asset(asset_number), "/strew/_assets/" + shown.identifier);
    }
    file_.append("    }\n");
  }

  void add_ground(const std::vector<GroundShape>& surfaces) {
    if (surfaces.empty()) return;
    file_.append("\n  def Xform \"_ground\"\n  {\n");
    for (const GroundShape& ground : surfaces) {
      file_.print("    def Xform \"{}\"\n    {{\n      custom string strew:surface = {}\n", ground.identifier,
                  usd_string(ground.name));
      print_usd_shape(file_, *source_, ground.shape, "/strew/_ground/" + ground.identifier);
      file_.append("    }\n");
    }
    file_.append("  }\n");
  }

  void add_list(std::string_view attribute, const RowSet& set, const std::function<void(Text&, const Row&)>& item) {
    file_.print("    {} = [", attribute);
    file_.print_rows(set, ", ", item);
    file_.append("]\n");
  }

  /// Prototypes lie under the instancer, where they are not drawn themselves.
  void add_prototypes(const RowSet& set) {
    std::vector<int> indices(census_.has_asset.size(), -1);
    std::vector<std::string> paths;
    std::vector<Floats3> corners;
    file_.append("    def Scope \"Prototypes\"\n    {\n");
    set.for_each_row([&](const Row& row) {
      const model::Point3 at = offset_of(row, source_->origin);
      const double radius = radii_[asset_number_of(row)] * static_cast<double>(row.scale);
      for (const double by : {-radius, radius}) corners.push_back(as_floats({at.x + by, at.y + by, at.z + by}));
      const std::array<Floats3, 2> box = box_of(corners);
      corners.assign(box.begin(), box.end());
      if (indices[asset_number_of(row)] >= 0) return;
      indices[asset_number_of(row)] = static_cast<int>(paths.size());
      const std::string& name = shapes_->model(asset_number_of(row)).identifier;
      paths.push_back("<Prototypes/" + name + ">");
      file_.print("      def Xform \"{0}\" (references = </strew/_assets/{0}>)\n      {{\n      }}\n", name);
    });
    file_.print("    }}\n    rel prototypes = [{}]\n    {}\n", fmt::join(paths, ", "), extent_of(box_of(corners)));
    add_list("int[] protoIndices", set,
             [&](Text& text, const Row& row) { print(text, "{}", indices[asset_number_of(row)]); });
  }

  void add_poses(const RowSet& set) {
    add_list("int64[] ids", set, [](Text& text, const Row& row) { print(text, "{}", +row.id); });
    add_list("point3f[] positions", set,
             [&](Text& text, const Row& row) { print_tuple(text, as_floats(offset_of(row, source_->origin))); });
    // Halves are good to a twentieth of a degree. Readers that know the floats prefer them.
    for (const std::string_view attribute : {"quath[] orientations", "quatf[] orientationsf"}) {
      add_list(attribute, set,
               [](Text& text, const Row& row) { print(text, "({}, {}, {}, {})", +row.qw, +row.qx, +row.qy, +row.qz); });
    }
    add_list("float3[] scales", set,
             [](Text& text, const Row& row) { print_tuple(text, {row.scale, row.scale, row.scale}); });
  }

  void add_column(const RowSet& set, std::size_t column) {
    const bool is_text = further_.columns()[column].type == Type::kText;
    const bool is_float = further_.is_float32(column);
    file_.print("    {}[] primvars:{} = [", is_text ? "string" : is_float ? "float" : "double", column_names_[column]);
    file_.print_in_chunks(set, ", ", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      if (is_text) {
        text.append(usd_string(further_.text(column, chunk, i)));
      } else {
        print(text, "{}", further_.number(column, chunk, i));
      }
    });
    file_.print("] (\n      interpolation = \"vertex\"\n      displayName = {}\n    )\n",
                usd_string(further_.columns()[column].name));
  }

  const Source* source_;
  const model::Scene* scene_;
  RowCensus census_;
  Shapes* shapes_;
  FurtherColumns further_;
  std::vector<std::string> layer_names_;
  std::vector<std::string> column_names_;
  std::vector<double> radii_;  // The radius of each model's bounding sphere about its pivot.
  std::optional<std::uint64_t> open_scene_;
  TextFile file_;
};

}  // namespace

void write_usda(const Source& source, const std::filesystem::path& path) {
  Stage stage(source, path);
  for_each_layer(source, [&](const RowSet& set) { stage.add_layer(set); });
  stage.close();
}

}  // namespace strew::exports
