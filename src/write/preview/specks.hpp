#pragma once

#include "src/write/preview/canvas.hpp"

namespace strew::preview {

/// Objects too small for their footprints to show. A few are drawn as dots, and a multitude as shading by density.
class Specks {
 public:
  Specks(int width, int height) : width_(width), height_(height) {}

  void add(model::Point at, Colour colour) { shaded() ? spread({at, colour}) : keep({at, colour}); }

  bool shaded() const { return sums_.size() > 0; }
  void draw(Canvas& canvas) const;

 private:
  struct Dot {
    model::Point at;
    Colour colour;
  };

  /// A weighted sum of colours.
  struct alignas(16) Sum {
    Colour colour;
    float weight = 0;

    Sum plus(const Sum& other, float share = 1) const {
      return {{colour.red + share * other.colour.red, colour.green + share * other.colour.green,
               colour.blue + share * other.colour.blue},
              weight + share * other.weight};
    }
  };

  void keep(const Dot& dot);
  void spread(const Dot& dot);
  template <typename Visit>
  void for_each_smoothed(int y, Visit visit) const;
  void shade(Canvas& canvas) const;

  int width_;
  int height_;
  std::vector<Dot> dots_;
  PageBuffer<Sum> sums_;
};

}  // namespace strew::preview
