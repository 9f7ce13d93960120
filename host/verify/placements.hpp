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
  std::optional<Window> window{};       // The rows beyond it are unknown.
  std::optional<std::uint64_t> seed{};  // What noise follows, in place of the scene's seed.

  /// Rows of layout 1 or 2 are held only to the rules for meshes that those had: no face is a wall for being steeper
  /// than the floor, and nothing counts that is under the floor's plane.
  bool early_mesh_rules = false;

  /// Before layout 6, floors that meet were not one floor.
  bool joins_floors = true;

  bool has_rotation = false;  // Another tool's rows come with quaternions.

  /// True if another tool's rows of this layer have their whole rotation, and not only a yaw.
  bool gives_rotation(const model::Layer& layer) const {
    return has_rotation && (layer.rests || layer.true_shapes || layer.is_free());
  }
};

/// Checks every rule of the scene on the rows, and their `attributes` if they are given, as in `Result`.
void check_placements(const model::Scene& scene, std::span<const Row> rows, const Reading& reading, Findings& findings,
                      std::span<const float> attributes = {});

}  // namespace strew::verify
