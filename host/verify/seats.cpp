#include "host/verify/seats.hpp"

#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "host/model/solids.hpp"

namespace strew::verify {
namespace {

using model::SeatStyle;

std::int64_t fitting(double length, double pitch) {
  return static_cast<std::int64_t>(std::floor(std::min(length / pitch * 1.0000002, 1e5)));
}

/// Which of `count` equal parts has its middle at this share of the whole, to within `give` of it.
std::optional<std::int64_t> part_at(double share, std::int64_t count, double give) {
  const double index = std::round(share * static_cast<double>(count) - 0.5);
  if (index < 0 || index >= static_cast<double>(count) ||
      std::abs((index + 0.5) / static_cast<double>(count) - share) > give)
    return std::nullopt;
  return static_cast<std::int64_t>(index);
}

std::optional<SeatPlace> seat_on_arc(const model::Asset& table, double scale, Point local, double give) {
  const bool ring = table.seats.style == SeatStyle::kRound;
  const double arc = (ring ? 2 : 1) * std::numbers::pi;
  const std::int64_t count =
      table.seats.count < 0 ? fitting(arc * table.table.radius * scale, table.seats.pitch) : table.seats.count;
  if (count == 0 || std::abs(length(local) - table.table.radius - table.seats.depth / 2) > give) return std::nullopt;
  const double angle = std::atan2(local.y, local.x);
  const double share = ring ? std::fmod(angle / arc + 1 + 0.5 / static_cast<double>(count), 1) : angle / arc;
  const std::optional<std::int64_t> index = part_at(share, count, give / length(local));
  return index ? std::optional(SeatPlace{*index, count, ring, angle * 180 / std::numbers::pi + 180}) : std::nullopt;
}

/// A table with corners, at scale 1. Its sides go anticlockwise from -y, and one that takes no seats has no length.
struct TableSides {
  Point half;
  std::array<double, 4> lengths;
  std::array<std::int64_t, 4> counts;
};

TableSides sides_of_table(const model::Asset& table, double scale) {
  const bool ring = table.seats.style == SeatStyle::kRect;
  const Point half{std::abs(table.table.corners[0].x), std::abs(table.table.corners[0].y)};
  const std::array<double, 4> lengths{ring ? 2 * half.x : 0, ring ? 2 * half.y : 0, 2 * half.x, ring ? 2 * half.y : 0};
  std::array<std::int64_t, 4> counts{};
  for (std::size_t side = 0; side < 4 && table.seats.count < 0; ++side)
    counts.at(side) = fitting(lengths.at(side) * scale, table.seats.pitch);
  for (std::int64_t i = 0; i < std::min<std::int64_t>(table.seats.count, model::kMaxSeats); ++i) {
    const auto room = [&](std::size_t side) {
      return lengths.at(side) * scale / static_cast<double>(counts.at(side) + 1);
    };
    std::size_t best = 0;
    for (const std::size_t side : {2U, 1U, 3U}) best = room(side) > room(best) ? side : best;
    ++counts.at(best);
  }
  return {half, lengths, counts};
}

std::optional<SeatPlace> seat_on_sides(const model::Asset& table, double scale, Point local, double give) {
  if (table.table.corners.empty()) return std::nullopt;
  const auto [half, lengths, counts] = sides_of_table(table, scale);
  SeatPlace seat{0, std::reduce(counts.begin(), counts.end()), table.seats.style == SeatStyle::kRect, 90};
  for (std::size_t side = 0; side < 4; seat.index += counts.at(side++), seat.yaw += 90, local = {local.y, -local.x}) {
    if (counts.at(side) == 0 || std::abs(local.y + (side % 2 == 0 ? half.y : half.x) + table.seats.depth / 2) > give)
      continue;
    if (const auto index = part_at(local.x / lengths.at(side) + 0.5, counts.at(side), give / lengths.at(side))) {
      seat.index += *index;
      return seat;
    }
  }
  return std::nullopt;
}

/// Where a seat of a table is, of so many.
Point place_of_seat(const World& world, const Placed& table, std::int64_t index, std::int64_t count) {
  const model::Asset& asset = world.scene->assets[static_cast<std::size_t>(table.row->asset)];
  const auto scale = static_cast<double>(table.row->scale);
  const double yaw = yaw_of(attitude_of(*world.scene, *table.row));
  const auto middle_of_part = [](std::int64_t part, std::int64_t parts) {
    return (static_cast<double>(part) + 0.5) / static_cast<double>(parts);
  };
  if (asset.seats.style == SeatStyle::kRound || asset.seats.style == SeatStyle::kSemi) {
    const double share = middle_of_part(index, count);
    const double angle = asset.seats.style == SeatStyle::kSemi ? 180 * share : 360 * (share - middle_of_part(0, count));
    return table.footprint.at +
           model::direction_at(yaw + angle) * (scale * (asset.table.radius + asset.seats.depth / 2));
  }
  const TableSides sides = sides_of_table(asset, scale);
  std::size_t side = 0;
  while (index >= sides.counts.at(side)) index -= sides.counts.at(side++);
  const Point along = model::direction_at(yaw + 90 * static_cast<double>(side));
  const double from_middle = (middle_of_part(index, sides.counts.at(side)) - 0.5) * sides.lengths.at(side);
  const double out = (side % 2 == 0 ? sides.half.y : sides.half.x) + asset.seats.depth / 2;
  return table.footprint.at + (along * from_middle - model::left_of(along) * out) * scale;
}

/// True if `wide` has an asset of their own, which may leave no room for `other` at the point.
bool covers_seat(const World& world, const Placed& wide, const Placed& other, Point seat) {
  const model::Layer& layer = world.layer_of(wide);
  const auto own_asset = [&](const Placed& guest) {
    return std::ranges::lower_bound(layer.guests(), +guest.row->id, {}, &model::Guest::id)->asset;
  };
  double reach = 0;
  for (const model::Weight& used : layer.assets) {
    if (own_asset(other) >= 0 ? std::cmp_not_equal(used.asset, own_asset(other)) : used.weight == 0) continue;
    const model::Bulk bulk = model::bulk_of(layer, world.scene->assets[used.asset]);
    reach = std::max(reach, bulk.reach + (layer.may_tilt() ? std::max(-bulk.z.min, bulk.z.max) : 0));
  }
  const double room = reach * layer.max_scale() + std::max(layer.spacing.distance, world.scene->gap);
  return own_asset(wide) >= 0 && closer_than(Footprint{.at = seat}, wide.footprint, room + world.skin);
}

/// The seats that have someone on them, by table and number.
using TakenSeats = std::set<std::pair<const Placed*, std::int64_t>>;

/// Between two neighbours there may be empty seats that the own asset of either covers.
bool sit_side_by_side(const World& world, const std::vector<const Placed*>& link, const TakenSeats& taken) {
  std::map<std::int64_t, const Placed*> by_seat;
  SeatPlace any;
  for (const Placed* guest : link) {
    if (guest == nullptr || guest->parent == nullptr || guest->parent != link[0]->parent) return false;
    const std::optional<SeatPlace> seat = seat_at(world, *guest->parent, guest->footprint.at);
    if (!seat) return false;
    by_seat[seat->index] = guest;
    any = *seat;
  }
  const auto ends_a_row = [&](const std::pair<const std::int64_t, const Placed*>& one) {
    const auto later = by_seat.upper_bound(one.first);
    if (later == by_seat.end() && !any.ring) return true;
    const auto& [end, next] = later == by_seat.end() ? *by_seat.begin() : *later;
    for (std::int64_t gap = (one.first + 1) % any.count; gap != end; gap = (gap + 1) % any.count) {
      const Point seat = place_of_seat(world, *next->parent, gap, any.count);
      if (taken.contains({next->parent, gap}) ||
          !(covers_seat(world, *one.second, *next, seat) || covers_seat(world, *next, *one.second, seat)))
        return true;
    }
    return false;
  };
  return std::ranges::count_if(by_seat, ends_a_row) <= 1;
}

/// A guest with no asset of their own has none that only the list names.
bool has_their_asset(const model::Layer& layer, const model::Guest& guest, std::int32_t asset) {
  return guest.asset >= 0 ? asset == guest.asset : std::ranges::none_of(layer.assets, [&](const model::Weight& used) {
    return used.weight == 0 && std::cmp_equal(used.asset, asset);
  });
}

/// True if some of the link, or its table, may be outside the window, and the rest name one table.
bool may_be_cut_off(const World& world, const std::vector<const Placed*>& link, const Placed& first) {
  const auto is_cut_off = [&](const Placed* guest) {
    return guest != nullptr ? guest->is_orphan
                            : world.may_lie_outside(first.row->layer, first.footprint.at,
                                                    2 * world.extents[first.row->layer].tether);
  };
  return std::ranges::any_of(link, is_cut_off) && std::ranges::all_of(link, [&](const Placed* guest) {
           return guest == nullptr || guest->row->parent == first.row->parent;
         });
}

/// `link` is null for each guest who has no seat.
void check_link(const World& world, const std::vector<const Placed*>& link, const TakenSeats& taken,
                Findings& findings) {
  const auto first = std::ranges::find_if(link, [](const Placed* member) { return member != nullptr; });
  if (first == link.end() || !world.is_checked(*(*first)->row) || sit_side_by_side(world, link, taken)) return;
  if (may_be_cut_off(world, link, **first)) {
    findings.waive(Waiver::kLink);
  } else {
    world.report(findings, "seating", *(*first)->row, [] { return "is not side by side with all of their link"; });
  }
}

/// The guest's table. A table outside the window is known only by its id, and by its layer if that has to be the only
/// one.
std::optional<model::TableName> table_of(const World& world, const Placed* guest) {
  if (guest == nullptr) return std::nullopt;
  if (guest->parent != nullptr) return model::TableName{guest->parent->row->layer, guest->parent->row->id};
  const std::span<const std::size_t> layers = world.layer_of(*guest).parents();
  if (!guest->is_orphan || layers.size() > 1) return std::nullopt;
  return model::TableName{layers[0], static_cast<std::uint64_t>(guest->row->parent)};
}

}  // namespace

std::optional<SeatPlace> seat_at(const World& world, const Placed& table, Point point) {
  if (table.row->asset < 0) return std::nullopt;
  const model::Asset& asset = world.scene->assets[static_cast<std::size_t>(table.row->asset)];
  const auto scale = static_cast<double>(table.row->scale);
  const double yaw = yaw_of(attitude_of(*world.scene, *table.row));
  const Point way = model::direction_at(yaw);
  const Point local = Point{dot(way, point - table.footprint.at), cross(way, point - table.footprint.at)} * (1 / scale);
  const double give = 2e-6 * asset.reach() + world.skin / (world.reading.foreign ? 1 : 1000) / scale;
  if (asset.seats.style == SeatStyle::kNone) return std::nullopt;
  const bool on_arc = asset.seats.style == SeatStyle::kRound || asset.seats.style == SeatStyle::kSemi;
  std::optional<SeatPlace> seat =
      on_arc ? seat_on_arc(asset, scale, local, give) : seat_on_sides(asset, scale, local, give);
  if (seat) seat->yaw += yaw;
  return seat;
}

void check_guests(const World& world, std::size_t layer, Findings& findings) {
  const std::span<const model::Guest> guests = world.scene->layers[layer].guests();
  if (!world.scene->layers[layer].has_guests() || world.reading.foreign) return;
  const auto report = [&](const Placed& guest, const char* what) {
    world.report(findings, "seating", *guest.row, [&] { return what; });
  };
  std::vector<const Placed*> seated(guests.size());
  TakenSeats taken;
  for (const Placed& object : world.layers[layer].objects) {
    const auto guest = std::ranges::lower_bound(guests, +object.row->id, {}, &model::Guest::id);
    if (guest == guests.end() || guest->id != object.row->id) {
      report(object, "is not on the guest list");
      continue;
    }
    seated[static_cast<std::size_t>(guest - guests.begin())] = &object;
    if (!has_their_asset(world.scene->layers[layer], *guest, object.row->asset))
      report(object, "does not have the asset that the guest list gives them");
    const auto seat = object.parent != nullptr ? seat_at(world, *object.parent, object.footprint.at) : std::nullopt;
    if (!seat) continue;
    taken.emplace(object.parent, seat->index);
    if (guest->seat >= 0 && guest->seat != seat->index) report(object, "is not on the seat of their pin");
  }
  std::map<std::int32_t, std::vector<const Placed*>> links;
  for (std::size_t i = 0; i < guests.size(); ++i) {
    if (guests[i].link >= 0) links[guests[i].link].push_back(seated[i]);
    const std::optional<model::TableName> table = table_of(world, seated[i]);
    if (!table) continue;
    if (guests[i].pinned && guests[i].pin != *table) report(*seated[i], "is not at the table of their pin");
    if (std::ranges::any_of(guests[i].avoids,
                            [&](std::uint32_t other) { return table_of(world, seated[other]) == table; }))
      report(*seated[i], "is at a table with someone whom they avoid");
  }
  for (const auto& [link, members] : links) check_link(world, members, taken, findings);
}

}  // namespace strew::verify
