#include "src/read/shapes/earlier_run.hpp"

#include "host/model/units.hpp"
#include "host/report/manifest.hpp"
#include "src/files/npy.hpp"
#include "src/files/words.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/keys/values.hpp"
#include "src/stored/stored_run.hpp"

namespace strew::scene {

model::Region read_earlier_run(const Value& shape, const Value& file, const Reading& reading) {
  const model::Scene& scene = *reading.scene;
  const model::Scene earlier = output::read_stored_scene(file.path(), file.where());
  if (!earlier.crs.empty() && files::lower_case(earlier.crs) != files::lower_case(scene.crs)) {
    file.fail("is a run in " + earlier.crs + ", but this scene is in " + scene.crs + "; give both the same `crs`");
  }
  std::optional<std::size_t> only_layer;
  if (const std::optional<Value> layer = shape.find("layer")) {
    only_layer = layer->choice("layer", files::names_of(earlier.layers));
  }
  const std::filesystem::path path = file.path() / kPlacementsFile;
  const files::RowFile rows(path, file.where());
  const auto check_objects = [&](std::uint64_t count) {
    if (count > kMaxFeatures) file.fail(too_many(kMaxFeatures, "objects") + "; name a `layer`, or a window's run");
  };
  if (!only_layer) check_objects(rows.size());

  const double factor = reading.metres(model::metres_per_unit(earlier.units));
  const double point_radius = keys::read_if_given(shape, "radius", keys::kDistance).value_or(0);
  model::Region region;
  const auto add = [&](const Row& row) {
    if (only_layer && row.layer != *only_layer) return;
    check_objects(region.capsules.size() + region.polygons.size() + 1);
    if (row.asset >= std::ssize(earlier.assets) || !output::has_sound_pose(row)) {
      throw InputError({path.string()}, "is damaged: a row has no sound asset or pose");
    }
    output::Outline outline = output::outline_of(earlier, row);
    for (model::Point& corner : outline.corners) corner = {corner.x * factor, corner.y * factor};
    const model::Point at{row.x * factor, row.y * factor};
    if (outline.corners.empty()) {
      region.capsules.push_back({at, at, outline.radius > 0 ? outline.radius * factor : point_radius});
    } else {
      region.polygons.push_back({std::move(outline.corners)});
    }
  };
  rows.for_each_chunk([&](const files::RowChunk& chunk) { std::ranges::for_each(chunk.rows, add); });
  reading.note_inputs({path.string()}, file.where());
  return region;
}

}  // namespace strew::scene
