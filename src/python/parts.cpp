// What a Dask folder shares with the folder of a single run: the stored scene, the digests and the exports.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "host/base/csv_text.hpp"
#include "host/base/digest.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"
#include "src/stored/stored_looks.hpp"
#include "src/stored/stored_run.hpp"
#include "src/write/folder/replacing.hpp"

namespace strew::python {
namespace {

/// A manifest's `digest`, of rows and lines of refusals that come in parts.
struct RunDigest {
  ChunkedDigest rows;
  ChunkedDigest refusals;
};

/// Returns the manifest's `resolved_digest`.
std::string store_scene_of_parts(const Scene& scene, const std::string& manifest_text,
                                 const std::filesystem::path& staging) {
  return result_of([&] {
    const Manifest manifest = read_manifest(manifest_text, std::string(kManifestFile));
    const Summary summary{.layers = manifest.layers, .window = manifest.window};
    output::write_stored_looks(scene.model(), summary, staging, staging.parent_path());
    return output::write_stored_scene(scene.model(), summary, staging);
  });
}

}  // namespace

void bind_parts(nb::module_& module) {
  nb::class_<RunDigest>(module, "RunDigest")
      .def(nb::init<>())
      .def("add_rows",
           [](RunDigest& digest, const nb::bytes& bytes) { digest.rows.add({bytes.c_str(), bytes.size()}); })
      .def("add_refusals",
           [](RunDigest& digest, const nb::bytes& bytes) { digest.refusals.add({bytes.c_str(), bytes.size()}); })
      .def("finish", [](const RunDigest& digest) { return run_digest(digest.rows, digest.refusals); });
  module.def("csv_field", [](std::string_view text) { return csv_field(text); });
  module.def("write_stored_scene", store_scene_of_parts);
  module.def("read_resolved_scene", [](const std::filesystem::path& folder) {
    return result_of([&] { return Scene(std::make_shared<const model::Scene>(output::read_resolved_scene(folder))); });
  });
  module.def("check_inputs_survive", [](const Scene& scene, const std::filesystem::path& folder) {
    call_briefly([&] { output::check_inputs_survive(scene.model(), folder); });
  });
  module.def("remove_exports",
             [](const std::filesystem::path& folder) { call_briefly([&] { output::remove_exports(folder); }); });
}

}  // namespace strew::python
