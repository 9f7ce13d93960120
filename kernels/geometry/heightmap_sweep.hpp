// The lowest or highest point of a heightmap under a section of a body, by branch and bound over the cells.
#pragma once

#include "kernels/geometry/section.hpp"

namespace strew::rules {

/// Finds the minimum of `sign` x (a heightmap less a plane) over a section.
class HeightmapSweep {
 public:
  /// With a finite `threshold`, `minimum` need only tell whether the minimum is below that.
  STREW_INLINE HeightmapSweep(const Surface& surface, const Section& section, Position pivot, const Slant& plane,
                              double sign, double tolerance, double threshold)
      : surface_(&surface),
        section_(&section),
        chart_(chart_at(surface.heights.map, to_units<double>(pivot))),
        plane_(plane),
        sign_(sign),
        tolerance_(tolerance),
        threshold_(threshold),
        min_(threshold) {
    const Raster& raster = surface.heights;
    const PixelBox all = pixels_about(chart_, section.plan(), 1e-6);

    const Vec<double> half{0.5, 0.5};
    const Vec<double> size{static_cast<double>(raster.columns), static_cast<double>(raster.rows)};
    low_ = within(all.low, {}, size) - half;
    high_ = within(all.high, {}, size) - half;
    if (low_.x >= high_.x || low_.y >= high_.y) return;
    const Box cells{{pixel_index(low_.x), pixel_index(low_.y)}, {pixel_index(high_.x), pixel_index(high_.y)}};
    if ((cells.high.x - cells.low.x) * (cells.high.y - cells.low.y) > kFewCells) {
      sweep_many(cells);
      return;
    }
    for (std::int64_t row = cells.low.y; row <= cells.high.y; ++row) {
      for (std::int64_t column = cells.low.x; column <= cells.high.x; ++column) sweep_cell({column, row});
    }
  }

  /// Never above the true minimum, nor much over the tolerance below it. Infinite if the section is off the heightmap.
  STREW_HOST_DEVICE double minimum() const { return min_; }

 private:
  static constexpr std::int64_t kFewCells = 3;

  STREW_HOST_DEVICE bool is_settled() const { return min_ < threshold_ && threshold_ < kInfinity; }

  /// How much the plane rises from one column to the next, and from one row to the next.
  STREW_HOST_DEVICE Vec<double> rise_per_pixel() const {
    return {dot(plane_.gradient, chart_.step_of({1, 0})), dot(plane_.gradient, chart_.step_of({0, 1}))};
  }

  /// `sign` x (a cell less the plane), lowered by far more than any rounding. `from_pivot` leads to its first corner.
  STREW_HOST_DEVICE HeightCell relief_of(const HeightCell& cell, Vec<double> from_pivot, Vec<double> rise) const {
    // Where all is level nothing is rounded, and a tie can be skipped too.
    const double slopes =
        std::fabs(cell.across) + std::fabs(cell.down) + std::fabs(cell.twist) + std::fabs(rise.x) + std::fabs(rise.y);
    const double rounding =
        slopes == 0 && !surface_->triangles ? 0 : 1e-8 * (slopes + std::fabs(cell.corner) + std::fabs(plane_.z));
    return {sign_ * (cell.corner - (plane_.z + dot(rise, from_pivot))) - rounding, sign_ * (cell.across - rise.x),
            sign_ * (cell.down - rise.y), sign_ * cell.twist};
  }

  static STREW_HOST_DEVICE double min_at_corners(const HeightCell& relief, const PixelBox& box) {
    const auto along_row = [&](double y) {
      const double slope = relief.across + relief.twist * y;
      return relief.corner + relief.down * y + slope * (slope < 0 ? box.high.x : box.low.x);
    };
    return min(along_row(box.low.y), along_row(box.high.y));
  }

  static STREW_HOST_DEVICE Vec<double> within(Vec<double> at, Vec<double> low, Vec<double> high) {
    return {clamped(at.x, low.x, high.x), clamped(at.y, low.y, high.y)};
  }

  STREW_HOST_DEVICE Vertex above_plane(Vec<double> in_cell, double z) const {
    const Vec<double> offset = chart_.step_of(from_pivot_ + in_cell);
    return {offset, sign_ * (z - plane_.at(offset))};
  }

  STREW_HOST_DEVICE Vertex vertex(Vec<double> in_cell, double z) const {
    const Vertex corner = above_plane(in_cell, z);
    return {section_->own(corner.at), corner.z};
  }

  /// The minimum of a facet over the section. The facet is first wound anticlockwise in plan, whichever way the rows
  /// run.
  template <std::uint32_t N>
  STREW_HOST_DEVICE double min_over(Array<Vertex, N> facet) const {
    if (cross(chart_.per_x, chart_.per_y) < 0) {
      const Vertex first = facet[0];
      facet[0] = facet[2];
      facet[2] = first;
    }
    return section_->lowest(facet).z;
  }

  /// A bilinear patch has its minimum at a corner, and leaves its tangent plane by no more than its twist allows. If
  /// inlined, this would take 40 more of the device's registers, and every kernel that grounds a body would spill.
  STREW_OUT_OF_LINE void sweep_patch(const PixelBox& box) {
    const Vec<double> middle = (box.low + box.high) * 0.5;
    const Slant tangent = cell_.bilinear(middle);
    const double error = std::fabs(cell_.twist) * (box.high.x - middle.x) * (box.high.y - middle.y);
    const Array<Vec<double>, 4> corners{{box.low, {box.high.x, box.low.y}, box.high, {box.low.x, box.high.y}}};
    Array<Vertex, 4> facet;  // The corners are offsets from the pivot, until they are needed in the section's terms.
    double at_corners = kInfinity;
    for (std::uint32_t i = 0; i < 4; ++i) {
      const Vec<double> out = corners[i] - middle;
      facet[i] = above_plane(corners[i], tangent.at(out));
      at_corners = min(at_corners, facet[i].z + sign_ * cell_.twist * out.x * out.y);
    }
    if (at_corners >= min_) return;
    for (Vertex& corner : facet.items) corner.at = section_->own(corner.at);
    min_ = min(min_, max(min_over(facet) - error, at_corners));
  }

  STREW_OUT_OF_LINE void sweep_cell(Position index) {
    if (is_settled()) return;
    const Vec<double> first = convert<double>(index);
    cell_ = HeightCell::of(surface_->heights, index.x, index.y);
    from_pivot_ = first + Vec<double>{0.5, 0.5} - chart_.pixel;
    const PixelBox box{within(low_ - first, {}, {1, 1}), within(high_ - first, {}, {1, 1})};
    const Vec<double> size = box.high - box.low;
    if (size.x <= 0 || size.y <= 0 || cell_.is_void()) return;
    if (surface_->triangles) {
      const auto at = [&](Vec<double> corner) { return vertex(corner, cell_.bilinear(corner).z); };
      min_ = min(min_, min_over<3>({{at({0, 0}), at({1, 0}), at({1, 1})}}));
      min_ = min(min_, min_over<3>({{at({0, 0}), at({1, 1}), at({0, 1})}}));
      return;
    }
    const double warp = std::fabs(cell_.twist) * size.x * size.y;
    if (warp < 3.99 * tolerance_) {
      sweep_patch({box.low, box.low + size});
      return;
    }
    sweep_patches(box, 1 + static_cast<int>(min(std::sqrt(warp / (4 * tolerance_)), 15.0)));
  }

  /// Sweeps a part of the cell as `cuts` x `cuts` patches, from the downhill side, whose patches rule out the rest.
  STREW_HOST_DEVICE void sweep_patches(const PixelBox& box, int cuts) {
    const HeightCell relief = relief_of(cell_, from_pivot_, rise_per_pixel());
    if (min_at_corners(relief, box) >= min_) return;
    const Vec<double> step = (box.high - box.low) * (1.0 / cuts);
    const Vec<double> uphill = relief.bilinear(box.low).gradient;
    for (Vec<int> next; next.y < cuts && !is_settled();) {
      // The search for a patch is a loop of its own, so that the lanes of a warp sweep theirs together.
      PixelBox patch;
      bool may_be_lower = false;
      while (next.y < cuts && !may_be_lower) {
        patch.low = box.low + Vec<double>{step.x * (uphill.x < 0 ? cuts - 1 - next.x : next.x),
                                          step.y * (uphill.y < 0 ? cuts - 1 - next.y : next.y)};
        patch.high = patch.low + step;
        may_be_lower = min_at_corners(relief, patch) < min_;
        next = next.x + 1 < cuts ? Vec<int>{next.x + 1, next.y} : Vec<int>{0, next.y + 1};
      }
      if (may_be_lower) sweep_patch(patch);
    }
  }

  /// The order of the cells does not change the result, so the sweep starts with the likeliest cell, and then skips
  /// cells that are plainly no lower, or plainly beside the section.
  STREW_OUT_OF_LINE void sweep_many(const Box& cells) {
    const Raster& raster = surface_->heights;
    const Vec<double> across = chart_.step_of({1, 0});
    const Vec<double> down = chart_.step_of({0, 1});
    const Vec<double> rise = rise_per_pixel();
    const Vec<double> origin = section_->own({});
    const Vec<double> own_across = section_->own(across) - origin;
    const Vec<double> own_down = section_->own(down) - origin;
    const auto centre_of = [&](Position index) {
      return convert<double>(index) + Vec<double>{0.5, 0.5} - chart_.pixel;
    };
    const auto holds = [&](Vec<double> pixels, double margin) {
      return section_->holds(origin + own_across * pixels.x + own_down * pixels.y, margin);
    };
    Position likeliest = cells.low;
    double lowest = kInfinity;
    for (Position at = cells.low; at.y <= cells.high.y; ++at.y) {
      for (at.x = cells.low.x; at.x <= cells.high.x; ++at.x) {
        const double z = sign_ * (raster.value(at.x, at.y) - dot(rise, centre_of(at)));
        if (!(z < lowest) || !holds(centre_of(at), 0)) continue;
        lowest = z;
        likeliest = at;
      }
    }
    sweep_cell(likeliest);
    const double cell_reach = 0.501 * (length(own_across) + length(own_down));
    for (Position at = cells.low; at.y <= cells.high.y && !is_settled(); ++at.y) {
      for (at.x = cells.low.x; at.x <= cells.high.x; ++at.x) {
        const HeightCell relief = relief_of(HeightCell::of(raster, at.x, at.y), centre_of(at), rise);
        if (min_at_corners(relief, {{0, 0}, {1, 1}}) < min_ &&
            holds(centre_of(at) + Vec<double>{0.5, 0.5}, -cell_reach))
          sweep_cell(at);
      }
    }
  }

  const Surface* surface_;
  const Section* section_;
  Chart chart_;
  Slant plane_;
  double sign_;
  double tolerance_;
  double threshold_;
  Vec<double> low_;  // `low_` and `high_` bound the section, in pixels from the first pixel's centre.
  Vec<double> high_;
  HeightCell cell_;
  Vec<double> from_pivot_;  // From the pivot to the first corner of `cell_`, in pixels.
  double min_;
};

}  // namespace strew::rules
