#include "src/files/csv_row.hpp"

#include <algorithm>
#include <tuple>

#include "src/files/words.hpp"

namespace strew::files {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Reads the rest of a quoted field, and moves `line` past the closing quote. `room` is the bytes that the row may
/// still grow by. Returns the fault, if any.
std::string read_quoted(std::string_view& line, const NextLine& next_line, std::size_t& room, std::string& field) {
  for (;;) {
    const std::size_t quote = line.find('"');
    field += line.substr(0, quote);
    if (quote != kNone) {
      line.remove_prefix(quote + 1);
      if (!line.starts_with('"')) return "";
      field += '"';
      line.remove_prefix(1);
      continue;
    }
    const std::optional<std::string_view> more = next_line();
    if (!more) return "has a quote that is never closed";
    if (more->size() >= room) return "has a quote that is never closed, or is a row of " + over_the_limit(kLongestRow);
    room -= more->size() + 1;
    field += '\n';
    line = *more;
  }
}

std::optional<char> stated_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=" || line[4] == '"') return std::nullopt;
  return line[4];
}

}  // namespace

std::string split_row(std::string_view line, const NextLine& next_line, char separator, Author author, Fields& fields) {
  const auto bare = author == Author::kUser ? without_padding : trimmed;
  fields.clear();
  for (std::size_t room = kLongestRow - line.size();;) {
    std::size_t end = line.find(separator);
    const std::string_view cell = bare(line.substr(0, end));
    if (cell.starts_with('"')) {
      line.remove_prefix(line.find('"') + 1);
      const std::size_t room_before = room;
      if (std::string fault = read_quoted(line, next_line, room, fields.emplace_back()); !fault.empty()) return fault;
      end = line.find(separator);
      if (const std::string_view rest = bare(line.substr(0, end)); !rest.empty()) {
        // Two stray quotes would make one field of all the rows between them.
        if (room != room_before) return "has a quote that runs on into a later row; close it, or remove it";
        fields.back() += rest;
      }
    } else {
      fields.emplace_back(cell);
    }
    if (end == kNone) return "";
    line.remove_prefix(end + 1);
  }
}

NextLine walk(const std::vector<std::string>& lines, std::size_t& next) {
  return
      [&lines, &next] { return next < lines.size() ? std::optional<std::string_view>(lines[next++]) : std::nullopt; };
}

Fields column_names(Fields fields, const Fields& needed) {
  for (std::string& name : fields) name = std::string(without_padding(name));
  // NumPy writes its header as a comment.
  if (std::string& first = fields.at(0); first.starts_with('#')) {
    const std::string name(without_padding(std::string_view(first).substr(1)));
    if (first.starts_with("# ") || std::ranges::count(needed, lower_case(name)) > 0) first = name;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

HeaderPlace find_header(const std::vector<std::string>& lines, const Fields& needed) {
  const std::optional<char> stated = lines.size() > 1 ? stated_separator(lines[0]) : std::nullopt;
  const std::string separators = stated ? std::string(1, *stated) : ",;\t|";
  HeaderPlace best{stated ? 1U : 0U, separators[0]};
  std::tuple<std::ptrdiff_t, bool, std::size_t> best_score;
  Fields fields;
  for (std::size_t line = best.line; line < lines.size(); ++line) {
    for (const char separator : separators) {
      std::size_t next = line + 1;
      if (!split_row(lines[line], walk(lines, next), separator, Author::kUser, fields).empty()) continue;
      const Fields names = column_names(fields, needed);
      const std::ptrdiff_t found = std::ranges::count_if(
          needed, [&](const std::string& name) { return std::ranges::count(names, name, lower_case) > 0; });
      const std::tuple score{found, !lines[line].starts_with('#'), fields.size()};
      if (score <= best_score) continue;
      best_score = score;
      best = {line, separator};
    }
    if (std::get<0>(best_score) == std::ssize(needed) && std::get<1>(best_score)) break;
  }
  return best;
}

}  // namespace strew::files
