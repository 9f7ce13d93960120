// What a result makes of its rows: a picture, and the further columns of a table.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "host/report/manifest.hpp"
#include "host/report/output_stats.hpp"
#include "src/files/npy.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"
#include "src/write/export/derived_columns.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/true_crs.hpp"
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

/// The name, type and values of each.
nb::list extra_columns(const Scene& scene, const std::string& taken, const Column<const std::uint16_t>& layers,
                       const Column<const std::uint64_t>& ids) {
  const exports::ExtraColumns extras(scene.model(), taken, false);
  nb::list columns;
  for (std::size_t column = 0; column < extras.columns().size(); ++column) {
    nb::list values;
    for (std::size_t i = 0; i < std::min(layers.size(), ids.size()); ++i) {
      check_indices(scene.model(), layers(i), -1);
      values.append(extras.value(column, layers(i), ids(i)));
    }
    const exports::Column& own = extras.columns()[column];
    columns.append(nb::make_tuple(text_of(own.name), kTypes.at(static_cast<std::size_t>(own.type)), values));
  }
  return columns;
}

/// The name, type and values of each, the values as the bytes of doubles. The rows are packed as `Row`.
nb::list derived_columns(const Scene& scene, const std::string& taken, const Column<const std::uint8_t>& bytes) {
  const std::span rows(reinterpret_cast<const Row*>(bytes.data()), bytes.size() / sizeof(Row));
  const exports::DerivedColumns derived(scene.model(), taken);
  nb::list columns;
  for (std::size_t column = 0; column < derived.columns().size(); ++column) {
    const std::vector<double> values = result_of([&] {
      std::vector<double> numbers;
      numbers.reserve(rows.size());
      for (const Row& row : rows) {
        check_indices(scene.model(), row.layer, row.asset);
        const exports::Value value = derived.value(column, row);
        const auto* whole = std::get_if<std::int64_t>(&value);
        numbers.push_back(whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value));
      }
      return numbers;
    });
    const exports::Column& own = derived.columns()[column];
    columns.append(nb::make_tuple(own.name, kTypes.at(static_cast<std::size_t>(own.type)),
                                  nb::bytes(values.data(), values.size() * sizeof(double))));
  }
  return columns;
}

}  // namespace

void bind_tables(nb::module_& module) {
  module.def("row_fields", [](const std::vector<std::string>& attributes, bool with_scene) {
    return files::row_fields(attributes, with_scene);
  });
  module.def("displaced_warning", displaced_warning);
  module.def("draw", draw);
  module.def("derived_columns", derived_columns);
  module.def("extra_columns", extra_columns);
  module.def("true_crs",
             [](const Scene& scene) { return result_of([&] { return exports::true_crs(scene.model()); }); });
}

}  // namespace strew::python
