// A MuJoCo model of one scene, in metres, that needs no other file.
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <set>

#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/mjcf/ground.hpp"
#include "src/write/export/mjcf/inertia.hpp"
#include "src/write/export/mjcf/roles.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kMaxBodies = 100'000;

/// In kilograms for a cubic metre: about that of wood.
constexpr double kDensity = 500;
constexpr double kSheetInMetres = 0.002;

/// A body that fills less of its hull is a vessel or a frame. It keeps its hollows, unless that takes too many pieces.
constexpr double kHollowShare = 0.75;
constexpr std::size_t kMaxFacesOfHollow = 2000;

/// Contacts are stiff, so that a body sinks by far less than a millimetre, and come several to a pair, so that a flat
/// base does not rock on one.
constexpr std::string_view kMjcfSettings = R"(  <compiler inertiafromgeom="false"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10">
    <flag multiccd="enable"/>
  </option>
  <default>
    <mesh inertia="shell"/>
    <geom solref="0.005 1" solimp="0.95 0.99 0.001"/>
    <default class="visual">
      <geom type="mesh" group="2" contype="0" conaffinity="0"/>
    </default>
    <default class="collision">
      <geom type="mesh" group="3"/>
    </default>
  </default>
)";

/// The rows of a run, or of a batch's first scene that has any.
files::RowChunk first_scene_of(const files::RowFile& rows) {
  std::uint64_t count = rows.size();
  if (rows.has_scenes() && count > 0) {
    const std::uint64_t seed = rows.read(0, 1).scenes[0];
    count = *std::ranges::partition_point(std::views::iota(std::uint64_t{0}, count + 1), [&](std::uint64_t i) {
      return i < rows.size() && rows.read(i, 1).scenes[0] == seed;
    });
  }
  check_fits(count, kMaxBodies, "a MuJoCo model");
  return rows.read(0, count);
}

/// By row, the column `mass`, or NaN.
std::vector<double> masses_of(const Source& source, const files::RowChunk& chunk) {
  const FurtherColumns further(source, "");
  const auto column =
      static_cast<std::size_t>(std::ranges::find(further.columns(), "mass", &Column::name) - further.columns().begin());
  std::vector<double> masses(chunk.rows.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < masses.size() && column < further.columns().size(); ++i) {
    masses[i] = further.number(column, chunk, i);
    if (masses[i] < 0) {
      throw InputError({}, fmt::format("a MuJoCo body cannot have the `mass` {:g}, as object {} of layer '{}' does",
                                       masses[i], +chunk.rows[i].id, source.scene->layers[chunk.rows[i].layer].name));
    }
  }
  return masses;
}

model::Mesh mesh_from(const Model& shown) {
  model::Mesh mesh{.vertices = shown.vertices};
  for (const Triangle& triangle : shown.triangles) mesh.faces.push_back({triangle});
  return mesh;
}

class MjcfBodies {
 public:
  MjcfBodies(const model::Scene& scene, MjcfAssets& assets)
      : scene_(&scene), assets_(&assets), models_(models_of(scene)), metres_(model::metres_per_unit(scene.units)) {
    std::set<std::string> taken;
    for (const model::Layer& layer : scene.layers) {
      // Names that differ only in what XML cannot hold would come out alike.
      std::string name = xml_text(layer.name);
      while (!taken.insert(name).second) name += '_';
      layer_names_.push_back(name);
    }
  }

  void print_body(Text& text, const Row& row, const Role& role, double mass) {
    print(text, "    <body name=\"{}/{}\" pos=\"{}\" quat=\"{} {} {} {}\">\n", layer_names_[row.layer], +row.id,
          mjcf_point({row.x, row.y, row.z}, metres_), +row.qw, +row.qx, +row.qy, +row.qz);
    const model::Asset& asset = asset_in(*scene_, asset_number_of(row));
    if (asset.form == model::Form::kPoint && asset.shape.faces.empty()) {
      print(text, "      <site/>\n    </body>\n");
      return;
    }
    const double scale = static_cast<double>(row.scale) * metres_;
    if (role.moves) print(text, "      <freejoint name=\"{}/{}\"/>\n", layer_names_[row.layer], +row.id);
    text.append(visual_of(row, scale));
    if (role.collides) {
      Shape& shape = shape_of(row, role);
      print_inertial(text, shape.inertia, scale, mass);
      std::string& geoms = shape.geoms_by_scale[scale];
      if (geoms.empty()) geoms = assets_->add_pieces(next_name_for(row), shape.pieces, scale);
      text.append(geoms);
    }
    print(text, "    </body>\n");
  }

 private:
  /// MuJoCo scales a mesh, not a body, so each scale has meshes of its own.
  struct Shape {
    Inertia inertia;
    std::vector<Piece> pieces;
    std::map<double, std::string> geoms_by_scale;
  };

  std::string next_name_for(const Row& row) {
    return fmt::format("{}/{}", models_[asset_number_of(row)].identifier, names_given_++);
  }

  const std::string& visual_of(const Row& row, double scale) {
    const Model& shown = models_[asset_number_of(row)];
    std::string& geom = visuals_[{asset_number_of(row), scale}];
    if (geom.empty()) geom = assets_->add_visual(next_name_for(row), mesh_from(shown), scale, shown.colour);
    return geom;
  }

  /// The shape that the placer went by: the mesh, or else the prism of the footprint.
  Shape& shape_of(const Row& row, const Role& role) {
    const model::Asset& asset = asset_in(*scene_, asset_number_of(row));
    const bool is_mesh = model::has_floors(scene_->layers[row.layer], asset) && !asset.shape.faces.empty();
    const auto [entry, is_new] = shapes_.try_emplace({asset_number_of(row), is_mesh, is_mesh && role.holds_others});
    Shape& shape = entry->second;
    if (!is_new) return shape;
    model::Mesh mesh = is_mesh ? with_solids(asset.shape, metres_) : mesh_from(stand_in_for(asset, 1 / metres_));
    if (!is_mesh) {
      for (model::Face& face : mesh.faces) face.flags = model::Face::kSolid;
    }
    shape.inertia = inertia_of(mesh, kSheetInMetres / metres_);
    const Hull hull = hull_around(mesh.vertices);
    const bool is_hollow = shape.inertia.volume < kHollowShare * hull.volume && mesh.faces.size() <= kMaxFacesOfHollow;
    const bool in_pieces = hull.corners.empty() || (is_mesh && (role.holds_others || is_hollow));
    shape.pieces = in_pieces ? convex_pieces(mesh, metres_) : std::vector<Piece>{hull.corners};
    return shape;
  }

  static void print_inertial(Text& text, const Inertia& inertia, double scale, double given) {
    const double mass = given > 0 ? given : kDensity * inertia.volume * scale * scale * scale;
    std::array moments = inertia.moments;
    for (double& moment : moments) moment *= mass * scale * scale;
    print(text, "      <inertial pos=\"{}\" mass=\"{}\" fullinertia=\"{}\"/>\n", mjcf_point(inertia.centre, scale),
          mass, fmt::join(moments, " "));
  }

  const model::Scene* scene_;
  MjcfAssets* assets_;
  std::vector<Model> models_;
  double metres_;
  std::vector<std::string> layer_names_;
  std::map<std::pair<std::size_t, double>, std::string> visuals_;  // By asset and scale.
  std::map<std::tuple<std::size_t, bool, bool>, Shape> shapes_;
  std::size_t names_given_ = 0;
};

}  // namespace

void write_mjcf(const Source& source, const std::filesystem::path& path) {
  const files::RowChunk chunk = first_scene_of(*source.rows);
  const std::vector<double> masses = masses_of(source, chunk);
  const std::vector<Role> roles = roles_of(*source.scene, chunk.rows, masses);
  MjcfAssets assets;
  Text world;
  world.append(add_ground(*source.scene, chunk.rows, assets));
  MjcfBodies bodies(*source.scene, assets);
  for (std::size_t i = 0; i < roles.size(); ++i) bodies.print_body(world, chunk.rows[i], roles[i], masses[i]);

  TextFile file(path);
  file.print("<mujoco model=\"{}\">\n{}  <worldbody>\n",
             chunk.scenes.empty() ? "strew" : fmt::format("scene_{}", chunk.scenes[0]), kMjcfSettings);
  file.append({world.data(), world.size()});
  file.append("  </worldbody>\n  <asset>\n");
  file.append({assets.text().data(), assets.text().size()});
  file.append("  </asset>\n</mujoco>\n");
  file.close();
}

}  // namespace strew::exports
