// Reading scenes, and sizing them up for a cluster.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/world/costs.hpp"
#include "host/world/part.hpp"
#include "src/files/file_io.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"
#include "src/read/scene/scene_reader.hpp"
#include "src/stored/stored_run.hpp"

namespace strew::python {
namespace {

using Pixels = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// The caller keeps the array alive.
template <typename Scalar>
std::span<const Scalar> values_in(nb::handle array) {
  const auto values = nb::cast<nb::ndarray<const Scalar, nb::c_contig, nb::device::cpu>>(array, false);
  return {values.data(), values.size()};
}

std::string text_in(nb::handle item, const char* name) { return nb::cast<std::string>(item.attr(name)); }

void add_raster(SceneBuilder& builder, nb::handle raster) {
  const auto pixels = std::make_shared<Pixels>(nb::cast<Pixels>(raster.attr("pixels")));
  builder.add_raster({.values = {pixels->data(), pixels->size()},
                      .columns = static_cast<std::uint32_t>(pixels->shape(1)),
                      .full_scale = nb::cast<double>(raster.attr("white")),
                      .placement = nb::cast<std::optional<std::array<double, 6>>>(raster.attr("placement")),
                      .crs = text_in(raster, "crs"),
                      .unit = text_in(raster, "unit"),
                      .is_depth = nb::cast<bool>(raster.attr("is_depth")),
                      .owner = pixels});
}

void add_mesh(SceneBuilder& builder, nb::handle mesh) {
  def::MeshView view{.triangles = values_in<std::uint32_t>(mesh.attr("triangles")),
                     .triangle_parts = values_in<std::uint32_t>(mesh.attr("triangle_parts"))};
  const nb::object vertices = mesh.attr("vertices");
  if (nb::cast<std::size_t>(vertices.attr("itemsize")) == sizeof(float)) {
    view.vertices = values_in<float>(vertices);
  } else {
    view.vertices = values_in<double>(vertices);
  }
  for (const nb::handle part : mesh.attr("parts"))
    view.parts.push_back({text_in(part, "group"), text_in(part, "material")});
  builder.add_mesh(view);
}

void add_list(SceneBuilder& builder, nb::handle list) {
  const auto names = nb::cast<std::vector<std::string>>(list.attr("names"));
  const auto cells = nb::cast<std::vector<std::vector<std::string>>>(list.attr("columns"));
  std::vector<def::ColumnView> columns;
  columns.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) columns.push_back({names[i], std::span(cells.at(i))});
  builder.add_list(columns);
}

/// `given` is of the class Given in _given.py. The text names its items as the builder will.
Scene read_scene(const nb::bytes& text, const std::filesystem::path& path, nb::handle given) {
  SceneBuilder builder = SceneBuilder::parse({text.c_str(), text.size()}, path);
  for (const nb::handle raster : given.attr("rasters")) add_raster(builder, raster);
  for (const nb::handle mesh : given.attr("meshes")) add_mesh(builder, mesh);
  for (const nb::handle list : given.attr("lists")) add_list(builder, list);
  for (const nb::handle table : given.attr("tables"))
    builder.add_features(text_in(table, "geojson"), text_in(table, "crs"));
  return result_of([&] { return builder.build(); });
}

nb::list required_layers(const Scene& scene) {
  nb::list names;
  for (const model::Layer& layer : scene.model().layers) {
    if (layer.required) names.append(text_of(layer.name));
  }
  return names;
}

nb::dict digests_of_inputs(const Scene& scene) {
  nb::dict digests;
  for (const model::Input& input : scene.model().inputs) digests[text_of(input.path)] = text_of(input.digest);
  return digests;
}

/// Estimates where a scene's rows will be. They decide how work is shared out, and never what is placed.
class RowEstimator {
 public:
  explicit RowEstimator(Scene scene)
      : scene_(std::move(scene)),
        plan_(result_of([&] { return std::make_shared<const compile::ScenePlan>(scene_.model(), true); })) {}

  bool has_local_layers() const { return std::ranges::any_of(plan_->localities(), &compile::Locality::local); }

  /// The rectangle about all the layers that have bounds.
  std::array<double, 4> bounds() const {
    Box all = kNoBox;
    for (const compile::Locality& layer : plan_->localities()) {
      if (!is_everywhere(layer.bounds)) all = rules::merged(all, layer.bounds);
    }
    if (is_empty(all)) return {};
    const rules::Vec<double> low = rules::to_units<double>(all.low);
    const rules::Vec<double> high = rules::to_units<double>(all.high);
    return {low.x, low.y, high.x, high.y};
  }

  double rows(const std::array<double, 4>& window) const {
    const Box box = world::box_of(Window{window[0], window[1], window[2], window[3]});
    return result_of([&] {
      double sum = 0;
      for (std::size_t i = 0; i < plan_->localities().size(); ++i) sum += rows_of(i, box);
      return sum;
    });
  }

 private:
  double rows_of(std::size_t index, const Box& box) const {
    const compile::Locality& layer = plan_->localities()[index];
    if (layer.local) return world::cost_of(*plan_, index, box, Backend::kCpu).objects;
    const double share = area_of(overlap(box, layer.bounds)) / std::max(area_of(layer.bounds), 1e-9);
    return share * world::cost_of(*plan_, index, rules::everywhere(), Backend::kCpu).objects;
  }

  Scene scene_;
  std::shared_ptr<const compile::ScenePlan> plan_;
};

}  // namespace

void bind_scenes(nb::module_& module) {
  nb::class_<Scene>(module, "Model")
      .def_prop_ro("layers", [](const Scene& scene) { return texts_of(scene.layer_names()); })
      .def_prop_ro("assets", [](const Scene& scene) { return texts_of(scene.asset_names()); })
      .def_prop_ro("attributes", [](const Scene& scene) { return texts_of(scene.attribute_names()); })
      .def_prop_ro("crs", [](const Scene& scene) { return text_of(scene.model().crs); })
      .def_prop_ro("units", [](const Scene& scene) { return text_of(scene.model().units); })
      .def_prop_ro("required", required_layers)
      .def_prop_ro("inputs", digests_of_inputs);
  nb::class_<RowEstimator>(module, "RowEstimator")
      .def(nb::init<Scene>())
      .def("has_local_layers", &RowEstimator::has_local_layers)
      .def("bounds", &RowEstimator::bounds)
      .def("rows", &RowEstimator::rows);
  module.def("read_file", [](const std::filesystem::path& path) {
    const std::string bytes = result_of([&] { return files::read_file(path); });
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("read_scene_file", [](const std::filesystem::path& path) {
    const std::string bytes = result_of([&] { return scene::read_scene_file(path); });
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("read_scene", read_scene);
  module.def("read_stored_scene", [](const std::filesystem::path& folder, const std::string& title) {
    return result_of([&] {
      model::Scene stored = output::read_stored_scene(folder);
      stored.source.path = title;
      return Scene(std::make_shared<const model::Scene>(std::move(stored)));
    });
  });
}

}  // namespace strew::python
