#include "host/seating/guests.hpp"

#include <map>

#include "host/compile/seats.hpp"
#include "host/compile/slots.hpp"
#include "host/seating/seat_bodies.hpp"
#include "host/seating/usher.hpp"

namespace strew::seating {
namespace {

/// By `WhyUnseated`.
constexpr std::array<std::string_view, 8> kWhyNot{
    "",
    "no seat is left",
    "no run of adjacent seats is left for their link",
    "every table with room has someone whom they avoid",
    "their table has no room, or was not placed",
    "their seat is blocked, has no room for their asset, or is not at their table",
    "their link cannot sit side by side at the seats that it is pinned to",
    "no free seat has room for their asset, with those of their link"};

std::uint32_t first_slot_of(const rules::Slots& slots, std::uint32_t table) {
  return table > 0 ? slots.anchors[table - 1].end_slot : 0;
}

/// The last table has no seats: it stands for every table that is pinned to and was refused.
std::vector<Table> tables_of(const model::Scene& scene, const rules::Layer& layer,
                             const std::vector<const Placement*>& placed) {
  const rules::Slots& slots = layer.slots;
  std::vector<Table> tables(slots.anchors.size + 1);
  for (std::uint32_t i = 0; i < slots.anchors.size; ++i) {
    const rules::Body& body = slots.anchors[i].body;
    const rules::Vec<double> at = rules::to_units<double>(body.at);
    const std::uint16_t footprint = rules::asset_footprint_of(layer.footprints, body.footprint);
    tables[i] = {at.x, at.y, {}, footprint > 0 && compile::chairs_close_the_ring(scene.assets[footprint - 1])};
    for (std::uint32_t slot = first_slot_of(slots, i); slot < slots.anchors[i].end_slot; ++slot)
      tables[i].usable.push_back(placed[slot] != nullptr);
  }
  if (tables.size() > 1) tables.back() = {tables[0].x, tables[0].y, {}};
  return tables;
}

}  // namespace

void seat_guests(const model::Scene& scene, std::size_t index, compile::LayerPlan& plan, Outcome& outcome,
                 std::vector<GuestSeat>& seating) {
  const model::Layer& layer = scene.layers[index];
  rules::Slots& slots = plan.rules.slots;
  std::vector<const Placement*> placed(slots.count);
  for (const Placement& placement : outcome.placements.span()) placed[placement.slot] = &placement;
  const auto name_of = [&](std::uint32_t table) {
    return model::TableName{slots.anchors[table].layer, slots.anchors[table].id};
  };
  std::map<model::TableName, int> named;
  for (std::uint32_t i = 0; i < slots.anchors.size; ++i) named[name_of(i)] = static_cast<int>(i);

  std::vector<Guest> guests;
  std::vector<std::int32_t> assets{-1};  // By kind.
  for (const model::Guest& guest : layer.guests()) {
    const auto pinned = named.find(guest.pin);
    const int pin = pinned == named.end() ? static_cast<int>(slots.anchors.size) : pinned->second;
    const auto kind = static_cast<Index>(std::ranges::find(assets, guest.asset) - assets.begin());
    if (kind == assets.size()) assets.push_back(guest.asset);
    guests.push_back({guest.group, guest.link, guest.avoids, guest.pinned ? pin : -1, guest.seat, kind});
  }
  SeatBodies bodies(plan, placed, assets);
  const std::vector<Seat> seats = usher(tables_of(scene, plan.rules, placed), guests, bodies, slots.key);

  std::vector<rules::Site> sites;
  std::vector<Placement> placements;
  outcome.refusals.clear();
  for (std::uint32_t i = 0; i < seats.size(); ++i) {
    const model::Guest& guest = layer.guests()[i];
    GuestSeat& entry =
        seating.emplace_back(GuestSeat{static_cast<std::uint16_t>(index), guest.name, guest.id, "", seats[i].seat,
                                       kWhyNot.at(static_cast<std::size_t>(seats[i].why_not))});
    rules::Site& site = sites.emplace_back(compile::nowhere());
    if (seats[i].table < 0) {
      const bool takes_first = guest.asset < 0 && !layer.assets.empty() && layer.assets[0].weight > 0;
      site.footprint = static_cast<std::uint16_t>(takes_first ? layer.assets[0].asset + 1 : to_index(guest.asset + 1));
      outcome.refusals.push_back({i, rules::Reason::kNoSeat});
    } else {
      const auto table = static_cast<std::uint32_t>(seats[i].table);
      const rules::Pose pose = bodies.pose_of({guests[i].kind, first_slot_of(slots, table) + to_index(seats[i].seat)});
      const rules::Candidate& drawn = pose.candidate;
      site = slots.sites[drawn.slot];
      site.yaw = drawn.yaw;
      site.scale = drawn.scale;
      site.footprint = rules::asset_footprint_of(plan.rules.footprints, drawn.footprint);
      placements.push_back({drawn.at, i, pose.draw});
      entry.table = scene.label_of(layer, name_of(table));
    }
    site.id = guest.id;
    site.given |= rules::Site::kScale | rules::Site::kFootprint;
  }
  slots.count = static_cast<std::uint32_t>(sites.size());
  slots.sites = plan.arena.keep(std::move(sites));
  slots.yaw = {};
  std::vector<rules::Species> species(plan.rules.mix.species.begin(), plan.rules.mix.species.end());
  for (rules::Species& one : species) one.yaw = {};
  plan.rules.mix.species = plan.arena.keep(std::move(species));
  slots.dealt = false;
  slots.tickets = {};
  plan.ids = compile::kPlainIds;
  outcome.placements = PageBuffer<Placement>(placements.size());
  std::ranges::copy(placements, outcome.placements.data());
}

}  // namespace strew::seating
