#include "src/read/shapes/text_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/files/csv_table.hpp"
#include "src/files/nesting.hpp"
#include "src/files/words.hpp"
#include "src/read/shapes/map_files.hpp"

namespace strew::scene {
namespace {

/// Cuts a text into its geometries. GEOS alone would drop all after the first, silently, and recurses on brackets.
class WktParts {
 public:
  WktParts(std::string_view text, Location where, bool count_lines)
      : rest_(text), where_(std::move(where)), count_lines_(count_lines) {}

  const Location& where() const { return where_; }

  /// Moves to the start of the next.
  bool any_left() {
    pass(std::exchange(last_size_, 0));
    pass(rest_.find_first_not_of(" \t\r\n,;"));
    return !rest_.empty();
  }

  /// The number in EWKT's `SRID=4326;`, or 0.
  std::uint64_t take_system() {
    if (files::lower_case(rest_.substr(0, 4)) != "srid") return 0;
    const std::size_t end = rest_.substr(0, 40).find(';');
    const std::vector<std::string_view> sides = files::split(rest_.substr(0, end == std::string::npos ? 0 : end), '=');
    const std::optional<double> code = sides.size() == 2 ? files::parse_number(sides[1]) : std::nullopt;
    if (!code || *code > 1e9) fail("it needs SRID=NUMBER; before the geometry");
    pass(end + 1);
    return static_cast<std::uint64_t>(std::max(*code, 0.0));  // PostGIS has also used -1 for none.
  }

  /// Takes the text of the next geometry, which ends at its last bracket or after EMPTY.
  std::string take_geometry() {
    std::size_t depth = 0;
    for (bool whole = false; !whole && last_size_ < rest_.size();) {
      const char letter = rest_[last_size_++];
      if (letter == '(' && ++depth > files::kDeepest) fail(std::string("it ") + files::kTooDeep);
      whole = depth > 0 ? letter == ')' && --depth == 0
                        : last_size_ >= 5 && files::lower_case(rest_.substr(last_size_ - 5, 5)) == "empty";
      if (depth == 0 && last_size_ > kLongestName && !whole)
        fail("it needs a type and then a bracket, as in POINT (1 2)");
    }
    return std::string(rest_.substr(0, last_size_));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(where_, fmt::format("this is not valid WKT: {:.200}", cause));
  }

 private:
  static constexpr std::size_t kLongestName = 1000;  // With its blanks.

  void pass(std::size_t size) {
    const std::string_view passed = rest_.substr(0, size);
    if (count_lines_) where_.line += static_cast<int>(std::ranges::count(passed, '\n'));
    rest_.remove_prefix(passed.size());
  }

  std::string_view rest_;
  Location where_;
  bool count_lines_;
  std::size_t last_size_ = 0;
};

/// False if geometry with this SRID can be used as it is.
bool needs_reprojection(std::uint64_t code, const Value& entry, const Reading& reading) {
  const std::string& crs = reading.scene->crs;
  if (code == 0 || files::lower_case(crs) == fmt::format("epsg:{}", code)) return false;
  if (!crs.empty()) return true;
  reading.provenance->warn(entry.where(),
                           fmt::format("WKT with SRID={} was used as it is, since the scene has no `crs`", code));
  return false;
}

/// The cell's text, with a number such as `1.234,5` spelled plainly.
std::string plain_cell(files::CsvTable& table, std::size_t column) {
  const std::string& text = table.text(column);
  const bool has_digit = text.find_first_of("0123456789") != std::string::npos;
  const bool has_comma = text.find(',') != std::string::npos;
  const bool is_number = has_digit && has_comma && text.find_first_not_of("0123456789+-., eE") == std::string::npos;
  return is_number ? fmt::to_string(table.number(column)) : text;
}

}  // namespace

gdal::VectorData read_csv_points(const Value& file, const Reading& reading) {
  files::CsvTable table(file.path(), file.where(), {{"x", "y"}}, reading.warn());
  const std::size_t x = table.column("x");
  const std::size_t y = table.column("y");
  gdal::VectorData data;
  data.columns.names = table.columns();
  std::map<std::string, std::size_t> kept;
  for (const std::string& name : reading.columns) {
    if (const auto column = table.find_column(files::lower_case(name))) kept[table.columns()[*column]] = *column;
  }
  for (const auto& [name, column] : kept) data.columns.cells.try_emplace(name);
  for (std::uint32_t row = 0; table.next_row(); ++row) {
    data.shapes.points.push_back({table.number(x), table.number(y)});
    for (const auto& [name, column] : kept) data.columns.cells[name].push_back(plain_cell(table, column));
    if (!kept.empty()) data.columns.claim(data.shapes, row);
  }
  reading.note_inputs({file.path().string()}, file.where());
  return data;
}

RawShapes read_wkt(const Value& entry, const Reading& reading) {
  const bool is_file = entry.key() == "file";
  const std::string text = files::with_plain_signs(is_file ? reading.text_of(entry) : entry.text());
  WktParts parts(text, is_file ? Location{entry.where().describe(entry.text()), 1} : entry.where(), is_file);
  if (!parts.any_left()) parts.fail("it is empty");
  RawShapes all;
  std::map<std::uint64_t, std::pair<Location, RawShapes>> elsewhere;  // By system, with its first mention.
  do {
    const std::uint64_t code = parts.take_system();
    RawShapes& shapes = needs_reprojection(code, entry, reading)
                            ? elsewhere.try_emplace(code, parts.where(), RawShapes()).first->second.second
                            : all;
    const std::string geometry = parts.take_geometry();
    try {
      shapes.add(reading.tools->parse_wkt(geometry));
    } catch (const std::runtime_error& error) {
      parts.fail(error.what());
    }
  } while (parts.any_left());
  for (auto& [code, found] : elsewhere)
    all.add(reprojected(std::move(found.second), fmt::format("EPSG:{}", code), found.first, reading));
  return all;
}

}  // namespace strew::scene
