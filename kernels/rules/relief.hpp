// How far the ground falls away under a body's base.
#pragma once

#include "kernels/rules/section.hpp"

namespace strew::rules {

struct Fall {
  double deepest = -kInfinity;  // From the base down to the ground, where there is any.
  bool over_nothing = false;    // Some of the base is beyond the edge of a mesh.
};

/// Finds the least of `sign` x (a heightmap less a plane) over a section.
class HeightmapSweep {
 public:
  STREW_HOST_DEVICE HeightmapSweep(const Surface& surface, const Section& section, Position pivot, const Slant& plane,
                                   double sign, double tolerance)
      : surface_(&surface),
        section_(&section),
        chart_(chart_at(surface.heights.map, to_units<double>(pivot))),
        plane_(plane),
        sign_(sign),
        tolerance_(tolerance) {
    const Raster& raster = surface.heights;
    const PixelBox all = pixels_about(chart_, section.plan(), 1e-6);

    const Vec<double> half{0.5, 0.5};
    const Vec<double> size{static_cast<double>(raster.columns), static_cast<double>(raster.rows)};
    const Vec<double> low = within(all.low, {}, size) - half;
    const Vec<double> high = within(all.high, {}, size) - half;
    if (low.x >= high.x || low.y >= high.y) return;
    for (std::int64_t row = pixel_index(low.y); row <= pixel_index(high.y); ++row) {
      for (std::int64_t column = pixel_index(low.x); column <= pixel_index(high.x); ++column) {
        const Vec<double> corner = convert<double>(Position{column, row});
        cell_ = HeightCell::of(raster, column, row);
        from_pivot_ = corner + half - chart_.pixel;
        sweep_cell({within(low - corner, {}, {1, 1}), within(high - corner, {}, {1, 1})});
      }
    }
  }

  /// Never above the truth, nor much over the tolerance below it. Infinite if they do not meet.
  STREW_HOST_DEVICE double least() const { return least_; }

 private:
  static STREW_HOST_DEVICE Vec<double> within(Vec<double> at, Vec<double> low, Vec<double> high) {
    return {clamped(at.x, low.x, high.x), clamped(at.y, low.y, high.y)};
  }

  STREW_HOST_DEVICE Vertex vertex(Vec<double> in_cell, double z) const {
    const Vec<double> offset = chart_.step_of(from_pivot_ + in_cell);
    return {section_->own(offset), sign_ * (z - plane_.at(offset))};
  }

  /// Anticlockwise in plan, whichever way the rows run.
  template <std::uint32_t N>
  STREW_HOST_DEVICE double least_over(Array<Vertex, N> facet) const {
    if (cross(chart_.per_x, chart_.per_y) < 0) {
      const Vertex first = facet[0];
      facet[0] = facet[2];
      facet[2] = first;
    }
    return section_->lowest(facet).z;
  }

  /// A bilinear patch is least at one of its corners, and leaves its tangent plane by no more than its twist allows.
  /// Inlined, it would take 40 more of the device's registers, and every kernel that stands a body would spill.
  STREW_OUT_OF_LINE void sweep_patch(const PixelBox& box) {
    const Vec<double> middle = (box.low + box.high) * 0.5;
    const Slant tangent = cell_.bilinear(middle);
    const double error = std::fabs(cell_.twist) * (box.high.x - middle.x) * (box.high.y - middle.y);
    const Array<Vec<double>, 4> corners{{box.low, {box.high.x, box.low.y}, box.high, {box.low.x, box.high.y}}};
    Array<Vertex, 4> facet;
    double at_corners = kInfinity;
    for (std::uint32_t i = 0; i < 4; ++i) {
      const Vec<double> out = corners[i] - middle;
      facet[i] = vertex(corners[i], tangent.at(out));
      at_corners = smaller(at_corners, facet[i].z + sign_ * cell_.twist * out.x * out.y);
    }
    if (at_corners >= least_) return;
    least_ = smaller(least_, larger(least_over(facet) - error, at_corners));
  }

  STREW_HOST_DEVICE void sweep_cell(const PixelBox& box) {
    const Vec<double> size = box.high - box.low;
    if (size.x <= 0 || size.y <= 0 || cell_.is_void()) return;
    if (surface_->triangles) {
      const auto at = [&](Vec<double> corner) { return vertex(corner, cell_.bilinear(corner).z); };
      least_ = smaller(least_, least_over<3>({{at({0, 0}), at({1, 0}), at({1, 1})}}));
      least_ = smaller(least_, least_over<3>({{at({0, 0}), at({1, 1}), at({0, 1})}}));
    } else {
      const int cuts =
          1 + static_cast<int>(smaller(std::sqrt(std::fabs(cell_.twist) * size.x * size.y / (4 * tolerance_)), 15.0));
      const Vec<double> step = size * (1.0 / cuts);
      for (int i = 0; i < cuts * cuts; ++i) {
        const int row = i / cuts;
        const Vec<double> low = box.low + Vec<double>{step.x * (i % cuts), step.y * row};
        sweep_patch({low, low + step});
      }
    }
  }

  const Surface* surface_;
  const Section* section_;
  Chart chart_;
  Slant plane_;
  double sign_;
  double tolerance_;
  HeightCell cell_;
  Vec<double> from_pivot_;  // To the cell's first corner, in pixels.
  double least_ = kInfinity;
};

/// The ground that shows from above a base is lowest at some face's own lowest point, or where one face comes out
/// from under another: beyond a ledge, or along a crease where they cut through each other.
class MeshSounding {
 public:
  STREW_HOST_DEVICE MeshSounding(const Surface& mesh, const Section& base, const Body& body, float radius,
                                 const Slant& plane, const Slant& floor, double skin, double limit)
      : mesh_(&mesh),
        base_(&base),
        at_(body.at),
        reach_(ticks_beyond(radius)),
        pivot_(to_units<double>(body.at)),
        height_(body.high > 0 ? static_cast<double>(body.high) : kInfinity),
        plane_(plane),
        floor_(floor),
        skin_(skin),
        limit_(limit),
        fall_{.deepest = plane.z - floor.z} {
    for_each_face([&](const Face& face) { sound_face(face); });
    // Ground that shows lower still is reached by way of a face that passes through the depth found so far.
    for (double known = -kInfinity; fall_.deepest > known + skin / 10;) {
      known = limit < kInfinity ? larger(limit, fall_.deepest) : fall_.deepest;
      for_each_face([&](const Face& face) {
        if (passes_through(face, known)) for_each_face([&](const Face& cover) { sound_crease(cover, face); });
      });
    }
  }

  STREW_HOST_DEVICE Fall fall() const { return fall_; }

 private:
  template <typename Visit>
  STREW_HOST_DEVICE void for_each_face(Visit visit) const {
    any_item(mesh_->faces, at_, reach_, [&](const Face& face) {
      if (!face.is(Face::kEdgeOn)) visit(face);
      return limit_ < kInfinity && (fall_.over_nothing || fall_.deepest > limit_);
    });
  }

  /// Returns the face that shows there, if any.
  STREW_OUT_OF_LINE const Face* sound(Vec<double> offset) {
    // What is further above the floor than a slope of 45 degrees could rise is overhead, not underfoot.
    const double overhead = floor_.at(offset) + smaller(length(offset), height_) + skin_;
    double highest = -kInfinity;
    const Face* shown = nullptr;
    for_each_hit(*mesh_, pivot_ + offset, [&](const Face& face, double z) {
      if (z > overhead || z <= highest) return;
      highest = z;
      shown = &face;
    });
    if (shown != nullptr) fall_.deepest = larger(fall_.deepest, plane_.at(offset) - highest);
    fall_.over_nothing = fall_.over_nothing || shown == nullptr;
    return shown;
  }

  /// Just to the right of a segment, where that is under the base: at its ends, and wherever another face takes over.
  STREW_OUT_OF_LINE void sound_beside(Vec<double> from, Vec<double> to) {
    const Vec<double> along = to - from;
    double first = 0;
    double last = 1;
    if (dot(along, along) == 0 || !base_->clip(base_->own(from - pivot_), base_->own(to - pivot_), first, last)) return;
    // Meshes have hairline cracks, and those are no ledges.
    const double step = skin_ / (10 * length(along));
    const Vec<double> start = from - pivot_ - left_of(along) * step;
    const double inset = 0.001 * (last - first);
    first += inset;
    last -= inset;
    const Face* at_end = sound(start + along * last);
    for (const Face* shown = sound(start + along * first); shown != at_end && first < last;) {
      const Face* next = at_end;
      double beyond = last;
      while (beyond - first > 5 * step) {
        const double middle = (first + beyond) / 2;
        const Face* there = sound(start + along * middle);
        (there == shown ? first : beyond) = middle;
        if (there != shown) next = there;
      }
      first = beyond;
      shown = next;
    }
  }

  /// In the base's own coordinates, with heights from its plane.
  STREW_HOST_DEVICE Array<Vertex, 3> facet_of(const Face& face) const {
    Array<Vertex, 3> facet;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec<double> offset = face.corners[i].at - pivot_;
      facet[i] = {base_->own(offset), face.corners[i].z - plane_.at(offset)};
    }
    return facet;
  }

  STREW_HOST_DEVICE void sound_face(const Face& face) {
    const Array<Vertex, 3> facet = facet_of(face);
    const Vertex lowest = base_->lowest(facet);
    if (lowest.z == kInfinity) return;
    if (-lowest.z > fall_.deepest + skin_ / 1000) {
      const Vec<double> middle = (facet[0].at + facet[1].at + facet[2].at) * (1.0 / 3);
      const Vec<double> inwards = base_->offset(middle) - base_->offset(lowest.at);
      sound(base_->offset(lowest.at) + inwards * smaller(skin_ / (1000 * length(inwards)), 1.0));
    }
    for (std::uint32_t i = 0; i < 3; ++i) {
      if (face.is(static_cast<std::uint8_t>(Face::kLedge << i)))
        sound_beside(face.corners[i].at, face.corners[(i + 1) % 3].at);
    }
  }

  STREW_HOST_DEVICE bool passes_through(const Face& face, double depth) const {
    const Array<Vertex, 3> facet = facet_of(face);
    return larger(facet[0].z, larger(facet[1].z, facet[2].z)) > -depth - skin_ &&
           base_->lowest(facet).z < -depth - skin_ / 10;
  }

  /// Where `cover` rises out of the other, which then shows on the right.
  STREW_HOST_DEVICE void sound_crease(const Face& cover, const Face& under) {
    const Slant slant = slant_of(under, pivot_);
    Array<Vec<double>, 2> ends{};
    const auto above = [&](const Vertex& corner) { return corner.z - slant.at(corner.at - pivot_) - skin_ / 1000; };
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vertex& from = cover.corners[i];
      const Vertex& to = cover.corners[(i + 1) % 3];
      if ((above(from) > 0) != (above(to) > 0))
        ends[above(from) > 0 ? 0 : 1] = from.at + (to.at - from.at) * (above(from) / (above(from) - above(to)));
    }
    double first = 0;
    double last = 1;
    const Vec<double> along = ends[1] - ends[0];
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec<double> corner = under.corners[i].at;
      if (!keep_left_of(under.corners[(i + 1) % 3].at - corner, ends[0] - corner, along, first, last)) return;
    }
    sound_beside(ends[0] + along * first, ends[0] + along * last);
  }

  const Surface* mesh_;
  const Section* base_;
  Position at_;
  std::int64_t reach_;
  Vec<double> pivot_;
  double height_;
  Slant plane_;
  Slant floor_;
  double skin_;
  double limit_;
  Fall fall_;
};

/// `plane` is the base's, about the pivot. Only the body's own surface bears it. With a finite `limit`, the answer need
/// only tell whether the fall is more than that, or over nothing.
STREW_OUT_OF_LINE Fall fall_under(const Footprints& footprints, const Ground& ground, const Body& body,
                                  const Floor& floor, const Slant& plane, double limit) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane) {
    return {.deepest = -base.least({floor.slant.z - plane.z, floor.slant.gradient - plane.gradient})};
  }
  if (surface.kind == Kind::kMesh) {
    return MeshSounding(surface, base, body, outer_radius(footprints, body), plane, floor.slant, ground.skin, limit)
        .fall();
  }
  const HeightmapSweep sweep(surface, base, body.at, plane, 1, ground.skin);
  return {.deepest = -sweep.least()};
}

}  // namespace strew::rules
