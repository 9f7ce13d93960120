// Menge's two files: a scene with the agents, and a behaviour with the goals.
#include <map>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr double kUsualRadiusInMetres = 0.19;  // For agents with no footprint, as in Menge's examples.

/// True if the layer has the word goal or goals in its name, or all its assets have the class goal.
bool holds_goals(const model::Scene& scene, const model::Layer& layer) {
  std::string name = files::lower_case(layer.name);
  std::ranges::replace_if(name, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  const auto is_goal = [](std::string_view word) { return word == "goal" || word == "goals"; };
  const auto is_of_goals = [&](const model::Weight& used) {
    return is_goal(files::lower_case(scene.assets[used.asset].class_name));
  };
  return std::ranges::any_of(files::split(name, ' '), is_goal) ||
         (!layer.assets.empty() && std::ranges::all_of(layer.assets, is_of_goals));
}

/// A nav mesh's file name, which Menge looks for beside the XML file.
std::string file_of(const model::Surface& nav_mesh) {
  return xml_text(std::filesystem::path(nav_mesh.file).filename().string());
}

/// What both of Menge's files need to know. Menge ignores unknown attributes, so they carry the rest of a row.
class Crowd {
 public:
  explicit Crowd(const Source& source)
      : source_(&source),
        scene_(source.scene),
        surfaces_(model::records_of(scene_->surfaces)),
        further_(source, "id,type,p_x,p_y,x,y"),
        column_names_(identifiers(files::names_of(further_.columns()), {"p_x", "p_y", "xmlns"})) {}

  /// The one nav mesh that Menge steers by, or null if the scene has none.
  const model::Surface* nav_mesh() const {
    const auto found = std::ranges::find(scene_->surfaces, model::SurfaceKind::kNavMesh, &model::Surface::kind);
    return found == scene_->surfaces.end() ? nullptr : &*found;
  }

  /// Visits agents by surface or nav-mesh group and then by asset, and goals by surface or group alone.
  void for_each_set(bool of_goals, const VisitRowSet& visit) const {
    const auto key_of = [&](const Row& row) {
      return static_cast<std::size_t>(row.surface) * (scene_->assets.size() + 1) +
             (of_goals ? 0 : asset_number_of(row));
    };
    for_each_layer(*source_, [&](const RowSet& layer) {
      if (holds_goals(*scene_, scene_->layers[layer.layer]) == of_goals) for_each_group(layer, key_of, visit);
    });
  }

  std::string labels_of(const RowSet& set) const {
    return fmt::format(R"( layer="{}" surface="{}"{})", xml_text(scene_->layers[set.layer].name),
                       xml_text(surfaces_[static_cast<std::size_t>(set.first.surface)].name),
                       set.scene ? fmt::format(R"( scene="{}")", *set.scene) : "");
  }

  std::string generator_of(const RowSet& set) const {
    const model::SurfaceRecord& record = surfaces_[static_cast<std::size_t>(set.first.surface)];
    const model::Surface& surface = scene_->surfaces[record.surface];
    if (surface.kind != model::SurfaceKind::kNavMesh) return R"(type="explicit")";
    return fmt::format(R"(type="nav_mesh_explicit" file_name="{}" group_name="{}")", file_of(surface),
                       xml_text(surface.parts[record.part].group));
  }

  /// Ends an element with the row's further columns, so that a goal list's `weight` and `capacity` reach Menge.
  void end_element(Text& text, const files::RowChunk& chunk, std::size_t i) const {
    for (std::size_t column = 0; column < column_names_.size(); ++column) {
      const std::string given = further_.text(column, chunk, i);
      if (!given.empty()) print(text, R"( {}="{}")", column_names_[column], xml_text(given));
    }
    print(text, "/>\n");
  }

 private:
  const Source* source_;
  const model::Scene* scene_;
  std::vector<model::SurfaceRecord> surfaces_;
  FurtherColumns further_;
  std::vector<std::string> column_names_;
};

/// Writes a profile for each asset of each layer. Returns the profiles' names, by layer and `asset_number_of`.
auto write_profiles(TextFile& file, const model::Scene& scene, const Crowd& crowd) {
  std::map<std::pair<std::size_t, std::size_t>, float> min_scales;
  crowd.for_each_set(false, [&](const RowSet& set) {
    float& min = min_scales.try_emplace({set.layer, asset_number_of(set.first)}, +set.first.scale).first->second;
    set.for_each_row([&](const Row& row) { min = std::min(min, +row.scale); });
  });
  const std::vector<std::string> layers = identifiers(files::names_of(scene.layers));
  const std::vector<std::string> assets = identifiers(files::names_of(scene.assets));
  const double metre = 1 / model::metres_per_unit(scene.units);
  std::map<std::pair<std::size_t, std::size_t>, std::string> names;
  for (const auto& [key, scale] : min_scales) {
    const auto [layer, asset_number] = key;
    const model::Asset& asset = asset_in(scene, asset_number);
    // The smallest scale gives the radius, so that no two agents start out overlapping.
    const double radius = asset.reach() > 0 ? asset.reach() * static_cast<double>(scale) : kUsualRadiusInMetres * metre;
    names[key] = layers[layer] + (asset_number == 0 ? "" : "." + assets[asset_number - 1]);
    file.print(R"(  <AgentProfile name="{}" asset="{}" model="{}" asset_class="{}">)"
               "\n",
               names[key], xml_text(asset.name), xml_text(asset.model), xml_text(asset.class_name));
    file.print(
        R"(    <Common class="{}" r="{:g}" pref_speed="{:g}" max_speed="{:g}" max_accel="{:g}" neighbor_dist="{:g}")",
        names.size(), radius, 1.34 * metre, 2 * metre, 5 * metre, 5 * metre);
    file.append(" max_neighbors=\"10\" max_angle_vel=\"360\" obstacleSet=\"1\"/>\n");
    file.append("    <ORCA tau=\"3\" tauObst=\"0.15\"/>\n  </AgentProfile>\n");
  }
  return names;
}

}  // namespace

void write_menge_scene(const Source& source, const std::filesystem::path& path) {
  const Crowd crowd(source);
  TextFile file(path);
  file.append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Experiment version=\"2.0\">\n");
  if (const model::Surface* nav_mesh = crowd.nav_mesh()) {
    file.print(R"(  <SpatialQuery type="nav_mesh" test_visibility="false" file_name="{0}"/>
  <Elevation type="nav_mesh" file_name="{0}"/>
  <ObstacleSet type="nav_mesh" file_name="{0}" class="1"/>
)",
               file_of(*nav_mesh));
  } else {
    file.append("  <SpatialQuery type=\"kd-tree\" test_visibility=\"false\"/>\n");
  }
  file.append("  <Common time_step=\"0.1\"/>\n");
  const auto profiles = write_profiles(file, *source.scene, crowd);
  crowd.for_each_set(false, [&](const RowSet& set) {
    file.print(R"(  <AgentGroup{}>
    <ProfileSelector type="const" name="{}"/>
    <StateSelector type="const" name="start"/>
    <Generator {}>
)",
               crowd.labels_of(set), profiles.at({set.layer, asset_number_of(set.first)}), crowd.generator_of(set));
    file.print_in_chunks(set, "", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      const Row& row = chunk.rows[i];
      print(text, R"(      <Agent p_x="{}" p_y="{}" id="{}")", +row.x, +row.y, +row.id);
      crowd.end_element(text, chunk, i);
    });
    file.append("    </Generator>\n  </AgentGroup>\n");
  });
  file.append("</Experiment>\n");
  file.close();
}

void write_menge_behavior(const Source& source, const std::filesystem::path& path) {
  const Crowd crowd(source);
  TextFile file(path);
  file.append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<BFSM>\n");
  std::size_t sets = 0;
  crowd.for_each_set(true, [&](const RowSet& set) {
    file.print("  <GoalSet id=\"{}\"{}>\n", sets++, crowd.labels_of(set));
    std::size_t goals = 0;  // Menge's ids are ints, which ours need not fit.
    set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
      const Row& row = chunk.rows[i];
      Text text;
      print(text, R"(    <Goal type="point" id="{}" x="{}" y="{}" strew.id="{}")", goals++, +row.x, +row.y, +row.id);
      crowd.end_element(text, chunk, i);
      file.append({text.data(), text.size()});
    });
    file.append("  </GoalSet>\n");
  });
  if (sets > 0) {
    const model::Surface* nav_mesh = crowd.nav_mesh();
    file.print(R"(  <State name="start" final="0">
    <GoalSelector type="nearest" goal_set="0"/>
    <VelComponent {}/>
  </State>
)",
               nav_mesh == nullptr
                   ? R"(type="goal")"
                   : fmt::format(R"(type="nav_mesh" heading_threshold="15" file_name="{}")", file_of(*nav_mesh)));
  }
  file.print(R"(  <State name="{}" final="1">
    <GoalSelector type="identity"/>
    <VelComponent type="goal"/>
  </State>
)",
             sets > 0 ? "arrived" : "start");
  if (sets > 0) {
    file.print(R"(  <Transition from="start" to="arrived">
    <Condition type="goal_reached" distance="{:g}"/>
  </Transition>
)",
               0.5 / model::metres_per_unit(source.scene->units));
  }
  file.append("</BFSM>\n");
  file.close();
}

}  // namespace strew::exports
