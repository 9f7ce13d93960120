// The scene model's rasters. A small raster holds its pixels; a large raster reads them by the part.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "host/model/geometry.hpp"

namespace strew::model {

/// From the scene to columns and rows, counted from a raster's corner: the sum of `terms[j * order + i]` u^i v^j, where
/// (u, v) is the offset from `origin` times `scale`.
struct PixelMap {
  Point origin;
  double scale = 1;
  std::uint32_t order = 0;
  std::vector<Point> terms;

  Point pixel_of(Point point) const;
};

struct PixelRect {
  std::uint32_t column = 0;
  std::uint32_t row = 0;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;

  std::size_t size() const { return std::size_t{columns} * rows; }

  /// Where one of its pixels is, row by row.
  std::size_t index_of(std::uint32_t at_column, std::uint32_t at_row) const {
    return std::size_t{at_row - row} * columns + (at_column - column);
  }
};

/// The size of the pieces that a raster is cut into, from its corner, so that each takes a few megabytes to read.
struct PieceSize {
  std::uint32_t columns = 1024;
  std::uint32_t rows = 1024;
};

/// Any number of threads may read at once.
class PixelSource {
 public:
  PixelSource() = default;
  PixelSource(const PixelSource&) = delete;
  PixelSource& operator=(const PixelSource&) = delete;
  virtual ~PixelSource() = default;

  virtual PieceSize piece() const { return {}; }

  /// Row by row. NaN: no data.
  virtual void read(const PixelRect& part, std::span<float> into) const = 0;
};

struct Raster {
  PixelMap map;
  Ring outline;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::vector<float> values;                  // Row by row. NaN: no data.
  std::shared_ptr<const PixelSource> source;  // In place of `values`, if it is large.

  bool empty() const { return columns == 0; }
  bool is_large() const { return source != nullptr; }
  PixelRect all() const { return {0, 0, columns, rows}; }
};

/// A raster with more pixels than this is large.
std::uint64_t max_pixels_held();

/// Empty if the rectangles do not meet.
PixelRect overlap_of(const PixelRect& a, const PixelRect& b);

/// The pieces that meet the part, row by row and cut to the part.
std::vector<PixelRect> pieces_of(const PixelRect& part, PieceSize size);

std::vector<float> read_pixels(const PixelSource& source, const PixelRect& part);

/// Every pixel that a look-up within the bounds can touch, and one at least.
PixelRect pixels_under(const Raster& raster, const Bounds& bounds);

/// A small raster that stands in for a large one within the bounds: every so many of its pixels, so that no more than
/// `max` are left.
Raster thinned(const Raster& raster, const Bounds& bounds, std::size_t max);

}  // namespace strew::model
