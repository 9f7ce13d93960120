// What Menge's three files have in common.
#pragma once

#include "src/write/export/text_file.hpp"
#include "src/write/menge/network.hpp"

namespace strew::menge {

constexpr std::string_view kNavFile = "placements.nav";

/// Menge has no setting for a heading: an agent is loaded facing the way that its first state sends it. So each starts
/// in a state that only does that, and leaves it before the first step.
struct Start {
  std::int64_t centidegrees = 0;
  std::size_t goal = kNone;

  auto operator<=>(const Start&) const = default;
  std::string name() const {
    return fmt::format("face_{}{}", centidegrees, goal == kNone ? "" : fmt::format("_then_{}", goal));
  }
};

struct Agent {
  const crowd::Person* person = nullptr;
  double yaw = 0;
  Start start;
};

struct Simulation {
  const crowd::Crowd* crowd;
  Network network;
  std::vector<Agent> agents;
  std::map<std::size_t, double> used_goals;  // With the largest radius among those who walk there.
  std::vector<std::string> column_names;     // As XML attributes.

  /// Ends an element with a row's further columns, which Menge ignores unless it knows them.
  std::string ending(const crowd::Member& member) const;

  /// True if another floor lies over the goal.
  bool is_covered(std::size_t goal) const;
};

/// Made once for all the files of an export, whose warnings it adds to.
const Simulation& simulation_of(const exports::Source& source);

/// Two coordinates, with the digits that a float needs.
inline std::string attributes_of(Point point, std::string_view prefix) {
  return fmt::format(R"({0}x="{1}" {0}y="{2}")", prefix, static_cast<float>(point.x) + 0,
                     static_cast<float>(point.y) + 0);
}

}  // namespace strew::menge
