#pragma once

#include "src/preview/canvas.hpp"

namespace strew::preview {

/// Objects too small for their footprints to show. A few are drawn as dots, and a multitude as shading by density.
class Specks {
 public:
  Specks(int width, int height) : width_(width), height_(height) {}

  void add(model::Point at, Colour colour);

  bool shaded() const { return !sums_.empty(); }
  void draw(Canvas& canvas) const;

 private:
  struct Dot {
    model::Point at;
    Colour colour;
  };

  struct Sum {
    Colour colour;
    float weight = 0;

    void add(Colour other, float share) {
      colour = {colour.red + share * other.red, colour.green + share * other.green, colour.blue + share * other.blue};
    }
  };

  void spread(const Dot& dot);
  static std::vector<Sum> smoothed(const std::vector<Sum>& sums, std::size_t step);
  void shade(Canvas& canvas) const;

  int width_;
  int height_;
  std::vector<Dot> dots_;
  std::vector<Sum> sums_;
};

}  // namespace strew::preview
