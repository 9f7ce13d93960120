// Menge's behaviour: the goals, and the states that lead each agent to its own.
#include <numbers>
#include <set>

#include "src/files/words.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/writers.hpp"
#include "src/write/menge/routes.hpp"
#include "src/write/menge/simulation.hpp"

namespace strew::menge {
namespace {

/// With `capacity` as Menge can read it, or without.
crowd::Member as_read(const crowd::Crowd& crowd, const crowd::Goal& goal) {
  crowd::Member member = goal;
  const std::optional<std::uint64_t> capacity = capacity_of(crowd, goal);
  for (std::size_t column = 0; column < member.cells.size(); ++column) {
    if (crowd.columns[column] == "capacity") member.cells[column] = capacity ? std::to_string(*capacity) : "";
  }
  return member;
}

/// Writes a set for each surface of each layer, and one for outlines. Returns each goal's set.
std::vector<std::size_t> write_goals(exports::TextFile& file, const model::Scene& scene, const Simulation& simulation) {
  const crowd::Crowd& crowd = *simulation.crowd;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> sets;
  for (std::size_t i = 0; i < crowd.goals.size(); ++i) {
    const crowd::Goal& goal = crowd.goals[i];
    if (!goal.is_on_outline) {
      sets[{+goal.row.layer, static_cast<std::size_t>(goal.row.surface)}].push_back(i);
    } else if (simulation.used_goals.contains(i)) {
      sets[{kNone, kNone}].push_back(i);
    }
  }
  std::vector<std::size_t> set_of(crowd.goals.size());
  std::size_t number = 0;
  for (const auto& [key, goals] : sets) {
    file.print("  <GoalSet id=\"{}\"{}>\n", number,
               key.first == kNone
                   ? ""
                   : fmt::format(R"( layer="{}" surface="{}")", exports::xml_text(scene.layers[key.first].name),
                                 exports::xml_text(crowd.surfaces[key.second].name)));
    for (const std::size_t i : goals) {
      const crowd::Goal& goal = crowd.goals[i];
      set_of[i] = number;
      // Menge's ids are ints, which ours need not fit.
      file.print(R"(    <Goal type="point" id="{}" {}{}{})", i, attributes_of(goal.footing.at, ""),
                 goal.is_on_outline ? "" : fmt::format(R"( strew.id="{}")", +goal.row.id),
                 simulation.ending(as_read(crowd, goal)));
    }
    file.append("  </GoalSet>\n");
    ++number;
  }
  return set_of;
}

/// Menge removes no agent, so those who arrive shrink, or they would wall the goal in. They also stop heeding others,
/// unless floors are stacked: they might then leave the mesh, which is fatal there. They slow down so as to stop short
/// of the very point, since agents that coincide crash the k-d tree.
void write_walk(exports::TextFile& file, std::size_t goal, std::size_t set, double radius, bool is_stacked) {
  constexpr std::string_view kHeedless = R"(
    <Action type="set_property" property="neighbor_dist" dist="c" value="0" exit_reset="0"/>)";
  file.print(R"(  <State name="walk_{0}" final="0">
    <GoalSelector type="explicit" goal_set="{1}" goal="{0}" persistent="0"/>
    <VelComponent type="nav_mesh" heading_threshold="15" file_name="{2}"/>
  </State>
  <Transition from="walk_{0}" to="arrived_{0}">
    <Condition type="goal_reached" distance="{3:.3g}"/>
  </Transition>
  <State name="arrived_{0}" final="1">
    <Action type="set_property" property="r" dist="c" value="0.002" exit_reset="0"/>{4}
    <GoalSelector type="explicit" goal_set="{1}" goal="{0}" persistent="0"/>
    <VelComponent type="goal"/>
    <VelModifier type="scale" scale="0.7"/>
  </State>
)",
             goal, set, kNavFile, std::max(0.5, 3 * radius), is_stacked ? "" : kHeedless);
}

void write_start(exports::TextFile& file, const Start& start) {
  const double angle = static_cast<double>(start.centidegrees) * std::numbers::pi / 18000;
  file.print(R"(  <State name="{0}" final="0">
    <GoalSelector type="identity" persistent="0"/>
    <VelComponent type="const_dir" x="{1:.6f}" y="{2:.6f}"/>
  </State>
  <Transition from="{0}" to="{3}">
    <Condition type="auto"/>
  </Transition>
)",
             start.name(), std::cos(angle), std::sin(angle),
             start.goal == kNone ? "stand" : fmt::format("walk_{}", start.goal));
}

}  // namespace
}  // namespace strew::menge

namespace strew::exports {

void write_menge_behavior(const Source& source, const std::filesystem::path& path) {
  const menge::Simulation& simulation = menge::simulation_of(source);
  TextFile file(path);
  file.append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<BFSM>\n");
  const std::vector<std::size_t> sets = menge::write_goals(file, *source.scene, simulation);
  for (const auto& [goal, radius] : simulation.used_goals)
    menge::write_walk(file, goal, sets[goal], radius, simulation.crowd->is_stacked);
  file.append(R"(  <State name="stand" final="1">
    <GoalSelector type="identity" persistent="0"/>
    <VelComponent type="goal"/>
  </State>
)");
  std::set<menge::Start> starts;
  for (const menge::Agent& agent : simulation.agents) starts.insert(agent.start);
  for (const menge::Start& start : starts) menge::write_start(file, start);
  file.append("</BFSM>\n");
  file.close();
}

}  // namespace strew::exports
