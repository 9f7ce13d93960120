#include "src/write/menge/simulation.hpp"

#include "host/model/footprint.hpp"
#include "src/files/words.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/menge/routes.hpp"

namespace strew::menge {
namespace {

void add_agents(const model::Scene& scene, Simulation& simulation, std::vector<std::string>& warnings) {
  const crowd::Crowd& crowd = *simulation.crowd;
  const std::vector<std::size_t> goals = choose_goals(crowd, simulation.network);
  crowd::Headcount off_ground;
  crowd::Headcount aimless;
  crowd::Headcount stranded;
  for (std::size_t i = 0; i < goals.size(); ++i) {
    const crowd::Person& person = crowd.people[i];
    if (person.footing.node == kNone) {
      off_ground.add(person);
      if (crowd.is_stacked) continue;  // Menge's search for neighbours by nav mesh would crash.
    } else if (crowd.destinations[crowd.destination_by_layer[person.row.layer]].is_nowhere()) {
      aimless.add(person);
    } else if (goals[i] != kNone) {
      double& radius = simulation.used_goals[goals[i]];
      radius = std::max(radius, person.radius);
    } else if (!person.has_arrived) {
      stranded.add(person);
    }
    const double yaw = model::yaw_of(model::attitude_of(scene, person.row));
    simulation.agents.push_back({&person, yaw, {std::llround(yaw * 100), goals[i]}});
  }
  const auto warn = [&](const crowd::Headcount& who, std::string_view what) {
    if (!who.empty()) warnings.push_back(fmt::format("in Menge, {} {}", who.text(scene), what));
  };
  warn(aimless, "have no goal, and stand still; give them `reach`, or add a layer named goals");
  warn(stranded, "stand still, since no way that they fit leads to a goal with room for them");
  warn(off_ground, fmt::format("{}, since they are in a prop or a wall, or on no floor that can be walked on",
                               crowd.is_stacked ? "are left out" : "stand still"));
}

void warn_of_limits(const Simulation& simulation, std::vector<std::string>& warnings) {
  constexpr double kMaxCoordinate = 16384;  // Beyond it floats step by 2 mm.
  if (simulation.agents.empty()) warnings.emplace_back("Menge will not load the export, since it has no people");
  if (simulation.crowd->is_stacked) {
    warnings.emplace_back(
        "Menge looks for an agent's neighbours on the top floor, so people under another floor do not avoid each "
        "other");
  }
  if (std::ranges::any_of(simulation.used_goals, [&](const auto& used) { return simulation.is_covered(used.first); }))
    warnings.emplace_back(
        "Menge judges arrival from above, so whoever passes over a goal on another floor stops there");
  if (std::ranges::any_of(simulation.agents, [](const Agent& agent) {
        const Point at = agent.person->footing.at;
        return std::max(std::abs(at.x), std::abs(at.y)) > kMaxCoordinate;
      }))
    warnings.emplace_back("some people are over 16 km from the origin, where Menge's numbers are coarser than 2 mm");
}

}  // namespace

std::string Simulation::ending(const crowd::Member& member) const {
  std::string text;
  for (std::size_t column = 0; column < member.cells.size(); ++column) {
    if (!member.cells[column].empty())
      text += fmt::format(R"( {}="{}")", column_names[column], exports::xml_text(member.cells[column]));
  }
  return text + "/>\n";
}

bool Simulation::is_covered(std::size_t goal) const {
  const crowd::Footing footing = crowd->goals[goal].footing;
  const auto height = [&](std::size_t node) { return crowd->mesh.plane_of(node).at(footing.at); };
  return std::ranges::any_of(crowd->mesh.other_floors_at(footing),
                             [&](std::size_t other) { return height(other) > height(footing.node); });
}

const Simulation& simulation_of(const exports::Source& source) {
  if (source.workspace->simulation == nullptr) {
    const crowd::Crowd& crowd = crowd::crowd_of(source);
    Simulation simulation{
        &crowd, Network(*source.scene, crowd), {}, {}, exports::identifiers(crowd.columns, {"p_x", "p_y", "xmlns"})};
    add_agents(*source.scene, simulation, source.workspace->warnings);
    warn_of_limits(simulation, source.workspace->warnings);
    source.workspace->simulation = std::make_shared<Simulation>(std::move(simulation));
  }
  return *source.workspace->simulation;
}

}  // namespace strew::menge
