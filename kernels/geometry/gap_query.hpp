// The gap query on a mesh: how far the mesh falls away under a body's base.
#pragma once

#include "kernels/geometry/mesh_walk.hpp"

namespace strew::rules {

struct Gap {
  double deepest = -kInfinity;  // From the base down to the ground, where there is any.
  bool over_nothing = false;    // Some of the base is beyond the edge of a mesh.
};

/// Finds the deepest gap by sampling the mesh at the only places where it can be. The ground that shows from above a
/// base is lowest at some face's own lowest point, or where one face comes out from under another: beyond a ledge, or
/// along a crease where two faces cut through each other.
class MeshGapQuery {
 public:
  /// With `is_joined`, floors that meet bear all of the base between them, and only this mesh's share is measured.
  STREW_HOST_DEVICE MeshGapQuery(const Ground& ground, const Floor& floor, const Section& base, const Body& body,
                                 float radius, const Slant& plane, double limit, bool is_joined)
      : mesh_(&ground.surfaces[floor.surface]),
        base_(&base),
        at_(body.at),
        reach_(ticks_beyond(radius)),
        pivot_(to_units<double>(body.at)),
        plane_(plane),
        walk_(ground, floor, pivot_),
        skin_(ground.skin),
        limit_(limit),
        is_joined_(is_joined),
        gap_{.deepest = plane.z - floor.slant.z} {
    list_faces(static_cast<double>(radius) * 1.001 + skin_);
    for_each_face([&](const Face& face) { sample_face(face); });
    // Ground that shows lower still is reached by way of a face that passes through the depth found so far.
    for (double known = -kInfinity; listed_count_ > 1 && gap_.deepest > known + skin_ / 10;) {
      known = limit < kInfinity ? max(limit, gap_.deepest) : gap_.deepest;
      if (!(lowest_ < -known - skin_ / 10)) break;
      for_each_face([&](const Face& face) {
        if (passes_through(face, known)) for_each_face([&](const Face& cover) { sample_crease(cover, face); });
      });
    }
  }

  STREW_HOST_DEVICE Gap gap() const { return gap_; }

 private:
  static constexpr std::uint32_t kMaxListed = 24;

  /// Caches the faces that come within `reach` of the pivot in both x and y, in the BVH's order, unless they are too
  /// many.
  STREW_HOST_DEVICE void list_faces(double reach) {
    any_item(mesh_->faces, at_, ticks_beyond(static_cast<float>(1.5 * reach)), [&](const Face& face) {
      if (!face.bears() || face.misses(pivot_, {reach, reach})) return false;
      if (listed_count_ < kMaxListed) listed_[listed_count_] = &face;
      return ++listed_count_ > kMaxListed;
    });
  }

  /// True if `test` accepts a face. `test` is offered at least the faces within `reach` of `at`, a point by the base.
  template <typename Test>
  STREW_HOST_DEVICE bool any_face(Position at, std::int64_t reach, Test test) const {
    if (listed_count_ > kMaxListed) return any_item(mesh_->faces, at, reach, test);
    for (std::uint32_t i = 0; i < listed_count_; ++i) {
      if (test(*listed_[i])) return true;
    }
    return false;
  }

  template <typename Visit>
  STREW_HOST_DEVICE void for_each_face(Visit visit) const {
    any_face(at_, reach_, [&](const Face& face) {
      if (face.bears()) visit(face);
      return limit_ < kInfinity && (gap_.over_nothing || gap_.deepest > limit_);
    });
  }

  /// Measures the gap at an offset from the pivot, and returns the face that shows there, if any. A face above the base
  /// shows only if it is ground, and not overhead.
  STREW_OUT_OF_LINE const Face* sample(Vec<double> offset) {
    const double base = plane_.at(offset) + skin_;
    double highest = -kInfinity;
    double lowest_above = kInfinity;
    const Face* shown = nullptr;
    const Face* above = nullptr;
    const Vec<double> point = pivot_ + offset;
    any_face(to_ticks(point), 2, [&](const Face& face) {
      if (!face.covers(point) || !face.bears()) return false;
      const double z = slant_of(face, point).z;
      if (z > base ? z >= lowest_above : z <= highest) return false;
      (z > base ? lowest_above : highest) = z;
      (z > base ? above : shown) = &face;
      return false;
    });
    // A walk is slow, and can only raise the ground.
    const bool is_worst = shown != nullptr ? plane_.at(offset) - highest > gap_.deepest : !gap_.over_nothing;
    if (is_worst && above != nullptr && lowest_above <= walk_.max_height_at(offset)) {
      const double ground = walk_.height_at(offset);
      if (ground > highest + skin_ / 1000) shown = above;
      highest = max(highest, ground);
    }
    if (is_worst && is_joined_ && walk_.is_under_joined_floor(offset, highest)) return shown;
    if (shown != nullptr) gap_.deepest = max(gap_.deepest, plane_.at(offset) - highest);
    gap_.over_nothing = gap_.over_nothing || shown == nullptr;
    return shown;
  }

  /// Samples just to the right of a segment, where that is under the base: at the ends, and wherever another face takes
  /// over.
  STREW_OUT_OF_LINE void sample_beside(Vec<double> from, Vec<double> to) {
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
    const Face* at_end = sample(start + along * last);
    for (const Face* shown = sample(start + along * first); shown != at_end && first < last;) {
      const Face* next = at_end;
      double beyond = last;
      while (beyond - first > 5 * step) {
        const double middle = (first + beyond) / 2;
        const Face* there = sample(start + along * middle);
        (there == shown ? first : beyond) = middle;
        if (there != shown) next = there;
      }
      first = beyond;
      shown = next;
    }
  }

  STREW_HOST_DEVICE void sample_face(const Face& face) {
    const Array<Vertex, 3> facet = base_->facet_of(face, pivot_, plane_, 1);
    const Vertex lowest = base_->lowest(facet);
    if (lowest.z == kInfinity) return;
    lowest_ = min(lowest_, lowest.z);
    if (-lowest.z > gap_.deepest + skin_ / 1000) {
      const Vec<double> middle = (facet[0].at + facet[1].at + facet[2].at) * (1.0 / 3);
      sample(stepped(base_->offset(lowest.at), base_->offset(middle), skin_ / 1000));
    }
    for (std::uint32_t i = 0; i < 3; ++i) {
      if (face.is(static_cast<std::uint8_t>(Face::kLedge << i)))
        sample_beside(face.corners[i].at, face.corners[(i + 1) % 3].at);
    }
  }

  STREW_HOST_DEVICE bool passes_through(const Face& face, double depth) const {
    const Array<Vertex, 3> facet = base_->facet_of(face, pivot_, plane_, 1);
    return max(facet[0].z, max(facet[1].z, facet[2].z)) > -depth - skin_ &&
           base_->lowest(facet).z < -depth - skin_ / 10;
  }

  /// Samples along the crease where `cover` rises out of `under`, which then shows on the right.
  STREW_HOST_DEVICE void sample_crease(const Face& cover, const Face& under) {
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
    if (clip_to(under, ends[0], along, first, last)) sample_beside(ends[0] + along * first, ends[0] + along * last);
  }

  const Surface* mesh_;
  const Section* base_;
  Position at_;
  std::int64_t reach_;
  Vec<double> pivot_;
  Slant plane_;
  MeshWalk walk_;
  double skin_;
  double limit_;
  bool is_joined_;
  Gap gap_;
  double lowest_ = kInfinity;  // The least height over the base's plane of any face under the base, shown or not.
  Array<const Face*, kMaxListed> listed_{};
  std::uint32_t listed_count_ = 0;  // `kMaxListed` + 1 if the faces are too many to cache.
};

}  // namespace strew::rules
