// OpenUSD text: a PointInstancer for each layer.
#include <fmt/ranges.h>

#include <limits>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

void print_tuple(Text& text, const Floats3& values) { print(text, "({}, {}, {})", values[0], values[1], values[2]); }

std::string extent_of(const std::array<Floats3, 2>& box) {
  return fmt::format("float3[] extent = [({}), ({})]", fmt::join(box[0], ", "), fmt::join(box[1], ", "));
}

class Stage {
 public:
  Stage(const Source& source, const std::filesystem::path& path)
      : scene_(source.scene),
        census_(source),
        models_(models_of(*scene_)),
        further_(source, ""),
        layer_names_(identifiers(files::names_of(scene_->layers), {"_assets"})),
        // Renderers give the listed names a meaning of their own.
        column_names_(identifiers(files::names_of(further_.columns()),
                                  {"displayColor", "displayOpacity", "normals", "st", "indices"})),
        radii_(models_.size()),
        file_(path) {
    const std::string origin = fmt::format("({}, {}, {})", census_.origin.x, census_.origin.y, census_.origin.z);
    file_.print("#usda 1.0\n(\n  defaultPrim = \"strew\"\n  metersPerUnit = {}\n  upAxis = \"Z\"\n",
                model::metres_per_unit(scene_->units));
    file_.print("  customLayerData = {{\n    string crs = {}\n    double3 origin = {}\n  }}\n)\n\n",
                usd_string(true_crs(*scene_)), origin);
    file_.print("def Xform \"strew\"\n{{\n  double3 xformOp:translate = {}\n", origin);
    file_.append("  uniform token[] xformOpOrder = [\"xformOp:translate\"]\n\n  class Scope \"_assets\"\n  {\n");
    for (std::size_t asset_number = 0; asset_number < models_.size(); ++asset_number) {
      if (census_.has_asset[asset_number]) add_model(asset_number);
    }
    file_.append("  }\n");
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
    const Model& shown = models_[asset_number];
    std::vector<Floats3> points;
    for (const model::Point3 vertex : shown.vertices) {
      points.push_back(as_floats(vertex));
      radii_[asset_number] = std::max(radii_[asset_number], std::hypot(vertex.x, vertex.y, vertex.z));
    }
    file_.print("    def Xform \"{}\"\n    {{\n", shown.identifier);
    for (const auto& [key, text] :
         {std::pair("asset", &shown.name), {"model", &shown.engine_name}, {"class", &shown.class_name}}) {
      if (!text->empty()) file_.print("      custom string strew:{} = {}\n", key, usd_string(*text));
    }
    file_.print("      def Mesh \"shape\"\n      {{\n        {}\n", extent_of(box_of(points)));
    file_.append("        uniform token subdivisionScheme = \"none\"\n        uniform bool doubleSided = 1\n");
    file_.print("        color3f[] primvars:displayColor = [({})]\n", fmt::join(shown.linear_colour(), ", "));
    file_.append("        point3f[] points = [");
    file_.print_each(points.size(), ", ", [&](Text& text, std::size_t i) { print_tuple(text, points[i]); });
    file_.append("]\n        int[] faceVertexCounts = [");
    file_.print_each(shown.triangles.size(), ", ", [](Text& text, std::size_t) { text.push_back('3'); });
    file_.append("]\n        int[] faceVertexIndices = [");
    file_.print_each(shown.triangles.size(), ", ",
                     [&](Text& text, std::size_t i) { print(text, "{}", fmt::join(shown.triangles[i], ", ")); });
    file_.append("]\n      }\n    }\n");
  }

  void add_list(std::string_view attribute, const RowSet& set, const std::function<void(Text&, const Row&)>& item) {
    file_.print("    {} = [", attribute);
    file_.print_rows(set, ", ", item);
    file_.append("]\n");
  }

  /// Prototypes lie under the instancer, where they are not drawn themselves.
  void add_prototypes(const RowSet& set) {
    std::vector<int> indices(models_.size(), -1);
    std::vector<std::string> paths;
    std::vector<Floats3> corners;
    file_.append("    def Scope \"Prototypes\"\n    {\n");
    set.for_each_row([&](const Row& row) {
      const model::Point3 at = offset_of(row, census_.origin);
      const double radius = radii_[asset_number_of(row)] * static_cast<double>(row.scale);
      for (const double by : {-radius, radius}) corners.push_back(as_floats({at.x + by, at.y + by, at.z + by}));
      const std::array<Floats3, 2> box = box_of(corners);
      corners.assign(box.begin(), box.end());
      if (indices[asset_number_of(row)] >= 0) return;
      indices[asset_number_of(row)] = static_cast<int>(paths.size());
      const std::string& name = models_[asset_number_of(row)].identifier;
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
             [&](Text& text, const Row& row) { print_tuple(text, as_floats(offset_of(row, census_.origin))); });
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

  const model::Scene* scene_;
  RowCensus census_;
  std::vector<Model> models_;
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
