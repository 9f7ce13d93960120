#include "src/write/export/export_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/seed_index.hpp"
#include "src/files/words.hpp"
#include "src/keys/types.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

std::string formats_with(unsigned traits) {
  std::vector<std::string_view> names;
  for (const Format& format : kFormats) {
    if (format.has_any(traits) && std::ranges::count(names, format.name) == 0) names.push_back(format.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

model::Point3 checked_origin(const def::Point3& origin) {
  constexpr double kMax = keys::kCoordinate.max;
  if (!std::ranges::all_of(origin, [](double part) { return std::abs(part) <= kMax; }))
    throw InputError({}, fmt::format("--origin must be within {} of 0, not {}", kMax, fmt::join(origin, ",")));
  return {origin[0] + 0, origin[1] + 0, origin[2] + 0};
}

void check_tile(double side, const std::vector<Format>& formats) {
  if (std::isnan(side) || side < keys::kSize.min || side > keys::kSize.max)
    throw InputError({}, fmt::format("--tile must be from {:f} to {}, not {}", keys::kSize.min, keys::kSize.max, side));
  for (const Format& format : formats) {
    if (format.has_any(Format::kTiles)) continue;
    throw InputError({}, fmt::format("{} cannot be cut into tiles, since people walk over the whole of its ground; "
                                     "export it without --tile",
                                     format.name));
  }
}

/// A name that is not a layer's is taken for several with commas between them.
std::vector<bool> layers_named(const model::Scene& scene, const std::vector<std::string>& given) {
  const std::vector<std::string> names = files::names_of(scene.layers);
  std::vector<bool> wanted(names.size(), given.empty());
  const auto add = [&](std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) wanted[static_cast<std::size_t>(found - names.begin())] = true;
    return found != names.end();
  };
  for (const std::string& text : given) {
    if (add(text)) continue;
    for (const std::string_view name : files::split(text, ',')) {
      if (!add(name)) throw InputError({}, "--layers: " + files::describe_unknown("layer", name, names));
    }
  }
  return wanted;
}

void check_seed(std::uint64_t seed, const std::optional<Seeds>& seeds) {
  if (!seeds) throw InputError({}, "--scene chooses among the scenes of a batch, and this is a single run");
  if (SeedIndex(*seeds).position_of(seed) < seeds->size()) return;
  const std::string range = fmt::format(", whose seeds are {} to {}", seeds->first, seeds->end - 1);
  throw InputError({}, fmt::format("--scene {} is not in the batch{}", seed, seeds->listed.empty() ? range : ""));
}

}  // namespace

void check_some_format_takes(std::string_view flag, unsigned traits, const std::vector<Format>& formats) {
  if (std::ranges::any_of(formats, [&](const Format& format) { return format.has_any(traits); })) return;
  throw InputError({}, fmt::format("{} needs one of the formats {}", flag, formats_with(traits)));
}

ExportPlan plan_export(const model::Scene& scene, const std::optional<Seeds>& seeds, std::vector<Format> formats,
                       const ExportOptions& options) {
  if (options.tile) {
    check_tile(*options.tile, formats);
    check_some_format_takes("--tile", Format::kTiles, formats);
  }
  if (options.ground) check_some_format_takes("--ground", Format::kGround | Format::kAlwaysGround, formats);
  if (!options.layers.empty()) check_some_format_takes("--layers", ~0U, formats);
  if (options.scene) {
    check_some_format_takes("--scene", ~0U, formats);
    check_seed(*options.scene, seeds);
  }
  return {.formats = std::move(formats),
          .origin = options.origin ? checked_origin(*options.origin) : scene.origin,
          .tile = options.tile,
          .layers = layers_named(scene, options.layers),
          .scene = options.scene,
          .ground = options.ground};
}

}  // namespace strew::exports
