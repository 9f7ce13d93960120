#include "host/world/work_estimate.hpp"

#include <fmt/format.h>

#include <numbers>

#include "host/compile/footprints.hpp"
#include "host/compile/ground_sample.hpp"
#include "host/compile/requests.hpp"
#include "host/compile/sizing.hpp"
#include "host/world/costs.hpp"

namespace strew::world {
namespace {

/// So many draws take a CPU thread about three hours.
constexpr double kMaxVainDraws = 1e12;

/// So many pixels take 400 GB in the output folder.
constexpr double kMaxPixelsRead = 1e11;

/// A fill's cells stop drawing once they are covered.
constexpr double kShareOfFillsDraws = 1.0 / 32;

/// So few slots, with their children and in all scenes, are not worth a ground sample.
constexpr double kMaxUnsampledSlots = 1e6;

/// Fewer objects are refused within seconds, and then the advice says the same.
constexpr double kMaxAbsurdRefusals = 1e6;

double min_gap(const model::Layer& layer) {
  return (layer.species.empty() ? layer.spacing.distance : layer.min_spacing) * (1 - layer.relax);
}

/// The least ground that one of the layer's objects takes.
double min_claim(const model::Scene& scene, const model::Layer& layer) {
  const double gap = min_gap(layer);
  double footprint =
      layer.collides && !layer.rests && !layer.assets.empty() && layer.points().empty() ? model::kUnlimited : 0;
  for (const model::Weight& used : layer.assets)
    footprint = std::min(footprint, compile::grown_area(scene.assets[used.asset], layer.scale.min, 0));
  return std::max(std::numbers::pi / 4 * gap * gap, footprint);
}

/// An upper bound on the objects that can stand in the box, were they to leave no gap.
double capacity_in(const compile::ScenePlan& plan, std::size_t index, const Box& box) {
  const model::Scene& scene = plan.scene();
  const model::Layer& layer = scene.layers[index];
  const double gap = min_gap(layer);
  const double claimed = min_claim(scene, layer);
  if (claimed == 0 || layer.is_free() || layer.true_shapes) return model::kUnlimited;
  const compile::Locality& own = plan.localities()[index];
  const Box ground = grown(overlap(box, own.bounds), own.outer + static_cast<std::int64_t>(gap * rules::kTicksPerUnit));
  const bool one_level = scene.surfaces.size() == 1 && scene.surfaces[0].mesh.faces.empty() &&
                         std::ranges::none_of(scene.layers, &model::Layer::stands_on_parents);
  return area_of(ground) / claimed * (one_level ? 1 : rules::kMaxLevels);
}

/// The share of the layer's ground that is legal. Nothing if a sample cannot tell, since earlier layers or unread
/// pixels may leave any share.
std::optional<double> legal_share(const compile::ScenePlan& plan, std::size_t index, const Box& box) {
  const model::Layer& layer = plan.scene().layers[index];
  if (std::ranges::count(layer.within, model::Target::kLayer, &model::Relation::target) > 0 ||
      compile::has_large_rasters(plan.scene()))
    return std::nullopt;
  return compile::sample_fixed_ground(plan, index, box).legal_share;
}

/// The most objects that one of the layer's can bring, with itself.
double offspring_of(const model::Scene& scene, std::size_t index) {
  double all = 1;
  for (std::size_t later = index + 1; later < scene.layers.size(); ++later) {
    const model::Children* children = scene.layers[later].children();
    if (children != nullptr && children->parent == index)
      all += static_cast<double>(children->count.min) * offspring_of(scene, later);
  }
  return all;
}

WorkEstimate estimate_cells(const compile::ScenePlan& plan, std::size_t index, const Box& box, double scenes) {
  const model::Layer& layer = plan.scene().layers[index];
  const double slots = cost_of(plan, index, box, Backend::kCpu).slots;
  if (slots * scenes * offspring_of(plan.scene(), index) < kMaxUnsampledSlots && slots * layer.attempts < kMaxVainDraws)
    return {};
  const compile::LayerBasis& basis = *plan.basis(index);
  const double area = std::min(basis.zone_area, area_of(overlap(box, plan.localities()[index].bounds)));
  const std::optional<double> share = legal_share(plan, index, box);
  const double legal = area * share.value_or(0);
  const double objects = legal > 0 ? 0.8 * compile::expected_objects(plan.scene(), layer, basis.rules, legal) : 0;
  if (layer.saturates())
    return {objects, 0, slots * layer.attempts * std::max(1 - share.value_or(1), kShareOfFillsDraws)};
  const double refusals = std::max(0.8 * layer.density() * legal - capacity_in(plan, index, box), 0.0);
  return {objects, refusals, refusals * layer.attempts, layer.density() * area * share.value_or(1)};
}

WorkEstimate estimate_counted(const compile::ScenePlan& plan, std::size_t index, const Box& box,
                              const std::vector<WorkEstimate>& earlier) {
  const model::Layer& layer = plan.scene().layers[index];
  const compile::Locality& own = plan.localities()[index];
  const double asked = compile::min_asked(layer, layer.has_parents() ? earlier[layer.parents()[0]].objects : 0);
  double capacity = capacity_in(plan, index, own.local ? grown(box, own.drift) : rules::everywhere());
  if (layer.scatters_over_zone() && layer.areas.size() == 1 && asked * layer.attempts > kMaxVainDraws &&
      legal_share(plan, index, rules::everywhere()) == 0.0)
    capacity = 0;
  const double refusals = std::max(asked - capacity, 0.0);
  const double vain_draws = refusals * layer.attempts;
  // A global layer is solved whole, but a window may hold none of it.
  if (!own.local && !covers(box, own.bounds)) return {.vain_draws = vain_draws};
  return {std::min(0.8 * asked, capacity / 4), refusals, vain_draws};
}

double pixels_read(const compile::ScenePlan& plan, std::size_t index, const Box& box) {
  const Box ground = overlap(box, plan.localities()[index].bounds);
  if (is_empty(ground)) return 0;
  const rules::Vec<double> low = rules::to_units<double>(ground.low);
  const rules::Vec<double> high = rules::to_units<double>(ground.high);
  const auto pixels_of = [&](const model::Raster& raster) {
    return raster.is_large() ? static_cast<double>(pixels_under(raster, {{low.x, low.y}, {high.x, high.y}}).size()) : 0;
  };
  double pixels = 0;
  for (const model::FieldId id : plan.scene().layers[index].placing_fields())
    model::for_each_source(plan.scene().fields, id,
                           [&](const model::Field& field) { pixels += pixels_of(field.raster); });
  for (const model::Surface& surface : plan.scene().surfaces)
    pixels += pixels_of(surface.heights) + pixels_of(surface.classes);
  return pixels;
}

}  // namespace

std::vector<WorkEstimate> estimate_work(const compile::ScenePlan& plan, const Box& box, double scenes) {
  std::vector<WorkEstimate> estimates;
  for (const model::Layer& layer : plan.scene().layers) {
    const std::size_t index = estimates.size();
    estimates.push_back(layer.in_cells() ? estimate_cells(plan, index, box, scenes)
                                         : estimate_counted(plan, index, box, estimates));
  }
  return estimates;
}

std::string advice_on_density_units(const model::Scene& scene, const model::Layer& layer) {
  return fmt::format("a `density` is per square {}, so write `{:g}/ha` if that is meant, or use `fill`", scene.units,
                     layer.density());
}

void check_length(const compile::ScenePlan& plan, std::size_t index, const Box& box, const WorkEstimate& estimate) {
  const model::Layer& layer = plan.scene().layers[index];
  if (estimate.vain_draws > kMaxVainDraws) {
    throw InputError(layer.where,
                     fmt::format("layer '{}' would spend {:.1e} draws where there is no room, and the limit is {:.0e}; "
                                 "lower its `attempts`, or ask for fewer objects",
                                 layer.name, estimate.vain_draws, kMaxVainDraws));
  }
  if (const double cover = layer.density() * min_claim(plan.scene(), layer);
      cover > kAbsurdCover && estimate.asked > kMaxAbsurdRefusals) {
    throw InputError(layer.where, fmt::format("layer '{}' asks for {:.0f} times the ground that there is; {}",
                                              layer.name, cover, advice_on_density_units(plan.scene(), layer)));
  }
  if (const double pixels = pixels_read(plan, index, box); pixels > kMaxPixelsRead) {
    throw InputError(layer.where, fmt::format("layer '{}' lies on {:.1e} pixels, and the limit is {:.0e}; ask for a "
                                              "window, or give it a smaller zone or a coarser raster",
                                              layer.name, pixels, kMaxPixelsRead));
  }
}

}  // namespace strew::world
