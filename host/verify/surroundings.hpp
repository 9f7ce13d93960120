#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Works out context tags afresh.
class Surroundings {
 public:
  /// Reads only the world's scene, and so serves every world of that scene.
  explicit Surroundings(const World& world);

  /// Checks that the row keeps its layer's and its species' `require` and `avoid`, and carries the tags that hold.
  void check(const World& world, const Placed& object, Findings& findings) const;

 private:
  struct WallEdge {
    Point from;
    Point to;
    model::Range<double> z;
  };

  struct Tags {
    unsigned surely = 0;
    unsigned maybe = 0;

    bool break_rule_of(const model::Context& context) const {
      return (context.require & ~maybe) != 0 || (context.avoid & surely) != 0;
    }
  };

  void add_edge(Point from, Point to, model::Range<double> z);
  void add_face(const Triangle& face);
  Tags tags_at(const World& world, const Placed& object, const model::Context& context) const;
  unsigned tags_of(const Placed& object, const Hit& floor, double context_radius, Doubt doubt) const;
  bool is_near_corner(const Placed& object, double radius, Doubt doubt) const;
  double depth_of_ground(const Placed& object, const Hit& floor, double radius) const;

  const World* world_;
  std::vector<unsigned> obstacle_tags_;
  std::vector<WallEdge> edges_;
  BoundsIndex index_;
};

}  // namespace strew::verify
