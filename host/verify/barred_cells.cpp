#include "host/verify/barred_cells.hpp"

#include "host/model/heightmap.hpp"
#include "host/verify/pixels.hpp"

namespace strew::verify {
namespace {

/// The heights at the corners of a heightmap's cell, row by row.
std::array<double, 4> corner_heights(const model::Raster& raster, double column, double row) {
  const auto value = [&](double left, double up) {
    return static_cast<double>(
        pixel_at(raster, static_cast<std::uint32_t>(std::clamp(column - left, 0.0, raster.columns - 1.0)),
                 static_cast<std::uint32_t>(std::clamp(row - up, 0.0, raster.rows - 1.0))));
  };
  return {value(1, 1), value(0, 1), value(1, 0), value(0, 0)};
}

/// The offset in the scene for one in pixels, where `steps` are the raster's `pixel_steps`.
Point offset_for(const std::array<Point, 2>& steps, Point pixels) {
  return Point{cross(pixels, steps[1]), cross(steps[0], pixels)} * (1 / cross(steps[0], steps[1]));
}

/// The point of the scene at pixel coordinates, by Newton's method from a guess.
Point point_at_pixel(const model::Raster& raster, Point pixel, Point guess) {
  for (int i = 0; i < 3; ++i)
    guess = guess + offset_for(pixel_steps(raster, guess), pixel - raster.map.pixel_of(guess));
  return guess;
}

}  // namespace

double height_at_pixel(const model::Surface& heightmap, Point pixel) {
  const Point cell{std::floor(pixel.x + 0.5), std::floor(pixel.y + 0.5)};
  const auto [u, v] = pixel + Point{0.5, 0.5} - cell;
  const std::array z = corner_heights(heightmap.heights, cell.x, cell.y);
  const double twist = z[0] - z[1] - z[2] + z[3];
  return z[0] + u * (z[1] - z[0]) + v * (z[2] - z[0]) + twist * (heightmap.triangles ? std::min(u, v) : u * v);
}

BarredCells::BarredCells(const model::Raster& raster, bool between_centres)
    : raster_(&raster),
      shift_(between_centres ? 0.5 : 0),
      columns_(std::size_t{raster.columns} + (between_centres ? 1 : 0)),
      rows_(std::size_t{raster.rows} + (between_centres ? 1 : 0)),
      barred_(columns_ * rows_) {
  bounds_.add(raster.outline);
}

BarredCells BarredCells::of_heights(const model::Raster& heights, double max_gradient,
                                    const std::function<bool(Point, double)>& is_step) {
  constexpr std::size_t kCellsOfOneScale = 32;
  BarredCells cells(heights, true);
  const Point middle = (cells.bounds_.low + cells.bounds_.high) * 0.5;
  std::array<Point, 2> steps{};
  for (std::size_t row = 0; row < cells.rows_; ++row) {
    for (std::size_t column = 0; column < cells.columns_; ++column) {
      const Point cell{static_cast<double>(column), static_cast<double>(row)};
      if (column % kCellsOfOneScale == 0) steps = pixel_steps(heights, point_at_pixel(heights, cell, middle));
      const std::array z = corner_heights(heights, cell.x, cell.y);
      const Point slope{(z[1] - z[0] + z[3] - z[2]) / 2, (z[2] - z[0] + z[3] - z[1]) / 2};
      const double gradient = length(Point{dot(slope, steps[0]), dot(slope, steps[1])});
      const auto is_a_step = [&] {
        const Point point = point_at_pixel(heights, cell, middle);
        return is_step(point, cells.cell_size(point));
      };
      if (std::isnan(gradient) || (gradient > max_gradient && !is_a_step()))
        cells.barred_[row * cells.columns_ + column] = true;
    }
  }
  return cells;
}

BarredCells BarredCells::of_classes(const model::Surface& surface) {
  std::vector<float> values;
  for (const model::ClassName& named : surface.class_names) {
    if (surface.is_nogo(named.name)) values.push_back(static_cast<float>(named.value));
  }
  if (values.empty() || surface.classes.empty()) return {};
  BarredCells cells(surface.classes, false);
  for (std::uint32_t row = 0; row < surface.classes.rows; ++row) {
    for (std::uint32_t column = 0; column < surface.classes.columns; ++column) {
      if (std::ranges::count(values, pixel_at(surface.classes, column, row)) > 0)
        cells.barred_[row * cells.columns_ + column] = true;
    }
  }
  return cells;
}

double BarredCells::cell_size(Point point) const {
  const auto [per_x, per_y] = pixel_steps(*raster_, point);
  return 1 / std::max(length(Point{per_x.x, per_y.x}), length(Point{per_x.y, per_y.y}));
}

std::array<std::size_t, 2> BarredCells::cell_at(Point pixel) const {
  return {static_cast<std::size_t>(std::clamp(pixel.x + shift_, 0.0, static_cast<double>(columns_ - 1))),
          static_cast<std::size_t>(std::clamp(pixel.y + shift_, 0.0, static_cast<double>(rows_ - 1)))};
}

model::Bounds BarredCells::pixels_near(Point point, double distance) const {
  const model::Bounds near = bounds_about(point, distance).cut_to(bounds_);
  model::Bounds pixels;
  if (near.empty()) return pixels;
  for (const double x : {near.low.x, (near.low.x + near.high.x) / 2, near.high.x}) {
    for (const double y : {near.low.y, (near.low.y + near.high.y) / 2, near.high.y})
      pixels.add(raster_->map.pixel_of({x, y}));
  }
  return pixels.cut_to({{0, 0}, {static_cast<double>(raster_->columns), static_cast<double>(raster_->rows)}});
}

bool BarredCells::any_near(Point point, double distance,
                           const std::function<bool(const std::array<Point, 4>&)>& test) const {
  const model::Bounds pixels = empty() ? model::Bounds() : pixels_near(point, distance);
  if (pixels.empty()) return false;
  const Point guess{std::clamp(point.x, bounds_.low.x, bounds_.high.x),
                    std::clamp(point.y, bounds_.low.y, bounds_.high.y)};
  const auto [first_column, first_row] = cell_at(pixels.low);
  const auto [last_column, last_row] = cell_at(pixels.high);
  for (std::size_t row = first_row; row <= last_row; ++row) {
    for (std::size_t column = first_column; column <= last_column; ++column) {
      if (!barred_[row * columns_ + column]) continue;
      const Point corner =
          point_at_pixel(*raster_, {static_cast<double>(column) - shift_, static_cast<double>(row) - shift_}, guess);
      const std::array steps = pixel_steps(*raster_, corner);
      const Point across = offset_for(steps, {1, 0});
      const Point down = offset_for(steps, {0, 1});
      if (test({corner, corner + across, corner + across + down, corner + down})) return true;
    }
  }
  return false;
}

bool BarredCells::any_within(Point point, double distance) const {
  return any_near(point, distance, [&](std::array<Point, 4> corners) {
    for (Point& corner : corners) corner = corner - point;
    return closer_than({}, corners, distance);
  });
}

void BarredCells::for_each_under(const Transect& line, double verge,
                                 const std::function<void(Stretch, const std::array<Point, 2>&, bool)>& visit) const {
  if (empty() || line.bounds(verge).cut_to(bounds_).empty() || !is_mapped(*raster_, line.from) ||
      !is_mapped(*raster_, line.at(line.span)))
    return;
  const Point start = raster_->map.pixel_of(line.from);
  const Point gain = raster_->map.pixel_of(line.at(line.span)) - start;
  const auto [per_x, per_y] = pixel_steps(*raster_, line.from);
  const Point beyond = Point{length(Point{per_x.x, per_y.x}), length(Point{per_x.y, per_y.y})} * verge;
  const Point size{static_cast<double>(raster_->columns), static_cast<double>(raster_->rows)};
  std::vector<double> shares{0, 1};
  const auto stop_at = [&](double own, double change, double value) {
    if (change != 0) shares.push_back(std::clamp((value - own) / change, 0.0, 1.0));
  };
  const auto stop_at_lines = [&](double own, double change, model::Range<double> limits) {
    const auto first = static_cast<std::int64_t>(std::clamp(std::min(own, own + change), limits.min, limits.max));
    const auto last = static_cast<std::int64_t>(std::clamp(std::max(own, own + change), limits.min, limits.max));
    for (std::int64_t i = first; i <= last; ++i) stop_at(own, change, static_cast<double>(i));
  };
  stop_at_lines(start.x + shift_, gain.x, {0, size.x});
  stop_at_lines(start.y + shift_, gain.y, {0, size.y});
  stop_at_lines(start.x - start.y, gain.x - gain.y, {-size.y, size.x});
  for (const double x : {-beyond.x, size.x + beyond.x}) stop_at(start.x, gain.x, x);
  for (const double y : {-beyond.y, size.y + beyond.y}) stop_at(start.y, gain.y, y);
  std::ranges::sort(shares);
  for (std::size_t i = 1; i < shares.size(); ++i) {
    const Point middle = start + gain * ((shares[i - 1] + shares[i]) / 2);
    if (shares[i - 1] == shares[i] || std::min(middle.x, size.x - middle.x) < -beyond.x ||
        std::min(middle.y, size.y - middle.y) < -beyond.y)
      continue;
    const auto [column, row] = cell_at(middle);
    visit({shares[i - 1] * line.span, shares[i] * line.span}, {start + gain * shares[i - 1], start + gain * shares[i]},
          barred_[row * columns_ + column]);
  }
}

}  // namespace strew::verify
