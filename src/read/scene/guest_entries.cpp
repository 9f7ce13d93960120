#include "src/read/scene/guest_entries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "host/base/csv_text.hpp"
#include "src/files/csv_table.hpp"
#include "src/files/loose_names.hpp"
#include "src/keys/read.hpp"
#include "src/read/common/extras.hpp"
#include "src/read/scene/list_rows.hpp"

namespace strew::scene {
namespace {

constexpr std::uint64_t kMaxGuestListBytes = 64 << 20;
constexpr std::size_t kMaxReplyWords = 1000;

/// A cell that is compared with others.
std::string label_in(std::string_view cell) {
  return files::without_zero_decimals(files::with_plain_signs(files::without_padding(without_formula_guard(cell))));
}

/// What the statuses of a list mean.
class Replies {
 public:
  explicit Replies(const Value& occupants)
      : declined_(occupants.option("declined")), accepted_(occupants.option("accepted")) {
    add(declined_, true);
    add(accepted_, false);
    declines_.try_emplace("declined", true);
    for (const char* word : {"", "accepted", "attending", "coming", "confirmed", "going", "y", "yes"})
      declines_.try_emplace(word, false);
  }

  /// Counts a status that is unknown, which does not decline.
  bool declines(const std::string& status, const Location& where) {
    const std::string key = files::loosely(status);
    if (const auto found = declines_.find(key); found != declines_.end()) return found->second;
    const auto [place, is_new] = places_.try_emplace(key, unknown_.size());
    if (is_new) unknown_.push_back({status, where});
    ++unknown_[place->second].count;
    return false;
  }

  void warn_of_unknown(const files::Warn& warn) const {
    constexpr std::size_t kMaxListed = 20;
    if (unknown_.empty()) return;
    std::vector<std::string> listed;
    for (const Unknown& one : std::span(unknown_).first(std::min(unknown_.size(), kMaxListed)))
      listed.push_back(fmt::format("'{:.60}' ({})", one.status, one.count));
    if (unknown_.size() > kMaxListed) listed.push_back(fmt::format("and {} more", unknown_.size() - kMaxListed));
    warn(unknown_[0].where,
         fmt::format("the status '{:.60}' is not 'declined' or another known word. Guests with these unknown statuses "
                     "are seated: {}; list each under `declined` or `accepted` in `occupants`",
                     unknown_[0].status, fmt::join(listed, ", ")));
  }

  /// For a list that has no column of statuses.
  void check_none_is_expected(const std::vector<std::string>& columns, const files::Warn& warn,
                              const Location& header) const {
    if (const std::optional<Value>& words = declined_ ? declined_ : accepted_)
      words->fail(
          "needs a column of statuses, and the list has no 'status'; name its own with `columns: {status: NAME}`");
    for (const std::string& column : columns) {
      const std::string name = files::lower_case(column);
      if (name.starts_with("rsvp") || name.starts_with("attending") || name == "reply" || name == "response") {
        warn(header, fmt::format("the column '{}' is not read, so every guest is seated; if it holds their replies, "
                                 "name it with `columns: {{status: NAME}}` in `occupants`",
                                 column));
      }
    }
  }

 private:
  struct Unknown {
    std::string status;
    Location where;
    std::size_t count = 0;
  };

  void add(const std::optional<Value>& words, bool declines) {
    if (!words) return;
    const std::vector<Value> items = words->one_or_more();
    if (items.size() > kMaxReplyWords) words->fail(fmt::format("has more than the limit of {} words", kMaxReplyWords));
    for (const Value& word : items) {
      if (declines_.try_emplace(files::loosely(label_in(word.text())), declines).first->second != declines)
        throw InputError(word.where(), fmt::format("'{:.60}' is under both `declined` and `accepted`", word.text()));
    }
  }

  std::optional<Value> declined_;
  std::optional<Value> accepted_;
  std::map<std::string, bool> declines_;
  std::vector<Unknown> unknown_;  // In the order of the list.
  std::map<std::string, std::size_t> places_;
};

/// By what strew calls a column, the list's name for it, in lower case. Only those that the list must have.
using ColumnNames = std::map<std::string, std::string, std::less<>>;

ColumnNames column_names_of(const Value& occupants) {
  ColumnNames names{{"id", "id"}};
  const std::optional<Value> columns = occupants.option("columns");
  if (!columns) return names;
  keys::check_keys<def::GuestColumns>(*columns);
  for (const Value& entry : columns->entries()) {
    names[entry.key()] = files::lower_case(files::without_padding(entry.text()));
    if (names[entry.key()].empty()) entry.fail("must name a column");
  }
  return names;
}

/// A column that `names` leaves out goes by strew's own name, unless that column is named for something else. `seat`
/// and `asset` are read only if they are named.
template <typename Table>
std::map<std::string_view, std::size_t> find_guest_columns(const Table& table, const ColumnNames& names) {
  std::map<std::string_view, std::size_t> columns;
  for (const auto& [role, name] : names) columns[role] = table.column(name);
  for (const std::string_view role : {"group", "link", "avoid", "table", "status"}) {
    if (names.contains(role) || std::ranges::count(names, role, &ColumnNames::value_type::second) > 0) continue;
    if (const std::optional<std::size_t> column = table.find_column(role)) columns[role] = *column;
  }
  return columns;
}

void warn_of_doubtful_labels(const std::vector<GuestEntry>& entries, std::string GuestEntry::* label,
                             std::string_view column, const files::Warn& warn) {
  if (const auto blank = std::ranges::find_if(entries, files::stands_for_no_value, label); blank != entries.end()) {
    warn(blank->where, fmt::format("the {0} '{1}' looks like an empty cell, but all who have it are in one {0}", column,
                                   *blank.*label));
  }
  std::map<std::string, const GuestEntry*> first_of;
  for (const GuestEntry& entry : entries) {
    const GuestEntry& first = *first_of.try_emplace(files::loosely(entry.*label), &entry).first->second;
    if (first.*label == entry.*label) continue;
    warn(entry.where, fmt::format("the {} '{}' differs from '{}' of line {} only in case or accents, but is another",
                                  column, entry.*label, first.*label, first.where.line));
    return;
  }
}

template <typename Table>
std::vector<GuestEntry> guest_entries_of(Table& table, const Value& occupants, const ColumnNames& names,
                                         const files::Warn& warn, model::Extras& extras) {
  const std::map<std::string_view, std::size_t> columns = find_guest_columns(table, names);
  std::vector<std::string> in_seating_file;
  for (const std::string_view role : {"id", "table", "seat"}) {
    if (columns.contains(role)) in_seating_file.push_back(files::lower_case(table.columns()[columns.at(role)]));
  }
  const ExtrasReader others(table, in_seating_file, extras);
  if (const auto name = names.find("name"); name != names.end()) {
    const auto found = std::ranges::find(extras.columns, name->second, files::lower_case);
    extras.name_column = static_cast<std::int32_t>(found - extras.columns.begin());
  }
  Replies replies(occupants);
  if (!columns.contains("status")) replies.check_none_is_expected(extras.columns, warn, table.where());

  const auto text = [&](std::string_view role) {
    const auto column = columns.find(role);
    return column != columns.end() ? table.text(column->second) : "";
  };
  std::vector<GuestEntry> entries;
  while (table.next_row()) {
    entries.push_back({table.where(), std::string(without_formula_guard(text("id"))), label_in(text("group")),
                       label_in(text("link")), text("avoid"), text("table"), label_in(text("seat")), text("asset"),
                       replies.declines(label_in(text("status")), table.where()), others.row()});
    if (entries.back().id.empty())
      throw InputError(table.where(), fmt::format("has no `{}`", table.columns()[columns.at("id")]));
  }
  replies.warn_of_unknown(warn);
  warn_of_doubtful_labels(entries, &GuestEntry::group, "group", warn);
  warn_of_doubtful_labels(entries, &GuestEntry::link, "link", warn);
  return entries;
}

}  // namespace

std::vector<GuestEntry> read_guest_entries(const Value& occupants, const Reading& reading, model::Extras& extras) {
  if (occupants.is_map()) keys::check_keys<def::Occupants>(occupants);
  const Value file = occupants.is_map() ? keys::needed(occupants, "file") : occupants;
  const ColumnNames names = column_names_of(occupants);
  if (reading.given->lists.is_named_by(file.text())) {
    ListRows list(file, reading);
    return guest_entries_of(list, occupants, names, reading.warn(), extras);
  }
  files::TableKind kind{{}, kMaxGuestListBytes};
  for (const auto& [role, name] : names) kind.needed.push_back(name);
  files::CsvTable table(file.path(), file.where(), kind, reading.warn());
  std::vector<GuestEntry> entries = guest_entries_of(table, occupants, names, reading.warn(), extras);
  reading.note_inputs({file.path().string()}, file.where());
  return entries;
}

}  // namespace strew::scene
