#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "host/base/csv_text.hpp"
#include "host/compile/seats.hpp"
#include "host/seating/usher.hpp"
#include "src/files/loose_names.hpp"
#include "src/files/words.hpp"
#include "src/read/scene/guest_entries.hpp"
#include "src/read/scene/lists.hpp"

namespace strew::scene {
namespace {

constexpr std::size_t kMaxGuestAssets = 1024;

/// The ids of the guests' rows: their own, if all are small whole numbers that differ. Else their places in the file.
std::vector<std::uint64_t> row_ids(const std::vector<GuestEntry>& entries) {
  std::vector<std::uint64_t> ids(entries.size());
  std::ranges::transform(entries, ids.begin(),
                         [](const GuestEntry& entry) { return files::parse_whole_number(entry.id).value_or(~0ULL); });
  const std::set<std::uint64_t> distinct(ids.begin(), ids.end());
  if (distinct.size() < ids.size() || (!ids.empty() && *distinct.rbegin() >> 31 > 0))
    std::iota(ids.begin(), ids.end(), 0U);
  return ids;
}

std::int32_t number_of(const std::string& name, std::map<std::string, std::int32_t>& known) {
  return name.empty() ? -1 : known.try_emplace(name, known.size()).first->second;
}

files::LooseNames names_of_guests(const std::vector<GuestEntry>& entries) {
  files::LooseNames names;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (const std::size_t first = names.add(entries[i].id, i); first != i)
      throw InputError(entries[i].where,
                       fmt::format("repeats the guest id '{}' of line {}", entries[i].id, entries[first].where.line));
  }
  return names;
}

/// The places in the file of those whom a guest avoids. Commas separate them too, where no id has that text.
std::vector<std::size_t> avoided_by(const GuestEntry& entry, const files::LooseNames& guests) {
  std::vector<std::size_t> avoided;
  for (const std::string_view padded : files::split(entry.avoid, ';')) {
    const std::string_view name = without_formula_guard(files::without_padding(padded));
    if (name.empty()) continue;
    if (const std::optional<std::size_t> other = guests.find(name)) {
      if (name.ends_with(",0") && files::without_zero_decimals(name) != name && guests.find("0"))
        throw InputError(entry.where,
                         fmt::format("avoids '{}', which may be one id or two; separate ids with ';'", name));
      avoided.push_back(*other);
      continue;
    }
    for (const std::string_view part : files::split(name, ',')) {
      if (const std::optional<std::size_t> other = guests.find(part)) {
        avoided.push_back(*other);
      } else if (!files::stands_for_no_value(name)) {
        throw InputError(entry.where, fmt::format("avoids '{}', who is not on the list", name));
      }
    }
  }
  return avoided;
}

std::int32_t seat_number_of(const GuestEntry& entry) {
  if (entry.seat.empty() || files::stands_for_no_value(entry.seat)) return -1;
  const std::optional<std::uint64_t> number = files::parse_whole_number(entry.seat);
  if (number && *number <= std::numeric_limits<std::int32_t>::max()) return static_cast<std::int32_t>(*number);
  throw InputError(entry.where, fmt::format("pins to the seat '{:.60}'; give a seat's number, from 0", entry.seat));
}

/// The assets that a list names.
class GuestAssets {
 public:
  explicit GuestAssets(const model::Scene& scene) : scene_(&scene) {
    for (std::size_t i = 0; i < scene.assets.size(); ++i) names_.add(scene.assets[i].name, i);
  }

  std::int32_t look_up(const GuestEntry& entry) {
    if (entry.asset.empty()) return -1;
    const std::optional<std::size_t> asset = names_.find(entry.asset);
    if (!asset && files::stands_for_no_value(entry.asset)) return -1;
    if (!asset)
      throw InputError(entry.where, files::describe_unknown("asset", entry.asset, files::names_of(scene_->assets)));
    used_.insert(*asset);
    if (used_.size() > kMaxGuestAssets)
      throw InputError(entry.where, fmt::format("names more than the limit of {} different assets", kMaxGuestAssets));
    return static_cast<std::int32_t>(*asset);
  }

  void add_to(std::vector<model::Weight>& mix) const {
    for (const std::size_t asset : used_) {
      if (std::ranges::count(mix, asset, &model::Weight::asset) == 0) mix.push_back({asset, 0});
    }
  }

 private:
  const model::Scene* scene_;
  files::LooseNames names_;
  std::set<std::size_t> used_;
};

class Tables {
 public:
  Tables(const model::Scene& scene, std::span<const std::size_t> layers) : scene_(&scene), layers_(layers) {
    for (const std::size_t parent : layers) {
      const model::Layer& tables = scene.layers[parent];
      for (std::size_t id = 0; id < tables.points().size(); ++id) {
        const std::string* name = tables.extras().name_of(id);
        if (name != nullptr && names_.add(*name, named_.size()) == named_.size()) named_.push_back({parent, id});
      }
      const double scale = tables.max_scale();
      for (const model::Weight& used : tables.assets)
        largest_[parent] = std::max(largest_[parent], seat_count(used.asset, scale));
    }
  }

  /// The most seats at one.
  std::size_t largest() const {
    std::size_t max = 0;
    for (const auto& [layer, seats] : largest_) max = std::max(max, seats);
    return max;
  }

  /// The most seats that any seed gives the table.
  std::size_t max_seats_at(model::TableName table) const {
    const model::Layer& tables = scene_->layers[table.layer];
    const std::int32_t asset = table.id < tables.points().size() ? tables.points()[table.id].asset : -1;
    return asset < 0 ? largest_.at(table.layer) : seat_count(static_cast<std::size_t>(asset), tables.max_scale());
  }

  /// The table, if there is just one.
  std::optional<model::TableName> only() const {
    const bool is_alone = layers_.size() == 1 && ids_of(scene_->layers[layers_[0]]) == 1;
    return is_alone ? std::optional(model::TableName{layers_[0], 0}) : std::nullopt;
  }

  /// Finds a table by its name, its id, or `layer/id`, and last by a name that is spelled a little otherwise. Nothing
  /// for an empty cell.
  std::optional<model::TableName> look_up(const std::string& field, const Location& where, const files::Warn& warn) {
    if (field.empty()) return std::nullopt;
    for (const std::string& name : {field, files::without_zero_decimals(field)}) {
      if (const std::optional<std::size_t> found = names_.find_as_spelled(name)) return named_[*found];
    }
    const std::string text(without_formula_guard(field));
    const std::optional<std::size_t> alike = names_.find(field);
    if (const std::optional<model::TableName> table = with_id(field)) {
      if (alike && named_[*alike] != *table && !std::exchange(has_doubted_, true)) {
        warn(where, fmt::format("the table '{}' is read as an id, from 0; for the table named '{}', spell it so", text,
                                *scene_->layers[named_[*alike].layer].extras().name_of(named_[*alike].id)));
      }
      return table;
    }
    if (alike) return named_[*alike];
    if (files::stands_for_no_value(field)) return std::nullopt;
    throw InputError(
        where, fmt::format(
                   "pins to the unknown table '{}'; give a table's id, from 0, `layer/id`, or its name in a point list",
                   text));
  }

 private:
  /// Among several layers, a bare id is the first layer's.
  std::optional<model::TableName> with_id(const std::string& field) const {
    const std::string text(without_formula_guard(field));
    for (const std::size_t parent : layers_) {
      const model::Layer& tables = scene_->layers[parent];
      const std::string& spelled = field.starts_with(tables.name + "/") ? field : text;
      const bool prefixed = spelled.starts_with(tables.name + "/");
      const std::optional<std::uint64_t> id = files::parse_whole_number(
          files::without_zero_decimals(prefixed ? spelled.substr(tables.name.size() + 1) : text));
      if (id && *id < ids_of(tables) && (prefixed || parent == layers_[0])) return model::TableName{parent, *id};
    }
    return std::nullopt;
  }

  static std::uint64_t ids_of(const model::Layer& tables) {
    if (const auto* listed = tables.request_as<model::ListedRequest>()) return listed->points.size();
    if (const auto* grid = tables.request_as<model::GridRequest>()) return grid->size();
    const auto* counted = tables.request_as<model::CountRequest>();
    return counted != nullptr ? counted->count.max * tables.areas.size() : ~0ULL;
  }

  std::size_t seat_count(std::size_t asset, double scale) const {
    return rules::chair_count(compile::seats_of(scene_->assets[asset]), scale);
  }

  const model::Scene* scene_;
  std::span<const std::size_t> layers_;
  files::LooseNames names_;
  std::vector<model::TableName> named_;         // By the numbers of `names_`.
  std::map<std::size_t, std::size_t> largest_;  // By layer.
  bool has_doubted_ = false;
};

/// `coming` are the guests' entries.
void check_links(const std::vector<model::Guest>& guests, const std::vector<const GuestEntry*>& coming,
                 std::size_t largest_table) {
  std::map<std::int32_t, std::size_t> sizes;
  std::map<std::int32_t, const model::Guest*> pinned;
  for (const model::Guest& guest : guests) ++sizes[guest.link];
  for (std::size_t i = 0; i < guests.size(); ++i) {
    const model::Guest& guest = guests[i];
    const auto fail = [&](const std::string& cause) {
      throw InputError(coming[i]->where, fmt::format("the link '{}' {}", coming[i]->link, cause));
    };
    if (guest.link < 0) continue;
    if (sizes[guest.link] > largest_table)
      fail(fmt::format("has {} guests, and the largest table seats {}", sizes[guest.link], largest_table));
    if (sizes[guest.link] > seating::kMaxRun && (guest.seat >= 0 || guest.asset >= 0))
      fail(fmt::format("has {} guests, and the limit is {} where one has a seat or an asset", sizes[guest.link],
                       seating::kMaxRun));
    for (const std::uint32_t other : guest.avoids) {
      if (guests[other].link == guest.link)
        fail(fmt::format("holds '{}', who avoids '{}' of the same link", guest.name, guests[other].name));
    }
    if (guest.pinned && pinned.try_emplace(guest.link, &guest).first->second->pin != guest.pin)
      fail("is pinned to two tables");
  }
}

/// Gives each guest who has a seat and no table their link's table, or the only one, and checks the seats.
void settle_seat_pins(std::vector<model::Guest>& guests, const std::vector<const GuestEntry*>& coming,
                      const Tables& tables) {
  std::map<std::int32_t, model::TableName> of_link;
  for (const model::Guest& guest : guests) {
    if (guest.link >= 0 && guest.pinned) of_link[guest.link] = guest.pin;
  }
  std::map<std::pair<model::TableName, std::int32_t>, const GuestEntry*> holders;
  for (std::size_t i = 0; i < guests.size(); ++i) {
    model::Guest& guest = guests[i];
    if (guest.seat < 0) continue;
    const auto fault = [&](const std::string& cause) {
      return InputError(coming[i]->where, fmt::format("pins '{}' to seat {}, {}", guest.name, guest.seat, cause));
    };
    if (!guest.pinned) {
      const std::optional<model::TableName> table = of_link.contains(guest.link) ? of_link[guest.link] : tables.only();
      if (!table) throw fault("but to no table");
      guest.pinned = true;
      guest.pin = *table;
    }
    if (const std::size_t count = tables.max_seats_at(guest.pin); std::cmp_greater_equal(guest.seat, count))
      throw fault(fmt::format("but their table has at most {} seats, which are numbered from 0", count));
    if (const auto [first, is_free] = holders.try_emplace({guest.pin, guest.seat}, coming[i]); !is_free)
      throw fault(fmt::format("which '{}' of line {} has", first->second->id, first->second->where.line));
  }
}

}  // namespace

model::GuestList read_guests(const Value& occupants, const Reading& reading, std::span<const std::size_t> table_layers,
                             std::vector<model::Weight>& mix) {
  model::GuestList list;
  const std::vector<GuestEntry> entries = read_guest_entries(occupants, reading, list.extras);
  const files::LooseNames by_name = names_of_guests(entries);
  const std::vector<std::uint64_t> ids = row_ids(entries);
  const auto id_of = [&](const GuestEntry* entry) { return ids[static_cast<std::size_t>(entry - entries.data())]; };
  std::vector<const GuestEntry*> coming;
  for (const GuestEntry& entry : entries) {
    if (!entry.declined) coming.push_back(&entry);
  }
  std::ranges::sort(coming, {}, id_of);

  Tables tables(*reading.scene, table_layers);
  GuestAssets assets(*reading.scene);
  std::map<std::string, std::int32_t> groups;
  std::map<std::string, std::int32_t> links;
  for (const GuestEntry* entry : coming) {
    const std::optional<model::TableName> pin = tables.look_up(entry->table, entry->where, reading.warn());
    model::Guest& guest = list.guests.emplace_back(model::Guest{entry->id,
                                                                id_of(entry),
                                                                number_of(entry->group, groups),
                                                                number_of(entry->link, links),
                                                                {},
                                                                pin.has_value(),
                                                                pin.value_or(model::TableName()),
                                                                seat_number_of(*entry),
                                                                assets.look_up(*entry)});
    for (const std::size_t avoided : avoided_by(*entry, by_name)) {
      const GuestEntry* other = &entries[avoided];
      if (other == entry) throw InputError(entry->where, fmt::format("has '{}' avoid themselves", entry->id));
      if (!other->declined)
        guest.avoids.push_back(
            static_cast<std::uint32_t>(std::ranges::lower_bound(coming, id_of(other), {}, id_of) - coming.begin()));
    }
    list.extras.rows.push_back(entry->extras);
  }
  check_links(list.guests, coming, tables.largest());
  settle_seat_pins(list.guests, coming, tables);
  assets.add_to(mix);
  return list;
}

}  // namespace strew::scene
