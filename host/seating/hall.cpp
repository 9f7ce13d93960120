#include "host/seating/hall.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/seating/weights.hpp"

namespace strew::seating {
namespace {

constexpr std::size_t kNeighbours = 8;

/// A length and the table that it leads to. The table breaks ties.
using Measure = std::pair<double, Index>;

struct Bounds {
  double x, y, width, height;
};

void add_stretches(const Table& table, Index index, Hall& hall) {
  const Index seats = count_of(table.usable);
  Index start = 0;  // At a closed table, a blocked seat if there is one, so that no run is cut in two.
  while (table.closed && start < seats && table.usable[start]) ++start;
  Site& site = hall.sites[index];
  bool in_run = false;
  for (Index i = 0; i < seats; ++i) {
    const Index seat = (start + i) % seats;
    if (table.usable[seat] && !in_run) {
      site.stretches.push_back(count_of(hall.stretches));
      hall.stretches.push_back({index, seat, 0});
    }
    in_run = table.usable[seat];
    if (!in_run) continue;
    site.longest = std::max(site.longest, ++hall.stretches.back().length);
    ++hall.seats;
  }
  hall.longest = std::max(hall.longest, site.longest);
}

Bounds bounds_of(std::span<const Table> tables) {
  const auto [west, east] = std::ranges::minmax_element(tables, {}, &Table::x);
  const auto [south, north] = std::ranges::minmax_element(tables, {}, &Table::y);
  return {west->x, south->y, east->x - west->x, north->y - south->y};
}

/// Sweeps outwards from each table along the hall's longer side, until no nearer table can follow.
void find_neighbours(std::span<const Table> tables, bool along_x, Hall& hall) {
  std::vector<Measure> sweep(tables.size());
  for (Index t = 0; t < tables.size(); ++t) sweep[t] = {along_x ? tables[t].x : tables[t].y, t};
  std::ranges::sort(sweep);
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    const Table& here = tables[sweep[i].second];
    std::vector<Measure> nearest;  // By squared distance.
    const auto visit = [&](const Measure& other) {
      const double gap = other.first - sweep[i].first;
      if (nearest.size() == kNeighbours && gap * gap >= nearest.back().first) return false;
      const double dx = tables[other.second].x - here.x;
      const double dy = tables[other.second].y - here.y;
      const Measure found{dx * dx + dy * dy, other.second};
      nearest.insert(std::ranges::upper_bound(nearest, found), found);
      if (nearest.size() > kNeighbours) nearest.pop_back();
      return true;
    };
    bool up = true;
    bool down = true;
    for (std::size_t step = 1; up || down; ++step) {
      up = up && i + step < sweep.size() && visit(sweep[i + step]);
      down = down && step <= i && visit(sweep[i - step]);
    }
    for (const Measure& found : nearest) hall.sites[sweep[i].second].neighbours.push_back(found.second);
  }
}

/// The median step, along x or y, from a table to the nearest one that stands elsewhere; 0 if none does.
double pitch_of(std::span<const Table> tables, const Hall& hall) {
  std::vector<double> steps;
  for (Index t = 0; t < tables.size(); ++t) {
    for (const Index other : hall.sites[t].neighbours) {
      const double step = std::max(std::abs(tables[other].x - tables[t].x), std::abs(tables[other].y - tables[t].y));
      if (step == 0) continue;
      steps.push_back(step);
      break;
    }
  }
  std::ranges::sort(steps);
  return steps.empty() ? 0 : steps[steps.size() / 2];
}

void set_places(std::span<const Table> tables, const Bounds& bounds, Hall& hall) {
  constexpr double kMaxPlaceTimesTables = 1 << 30;  // Keeps a `Spread`'s squares within 63 bits.
  const double finest = std::max(bounds.width, bounds.height) / kMaxPlaceTimesTables * count_of(tables);
  const double unit = std::max(pitch_of(tables, hall) / kPitchWeight, finest);
  if (unit == 0) return;
  for (Index t = 0; t < tables.size(); ++t) {
    hall.sites[t].x = std::llround((tables[t].x - bounds.x) / unit);
    hall.sites[t].y = std::llround((tables[t].y - bounds.y) / unit);
  }
}

}  // namespace

Hall hall_of(std::span<const Table> tables) {
  Hall hall;
  if (tables.empty()) return hall;
  hall.sites.resize(tables.size());
  for (Index t = 0; t < tables.size(); ++t) add_stretches(tables[t], t, hall);
  const Bounds bounds = bounds_of(tables);
  find_neighbours(tables, bounds.width >= bounds.height, hall);
  set_places(tables, bounds, hall);
  return hall;
}

}  // namespace strew::seating
