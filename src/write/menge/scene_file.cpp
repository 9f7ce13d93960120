// Menge's scene: the walls and the agents. Menge ignores unknown attributes, so they carry the rest of a row.
#include <utility>

#include "src/write/export/quoting.hpp"
#include "src/write/export/writers.hpp"
#include "src/write/menge/profiles.hpp"
#include "src/write/menge/simulation.hpp"

namespace strew::menge {
namespace {

/// Only a nav mesh keeps levels apart. Otherwise a k-d tree is faster, and survives an agent who is pushed off the
/// mesh.
void write_ground(exports::TextFile& file, const Simulation& simulation) {
  if (simulation.crowd->is_stacked) {
    file.print(R"(  <SpatialQuery type="nav_mesh" test_visibility="false" file_name="{0}"/>
  <ObstacleSet type="nav_mesh" file_name="{0}" class="1"/>
)",
               kNavFile);
  } else {
    file.append("  <SpatialQuery type=\"kd-tree\" test_visibility=\"false\"/>\n");
    file.append("  <ObstacleSet type=\"explicit\" class=\"1\">\n");
    const std::vector<Wall>& walls = simulation.network.walls;
    for (std::size_t i = 0; i < walls.size(); ++i) {
      if (i == 0 || walls[i - 1].next != i) file.append("    <Obstacle closed=\"1\">\n");
      file.print("      <Vertex {}/>\n", attributes_of(walls[i].from, "p_"));
      if (walls[i].next != i + 1) file.append("    </Obstacle>\n");
    }
    file.append("  </ObstacleSet>\n");
  }
  if (!simulation.crowd->mesh.nodes.empty())
    file.print("  <Elevation type=\"nav_mesh\" file_name=\"{}\"/>\n", kNavFile);
}

std::string generator_of(const Simulation& simulation, std::size_t node) {
  if (!simulation.crowd->is_stacked) return R"(type="explicit")";
  return fmt::format(R"(type="nav_mesh_explicit" file_name="{}" group_name="{}")", kNavFile,
                     simulation.network.groups[simulation.network.group_of[node]].name);
}

/// Agents keep the order of the rows, and neighbours in it share a group if they are alike.
void write_agents(exports::TextFile& file, const model::Scene& scene, const Simulation& simulation,
                  Profiles& profiles) {
  constexpr std::string_view kGroupEnd = "    </Generator>\n  </AgentGroup>\n";
  std::vector<const std::string*> names;
  names.reserve(simulation.agents.size());
  for (const Agent& agent : simulation.agents) names.push_back(&profiles.name_for(*agent.person));
  file.append(profiles.xml());
  std::string last;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Agent& agent = simulation.agents[i];
    const crowd::Person& person = *agent.person;
    const std::string group =
        fmt::format(R"(  <AgentGroup layer="{}" surface="{}"{}>
    <ProfileSelector type="const" name="{}"/>
    <StateSelector type="const" name="{}"/>
    <Generator {} displace_dist="c" displace_value="0">
)",
                    exports::xml_text(scene.layers[person.row.layer].name),
                    exports::xml_text(simulation.crowd->surfaces[static_cast<std::size_t>(person.row.surface)].name),
                    person.scene ? fmt::format(R"( scene="{}")", *person.scene) : "", *names[i], agent.start.name(),
                    generator_of(simulation, person.footing.node));
    if (std::exchange(last, group) != group) file.print("{}{}", i == 0 ? "" : kGroupEnd, group);
    file.print(R"(      <Agent {} id="{}" yaw="{}"{})", attributes_of(person.footing.at, "p_"), +person.row.id,
               static_cast<float>(agent.yaw), simulation.ending(person));
  }
  if (!names.empty()) file.append(kGroupEnd);
}

}  // namespace
}  // namespace strew::menge

namespace strew::exports {

void write_menge_scene(const Source& source, const std::filesystem::path& path) {
  const menge::Simulation& simulation = menge::simulation_of(source);
  const crowd::Frame& frame = simulation.crowd->frame;
  TextFile file(path);
  file.append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  file.print("<Experiment version=\"2.0\" origin=\"{} {} {}\" metres_per_unit=\"{}\">\n", frame.origin.x,
             frame.origin.y, frame.origin.z, frame.metres);
  file.append("  <Common time_step=\"0.1\"/>\n");
  menge::write_ground(file, simulation);
  menge::Profiles profiles(*source.scene, *simulation.crowd);
  menge::write_agents(file, *source.scene, simulation, profiles);
  profiles.warn(source.workspace->warnings);
  file.append("</Experiment>\n");
  file.close();
}

}  // namespace strew::exports
