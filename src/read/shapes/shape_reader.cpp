#include "src/read/shapes/shape_reader.hpp"

#include <fmt/format.h>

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

double distance_or_zero(const Value& shape, std::string_view key) {
  return keys::read_if_given(shape, key, keys::kDistance).value_or(0);
}

/// Drops repeated points, the closing one included, and rings with none.
void tidy(model::Polygon& polygon) {
  for (model::Ring& ring : polygon) {
    ring.erase(std::ranges::unique(ring).begin(), ring.end());
    if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
  }
  std::erase_if(polygon, [](const model::Ring& ring) { return ring.empty(); });
}

void add_lines_and_points(const RawShapes& shapes, double width, double radius, model::Region& region) {
  for (const model::Ring& line : shapes.lines) {
    for (std::size_t i = line.size() > 1 ? 1 : 0; i < line.size(); ++i) {
      region.capsules.push_back({line[i > 0 ? i - 1 : 0], line[i], width / 2});
    }
  }
  for (const model::Point point : shapes.points) region.capsules.push_back({point, point, radius});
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

/// Repairs the polygons, and gives lines their width and points their radius. `source` is the entry they came from.
model::Region finish(RawShapes shapes, const Value& shape, const Value& source, const Reading& reading) {
  const std::string name = name_of_source(source);
  model::Region region{{}, {}, shapes.slack};
  std::size_t repairs = 0;
  const std::vector<std::uint8_t> valid = tidy_and_check(shapes.polygons);
  for (std::size_t i = 0; i < valid.size(); ++i) {
    model::Polygon& polygon = shapes.polygons[i];
    std::optional<RawShapes> repaired;
    try {
      if (valid[i] == 0) repaired = polygon.empty() ? RawShapes() : reading.tools->repair(polygon);
    } catch (const std::runtime_error& error) {
      throw InputError(source.where(), name + " has an outline that cannot be repaired: " + error.what());
    }
    if (!repaired) {
      region.polygons.push_back(std::move(polygon));
      continue;
    }
    ++repairs;
    repaired->snap(1 / rules::kTicksPerUnit);
    region.polygons.insert(region.polygons.end(), repaired->polygons.begin(), repaired->polygons.end());
    add_lines_and_points(*repaired, 0, 0, region);
  }
  add_lines_and_points(shapes, distance_or_zero(shape, "width"), distance_or_zero(shape, "radius"), region);

  const auto warn = [&](const std::string& text) { reading.provenance->warn(source.where(), name + ": " + text); };
  if (repairs > 0) warn(fmt::format("repaired {} invalid polygon{}", repairs, repairs == 1 ? "" : "s"));
  if (shapes.nulls > 0)
    warn(fmt::format("skipped {} null or empty geometr{}", shapes.nulls, shapes.nulls == 1 ? "y" : "ies"));
  if (region.empty() && source.key() == "file")
    warn(shape.find("where") ? "no feature matches `where`" : "it holds no geometry");
  return region;
}

/// Makes areas of the closed lines, if the shape says so or is a drawing's zone. With a `width` they stay lines too.
void close_outlines(const Value& shape, const Value& file, Use use, bool is_drawing, const Reading& reading,
                    RawShapes& shapes) {
  const std::optional<Value> closed = shape.find("closed");
  const bool has_width = distance_or_zero(shape, "width") > 0;
  if (closed ? keys::says(shape, "closed", def::Closed::kLine) : !is_drawing || has_width) return;
  std::vector<model::Ring> open = shapes.lines;
  std::vector<model::Ring> rings = take_closed(open);
  if (!closed && use == Use::kObstacle) {
    if (rings.empty()) return;
    reading.provenance->warn(file.where(), file.text() +
                                               ": its closed outlines are lines, and things may stand inside "
                                               "them; give it `closed: area`, or `closed: line` if that is meant");
    return;
  }
  if (!has_width) shapes.lines = std::move(open);
  shapes.add({.polygons = ask_about(file, [&] { return nested(std::move(rings), *reading.tools); })});
}

model::Region read_file(const Value& shape, const Value& file, Use use, const Reading& reading) {
  const FileKind kind = kind_of_file(file, reading);
  for (const Value& entry : kind == FileKind::kGdal ? std::vector<Value>() : shape.entries()) {
    if (entry.key() == "where" || entry.key() == (kind == FileKind::kRunFolder ? "closed" : "layer"))
      entry.fail("does not apply to " + file.text());
  }
  if (kind == FileKind::kRunFolder) return read_earlier_run(shape, file, reading);
  gdal::VectorData data = kind == FileKind::kGdal
                              ? read_vector_file(shape, file, false, reading)
                              : gdal::VectorData{.shapes = kind == FileKind::kCsv ? read_csv_points(file, reading)
                                                                                  : read_wkt(file, reading)};
  check_coordinates(data.shapes, file);
  close_outlines(shape, file, use, data.is_drawing, reading, data.shapes);
  return finish(std::move(data.shapes), shape, file, reading);
}

}  // namespace

model::Region read_shape(const Value& shape, Use use, const Reading& reading) {
  return read_shape(shape, keys::check_keys<def::Shape>(shape), use, reading);
}

model::Region read_shape(const Value& shape, const std::optional<Value>& kind_entry, Use use, const Reading& reading) {
  if (!kind_entry) shape.fail("needs a shape: rect, circle, polygon, line, points, wkt or file");
  const Value& entry = *kind_entry;
  const std::string& kind = entry.key();
  if (kind == "file") return read_file(shape, entry, use, reading);
  if (kind == "circle") {
    const std::vector<Value> parts = entry.tuple(keys::kCircle.size, keys::kCircle.form);
    const model::Point centre{keys::read(parts[0], keys::kCoordinate), keys::read(parts[1], keys::kCoordinate)};
    return {{}, {{centre, centre, keys::read(parts[2], keys::kDistance)}}};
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
  return finish(std::move(shapes), shape, entry, reading);
}

}  // namespace strew::scene
