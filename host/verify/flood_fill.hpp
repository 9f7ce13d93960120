// Finds out whether bodies of one size can walk to a destination.
//
// The flood runs over the leaves of a quadtree, with a node for each floor in a leaf. The tree grows only where a flood
// goes, and open ground is never divided. A search first tries large leaves, and then finer ones, so most ways are
// found cheaply. Only the finest flood can show that there is no way: the centres of the finest squares along a true
// way are less than a square off it, so a body that is that much thinner passes through them all.
#pragma once

#include <deque>
#include <queue>

#include "host/verify/destination.hpp"

namespace strew::verify {

class FloodFill {
 public:
  enum class Answer : std::uint8_t { kReached, kCutOff, kUnknown };

  /// No way leaves `bounds`. Once the tree has `max_squares`, what is not yet known stays unknown.
  FloodFill(const Scenery& scenery, const Destination& destination, const model::Bounds& bounds, double width,
            double height, std::size_t max_squares);

  /// An answer for each start, which is a point on a floor.
  std::vector<Answer> search_from(std::span<const Point3> starts);

 private:
  static constexpr std::uint32_t kNone = 0;  // The root is nobody's child, and the first node is not used.

  /// A square's place in the tree. The finest have level 0, and a side of 1 in `x` and `y`.
  struct Place {
    std::int64_t x = 0;
    std::int64_t y = 0;
    int level = 0;
    std::uint32_t square = 0;

    std::int64_t side() const { return std::int64_t{1} << level; }
  };

  enum class Known : std::uint8_t { kNotYet, kNo, kYes };

  struct Square {
    std::uint32_t children = kNone;  // The first of four.
    std::uint32_t nodes = kNone;     // The first of a list.
    bool has_its_floors = false;
    // It is small beside the only barriers near it, which are a raster's cells.
    Known is_within_grain = Known::kNotYet;
  };

  /// A floor at the centre of a square.
  struct Node {
    double z = 0;
    Point gradient{};
    float give = 0;  // If it is open: how far the floor may be off its plane.
    std::uint32_t next = kNone;
    Known is_open = Known::kNo;
    bool is_reached = false;
    // The finest level of a flood that has been here.
    std::int8_t flooded_at = std::numeric_limits<std::int8_t>::max();
  };

  /// A leaf. `node` is known before a move only if the leaf is open.
  struct Leaf {
    Place place;
    std::uint32_t node = kNone;
  };

  struct Waiting {
    Leaf leaf;
    double distance = 0;

    /// Large leaves come first, and then those nearest to the destination.
    bool operator<(const Waiting& other) const {
      return std::pair(leaf.place.level, -distance) < std::pair(other.leaf.place.level, -other.distance);
    }
  };

  double side_of(const Place& place) const { return finest_ * static_cast<double>(place.side()); }
  Point centre_of(const Place& place) const;
  Point nearest_in(const Place& place, Point point) const;
  bool is_near_destination(const Place& place) const;
  bool is_within_grain(const Place& place);

  /// The height of an open node's plane.
  double plane_at(const Leaf& leaf, Point point) const;
  std::uint32_t node_at(const Place& place, double z);
  std::uint32_t open_node_under(const Place& place, Point3 point, double tolerance);

  /// The leaf at a point, for a walker whose floor there is within `tolerance` of its height.
  std::optional<Leaf> leaf_at(Point3 point, double tolerance, int level);

  /// The leaf's node, if the move to it can be made and it has not been flooded. With no `room`, only the axis must
  /// pass.
  std::optional<Leaf> enter(Point3 from, Leaf leaf, int level, bool room);

  /// The point of a leaf's floor from which a move towards `aim` starts.
  Point3 start_in(const Leaf& leaf, Point aim) const;
  std::vector<Leaf> neighbours_of(const Leaf& leaf, int level);
  Answer flood(const Leaf& seed, int level);
  Answer search_at(Point3 start, int level);

  const Destination* destination_;
  double radius_;
  double finest_;     // The side of the finest squares.
  double tolerance_;  // A walker that is this near to the destination has arrived.
  Walker walker_;
  Point origin_;
  int root_level_ = 0;
  std::size_t max_squares_;
  std::deque<Square> squares_{1};
  std::deque<Node> nodes_{1};
};

}  // namespace strew::verify
