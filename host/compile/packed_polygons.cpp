#include "host/compile/packed_polygons.hpp"

#include <map>

#include "host/compile/bvh_builder.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/trapezoids.hpp"
#include "host/model/round_parts.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew::compile {
namespace {

using rules::Stretch;

/// The plain form is a little faster to search, and takes about 20 MB for this many corners.
constexpr std::size_t kMaxPlainCorners = 1 << 16;

/// A stretch takes as much as a stroke does, so polygons of fewer corners than this gain little.
constexpr std::size_t kMinCornersPerPolygon = 8;

/// The pieces of a stretch have left sides within so many of each other, so that they lie together.
constexpr std::uint32_t kMaxSidesApart = 2 * Stretch::kMaxItems;

std::size_t corners_in(const model::Region& outline) {
  std::size_t count = 0;
  for (const model::Polygon& polygon : outline.polygons) {
    for (const model::Ring& ring : polygon) count += ring.size() + 1;
  }
  return count;
}

/// Stretches whose boxes are not set yet.
struct Stretches {
  std::vector<Stretch> sides;
  std::vector<Stretch> interior;
};

class PolygonPacker {
 public:
  /// Growing the arrays would take three times their memory. Holes and bays make a few more pieces than corners.
  explicit PolygonPacker(std::size_t corners) {
    constexpr std::size_t kCornersOfCircles = 4096;  // The corners of one unit circle of each size.
    corners_.reserve(corners + kCornersOfCircles);
    pieces_.reserve(corners + corners / 8 + kCornersOfCircles);
  }

  void add(const model::Polygon& polygon) { cut(polygon, all_); }

  void add(const model::Capsule& circle, std::uint32_t sides) {
    const auto [unit, is_new] = unit_circles_.try_emplace(sides);
    if (is_new) cut({model::inscribed({{}, {}, 1}, sides)}, unit->second);
    const auto place = [&](const std::vector<Stretch>& stretches, std::vector<Stretch>& placed) {
      for (const Stretch& stretch : stretches)
        placed.push_back({{}, vec_of(circle.from), circle.radius, stretch.first, stretch.count});
    };
    place(unit->second.sides, all_.sides);
    place(unit->second.interior, all_.interior);
  }

  rules::PackedPolygons build(Arena& arena) && {
    rules::PackedPolygons packed{arena.keep(std::move(corners_)), arena.keep(std::move(pieces_)), {}, {}};
    packed.sides = index(arena, std::move(all_.sides), [&](const Stretch& stretch) {
      model::Bounds bounds;
      for (std::uint32_t i = 0; i <= stretch.count; ++i) {
        const rules::Vec<double> corner = stretch.place(packed.corners[stretch.first + i]);
        bounds.add(model::Point{corner.x, corner.y});
      }
      return box_of(bounds);
    });
    packed.interior = index(arena, std::move(all_.interior), [&](const Stretch& stretch) {
      rules::Box box = kNoBox;
      any_trapezoid(packed, stretch, -model::kUnlimited, model::kUnlimited, [&](const rules::Trapezoid& piece) {
        box = rules::merged(box, piece_box(piece));
        return false;
      });
      return box;
    });
    return packed;
  }

 private:
  template <typename BoxOf>
  static rules::Bvh<Stretch> index(Arena& arena, std::vector<Stretch> stretches, BoxOf box_of) {
    parallel_chunks(stretches.size(), MortonOrder::kTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) stretches[i].box = box_of(stretches[i]);
    });
    std::erase_if(stretches, [](const Stretch& stretch) { return is_empty(stretch.box); });
    return build_bvh(arena, stretches, [](const Stretch& stretch) { return stretch.box; });
  }

  void cut(const model::Polygon& polygon, Stretches& into) {
    auto side = static_cast<std::uint32_t>(corners_.size());
    auto piece = static_cast<std::uint32_t>(pieces_.size());
    cut_into_pieces(polygon, corners_, pieces_);
    std::ranges::sort(std::span(pieces_).subspan(piece), {}, &rules::Piece::left_side);
    for (const model::Ring& ring : polygon) {
      const std::uint32_t end = side + static_cast<std::uint32_t>(ring.size());
      for (; side < end; side += Stretch::kMaxItems)
        into.sides.push_back({{}, {}, 1, side, std::min(end - side, Stretch::kMaxItems)});
      while (piece < pieces_.size() && pieces_[piece].left_side < end) {
        const std::uint32_t first = piece;
        const std::uint32_t end_side = std::min(end, pieces_[first].left_side + kMaxSidesApart);
        while (piece < pieces_.size() && piece - first < Stretch::kMaxItems && pieces_[piece].left_side < end_side)
          ++piece;
        into.interior.push_back({{}, {}, 1, first, piece - first});
      }
      side = end + 1;
    }
  }

  std::vector<rules::Vec<double>> corners_;
  std::vector<rules::Piece> pieces_;
  Stretches all_;
  std::map<std::uint32_t, Stretches> unit_circles_;  // By their number of sides.
};

}  // namespace

bool needs_packing(const model::Region& outline) {
  return !outline.capsules.empty() ||
         corners_in(outline) > std::max(kMaxPlainCorners, kMinCornersPerPolygon * outline.polygons.size());
}

rules::Region packed_region(Arena& arena, std::span<const model::Region* const> outlines, double metres_per_unit) {
  std::size_t corners = 0;
  for (const model::Region* outline : outlines) corners += corners_in(*outline);
  PolygonPacker packer(corners);
  double slack = 0;
  for (const model::Region* outline : outlines) {
    for (const model::Polygon& polygon : outline->polygons) packer.add(polygon);
    for (const model::Capsule& circle : outline->capsules)
      packer.add(circle, model::sides_for(circle, metres_per_unit));
    slack = std::max(slack, outline->slack);
  }
  rules::Region region;
  region.slack = compiled_slack(slack);
  region.packed = std::move(packer).build(arena);
  return region;
}

}  // namespace strew::compile
