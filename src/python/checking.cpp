// Verifying, probing and drawing fields, and adding to finished folders.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "src/python/binding.hpp"
#include "src/python/calls.hpp"

namespace strew::python {
namespace {

namespace fs = std::filesystem;

nb::tuple described(const Verdict& verdict) {
  nb::list violations;
  for (const Violation& one : verdict.violations)
    violations.append(nb::make_tuple(text_of(one.rule), text_of(one.message)));
  return nb::make_tuple(verdict.checked, verdict.violation_count, violations, texts_of(verdict.notes));
}

nb::object text_or_none(const std::string& text) { return text.empty() ? nb::none() : nb::object(text_of(text)); }

/// A probe of the point, in the form that `strew probe --json` prints.
nb::dict probed(const Scene& scene, double x, double y, std::optional<double> radius,
                std::optional<std::uint64_t> seed) {
  Probe found;
  call([&](const std::stop_token& stop) { found = probe(scene, x, y, radius, {.seed = seed, .stop = stop}); });
  nb::list surfaces;
  for (const ProbedSurface& surface : found.surfaces) {
    const nb::dict entry;
    entry["name"] = text_of(surface.name);
    entry["level"] = surface.level;
    entry["z"] = surface.z;
    entry["slope"] = surface.slope;
    entry["class"] = text_or_none(surface.class_name);
    entry["tags"] = texts_of(surface.tags);
    entry["dominant"] = text_or_none(surface.dominant);
    surfaces.append(entry);
  }
  nb::list layers;
  for (const ProbedLayer& layer : found.layers) {
    const nb::dict entry;
    entry["name"] = text_of(layer.name);
    entry["reason"] = text_or_none(layer.reason);
    entry["surface"] = text_or_none(layer.surface);
    layers.append(entry);
  }
  const nb::dict fields;
  for (const ProbedField& field : found.fields) fields[text_of(field.name)] = field.value;
  const ProbedSurface highest = found.surfaces.empty() ? ProbedSurface() : found.surfaces[0];
  nb::dict all;
  all["x"] = x;
  all["y"] = y;
  all["radius"] = found.radius;
  all["tags"] = texts_of(highest.tags);
  all["dominant"] = text_or_none(highest.dominant);
  all["surfaces"] = surfaces;
  all["layers"] = layers;
  all["fields"] = fields;
  return all;
}

std::optional<Window> window_of(const std::optional<std::array<double, 4>>& edges) {
  return edges ? std::optional(Window{(*edges)[0], (*edges)[1], (*edges)[2], (*edges)[3]}) : std::nullopt;
}

nb::dict draw_field(const Scene& scene, const std::string& name, const fs::path& path, std::optional<double> pixel,
                    const std::optional<std::array<double, 4>>& window, std::optional<std::uint64_t> seed) {
  FieldFile file;
  call([&](const std::stop_token& stop) {
    file = write_field(scene, name, path, pixel, {.seed = seed, .window = window_of(window), .stop = stop});
  });
  nb::dict about;
  about["extent"] = std::array{file.bounds.xmin, file.bounds.ymin, file.bounds.xmax, file.bounds.ymax};
  about["pixel"] = file.pixel;
  about["min"] = file.min;
  about["max"] = file.max;
  return about;
}

nb::tuple view(const fs::path& folder, bool edited, std::optional<std::uint64_t> limit,
               const std::optional<std::array<double, 4>>& window, std::optional<std::uint64_t> first_scene,
               const std::optional<fs::path>& into) {
  ViewOptions options{.edited = edited, .first_scene = first_scene, .into = into.value_or("")};
  if (limit) options.limit = *limit;
  options.window = window_of(window);
  const ViewFile file = result_of([&] { return view_folder(folder, options); });
  return nb::make_tuple(file.path, text_of(file.notice));
}

nb::tuple export_files(const fs::path& folder, const std::vector<std::string>& formats, bool edited,
                       const std::optional<def::Point3>& origin, std::optional<double> tile,
                       const std::vector<std::string>& layers, std::optional<std::uint64_t> scene, bool ground,
                       const std::optional<fs::path>& into) {
  std::vector<std::string> warnings;
  const auto warn = [&](const std::string& warning) { warnings.push_back(warning); };
  const ExportOptions options{edited, warn, origin, tile, layers, scene, ground, into.value_or("")};
  const std::vector<fs::path> paths = result_of([&] { return export_folder(folder, formats, options); });
  return nb::make_tuple(paths, texts_of(warnings));
}

}  // namespace

void bind_checking(nb::module_& module) {
  module.def("verify_folder", [](const fs::path& folder, std::uint64_t memory) {
    return described(result_of([&] { return verify_folder(folder, memory); }));
  });
  module.def("verify_placements", [](const Scene& scene, const fs::path& csv) {
    return described(result_of([&] { return verify_placements(scene, csv); }));
  });
  module.def("probe", probed, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("write_field", draw_field, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  module.def("export_folder", export_files, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def("view_folder", view, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
}

}  // namespace strew::python
