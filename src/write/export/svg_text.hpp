// Names on an SVG plan, broken into lines. Sizes are in the page's units.
#pragma once

#include "src/write/export/text_file.hpp"

namespace strew::exports {

class TextBlock {
 public:
  /// Breaks the name after spaces, hyphens and slashes into at most `max_lines` lines, as narrow as `width` if they can
  /// be. The letters keep their size, so a long name makes the block wider.
  TextBlock(std::string_view name, double font_size, double width, std::size_t max_lines);

  /// At the largest size in the range at which three lines are within `width`, or else at the smallest.
  static TextBlock fitted(std::string_view name, model::Range<double> font_sizes, double width);

  model::Point size() const;

  /// Draws the block about a point, turned clockwise by so many degrees.
  void draw(Text& text, model::Point middle, double degrees = 0) const;

 private:
  std::vector<std::string> lines_;
  double font_size_;
  double width_ = 0;
};

}  // namespace strew::exports
