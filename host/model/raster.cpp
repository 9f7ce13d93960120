#include "host/model/raster.hpp"

#include <cmath>
#include <cstdlib>

namespace strew::model {

Point PixelMap::pixel_of(Point point) const {
  const Point offset{(point.x - origin.x) * scale, (point.y - origin.y) * scale};
  Point sum;
  double down = 1;
  for (std::size_t j = 0; j < order; ++j, down *= offset.y) {
    double power = down;
    for (std::size_t i = 0; i < order; ++i, power *= offset.x)
      sum = {sum.x + terms[j * order + i].x * power, sum.y + terms[j * order + i].y * power};
  }
  return sum;
}

std::uint64_t max_pixels_held() {
  const char* text = std::getenv("STREW_TEST_RASTER_PIXELS");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return text != nullptr ? std::strtoull(text, nullptr, 10) : std::uint64_t{1} << 23;
}

PixelRect overlap_of(const PixelRect& a, const PixelRect& b) {
  const std::uint32_t column = std::max(a.column, b.column);
  const std::uint32_t row = std::max(a.row, b.row);
  const std::uint32_t end_column = std::min(a.column + a.columns, b.column + b.columns);
  const std::uint32_t end_row = std::min(a.row + a.rows, b.row + b.rows);
  return column < end_column && row < end_row ? PixelRect{column, row, end_column - column, end_row - row}
                                              : PixelRect{};
}

std::vector<PixelRect> pieces_of(const PixelRect& part, PieceSize size) {
  std::vector<PixelRect> pieces;
  for (std::uint32_t row = part.row - part.row % size.rows; row < part.row + part.rows; row += size.rows) {
    for (std::uint32_t column = part.column - part.column % size.columns; column < part.column + part.columns;
         column += size.columns)
      pieces.push_back(overlap_of(part, {column, row, size.columns, size.rows}));
  }
  return pieces;
}

std::vector<float> read_pixels(const PixelSource& source, const PixelRect& part) {
  std::vector<float> values(part.size());
  std::vector<float> read;
  for (const PixelRect& piece : pieces_of(part, source.piece())) {
    read.resize(piece.size());
    source.read(piece, read);
    for (std::uint32_t row = piece.row; row < piece.row + piece.rows; ++row)
      std::copy_n(&read[piece.index_of(piece.column, row)], piece.columns, &values[part.index_of(piece.column, row)]);
  }
  return values;
}

PixelRect pixels_under(const Raster& raster, const Bounds& bounds) {
  // A fitted map means nothing far from its raster, whose sides may bulge a little beyond the outline.
  Bounds own;
  own.add(raster.outline);
  const Bounds near = bounds.cut_to(own.grown(0.02 * own.longest_side()));
  if (near.empty()) return {0, 0, 1, 1};
  constexpr int kSteps = 32;
  Bounds pixels;
  for (int j = 0; j <= kSteps; ++j) {
    for (int i = 0; i <= kSteps; ++i) {
      pixels.add(raster.map.pixel_of({std::lerp(near.low.x, near.high.x, 1.0 * i / kSteps),
                                      std::lerp(near.low.y, near.high.y, 1.0 * j / kSteps)}));
    }
  }
  // Interpolation reads the next pixel, and a fitted map bends between the points above.
  pixels = pixels.grown(3 + (raster.map.order > 2 ? pixels.longest_side() / 1000 : 0));
  const auto index = [](double coordinate, std::uint32_t count) {
    return static_cast<std::uint32_t>(coordinate > 0 ? std::min(coordinate, count - 1.0) : 0);
  };
  const std::uint32_t column = index(pixels.low.x, raster.columns);
  const std::uint32_t row = index(pixels.low.y, raster.rows);
  return {column, row, std::max(index(pixels.high.x, raster.columns), column) + 1 - column,
          std::max(index(pixels.high.y, raster.rows), row) + 1 - row};
}

Raster thinned(const Raster& raster, const Bounds& bounds, std::size_t max) {
  const PixelRect part = pixels_under(raster, bounds);
  std::uint32_t step = 1;
  const auto steps_in = [&](std::uint32_t length) { return (length + step - 1) / step; };
  while (std::size_t{steps_in(part.columns)} * steps_in(part.rows) > std::max<std::size_t>(max, 1)) ++step;

  Raster thin{raster.map, raster.outline, steps_in(part.columns), steps_in(part.rows), {}, {}};
  thin.map.terms[0] = {thin.map.terms[0].x - part.column, thin.map.terms[0].y - part.row};
  for (Point& term : thin.map.terms) term = {term.x / step, term.y / step};
  thin.values.resize(thin.all().size());
  const auto column_of = [&](std::uint32_t i) { return part.column + std::min(i * step + step / 2, part.columns - 1); };
  const auto row_of = [&](std::uint32_t j) { return part.row + std::min(j * step + step / 2, part.rows - 1); };
  std::vector<float> line;
  for (const PixelRect& piece : pieces_of(part, raster.source->piece())) {
    line.resize(piece.columns);
    for (std::uint32_t j = (piece.row - part.row) / step; j < thin.rows && row_of(j) < piece.row + piece.rows; ++j) {
      if (row_of(j) < piece.row) continue;
      raster.source->read({piece.column, row_of(j), piece.columns, 1}, line);
      for (std::uint32_t i = (piece.column - part.column) / step;
           i < thin.columns && column_of(i) < piece.column + piece.columns; ++i) {
        if (column_of(i) >= piece.column) thin.values[thin.all().index_of(i, j)] = line[column_of(i) - piece.column];
      }
    }
  }
  return thin;
}

}  // namespace strew::model
