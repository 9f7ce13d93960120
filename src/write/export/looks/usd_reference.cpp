#include "src/write/export/looks/usd_reference.hpp"

#include <fmt/ranges.h>

#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/looks/usd_header.hpp"
#include "src/write/export/looks/usd_meshes.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

struct UsdModel {
  std::string path;  // From the export's folder, or else as the scene has it.
  UsdHeader header;
  double mesh_unit = 0;  // As `model::MeshSource::metres_per_unit`.
};

/// A file that is not found may be for USD's resolver to find, so its name is kept.
UsdModel find_usd_model(const Source& source, std::size_t asset) {
  const std::string& given = source.scene->assets[asset].model;
  Shapes& shapes = Shapes::of(source);
  const output::StoredLooks* stored = shapes.stored();
  UsdModel found{given};
  try {
    const bool is_listed = stored != nullptr && stored->index().models.contains(asset);
    const std::filesystem::path path = is_listed ? stored->locate(stored->index().models.at(asset)) : "";
    if (path.empty()) throw std::runtime_error("was not found from the scene's folder");
    if (stored->index().assets.contains(asset)) found.mesh_unit = stored->index().assets.at(asset).metres_per_unit;
    if (!given.starts_with('/')) {
      found.path = path.lexically_relative(weakly_canonical(absolute(source.destination))).string();
      found.path.insert(0, source.tile ? "../" : found.path.starts_with("../") ? "" : "./");
    }
    found.header = read_usd_header(path);
    if (!found.header.has_default_prim && found.header.first_prim.empty())
      shapes.warn(fmt::format("the model {} has no defaultPrim, so the reference to it shows nothing", given));
  } catch (const std::runtime_error& error) {
    shapes.warn(fmt::format("the model {} {}, so the reference to it may show nothing, or have the wrong size", given,
                            error.what()));
  }
  return found;
}

/// What a file does not state is taken to be as in the asset's mesh file, or with no mesh as in the scene.
model::Asset framed_as(const UsdModel& usd, const model::Asset& asset, double metres_per_unit) {
  model::Asset frame;
  frame.y_up = usd.header.y_up.value_or(asset.y_up);
  frame.unit_scale = asset.unit_scale;
  frame.turn = asset.turn;
  frame.shift = asset.shift;
  const bool is_from_file = !asset.mesh.empty() && !asset.mesh.ends_with('>');
  const double mesh_unit = is_from_file ? usd.mesh_unit : metres_per_unit;
  if (mesh_unit > 0) frame.unit_scale *= usd.header.metres_per_unit.value_or(mesh_unit) / mesh_unit;
  return frame;
}

}  // namespace

const std::string& usd_reference(const Source& source, std::size_t asset) {
  std::string& prim = source.workspace->usd_references[asset];
  if (!prim.empty()) return prim;
  const UsdModel usd = find_usd_model(source, asset);
  const auto frame =
      model::frame_of(framed_as(usd, source.scene->assets[asset], model::metres_per_unit(source.scene->units)));
  std::array<std::string, 4> columns;
  for (std::size_t i = 0; i < 4; ++i)
    columns.at(i) = fmt::format("({}, {}, {}, {})", frame[0].at(i), frame[1].at(i), frame[2].at(i), frame[3].at(i));
  // The model's root may have a transform of its own, which ours would replace.
  prim += fmt::format("      def Xform \"frame\"\n      {{\n        matrix4d xformOp:transform = ({})\n",
                      fmt::join(columns, ", "));
  prim.append("        uniform token[] xformOpOrder = [\"xformOp:transform\"]\n");
  const bool names_prim = !usd.header.has_default_prim && !usd.header.first_prim.empty();
  prim += fmt::format("        def \"model\" (prepend references = {}{})\n        {{\n        }}\n      }}\n",
                      usd_asset(usd.path), names_prim ? "</" + identifiers({usd.header.first_prim})[0] + ">" : "");
  return prim;
}

}  // namespace strew::exports
