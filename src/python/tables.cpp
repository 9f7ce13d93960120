// What a result makes of its rows: a picture, and the further columns of a table.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "host/model/units.hpp"
#include "host/report/manifest.hpp"
#include "host/report/output_stats.hpp"
#include "src/files/npy.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"
#include "src/write/export/derived_columns.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/preview/preview.hpp"

namespace strew::python {
namespace {

template <typename... Scalar>
using Column = nb::ndarray<Scalar..., nb::ndim<1>, nb::c_contig, nb::device::cpu>;

constexpr std::array kTypes{"int64", "float64", "string"};  // By `exports::Type`.

void check_indices(const model::Scene& scene, std::size_t layer, std::int32_t asset) {
  if (layer >= scene.layers.size() || asset >= std::ssize(scene.assets))
    throw InputError({}, "a row has a layer or an asset that its scene does not");
}

/// The preview of one scene's rows, which are packed as `Row`. In a batch, the legend counts only that scene.
nb::bytes draw(const Scene& scene, const Column<const std::uint8_t>& bytes, const std::string& manifest_text,
               std::uint64_t seed) {
  const std::span rows(reinterpret_cast<const Row*>(bytes.data()), bytes.size() / sizeof(Row));
  const std::string png = result_of([&] {
    const Manifest manifest = read_manifest(manifest_text, std::string(kManifestFile));
    OutputStats counts(scene.model(), false);
    for (const Row& row : rows) {
      check_indices(scene.model(), row.layer, row.asset);
      if (manifest.seeds) counts.stats_by_layer[row.layer].add({&row, 1}, {});
    }
    preview::Preview picture(scene.model(), manifest.window);
    picture.add(rows);
    return picture.finish({.seed = seed, .layers = manifest.seeds ? counts.layers() : manifest.layers},
                          cut_off_ground(scene.model(), seed));
  });
  return nb::bytes(png.data(), png.size());
}

/// The ids that have a row in a layer's point or guest list, in ascending order.
std::vector<std::uint64_t> listed_ids(const model::Layer& layer) {
  std::vector<std::uint64_t> ids(layer.has_guests() ? layer.guests().size() : layer.extras().rows.size());
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = layer.has_guests() ? layer.guests()[i].id : i;
  return ids;
}

/// The `listed_ids` of each layer, and the name, type and values of each column of the lists. A column has a value for
/// each of those ids, layer after layer.
nb::tuple list_columns(const Scene& scene, const std::string& taken) {
  const exports::ExtraColumns extras(scene.model(), taken, false);
  std::vector<std::vector<std::uint64_t>> ids;
  if (!extras.columns().empty()) std::ranges::transform(scene.model().layers, std::back_inserter(ids), listed_ids);
  nb::list columns;
  for (std::size_t column = 0; column < extras.columns().size(); ++column) {
    nb::list values;
    for (std::size_t layer = 0; layer < ids.size(); ++layer) {
      for (const std::uint64_t id : ids[layer]) values.append(extras.value(column, layer, id));
    }
    const exports::Column& own = extras.columns()[column];
    columns.append(nb::make_tuple(text_of(own.name), kTypes.at(static_cast<std::size_t>(own.type)), values));
  }
  return nb::make_tuple(ids, columns);
}

/// Works out `radius` and `level`, for one chunk of rows after another.
class Deriver {
 public:
  Deriver(Scene scene, const std::string& taken)
      : scene_(std::move(scene)), derived_(result_of([&] { return exports::DerivedColumns(scene_.model(), taken); })) {}

  /// The name, type and values of each, the values as the bytes of doubles. The rows are packed as `Row`.
  nb::list columns_of(const Column<const std::uint8_t>& bytes) const {
    const std::span rows(reinterpret_cast<const Row*>(bytes.data()), bytes.size() / sizeof(Row));
    nb::list columns;
    for (std::size_t column = 0; column < derived_.columns().size(); ++column) {
      const std::vector<double> values = result_of([&] { return values_of(column, rows); });
      const exports::Column& own = derived_.columns()[column];
      columns.append(nb::make_tuple(own.name, kTypes.at(static_cast<std::size_t>(own.type)),
                                    nb::bytes(values.data(), values.size() * sizeof(double))));
    }
    return columns;
  }

 private:
  std::vector<double> values_of(std::size_t column, std::span<const Row> rows) const {
    std::vector<double> numbers;
    numbers.reserve(rows.size());
    for (const Row& row : rows) {
      check_indices(scene_.model(), row.layer, row.asset);
      const exports::Value value = derived_.value(column, row);
      const auto* whole = std::get_if<std::int64_t>(&value);
      numbers.push_back(whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value));
    }
    return numbers;
  }

  Scene scene_;
  exports::DerivedColumns derived_;
};

}  // namespace

void bind_tables(nb::module_& module) {
  module.def("row_fields", [](const std::vector<std::string>& attributes, bool with_scene) {
    return files::row_fields(attributes, with_scene);
  });
  module.def("displaced_warning", displaced_warning);
  module.def("draw", draw);
  module.def("list_columns", list_columns);
  module.def("metres_per_unit", model::metres_per_unit);
  nb::class_<Deriver>(module, "Deriver").def(nb::init<Scene, std::string>()).def("columns_of", &Deriver::columns_of);
}

}  // namespace strew::python
