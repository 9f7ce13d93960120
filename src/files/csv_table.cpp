#include "src/files/csv_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "host/base/csv_text.hpp"
#include "src/files/words.hpp"

namespace strew::files {
namespace {

constexpr std::size_t kHeadLines = 100;
constexpr std::size_t kMaxColumns = 16384;  // As many as a spreadsheet has.

/// Short rows are filled up, so a small file with a wide header could take any amount of memory.
constexpr std::uint64_t kMaxFieldsLeftOut = 2'000'000;

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& path, const Location& named_at, const TableKind& kind, Warn warn)
    : file_(path.string()),
      warn_(std::move(warn)),
      author_(kind.author),
      stream_(path, named_at, kind.max_bytes),
      lines_([this](std::string& onto) { return stream_.read_more(onto); }, file_, kLongestRow, warn_, author_),
      numbers_(file_, ',') {
  read_head();
  place_ = find_header(head_, kind.needed);
  numbers_ = {file_, place_.separator};
  next_in_head_ = place_.line;
  if (!read_fields()) throw InputError({file_}, "is empty; it needs a row of column names");
  header_line_ = row_line_;
  header_width_ = fields_.size();
  columns_ = column_names(fields_, kind.needed);
  if (columns_.size() > kMaxColumns) throw InputError(where(), "has over " + with_commas(kMaxColumns) + " columns");
  for (const std::string& name : columns_) header_.push_back(lower_case(name));
  check_title(kind.needed);
}

void CsvTable::read_head() {
  for (std::size_t bytes = 0; head_.size() < kHeadLines && bytes < kLongestRow;) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) break;
    if (head_.empty() && line->find_first_not_of(",; \t") == std::string_view::npos) continue;
    if (head_.empty()) head_line_ = lines_.line();
    bytes += head_.emplace_back(*line).size();
  }
}

/// Checks that the lines above the header are a title, since sorting a sheet can leave its header below some rows.
void CsvTable::check_title(const Fields& needed) const {
  std::vector<std::size_t> places(needed.size());
  std::ranges::transform(needed, places.begin(), [&](const std::string& name) { return column(name); });
  const auto cells_in = [](const Fields& row) { return std::ssize(row) - std::ranges::count(row, ""); };
  Fields row;
  for (std::size_t line = 0; line < place_.line; ++line) {
    std::size_t none = head_.size();
    split_row(head_[line], walk(head_, none), place_.separator, author_, row);
    if (row[0].starts_with('#') || row[0].starts_with("sep=")) continue;
    const Location at{file_, head_line_ + static_cast<int>(line)};
    const auto has_number = [&](std::size_t place) {
      return place < row.size() && TypedNumbers(file_, place_.separator).read(row[place], 0);
    };
    if (std::ranges::all_of(places, has_number))
      throw InputError(at, fmt::format("looks like data, but lies above the column names of line {}", header_line_));
    if (cells_in(row) >= std::min<std::ptrdiff_t>(cells_in(header_), 2))
      warn_({file_, header_line_}, "all above these column names was taken for a title");
  }
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const Location at{file_, header_line_};
  if (std::ranges::count(header_, name) > 1) throw InputError(at, fmt::format("has two columns named '{}'", name));
  const auto found = std::ranges::find(header_, name);
  if (found != header_.end()) return found - header_.begin();
  for (std::size_t i = 0; i < header_.size(); ++i) {
    if (trimmed(std::string_view(header_[i]).substr(0, header_[i].find_first_of("(["))) == name)
      warn_(at, fmt::format("the column '{}' is not read as '{}'; rename it if it should be", columns_[i], name));
  }
  return std::nullopt;
}

std::size_t CsvTable::column(std::string_view name) const {
  if (const std::optional<std::size_t> found = find_column(name)) return *found;
  const std::string names = fmt::format("{}", fmt::join(header_, ", "));
  throw InputError({file_, header_line_}, fmt::format("has no column '{}'; its columns are: {:.1000}", name, names));
}

bool CsvTable::read_fields() {
  const bool in_head = next_in_head_ < head_.size();
  const NextLine next_line = [this] { return next_in_head_ < head_.size() ? head_[next_in_head_++] : lines_.next(); };
  const std::optional<std::string_view> line = next_line();
  if (!line) return false;
  row_line_ = in_head ? head_line_ + static_cast<int>(next_in_head_) - 1 : lines_.line();
  const std::string fault = split_row(*line, next_line, place_.separator, author_, fields_);
  if (!fault.empty()) throw InputError(where(), fault);
  return true;
}

/// Pads a short row and refuses a long one. `given` counts the row's fields, empty ones at its end included.
void CsvTable::fit_to_header(std::size_t given) {
  const auto ragged = [&] { return fmt::format("has {} fields under {} column names", given, header_.size()); };
  if (fields_.size() > header_.size())
    throw InputError(where(), fmt::format("{}; a field that holds a '{}' needs quotes", ragged(), place_.separator));
  fields_left_out_ += header_.size() - std::min(given, header_.size());
  if (fields_left_out_ > kMaxFieldsLeftOut)
    throw InputError(where(), ragged() + ", and short rows leave out over " + with_commas(kMaxFieldsLeftOut));
  if ((given < header_.size() || given > header_width_) && !std::exchange(was_ragged_, true))
    warn_(where(), ragged() + "; such rows were read from the left");
  fields_.resize(header_.size());
}

bool CsvTable::next_row() {
  while (read_fields()) {
    const std::size_t given = fields_.size();
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    if (fields_.empty() || fields_ == columns_) continue;  // Files get joined, each with its header.
    fit_to_header(given);
    total_line_ = lower_case(std::string_view(fields_[0]).substr(0, 5)) == "total" ? row_line_ : 0;
    return true;
  }
  if (total_line_ > 0) warn_({file_, total_line_}, "this last row looks like a total, but was read like the others");
  numbers_.finish(warn_);
  return false;
}

double CsvTable::number(std::size_t column) {
  if (const std::optional<double> number = numbers_.read(fields_[column], row_line_)) return *number;
  throw InputError(where(), fmt::format("{} must be a finite number, not '{:.60}'", header_[column], fields_[column]));
}

std::size_t CsvTable::choice(std::size_t column, std::string_view kind, const Fields& allowed) const {
  const std::string_view unguarded = without_formula_guard(fields_[column]);
  auto found = std::ranges::find(allowed, fields_[column]);
  if (found == allowed.end()) found = std::ranges::find(allowed, unguarded);
  if (found == allowed.end()) throw InputError(where(), describe_unknown(kind, unguarded, allowed));
  return static_cast<std::size_t>(found - allowed.begin());
}

}  // namespace strew::files
