#include "host/compile/shelves.hpp"

#include <set>

#include "kernels/rules/shelves.hpp"

namespace strew::compile {
namespace {

using rules::PlanRect;

/// A level floor with less of the largest one's area is a rim or a rung, and no shelf.
constexpr double kMinShareOfShelf = 0.25;
constexpr std::size_t kMaxShelves = 32;

void grow_to_hold(PlanRect& rect, rules::Vec<double> point, double pad = 0) {
  rect = {{std::min(rect.low.x, point.x - pad), std::min(rect.low.y, point.y - pad)},
          {std::max(rect.high.x, point.x + pad), std::max(rect.high.y, point.y + pad)}};
}

bool rects_overlap(const PlanRect& a, const PlanRect& b) {
  return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y;
}

/// The largest part of `rect` that holds the point and lies to one side of `other`. Empty if there is none.
PlanRect part_beside(const PlanRect& rect, const PlanRect& other, rules::Vec<double> point) {
  const std::array<PlanRect, 4> parts{{{{other.high.x, rect.low.y}, rect.high},
                                       {{rect.low.x, other.high.y}, rect.high},
                                       {rect.low, {other.low.x, rect.high.y}},
                                       {rect.low, {rect.high.x, other.low.y}}}};
  const auto area = [&](const PlanRect& part) {
    return part.holds(point) ? (part.high.x - part.low.x) * (part.high.y - part.low.y) : 0;
  };
  const PlanRect best = *std::ranges::max_element(parts, {}, area);
  return best.holds(point) ? best : PlanRect();
}

rules::SupportFloors floors_at(const rules::Footprints& footprints, std::uint16_t footprint, rules::Vec<double> point,
                               double skin) {
  return {rules::BodyInSpace(footprints, {.at = {}, .footprint = footprint}, 0, rules::to_ticks(point)), skin};
}

rules::Vec<double> middle_in_plan(const rules::Triangle& face) {
  return (face.corners[0] + face.corners[1] + face.corners[2]).plan() * (1.0 / 3);
}

class ShelfFinder {
 public:
  ShelfFinder(const rules::Footprints& footprints, std::uint16_t footprint, double skin)
      : footprints_(&footprints), footprint_(footprint), skin_(skin) {
    const rules::BodyInSpace body(footprints, {.at = {}, .footprint = footprint}, 0, {});
    const rules::PosedMesh mesh = body.mesh();
    rounding_ = body.hair(0) / 32;
    for (const rules::Facet& facet : mesh.tree.facets) {
      const rules::Triangle triangle = rules::triangle_of(facet, mesh.frame);
      const auto [low, high] = std::minmax({triangle.corners[0].z, triangle.corners[1].z, triangle.corners[2].z});
      const rules::Face face = rules::face_of(triangle, facet.flags);
      Piece& piece = pieces_.emplace_back(Piece{triangle, face, {}, low, high, rules::may_bear(face, triangle)});
      for (const rules::Point3 corner : triangle.corners.items) grow_to_hold(piece.plan, corner.plan(), rounding_);
    }
    std::ranges::stable_sort(pieces_, {}, &Piece::high);
  }

  std::vector<rules::Shelf> shelves() const {
    std::vector<Level> levels;
    for (const Piece& piece : pieces_) {
      if (!piece.bears || piece.high - piece.low > rounding_) continue;
      if (levels.empty() || piece.high - levels.back().pieces[0]->low > rounding_) levels.emplace_back();
      levels.back().pieces.push_back(&piece);
      if (is_floor(middle_in_plan(piece.triangle), piece.high)) levels.back().area += piece.area();
    }
    const double largest = levels.empty() ? 0 : std::ranges::max_element(levels, {}, &Level::area)->area;
    std::vector<rules::Shelf> shelves;
    for (const Level& level : levels) {
      if (level.area > kMinShareOfShelf * largest && shelves.size() < kMaxShelves) shelves.push_back(shelf_of(level));
    }
    return shelves;
  }

  /// Holds the faces that may bear something between these heights.
  PlanRect about_floors(double low, double high) const {
    PlanRect rect;
    for (const Piece& piece : pieces_) {
      if (!piece.bears || piece.high < low || piece.low > high) continue;
      grow_to_hold(rect, piece.plan.low);
      grow_to_hold(rect, piece.plan.high);
    }
    return rect;
  }

 private:
  struct Piece {
    rules::Triangle triangle;
    rules::Face face;
    PlanRect plan;
    double low = 0;
    double high = 0;
    bool bears = false;

    double area() const { return std::abs(triangle.normal().z) / 2; }
  };

  struct Level {
    std::vector<const Piece*> pieces;
    double area = 0;  // Of those that are not buried.
  };

  bool is_floor(rules::Vec<double> point, double z) const {
    const rules::SupportFloors floors = floors_at(*footprints_, footprint_, point, skin_);
    for (std::uint32_t i = 0; i < floors.size(); ++i) {
      if (std::abs(floors.z(i) - z) <= skin_) return true;
    }
    return false;
  }

  /// True if the face can count among the levels, however steep it is. A loose one that looks down may be an underside.
  bool may_be_level(const rules::Triangle& triangle, const rules::Face& face) const {
    if (face.is(rules::Face::kEdgeOn) || face.is_underside()) return false;
    const rules::Vec<double> middle = middle_in_plan(triangle);
    return !face.is(rules::Face::kDown) || is_floor(middle, rules::slant_of(face, middle).z);
  }

  /// The boxes of the level's open edges, and of all that stands on it.
  std::vector<PlanRect> breaks_in(const Level& level, double z) const {
    std::set<std::array<double, 4>> edges;
    for (const Piece* piece : level.pieces) {
      const rules::Face& face = piece->face;
      for (std::uint32_t i = 0; i < 3; ++i)
        edges.insert({face.corners[i].at.x, face.corners[i].at.y, face.corners[(i + 1) % 3].at.x,
                      face.corners[(i + 1) % 3].at.y});
    }
    std::vector<PlanRect> breaks;
    for (const auto& [x, y, to_x, to_y] : edges) {
      if (edges.contains({to_x, to_y, x, y})) continue;
      grow_to_hold(breaks.emplace_back(), {x, y}, rounding_);
      grow_to_hold(breaks.back(), {to_x, to_y}, rounding_);
    }
    for (const Piece& piece : pieces_) {
      if (piece.high > z && piece.low < z + rules::kSkinsInAStep * skin_) breaks.push_back(piece.plan);
    }
    return breaks;
  }

  /// The least height of the mesh, by samples just outside the rectangle.
  double top_about(const PlanRect& rect) const {
    constexpr int kSamples = 16;
    const rules::Vec<double> low = rect.low - rules::Vec{skin_, skin_};
    const rules::Vec<double> size = rect.high + rules::Vec{skin_, skin_} - low;
    double least = rules::kInfinity;
    for (int i = 0; i < kSamples; ++i) {
      const double along = (i + 0.5) / kSamples;
      for (const rules::Vec<double> share : {rules::Vec{along, 0.0}, {along, 1.0}, {0.0, along}, {1.0, along}}) {
        const rules::SupportFloors floors =
            floors_at(*footprints_, footprint_, low + rules::Vec{size.x * share.x, size.y * share.y}, skin_);
        least = std::min(least, floors.size() > 0 ? floors.z(0) : -rules::kInfinity);
      }
    }
    return least;
  }

  rules::Shelf shelf_of(const Level& level) const {
    const double z = level.pieces.back()->high;
    rules::Shelf shelf{.clear = {}, .whole = about_floors(z - skin_, z + skin_), .z = z, .is_lowest = true};
    shelf.fence = top_about(shelf.whole) - z;
    rules::Vec<double> middle = (shelf.whole.low + shelf.whole.high) * 0.5;
    if (!is_floor(middle, z))
      middle = middle_in_plan((*std::ranges::max_element(level.pieces, {}, &Piece::area))->triangle);
    const auto covers = [&](const Piece* piece) { return piece->face.covers(middle); };
    if (!is_floor(middle, z) || std::ranges::none_of(level.pieces, covers)) return shelf;
    shelf.clear = shelf.whole;
    for (const PlanRect& other : breaks_in(level, z)) {
      if (rects_overlap(shelf.clear, other)) shelf.clear = part_beside(shelf.clear, other, middle);
    }
    for (const Piece& piece : pieces_) {
      if (!rects_overlap(shelf.clear, piece.plan)) continue;
      if (piece.high > z) shelf.headroom = std::min(shelf.headroom, piece.low - z);
      if (piece.low < z - skin_ && may_be_level(piece.triangle, piece.face)) shelf.is_lowest = false;
    }
    return shelf;
  }

  const rules::Footprints* footprints_;
  std::uint16_t footprint_;
  double skin_;
  double rounding_ = 0;
  std::vector<Piece> pieces_;  // From the lowest top up.
};

}  // namespace

void find_shelves(Arena& arena, const rules::Footprints& footprints, std::uint16_t footprint, double skin,
                  rules::Solid& solid) {
  const ShelfFinder finder(footprints, footprint, skin);
  solid.shelves = arena.keep(finder.shelves());
  solid.floors = finder.about_floors(-rules::kInfinity, rules::kInfinity);
  solid.bottom = finder.about_floors(-rules::kInfinity, rules::top_of_bottom(solid, skin));
}

std::uint32_t max_floors_of(const rules::Footprints& footprints, std::uint16_t footprint, double skin) {
  constexpr std::uint64_t kSamples = 8192;
  const rules::PosedMesh mesh = rules::BodyInSpace(footprints, {.at = {}, .footprint = footprint}, 0, {}).mesh();
  const std::uint64_t samples = std::min<std::uint64_t>(kSamples, mesh.tree.facets.size);
  std::uint32_t max = 0;
  for (std::uint64_t i = 0; i < samples; ++i) {
    const rules::Triangle face = rules::triangle_of(
        mesh.tree.facets[static_cast<std::uint32_t>(i * mesh.tree.facets.size / samples)], mesh.frame);
    if (!rules::is_steep(face))
      max = std::max(max, floors_at(footprints, footprint, middle_in_plan(face), skin).size());
  }
  return max;
}

}  // namespace strew::compile
