#pragma once

#include <span>

#include "host/model/scene.hpp"
#include "host/verify/findings.hpp"

namespace strew::verify {

/// How rows are to be read. The defaults suit strew's own, of a whole run.
struct Reading {
  bool foreign = false;  // Another tool's rows: ids are line numbers, and distances may be undercut by a micrometre.

  bool has_yaw = true;
  bool has_scale = true;
  std::optional<Window> window{};  // The rows beyond it are unknown.

  /// Rows of layout 1 or 2 are held only to the rules for meshes that those had: no face is a wall for being steeper
  /// than the floor, and nothing counts that is under the floor's plane.
  bool early_mesh_rules = false;
};

/// Checks every rule of the scene on the rows.
void check_placements(const model::Scene& scene, std::span<const Row> rows, const Reading& reading, Findings& findings);

}  // namespace strew::verify
