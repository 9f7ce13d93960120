// A scene's true shapes. Each is indexed once, when a check first needs it, on any thread.
#pragma once

#include <memory>
#include <mutex>

#include "host/model/scene.hpp"
#include "host/verify/indexed_mesh.hpp"

namespace strew::verify {

class TrueShapes {
 public:
  /// A scene with no posed layers has none.
  explicit TrueShapes(const model::Scene& scene);

  /// After `rotate`. An asset below 0 is a bare point.
  const IndexedMesh& of_asset(std::int32_t asset, bool rests) const;

  const IndexedMesh& of_surface(std::size_t surface) const;
  const IndexedMesh& of_obstacle(std::size_t obstacle) const;

 private:
  struct Slot {
    std::once_flag once;
    std::unique_ptr<model::Mesh> made;  // Null for a mesh that the scene holds.
    std::unique_ptr<IndexedMesh> indexed;
  };

  static const IndexedMesh& indexed(Slot& slot, const model::Mesh& mesh);

  const model::Scene* scene_;
  mutable std::vector<Slot> assets_;  // A bare point and then each asset, upright and then resting.
  mutable std::vector<Slot> surfaces_;
  mutable std::vector<Slot> obstacles_;
};

}  // namespace strew::verify
