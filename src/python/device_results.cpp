// Runs whose rows stay on the GPU until they are asked for.
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "host/report/attribute_columns.hpp"
#include "host/report/rows.hpp"
#include "src/include/strew/device_result.hpp"
#include "src/python/arrays.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

/// Writes the rows as placements.npy has them.
void copy_rows(const DeviceResult& result, const nb::ndarray<std::uint8_t, nb::c_contig, nb::device::cpu>& bytes) {
  const std::size_t columns = result.attribute_names().size();
  const std::size_t row_size = stored_row_size(columns, false);
  if (bytes.size() != result.size() * row_size) throw std::invalid_argument("the rows do not fit their array");
  call([&](const std::stop_token& /*stop*/) {
    std::vector<float> attributes(result.size() * columns);
    result.copy_rows({reinterpret_cast<Row*>(bytes.data()), result.size()}, attributes);
    // The rows move apart to let their attributes in, the last first.
    for (std::size_t i = columns > 0 ? result.size() : 0; i-- > 0;) {
      std::memmove(bytes.data() + i * row_size, bytes.data() + i * sizeof(Row), sizeof(Row));
      std::memcpy(bytes.data() + i * row_size + sizeof(Row), &attributes[i * columns], columns * sizeof(float));
    }
  });
}

/// Without its digest, the manifest needs none of the rows.
nb::str manifest_text(const DeviceResult& result, const Scene& scene, bool with_digest) {
  Summary summary = result.summary();
  if (with_digest) summary.digest = result_of([&] { return result.digest(); });
  return text_of(manifest_of(scene, summary));
}

/// Its memory, its shape and NumPy's code for its type.
nb::tuple make_array(const DeviceResult& result, const std::string& name, bool signed_integers) {
  const ArrayOptions options{.signed_integers = signed_integers};
  const ArrayLayout layout = result.layout_of(name, options);
  const std::shared_ptr<cuda::LentMemory> memory = result_of([&] {
    auto made = std::make_shared<cuda::LentMemory>(result.device(), layout.bytes);
    result.write_array(name, made->data(), options);
    return made;
  });
  const char* kind = layout.kind == ArrayLayout::Kind::kFloat ? "f"
                     : layout.kind == ArrayLayout::Kind::kInt ? "i"
                                                              : "u";
  return nb::make_tuple(memory, layout.shape, kind + std::to_string(layout.item_bytes));
}

}  // namespace

void bind_device_results(const nb::module_& module) {
  nb::class_<DeviceResult>(module, "DeviceResult")
      .def("__len__", &DeviceResult::size)
      .def_prop_ro("summary", &DeviceResult::summary)
      .def("copy_rows", copy_rows)
      .def("refusals",
           [](const DeviceResult& result, const Scene& scene) {
             return text_of(std::string(refusals_header(false)) + refusal_lines(scene.model(), result.refusals()));
           })
      .def("manifest", manifest_text)
      .def("make_array", make_array);
}

}  // namespace strew::python
