#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "host/base/csv_text.hpp"
#include "host/compile/seats.hpp"
#include "src/files/csv_table.hpp"
#include "src/read/common/extras.hpp"
#include "src/read/scene/list_rows.hpp"
#include "src/read/scene/lists.hpp"

namespace strew::scene {
namespace {

constexpr std::uint64_t kMaxListBytes = 64 << 20;

struct Entry {
  Location where;
  std::string id;
  std::string group;
  std::string link;
  std::string avoid;
  std::string table;
  bool declined = false;
  std::vector<std::string> extras;
};

/// Without what people overlook when they mean the same: letter case, and how an accented letter is written.
std::string loosely(std::string_view label) {
  const std::string key = files::lower_case(label);
  std::string loose;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const auto lead = static_cast<std::uint8_t>(key[i]);
    const bool is_accent = lead == 0xCC;                    // U+0300 to U+033F, which join the letter before.
    const bool is_accented = lead >= 0xC3 && lead <= 0xC5;  // U+00C0 to U+017F.
    if (is_accent && !loose.empty()) loose.pop_back();
    loose += is_accent || is_accented ? '?' : key[i];
    if (is_accent || is_accented) ++i;
  }
  return loose;
}

void warn_of_look_alikes(const std::vector<Entry>& entries, std::string Entry::* label, std::string_view column,
                         const files::Warn& warn) {
  std::map<std::string, const Entry*> first_of;
  for (const Entry& entry : entries) {
    const Entry& first = *first_of.try_emplace(loosely(entry.*label), &entry).first->second;
    if (first.*label == entry.*label) continue;
    warn(entry.where, fmt::format("the {} '{}' differs from '{}' of line {} only in case or accents, but is another",
                                  column, entry.*label, first.*label, first.where.line));
    return;
  }
}

template <typename Table>
std::vector<Entry> entries_of(Table& table, const files::Warn& warn, model::Extras& extras) {
  static_cast<void>(table.column("id"));  // It throws if there is none.
  const ExtrasReader others(table, {"id", "table"}, extras);
  std::map<std::string_view, std::optional<std::size_t>> columns;
  for (const char* name : {"id", "group", "link", "avoid", "table", "status"}) columns[name] = table.find_column(name);
  const auto text = [&](std::string_view name) {
    const std::optional<std::size_t> column = columns.at(name);
    return column ? table.text(*column) : "";
  };
  const auto unguarded = [&](std::string_view name) { return std::string(without_formula_guard(text(name))); };
  const auto label = [&](std::string_view name) {
    return files::with_plain_signs(files::without_padding(unguarded(name)));
  };
  std::vector<Entry> entries;
  bool doubted = false;
  while (table.next_row()) {
    const std::string status = files::lower_case(label("status"));
    entries.push_back({table.where(), unguarded("id"), label("group"), label("link"), text("avoid"), text("table"),
                       status == "declined", others.row()});
    if (entries.back().id.empty()) throw InputError(table.where(), "has no `id`");
    if (status != "declined" && status.starts_with("decl") && !std::exchange(doubted, true))
      warn(table.where(), fmt::format("the status '{}' is not 'declined', so such guests are seated", text("status")));
  }
  warn_of_look_alikes(entries, &Entry::group, "group", warn);
  warn_of_look_alikes(entries, &Entry::link, "link", warn);
  return entries;
}

std::vector<Entry> read_entries(const Value& file, const Reading& reading, model::Extras& extras) {
  if (reading.given->lists.is_named_by(file.text())) {
    ListRows list(file, reading);
    return entries_of(list, reading.warn(), extras);
  }
  files::CsvTable table(file.path(), file.where(), {{"id"}, kMaxListBytes}, reading.warn());
  std::vector<Entry> entries = entries_of(table, reading.warn(), extras);
  reading.note_inputs({file.path().string()}, file.where());
  return entries;
}

/// The ids of the guests' rows: their own, if all are small whole numbers that differ. Else their places in the file.
std::vector<std::uint64_t> row_ids(const std::vector<Entry>& entries) {
  std::vector<std::uint64_t> ids(entries.size());
  std::ranges::transform(entries, ids.begin(),
                         [](const Entry& entry) { return files::parse_whole_number(entry.id).value_or(~0ULL); });
  const std::set<std::uint64_t> distinct(ids.begin(), ids.end());
  if (distinct.size() < ids.size() || (!ids.empty() && *distinct.rbegin() >> 31 > 0))
    std::iota(ids.begin(), ids.end(), 0U);
  return ids;
}

std::int32_t number_of(const std::string& name, std::map<std::string, std::int32_t>& known) {
  return name.empty() ? -1 : known.try_emplace(name, known.size()).first->second;
}

class Tables {
 public:
  Tables(const model::Scene& scene, std::span<const std::size_t> layers) : scene_(&scene), layers_(layers) {
    for (const std::size_t parent : layers) {
      const model::Layer& tables = scene.layers[parent];
      for (std::size_t id = 0; id < tables.points().size(); ++id) {
        if (const std::string* name = tables.extras().name_of(id))
          named_.try_emplace(*name, model::TableName{parent, id});
      }
      const double scale = tables.max_scale();
      for (const model::Weight& used : tables.assets)
        largest_ =
            std::max<std::size_t>(largest_, rules::chair_count(compile::seats_of(scene.assets[used.asset]), scale));
    }
  }

  /// The most seats at one.
  std::size_t largest() const { return largest_; }

  /// Finds a table by its name, its id, or `layer/id`. Among several layers, a bare id is the first layer's.
  model::TableName look_up(const std::string& field, const Location& where) const {
    const std::string text = named_.contains(field) ? field : std::string(without_formula_guard(field));
    if (const auto found = named_.find(text); found != named_.end()) return found->second;
    for (const std::size_t parent : layers_) {
      const model::Layer& tables = scene_->layers[parent];
      const std::string& spelled = field.starts_with(tables.name + "/") ? field : text;
      const bool prefixed = spelled.starts_with(tables.name + "/");
      const std::optional<std::uint64_t> id =
          files::parse_whole_number(prefixed ? spelled.substr(tables.name.size() + 1) : text);
      if (id && *id < ids_of(tables) && (prefixed || parent == layers_[0])) return {parent, *id};
    }
    throw InputError(
        where, fmt::format(
                   "pins to the unknown table '{}'; give a table's id, from 0, `layer/id`, or its name in a point list",
                   text));
  }

 private:
  static std::uint64_t ids_of(const model::Layer& tables) {
    if (const auto* listed = tables.request_as<model::ListedRequest>()) return listed->points.size();
    if (const auto* grid = tables.request_as<model::GridRequest>()) return grid->size();
    const auto* counted = tables.request_as<model::CountRequest>();
    return counted != nullptr ? counted->count.max * tables.areas.size() : ~0ULL;
  }

  const model::Scene* scene_;
  std::span<const std::size_t> layers_;
  std::map<std::string, model::TableName> named_;
  std::size_t largest_ = 0;
};

/// `coming` are the guests' entries.
void check_links(const std::vector<model::Guest>& guests, const std::vector<const Entry*>& coming,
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
    for (const std::uint32_t other : guest.avoids) {
      if (guests[other].link == guest.link)
        fail(fmt::format("holds '{}', who avoids '{}' of the same link", guest.name, guests[other].name));
    }
    if (guest.pinned && pinned.try_emplace(guest.link, &guest).first->second->pin != guest.pin)
      fail("is pinned to two tables");
  }
}

}  // namespace

model::GuestList read_guests(const Value& file, const Reading& reading, std::span<const std::size_t> table_layers) {
  model::GuestList list;
  const std::vector<Entry> entries = read_entries(file, reading, list.extras);
  std::map<std::string, const Entry*, std::less<>> by_name;
  for (const Entry& entry : entries) {
    if (const auto [first, added] = by_name.try_emplace(entry.id, &entry); !added)
      throw InputError(entry.where,
                       fmt::format("repeats the guest id '{}' of line {}", entry.id, first->second->where.line));
  }
  const std::vector<std::uint64_t> ids = row_ids(entries);
  const auto id_of = [&](const Entry* entry) { return ids[static_cast<std::size_t>(entry - entries.data())]; };
  std::vector<const Entry*> coming;
  for (const Entry& entry : entries) {
    if (!entry.declined) coming.push_back(&entry);
  }
  std::ranges::sort(coming, {}, id_of);

  const Tables tables(*reading.scene, table_layers);
  std::map<std::string, std::int32_t> groups;
  std::map<std::string, std::int32_t> links;
  for (const Entry* entry : coming) {
    model::Guest& guest = list.guests.emplace_back(model::Guest{entry->id,
                                                                id_of(entry),
                                                                number_of(entry->group, groups),
                                                                number_of(entry->link, links),
                                                                {},
                                                                !entry->table.empty(),
                                                                {}});
    if (guest.pinned) guest.pin = tables.look_up(entry->table, entry->where);
    for (const std::string_view padded : files::split(entry->avoid, ';')) {
      const std::string_view name = without_formula_guard(files::without_padding(padded));
      if (name.empty()) continue;
      const auto other = by_name.find(name);
      if (other == by_name.end())
        throw InputError(entry->where, fmt::format("avoids '{}', who is not on the list", name));
      if (other->second == entry) throw InputError(entry->where, fmt::format("has '{}' avoid themselves", name));
      if (!other->second->declined)
        guest.avoids.push_back(static_cast<std::uint32_t>(
            std::ranges::lower_bound(coming, id_of(other->second), {}, id_of) - coming.begin()));
    }
    list.extras.rows.push_back(entry->extras);
  }
  check_links(list.guests, coming, tables.largest());
  return list;
}

}  // namespace strew::scene
