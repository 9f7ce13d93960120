#pragma once

#include "host/model/point2.hpp"

namespace strew::model {

/// Where a vertical line meets a surface.
struct Hit {
  double z = 0;
  Point gradient;
  std::size_t surface = 0;
  std::size_t part = 0;
  bool up = true;
  bool solid = false;
  bool counts = false;  // Of the faces of a solid that meet at the point, only one does.
  bool cap = false;

  double at(Point offset) const { return z + dot(gradient, offset); }
};

}  // namespace strew::model
