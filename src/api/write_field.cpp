// Writing a named field as a picture or a GeoTIFF.
#include <fmt/format.h>

#include "host/run/field_grid.hpp"
#include "host/run/job.hpp"
#include "src/files/file_io.hpp"
#include "src/files/words.hpp"
#include "src/include/strew/strew.hpp"
#include "src/modules/gdal/reader.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/folder/replacing.hpp"
#include "src/write/preview/png.hpp"
#include "src/write/preview/view.hpp"

namespace strew {
namespace {

constexpr std::uint64_t kMaxFieldPixels = std::uint64_t{1} << 26;
constexpr double kMaxUsualPixelsAcross = 1500;

model::FieldId field_named(const model::Scene& scene, const std::string& name) {
  std::vector<std::string> names = files::names_of(scene.fields);
  const auto found = std::ranges::find(names, name);
  if (!name.empty() && found != names.end()) return static_cast<model::FieldId>(found - names.begin());
  std::erase(names, "");
  throw InputError({scene.source.path}, names.empty() ? "unknown field '" + name + "'; the scene has no `fields`"
                                                      : files::describe_unknown("field", name, names));
}

model::Bounds bounds_to_sample(const model::Scene& scene, const std::optional<Window>& window) {
  check_window(window);
  if (window) return {{window->xmin, window->ymin}, {window->xmax, window->ymax}};
  if (!std::ranges::all_of(scene.surfaces, &model::Surface::bounded)) return preview::bounds_to_show(scene);
  model::Bounds bounds;
  for (const model::Surface& surface : scene.surfaces) bounds.add(surface.extent.outline);
  return bounds;
}

/// 1, 2 or 5 times a power of ten.
double usual_pixel(const model::Bounds& bounds) {
  const double least = bounds.longest_side() / kMaxUsualPixelsAcross;
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (power >= least ? 1 : 2 * power >= least ? 2 : 5 * power >= least ? 5 : 10);
}

PixelGrid grid_over(const model::Bounds& bounds, std::optional<double> asked_pixel) {
  const double pixel = asked_pixel.value_or(usual_pixel(bounds));
  if (std::max({-bounds.low.x, -bounds.low.y, bounds.high.x, bounds.high.y}) > rules::kLargestCoordinate)
    throw InputError({}, fmt::format("a field's window must be within {} of 0", rules::kLargestCoordinate));
  if (std::isnan(pixel) || pixel <= 0 || pixel > rules::kLargestCoordinate)
    throw InputError({}, fmt::format("a pixel's side must be above 0 and up to {}", rules::kLargestCoordinate));
  const auto count = [&](double length) { return std::max(std::ceil(length / pixel - 1e-6), 1.0); };
  const double columns = count(bounds.high.x - bounds.low.x);
  const double rows = count(bounds.high.y - bounds.low.y);
  if (columns * rows > kMaxFieldPixels) {
    throw InputError({}, fmt::format("{:g} x {:g} pixels are over the limit of {}; ask for larger pixels, or a window",
                                     columns, rows, files::with_commas(kMaxFieldPixels)));
  }
  return {{bounds.low.x, bounds.high.y}, pixel, static_cast<std::uint32_t>(columns), static_cast<std::uint32_t>(rows)};
}

void check_is_no_input(const model::Scene& scene, const std::filesystem::path& file) {
  for (const model::Input& input : scene.inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(std::filesystem::path(scene.folder) / input.path, file, absent))
      throw InputError({file.string()}, "is one of the scene's inputs; write the field to another file");
  }
}

/// From black at `min` to white at `max`. A field with one value is white if that is above 0.
std::string grey_png(std::span<const float> values, const FieldFile& field) {
  std::vector<std::uint32_t> pixels(values.size());
  std::ranges::transform(values, pixels.begin(), [&](float value) {
    const double level = field.max > 0 ? 1 : 0;
    const double share =
        field.max > field.min ? (static_cast<double>(value) - field.min) / (field.max - field.min) : level;
    return static_cast<std::uint32_t>(std::lround(255 * share)) * 0x010101U;
  });
  return preview::encode_png(pixels.data(), field.columns, field.rows, field.columns);
}

/// An earlier file stays whole unless all of the new one is written.
void replace_file(const std::filesystem::path& file, std::string_view bytes) {
  const std::filesystem::path unfinished = file.string() + std::string(output::kStagingMark);
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
  std::error_code ignored;
  std::filesystem::remove(unfinished, ignored);  // What a killed command left.
  try {
    files::write_file(unfinished, bytes);
    std::filesystem::rename(unfinished, file);
  } catch (...) {
    std::filesystem::remove(unfinished, ignored);
    throw;
  }
}

}  // namespace

FieldFile write_field(const Scene& scene, const std::string& name, const std::filesystem::path& file,
                      std::optional<double> pixel, const Options& options) {
  const model::Scene& source = scene.model();
  const model::FieldId id = field_named(source, name);
  const std::string ending = files::lower_case(file.extension().string());
  const bool is_png = ending == ".png";
  if (!is_png && ending != ".tif" && ending != ".tiff")
    throw InputError({file.string()}, "a field's file must end in .png, .tif or .tiff");
  check_is_no_input(source, file);
  const std::string crs = is_png ? "" : exports::true_crs(source);
  const PixelGrid grid = grid_over(bounds_to_sample(source, options.window), pixel);
  const std::vector<float> values = sample_field(source, id, grid, options);

  const auto [west, north] = grid.north_west;
  const auto [min, max] = std::ranges::minmax(values);
  const FieldFile field{{west, north - grid.rows * grid.pixel, west + grid.columns * grid.pixel, north},
                        grid.columns,
                        grid.rows,
                        grid.pixel,
                        static_cast<double>(min),
                        static_cast<double>(max)};
  const gdal::FloatImage image{grid.columns, grid.rows, values, {west, grid.pixel, 0, north, 0, -grid.pixel}};
  const std::string bytes = is_png ? grey_png(values, field) : gdal::reader().encode_geotiff(image, crs);
  replace_file(file, bytes);
  return field;
}

}  // namespace strew
