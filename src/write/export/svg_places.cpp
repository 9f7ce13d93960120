#include "src/write/export/svg_places.hpp"

#include "host/model/footprint.hpp"
#include "host/model/round_parts.hpp"
#include "src/write/export/svg_text.hpp"
#include "src/write/preview/crossings.hpp"

namespace strew::exports {
namespace {

constexpr std::size_t kMaxPlaceNames = 500;
constexpr int kSpotsAcross = 24;

// What a name pays for covering a cell with this in it. Lying off the middle of its place costs less than any.
constexpr float kOverLargeObject = 1;
constexpr float kOverObject = 4;
constexpr float kOverPlace = 6;  // It would seem to name that one.
constexpr float kOverName = 100;

model::Bounds box_about(model::Point middle, model::Point size) { return {middle - size * 0.5, middle + size * 0.5}; }
model::Point centre_of(const model::Bounds& box) { return (box.low + box.high) * 0.5; }

/// A coarse raster of what is already on a panel.
class Clutter {
 public:
  Clutter(model::Point panel, double cell)
      : cell_(cell),
        columns_(static_cast<int>(panel.x / cell) + 1),
        rows_(static_cast<int>(panel.y / cell) + 1),
        costs_(index_of(0, rows_)) {}

  void add(const model::Bounds& box, float cost) {
    for_each_cell(box, [&](std::size_t cell) { costs_[cell] = std::max(costs_[cell], cost); });
  }

  /// The line is within the panel, or near it.
  void add(const model::Capsule& line, float cost) {
    const int steps = static_cast<int>(length(line.to - line.from) / std::max(line.radius, cell_)) + 1;
    for (int step = 0; step <= steps; ++step)
      add(box_about(line.from + (line.to - line.from) * (1.0 * step / steps), model::Point{2, 2} * line.radius), cost);
  }

  double mean_in(const model::Bounds& box) const {
    double sum = 0;
    double cells = 0;
    for_each_cell(box, [&](std::size_t cell) {
      sum += static_cast<double>(costs_[cell]);
      ++cells;
    });
    return sum / std::max(cells, 1.0);
  }

 private:
  std::size_t index_of(int column, int row) const {
    return static_cast<std::size_t>(row) * static_cast<std::size_t>(columns_) + static_cast<std::size_t>(column);
  }

  template <typename Visit>
  void for_each_cell(const model::Bounds& box, Visit visit) const {
    using preview::clamped_floor;
    const int end = clamped_floor(box.high.x / cell_ + 1, columns_);
    for (int row = clamped_floor(box.low.y / cell_, rows_); row < clamped_floor(box.high.y / cell_ + 1, rows_); ++row) {
      for (int column = clamped_floor(box.low.x / cell_, columns_); column < end; ++column)
        visit(index_of(column, row));
    }
  }

  double cell_;
  int columns_;
  int rows_;
  std::vector<float> costs_;
};

/// The largest part of an obstacle or zone that the panel shows, in the page's coordinates.
struct Place {
  std::string_view name;
  bool is_zone = false;
  model::Polygon polygon{};  // Empty for a line.
  model::Capsule line{};
  std::vector<model::Capsule> all_lines{};  // Of the whole region, cut to the panel.
  model::Bounds box{};                      // Cut to the panel.
  double size = -1;                         // Negative if the panel shows no part.
};

/// The part of a segment that is in the box (Liang and Barsky), if any.
std::optional<model::Capsule> clipped(const model::Capsule& line, const model::Bounds& box) {
  const model::Point way = line.to - line.from;
  model::Range<double> kept{0, 1};
  for (const auto axis : {&model::Point::x, &model::Point::y}) {
    const double to_low = box.low.*axis - line.from.*axis;
    const double to_high = box.high.*axis - line.from.*axis;
    if (way.*axis != 0) {
      kept.min = std::max(kept.min, std::min(to_low / way.*axis, to_high / way.*axis));
      kept.max = std::min(kept.max, std::max(to_low / way.*axis, to_high / way.*axis));
    } else if (to_low > 0 || to_high < 0) {
      return std::nullopt;
    }
  }
  if (kept.min > kept.max) return std::nullopt;
  return model::Capsule{line.from + way * kept.min, line.from + way * kept.max, line.radius};
}

Place place_of(Place place, const model::Region& region, const SvgPen& pen, const model::Bounds& panel) {
  const auto is_largest = [&](const model::Bounds& whole) {
    const model::Bounds box = whole.cut_to(panel);
    if (box.empty() || length(box.high - box.low) <= place.size) return false;
    place.box = box;
    place.size = length(box.high - box.low);
    return true;
  };
  for (model::Polygon polygon : region.polygons) {
    for (model::Ring& ring : polygon)
      std::ranges::transform(ring, ring.begin(), [&](model::Point point) { return pen.page(point); });
    model::Bounds whole;
    whole.add(polygon[0]);
    if (is_largest(whole)) place.polygon = std::move(polygon);
  }
  for (const model::Capsule& capsule : region.capsules) {
    const double radius = capsule.radius * pen.scale();
    const auto line = clipped({pen.page(capsule.from), pen.page(capsule.to), radius}, panel.grown(radius));
    if (!line) continue;
    model::Bounds whole;
    whole.add(*line);
    place.all_lines.push_back(*line);
    if (!is_largest(whole)) continue;
    place.line = *line;
    place.polygon.clear();
    if (line->from == line->to && radius > 0) place.polygon = {model::inscribed(*line, 8)};
  }
  return place;
}

/// The stretches of a level line that are inside the place's polygon, and the panel.
std::vector<model::Range<double>> spans_of(const Place& place, double y) {
  std::vector<double> crossings;
  model::for_each_side(place.polygon, [&](model::Point a, model::Point b) {
    if ((a.y > y) != (b.y > y))
      crossings.push_back(std::clamp(a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x), place.box.low.x, place.box.high.x));
  });
  std::ranges::sort(crossings);
  std::vector<model::Range<double>> spans;
  for (std::size_t i = 1; i < crossings.size(); i += 2) {
    if (crossings[i] > crossings[i - 1]) spans.push_back({crossings[i - 1], crossings[i]});
  }
  return spans;
}

/// Points about which a block of this size is inside the place.
std::vector<model::Point> spots_inside(const Place& place, model::Point size) {
  std::vector<model::Point> spots;
  const double slack = place.box.high.y - place.box.low.y - size.y;
  for (int row = 0; row <= kSpotsAcross && slack >= 0; ++row) {
    const double top = place.box.low.y + slack * (row + 0.5) / (kSpotsAcross + 1);
    const std::array lines{spans_of(place, top), spans_of(place, top + size.y / 2), spans_of(place, top + size.y)};
    for (int column = 0; column <= kSpotsAcross; ++column) {
      const double left = std::lerp(place.box.low.x, place.box.high.x - size.x, (column + 0.5) / (kSpotsAcross + 1));
      const auto holds = [&](model::Range<double> span) { return span.min <= left && left + size.x <= span.max; };
      if (std::ranges::all_of(lines, [&](const auto& spans) { return std::ranges::any_of(spans, holds); }))
        spots.push_back(model::Point{left, top} + size * 0.5);
    }
  }
  return spots;
}

/// Points about which a block of this size touches the place from outside, or lies on it if it is a wide line.
std::vector<model::Point> spots_beside(const Place& place, model::Point size) {
  std::vector<model::Point> spots;
  const model::Point way = place.line.to - place.line.from;
  if (place.polygon.empty() && way != model::Point{}) {
    const model::Point across = model::Point{-way.y, way.x} * (1 / length(way));
    const double half = (std::abs(across.x) * size.x + std::abs(across.y) * size.y) / 2;
    const double out = half < place.line.radius ? 0 : place.line.radius + half;
    for (const double share : {0.5, 0.35, 0.65, 0.2, 0.8}) {
      for (const double side : {out, -out}) spots.push_back(place.line.from + way * share + across * side);
    }
    return spots;
  }
  const model::Point middle = centre_of(place.box);
  const model::Point out = (place.box.high - place.box.low + size) * 0.5;
  // The bounds of a large thin shape, such as the walls of a room, may be far from all of it.
  const std::vector<model::Range<double>> spans = spans_of(place, middle.y);
  if (!spans.empty()) {
    spots.push_back({spans.front().min - size.x / 2, middle.y});
    spots.push_back({spans.front().max + size.x / 2, middle.y});
  }
  if (spans.empty() || place.size < 2 * length(size)) {
    for (const model::Point offset : {model::Point{0, out.y}, {0, -out.y}, {out.x, 0}, {-out.x, 0}})
      spots.push_back(middle + offset);
  }
  return spots;
}

model::Point best_spot(const Place& place, model::Point size, const Clutter& clutter, model::Point panel) {
  std::vector<model::Point> spots = spots_inside(place, size);
  const std::size_t inside = spots.size();
  std::ranges::copy(spots_beside(place, size), std::back_inserter(spots));
  std::vector<double> costs;
  for (model::Point& spot : spots) {
    const model::Point wished = spot;
    spot = {std::max(std::min(spot.x, panel.x - size.x / 2), size.x / 2),
            std::max(std::min(spot.y, panel.y - size.y / 2), size.y / 2)};
    const double off_middle = length(spot - centre_of(place.box)) / (place.size + length(size));
    costs.push_back(clutter.mean_in(box_about(spot, size)) + 0.1 * off_middle + length(spot - wished) / length(size) +
                    (costs.size() < inside ? 0 : 2 * static_cast<double>(kOverObject)));
  }
  return spots[static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin())];
}

/// The smallest first: they have the least choice, and the name of a zone should keep off what the zone holds.
std::vector<Place> places_on(const SvgPen& pen, const preview::Level& level, const model::Bounds& panel) {
  std::vector<Place> places;
  for (const model::Obstacle& obstacle : pen.scene().obstacles) {
    if (level.shows(obstacle)) places.push_back(place_of({obstacle.name}, obstacle.region, pen, panel));
  }
  for (const model::Zone& zone : pen.scene().zones)
    places.push_back(place_of({zone.name, true}, zone.region, pen, panel));
  std::erase_if(places, [](const Place& place) { return place.size < 0; });
  std::ranges::stable_sort(places, {}, &Place::size);
  if (places.size() > kMaxPlaceNames) places.erase(places.begin(), places.end() - kMaxPlaceNames);
  return places;
}

}  // namespace

void draw_place_names(Text& text, const SvgPen& pen, const preview::Level& level, std::span<const Row> rows,
                      model::Point panel, double pixel) {
  const std::vector<Place> places = places_on(pen, level, {{}, panel});
  if (places.empty()) return;
  Clutter clutter(panel, 4 * pixel);
  for (const Row& row : rows) {
    const double side = 2 * model::Footprint::of(pen.scene(), row).reach * pen.scale();
    clutter.add(box_about(pen.page({row.x, row.y}), {side, side}), side < 200 * pixel ? kOverObject : kOverLargeObject);
  }
  for (const Place& place : places) {
    const double width = std::clamp(0.9 * (place.box.high.x - place.box.low.x), 110 * pixel, 240 * pixel);
    const TextBlock block = TextBlock::fitted(place.name, {12 * pixel, 15 * pixel}, width);
    const model::Point size = block.size() + model::Point{8, 6} * pixel;
    const model::Point spot = best_spot(place, size, clutter, panel);
    print(text, "{}",
          place.is_zone ? R"(<g class="zone" fill="#6b5d2e" font-style="italic">)" : R"(<g class="obstacle">)");
    print(text, R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" rx="{:.2f}" fill="#fff" opacity="0.8"/>)",
          spot.x - size.x / 2, spot.y - size.y / 2, size.x, size.y, 3 * pixel);
    block.draw(text, spot);
    print(text, "</g>\n");
    if (!place.polygon.empty()) clutter.add(place.box, kOverPlace);
    for (const model::Capsule& line : place.all_lines) clutter.add(line, kOverPlace);
    clutter.add(box_about(spot, size), kOverName);
  }
}

}  // namespace strew::exports
