#include "host/verify/true_shapes.hpp"

#include "host/model/solids.hpp"

namespace strew::verify {

TrueShapes::TrueShapes(const model::Scene& scene) : scene_(&scene) {
  if (!model::has_posed_layers(scene)) return;
  assets_ = std::vector<Slot>(2 * (scene.assets.size() + 1));
  surfaces_ = std::vector<Slot>(scene.surfaces.size());
  obstacles_ = std::vector<Slot>(scene.obstacles.size());
}

const IndexedMesh& TrueShapes::of_asset(std::int32_t asset, bool rests) const {
  const model::Asset* own = asset < 0 ? nullptr : &scene_->assets[static_cast<std::size_t>(asset)];
  const bool differs = rests && own != nullptr && !own->is_its_mesh;
  Slot& slot = assets_.at(2 * static_cast<std::size_t>(std::int64_t{asset} + 1) + (differs ? 1 : 0));
  std::call_once(slot.once, [&] {
    slot.made = std::make_unique<model::Mesh>(own == nullptr ? model::prism_of({}, {})
                                              : differs      ? model::resting_shape_of(*own)
                                                             : model::true_shape_of(*own));
    slot.indexed = std::make_unique<IndexedMesh>(*slot.made);
  });
  return *slot.indexed;
}

const IndexedMesh& TrueShapes::of_surface(std::size_t surface) const {
  return indexed(surfaces_.at(surface), scene_->surfaces[surface].mesh);
}

const IndexedMesh& TrueShapes::of_obstacle(std::size_t obstacle) const {
  return indexed(obstacles_.at(obstacle), scene_->obstacles[obstacle].shape);
}

const IndexedMesh& TrueShapes::indexed(Slot& slot, const model::Mesh& mesh) {
  std::call_once(slot.once, [&] { slot.indexed = std::make_unique<IndexedMesh>(mesh); });
  return *slot.indexed;
}

}  // namespace strew::verify
