#include "src/write/menge/routes.hpp"

#include <queue>

#include "src/files/words.hpp"

namespace strew::menge {
namespace {

/// A point on the way to a goal.
struct Waypoint {
  double distance = model::kUnlimited;
  std::size_t goal = kNone;
  Point at;
};

/// Dijkstra's algorithm from some goals, over the portals that a body fits.
class Distances {
 public:
  Distances(const crowd::Crowd& crowd, const Network& network, const std::vector<std::size_t>& goals, double width)
      : network_(&network), by_portal_(network.portals.size()) {
    using Entry = std::pair<double, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    const auto spread = [&](Waypoint from, std::size_t node) {
      for (const std::size_t i : network.portals_of[node]) {
        const Point at = network.portals[i].nearest_to(from.at);
        const double distance = from.distance + length(at - from.at);
        if (network.portals[i].room() < width || distance >= by_portal_[i].distance) continue;
        by_portal_[i] = {distance, from.goal, at};
        queue.emplace(distance, i);
      }
    };
    for (const std::size_t goal : goals) {
      const crowd::Footing footing = crowd.goals[goal].footing;
      spread(by_node_[footing.node].emplace_back(Waypoint{0, goal, footing.at}), footing.node);
    }
    while (!queue.empty()) {
      const auto [distance, i] = queue.top();
      queue.pop();
      if (distance > by_portal_[i].distance) continue;
      for (const std::size_t node : network.portals[i].nodes) spread(by_portal_[i], node);
    }
  }

  std::size_t nearest_to(crowd::Footing footing) const {
    Waypoint best;
    const auto offer = [&](const Waypoint& next) {
      const double distance = next.distance + length(next.at - footing.at);
      if (distance < best.distance) best = {distance, next.goal, footing.at};
    };
    if (const auto own = by_node_.find(footing.node); own != by_node_.end()) std::ranges::for_each(own->second, offer);
    for (const std::size_t i : network_->portals_of[footing.node]) offer(by_portal_[i]);
    return best.goal;
  }

 private:
  const Network* network_;
  std::vector<Waypoint> by_portal_;
  std::map<std::size_t, std::vector<Waypoint>> by_node_;
};

}  // namespace

std::optional<std::uint64_t> capacity_of(const crowd::Crowd& crowd, const crowd::Goal& goal) {
  const std::optional<std::uint64_t> capacity = files::parse_whole_number(crowd.cell(goal, "capacity"));
  return capacity ? std::optional(std::min<std::uint64_t>(*capacity, INT32_MAX)) : std::nullopt;
}

std::vector<std::size_t> choose_goals(const crowd::Crowd& crowd, const Network& network) {
  // People who fit the same portals share their distances.
  std::vector<double> rooms;
  rooms.reserve(network.portals.size());
  for (const Portal& portal : network.portals) rooms.push_back(portal.room());
  std::ranges::sort(rooms);
  std::map<std::pair<std::size_t, std::ptrdiff_t>, std::vector<std::size_t>> kinds;
  for (std::size_t i = 0; i < crowd.people.size(); ++i) {
    const crowd::Person& person = crowd.people[i];
    if (person.footing.node == kNone || person.has_arrived) continue;
    kinds[{crowd.destination_by_layer[person.row.layer],
           rooms.end() - std::ranges::lower_bound(rooms, 2 * person.radius)}]
        .push_back(i);
  }

  std::vector<std::uint64_t> places;
  places.reserve(crowd.goals.size());
  for (const crowd::Goal& goal : crowd.goals)
    places.push_back(goal.footing.node == kNone ? 0 : capacity_of(crowd, goal).value_or(UINT64_MAX));
  std::vector<std::size_t> chosen(crowd.people.size(), kNone);
  for (auto& [kind, waiting] : kinds) {
    std::vector<std::size_t> goals = crowd.goals_by_destination[kind.first];
    while (!waiting.empty()) {
      std::erase_if(goals, [&](std::size_t goal) { return places[goal] == 0; });
      const Distances distances(crowd, network, goals, 2 * crowd.people[waiting[0]].radius);
      std::vector<std::size_t> turned_away;
      for (const std::size_t i : waiting) {
        const std::size_t goal = distances.nearest_to(crowd.people[i].footing);
        if (goal == kNone) continue;
        if (places[goal] == 0) {
          turned_away.push_back(i);
          continue;
        }
        --places[goal];
        chosen[i] = goal;
      }
      waiting = std::move(turned_away);
    }
  }
  return chosen;
}

}  // namespace strew::menge
