// Runs and batches, into memory or into a folder.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "host/report/rows.hpp"
#include "host/run/job.hpp"
#include "src/files/words.hpp"
#include "src/include/strew/device_result.hpp"
#include "src/python/binding.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

/// What `run` and `batch` share.
struct Request {
  Options options;
  std::optional<Seeds> seeds;
};

Backend backend_named(const std::string& name) {
  const std::vector<std::string> names(kBackendNames.begin(), kBackendNames.end());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError({}, files::describe_unknown("back end", name, names));
  return static_cast<Backend>(found - names.begin());
}

std::uint64_t bytes_in(const std::optional<std::string>& size) {
  const std::optional<std::uint64_t> bytes = size ? files::parse_size(*size) : 0;
  if (!bytes) throw InputError({}, "memory must be a number of bytes or a size such as '2G', not '" + *size + "'");
  return *bytes;
}

void make_request(Request* request, std::optional<std::uint64_t> seed, const std::optional<Seeds>& seeds,
                  const std::optional<std::array<double, 4>>& window, const std::string& backend, int threads,
                  std::uint64_t memory, int device) {
  Request made{
      {.seed = seed, .backend = backend_named(backend), .threads = threads, .memory = memory, .device = device}, seeds};
  if (window) made.options.window = Window{(*window)[0], (*window)[1], (*window)[2], (*window)[3]};
  check_window(made.options.window);
  std::construct_at(request, std::move(made));
}

/// As `call`, for work that places with the request's options. Meanwhile `progress`, unless it is None, is called with
/// the share that is done.
void place(const Request& request, nb::handle progress, const std::function<void(const Options&)>& work) {
  std::atomic<double> done = 0;
  Options options = request.options;
  std::function<void()> show;
  if (!progress.is_none()) {
    options.on_progress = [&](const Progress& now) { done = now.done; };
    show = [&] { progress(done.load()); };
  }
  call(
      [&](const std::stop_token& stop) {
        options.stop = stop;
        work(options);
      },
      show);
}

/// The bytes that a folder's files would have.
struct Placed {
  Scene scene;
  std::string rows;
  std::string refusals;
  Summary summary;
};

Placed solve(const Scene& scene, const Request& request, nb::handle progress) {
  Placed placed{scene, {}, std::string(refusals_header(request.seeds.has_value())), {}};
  const RowSink keep = [&](const RowBlock& block) {
    placed.rows += block.row_bytes;
    placed.refusals += block.refusal_lines;
  };
  place(request, progress, [&](const Options& options) {
    placed.summary = request.seeds ? stream_batch(scene, *request.seeds, keep, options)
                                   : stream(scene, keep, options, {.sink_keeps_rows = true});
  });
  return placed;
}

DeviceResult solve_and_keep_on_gpu(const Scene& scene, const Request& request, nb::handle progress) {
  std::optional<DeviceResult> result;
  place(request, progress, [&](const Options& options) { result = solve_on_device(scene, options); });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): `call` throws unless the work ended.
}

Summary write(const Scene& scene, const Request& request, const std::filesystem::path& folder,
              const std::vector<std::string>& formats, bool preview, bool resume, nb::handle progress) {
  Summary summary;
  place(request, progress, [&](const Options& options) {
    const OutputOptions output{formats, preview, resume};
    summary =
        request.seeds ? run_batch(scene, *request.seeds, folder, options, output) : run(scene, folder, options, output);
  });
  return summary;
}

/// The name, refusals and advice of each layer that did not go as asked.
nb::list troubles_of(const Summary& summary) {
  nb::list troubles;
  for (const LayerSummary& layer : summary.layers) {
    if (layer.refused > 0 || !layer.advice.empty())
      troubles.append(nb::make_tuple(text_of(layer.name), layer.refused, text_of(layer.advice)));
  }
  return troubles;
}

}  // namespace

void bind_placing(nb::module_& module) {
  nb::class_<Seeds>(module, "Seeds").def(nb::init<std::uint64_t, std::uint64_t, std::vector<std::uint64_t>>());
  nb::class_<Request>(module, "Request")
      .def("__init__", make_request, nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg())
      .def_prop_ro("needs_gpu", [](const Request& request) { return request.options.backend == Backend::kCuda; })
      .def_prop_ro("gpu", [](const Request& request) { return request.options.device; });
  nb::class_<Summary>(module, "Summary")
      .def_ro("backend", &Summary::backend)
      .def_prop_ro("why_no_gpu", [](const Summary& summary) { return text_of(summary.why_no_gpu); })
      .def_prop_ro("warnings", [](const Summary& summary) { return texts_of(summary.warnings); })
      .def_prop_ro("dropped", [](const Summary& summary) { return summary.dropped.size(); })
      .def_prop_ro("troubles", troubles_of);
  nb::class_<Placed>(module, "Placed")
      .def_ro("summary", &Placed::summary)
      .def(
          "rows",
          [](const Placed& placed) {
            return nb::ndarray<nb::numpy, const std::uint8_t>(reinterpret_cast<const std::uint8_t*>(placed.rows.data()),
                                                              {placed.rows.size()});
          },
          nb::rv_policy::reference_internal)
      .def("refusals", [](const Placed& placed) { return text_of(placed.refusals); })
      .def("manifest", [](const Placed& placed) { return text_of(manifest_of(placed.scene, placed.summary)); });
  module.def("bytes_in", bytes_in, nb::arg().none());
  module.def("solve", solve, nb::arg("model"), nb::arg("request"), nb::arg("progress") = nb::none());
  module.def("solve_on_device", solve_and_keep_on_gpu, nb::arg(), nb::arg(), nb::arg().none());
  module.def("write", write, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace strew::python
