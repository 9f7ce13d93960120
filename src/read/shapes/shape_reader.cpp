#include "src/read/shapes/shape_reader.hpp"

#include <fmt/format.h>

#include "host/model/degrees.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/geometry/position.hpp"
#include "src/geometry/outlines.hpp"
#include "src/keys/read.hpp"
#include "src/read/shapes/earlier_run.hpp"
#include "src/read/shapes/map_files.hpp"
#include "src/read/shapes/text_shapes.hpp"

namespace strew::scene {
namespace {

model::Ring read_at_least(std::size_t count, const Value& list) {
  model::Ring points = keys::read_points(list);
  if (points.size() < count) list.fail(fmt::format("needs at least {} points", count));
  return points;
}

/// Drops repeated points, the closing one included, and rings with none.
void tidy(model::Polygon& polygon) {
  for (model::Ring& ring : polygon) {
    ring.erase(std::ranges::unique(ring).begin(), ring.end());
    if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
  }
  std::erase_if(polygon, [](const model::Ring& ring) { return ring.empty(); });
}

/// Tidies each polygon, and says which are then valid.
std::vector<std::uint8_t> tidy_and_check(std::vector<model::Polygon>& polygons) {
  std::vector<std::uint8_t> valid(polygons.size());
  parallel_chunks(polygons.size(), 32, [&](std::size_t begin, std::size_t end) {
    const PolygonTools tools;
    for (std::size_t i = begin; i < end; ++i) {
      tidy(polygons[i]);
      valid[i] = !polygons[i].empty() && tools.is_valid(polygons[i]) ? 1 : 0;
    }
  });
  return valid;
}

std::string name_of_source(const Value& source) { return source.key() == "file" ? source.text() : source.key(); }

void check_coordinates(RawShapes& shapes, const Value& source) {
  shapes.for_each_point([&](model::Point point) {
    if (std::abs(point.x) <= rules::kLargestCoordinate && std::abs(point.y) <= rules::kLargestCoordinate) return;
    throw InputError(source.where(),
                     fmt::format("{} has the point ({}, {}); coordinates must be finite and within {} of 0",
                                 name_of_source(source), point.x, point.y, rules::kLargestCoordinate));
  });
}

/// The `width` or the `radius` of each feature of a source.
class FeatureSizes {
 public:
  FeatureSizes() = default;

  FeatureSizes(const Value& shape, std::string_view key, const ShapeSource& source, const Reading& reading) {
    const std::optional<Value> size = shape.find(key);
    if (!size || !size->is_map()) {
      fallback_ = size ? keys::read(*size, keys::kDistance) : 0;
      return;
    }
    keys::check_keys<def::SizeByAttribute>(*size);
    ColumnReader column(*size, keys::kDistance, reading);
    by_feature_ = column.numbers_in(source).value_or(by_feature_);
    column.finish();
    fallback_ = keys::read_if_given(*size, "default", keys::kDistance).value_or(0);
    const auto lacking = std::ranges::count_if(by_feature_, [](double own) { return std::isnan(own); });
    if (lacking == 0 || size->find("default")) return;
    reading.provenance->warn(
        size->where(),
        fmt::format("{}: {} of its features have no value for `{}`, and get 0; a `default` says otherwise", source.name,
                    lacking, key));
  }

  double of(std::uint32_t feature) const {
    return by_feature_.empty() || std::isnan(by_feature_[feature]) ? fallback_ : by_feature_[feature];
  }

 private:
  std::vector<double> by_feature_;
  double fallback_ = 0;
};

/// Adds lines and points as capsules. `owners` gives their features, if the source keeps track of those.
void add_lines_and_points(const RawShapes& shapes, const gdal::FeatureColumns& owners, const FeatureSizes& widths,
                          const FeatureSizes& radii, model::Region& region, ShapeSource& source) {
  const bool has_owners = !source.cells.empty();
  const auto add = [&](const model::Capsule& capsule, std::uint32_t feature) {
    region.capsules.push_back(capsule);
    if (has_owners) source.of_capsules.push_back(feature);
  };
  for (std::size_t j = 0; j < shapes.lines.size(); ++j) {
    const model::Ring& line = shapes.lines[j];
    const std::uint32_t feature = has_owners ? owners.of_lines[j] : 0;
    for (std::size_t i = line.size() > 1 ? 1 : 0; i < line.size(); ++i)
      add({line[i > 0 ? i - 1 : 0], line[i], widths.of(feature) / 2}, feature);
  }
  for (std::size_t j = 0; j < shapes.points.size(); ++j) {
    const std::uint32_t feature = has_owners ? owners.of_points[j] : 0;
    add({shapes.points[j], shapes.points[j], radii.of(feature)}, feature);
  }
}

/// Adds the polygons, repaired, and returns how many needed that. `entry` is what they came from.
std::size_t add_polygons(gdal::VectorData& data, const Value& entry, const Reading& reading, model::Region& region,
                         ShapeSource& source) {
  std::size_t repairs = 0;
  const std::vector<std::uint8_t> valid = tidy_and_check(data.shapes.polygons);
  for (std::size_t i = 0; i < valid.size(); ++i) {
    model::Polygon& polygon = data.shapes.polygons[i];
    const std::uint32_t feature = source.cells.empty() ? 0 : data.columns.of_polygons[i];
    std::optional<RawShapes> repaired;
    try {
      if (valid[i] == 0) repaired = polygon.empty() ? RawShapes() : reading.tools->repair(polygon);
    } catch (const std::runtime_error& error) {
      throw InputError(entry.where(), source.name + " has an outline that cannot be repaired: " + error.what());
    }
    if (repaired) {
      ++repairs;
      repaired->snap(1 / rules::kTicksPerUnit);
      region.polygons.insert(region.polygons.end(), repaired->polygons.begin(), repaired->polygons.end());
      gdal::FeatureColumns owners;
      owners.claim(*repaired, feature);
      add_lines_and_points(*repaired, owners, {}, {}, region, source);
    } else {
      region.polygons.push_back(std::move(polygon));
    }
    if (!source.cells.empty()) source.of_polygons.resize(region.polygons.size(), feature);
  }
  return repairs;
}

/// Repairs the polygons, and gives lines their width and points their radius. `entry` is what they came from.
Shapes finish(gdal::VectorData data, const Value& shape, const Value& entry, const Reading& reading,
              const std::optional<model::Capsule>& arc = {}) {
  const RawShapes& shapes = data.shapes;
  ShapeSource source{.name = name_of_source(entry),
                     .arc = arc,
                     .columns = std::move(data.columns.names),
                     .cells = std::move(data.columns.cells)};
  model::Region region{{}, {}, shapes.slack};
  const std::size_t repairs = add_polygons(data, entry, reading, region, source);
  const FeatureSizes widths(shape, "width", source, reading);
  const FeatureSizes radii(shape, "radius", source, reading);
  add_lines_and_points(shapes, data.columns, widths, radii, region, source);

  const auto warn = [&](const std::string& text) {
    reading.provenance->warn(entry.where(), source.name + ": " + text);
  };
  if (repairs > 0) warn(fmt::format("repaired {} invalid polygon{}", repairs, repairs == 1 ? "" : "s"));
  if (shapes.nulls > 0)
    warn(fmt::format("skipped {} null or empty geometr{}", shapes.nulls, shapes.nulls == 1 ? "y" : "ies"));
  if (region.empty() && entry.key() == "file")
    warn(shape.find("where") ? "no feature matches `where`" : "it holds no geometry");
  return shapes_of(std::move(region), std::move(source));
}

/// Tells which feature a ring that was made of lines starts with, by the first few points of each line, either way.
class LineStarts {
 public:
  explicit LineStarts(const gdal::VectorData& data) {
    for (std::size_t i = 0; i < data.columns.of_lines.size(); ++i) {
      const model::Ring& line = data.shapes.lines[i];
      for (std::ptrdiff_t count = 1; count <= std::min(kPoints, std::ssize(line)); ++count) {
        features_.emplace(model::Ring(line.begin(), line.begin() + count), data.columns.of_lines[i]);
        features_.emplace(model::Ring(line.rbegin(), line.rbegin() + count), data.columns.of_lines[i]);
      }
    }
  }

  std::uint32_t feature_of(const model::Ring& ring) const {
    for (std::ptrdiff_t count = std::min(kPoints, std::ssize(ring)); count > 0; --count) {
      const auto found = features_.find(model::Ring(ring.begin(), ring.begin() + count));
      if (found != features_.end()) return found->second;
    }
    return 0;
  }

 private:
  static constexpr std::ptrdiff_t kPoints = 3;

  std::map<model::Ring, std::uint32_t> features_;
};

/// Makes areas of the closed lines, if the shape says so or is a drawing's zone. With a `width` they stay lines too.
void close_outlines(const Value& shape, const Value& file, Use use, const Reading& reading, gdal::VectorData& data) {
  RawShapes& shapes = data.shapes;
  const std::optional<Value> closed = shape.find("closed");
  const std::optional<Value> width = shape.find("width");
  const bool has_width = width && (width->is_map() || keys::read(*width, keys::kDistance) > 0);
  if (closed ? keys::says(shape, "closed", def::Closed::kLine) : !data.is_drawing || has_width) return;
  std::vector<model::Ring> open = shapes.lines;
  std::vector<model::Ring> rings = take_closed(open);
  if (!closed && use == Use::kObstacle) {
    if (rings.empty()) return;
    reading.provenance->warn(file.where(), file.text() +
                                               ": its closed outlines are lines, and things may stand inside "
                                               "them; give it `closed: area`, or `closed: line` if that is meant");
    return;
  }
  const LineStarts starts(data);
  if (!has_width) {
    shapes.lines = std::move(open);
    data.columns.of_lines.clear();
  }
  shapes.add({.polygons = ask_about(file, [&] { return nested(std::move(rings), *reading.tools); })});
  if (data.columns.cells.empty()) return;
  for (std::size_t i = data.columns.of_polygons.size(); i < shapes.polygons.size(); ++i)
    data.columns.of_polygons.push_back(starts.feature_of(shapes.polygons[i][0]));
  for (std::size_t i = data.columns.of_lines.size(); i < shapes.lines.size(); ++i)
    data.columns.of_lines.push_back(starts.feature_of(shapes.lines[i]));
}

/// An arc is a line of chords with their corners on its circle, and its slack is how far it rises above them.
Shapes read_arc(const Value& shape, const Value& arc, const Reading& reading) {
  constexpr double kMaxChords = 1 << 16;
  constexpr double kLongestChordInDegrees = 2;
  constexpr double kRadiansPerDegree = std::numbers::pi / 180;
  const std::vector<Value> parts = arc.tuple(keys::kArc.size, keys::kArc.form);
  const model::Point centre{keys::read(parts[0], keys::kCoordinate), keys::read(parts[1], keys::kCoordinate)};
  const double radius = keys::read(parts[2], keys::kSize);
  const double from = keys::read(parts[3], keys::kDegrees);
  const double turn = keys::read(parts[4], keys::kDegrees) - from;
  const bool is_closed = std::abs(std::abs(turn) - 360) < 1e-9;
  if (turn == 0 || (std::abs(turn) > 360 && !is_closed))
    arc.fail(fmt::format("must turn by more than 0 and at most 360 degrees, not {}", std::abs(turn)));
  const double widest = std::sqrt(8 * reading.metres(model::kSkinInMetres) / radius) / kRadiansPerDegree;
  const double chords = std::min(std::ceil(std::abs(turn) / std::min(widest, kLongestChordInDegrees)), kMaxChords);
  const double radians = turn / chords * kRadiansPerDegree;
  RawShapes shapes{.lines = {model::Ring()}, .slack = radius * radians * radians / 8};
  model::Ring& line = shapes.lines[0];
  for (int i = 0; i <= static_cast<int>(chords); ++i) {
    const model::Point way = model::direction_at(from + turn * (i / chords));
    line.push_back({centre.x + radius * way.x, centre.y + radius * way.y});
  }
  if (is_closed) line.back() = line.front();
  check_coordinates(shapes, arc);
  return finish({.shapes = std::move(shapes)}, shape, arc, reading, model::Capsule{centre, centre, radius});
}

Shapes read_file(const Value& shape, const Value& file, Use use, const Reading& reading) {
  const FileKind kind = kind_of_file(file, reading);
  for (const Value& entry : kind == FileKind::kGdal ? std::vector<Value>() : shape.entries()) {
    if (entry.key() == "where" || entry.key() == (kind == FileKind::kRunFolder ? "closed" : "layer"))
      entry.fail("does not apply to " + file.text());
  }
  if (kind == FileKind::kRunFolder) return shapes_of(read_earlier_run(shape, file, reading), {file.text()});
  gdal::VectorData data = kind == FileKind::kGdal  ? read_vector_file(shape, file, false, reading)
                          : kind == FileKind::kCsv ? read_csv_points(file, reading)
                                                   : gdal::VectorData{.shapes = read_wkt(file, reading)};
  check_coordinates(data.shapes, file);
  close_outlines(shape, file, use, reading, data);
  return finish(std::move(data), shape, file, reading);
}

}  // namespace

Shapes read_shape(const Value& shape, Use use, const Reading& reading) {
  return read_shape(shape, keys::check_keys<def::Shape>(shape), use, reading);
}

Shapes read_shape(const Value& shape, const std::optional<Value>& kind_entry, Use use, const Reading& reading) {
  if (!kind_entry) shape.fail("needs a shape: rect, circle, polygon, line, arc, points, wkt or file");
  const Value& entry = *kind_entry;
  const std::string& kind = entry.key();
  if (kind == "file") return read_file(shape, entry, use, reading);
  if (kind == "arc") return read_arc(shape, entry, reading);
  if (kind == "circle") {
    const std::vector<Value> parts = entry.tuple(keys::kCircle.size, keys::kCircle.form);
    const model::Point centre{keys::read(parts[0], keys::kCoordinate), keys::read(parts[1], keys::kCoordinate)};
    return shapes_of({{}, {{centre, centre, keys::read(parts[2], keys::kDistance)}}}, {kind});
  }
  RawShapes shapes;
  if (kind == "wkt") shapes = read_wkt(entry, reading);
  if (kind == "rect") shapes.polygons = {{keys::read_rect(entry).ring()}};
  if (kind == "line") shapes.lines = {read_at_least(keys::kLine.min, entry)};
  if (kind == "points") shapes.points = keys::read_points(entry);
  if (kind == "polygon") shapes.polygons = {{read_at_least(keys::kRing.min, entry)}};
  if (const std::optional<Value> holes = shape.find("holes")) {
    for (const Value& hole : holes->items()) shapes.polygons[0].push_back(read_at_least(keys::kRing.min, hole));
  }
  check_coordinates(shapes, entry);
  return finish({.shapes = std::move(shapes)}, shape, entry, reading);
}

}  // namespace strew::scene
