#include "host/compile/packing.hpp"

#include <cassert>
#include <numbers>
#include <numeric>

#include "host/compile/field_bounds.hpp"
#include "host/compile/footprints.hpp"
#include "host/compile/lattices.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/slots.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

/// Random placement reaches this cover, so a lattice that gives less is no use.
constexpr double kRandomCover = 0.56;

struct Fit {
  Lattice lattice;
  std::vector<LatticePoint> points;
  std::vector<std::uint32_t> lots{};  // By point.
  std::uint32_t displaced = 0;
};

void draw_lots(const rules::Layer& compiled, const rules::PackingRule& rule, std::uint32_t zone, Fit& fit) {
  fit.lots.resize(fit.points.size());
  parallel_chunks(fit.points.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      fit.lots[i] = rule.lot_at(compiled, zone, fit.points[i], fit.lattice.site_of(fit.points[i]));
  });
}

/// The root mean square of the distances that the layer's objects keep from their like, as a share of the largest.
double mean_share_of_distance(const model::Layer& layer, const rules::Layer& compiled, float largest_outer) {
  if (layer.assets.empty() || compiled.posing.applies() || rules::sizes_go_by_place(compiled)) return 1;
  constexpr int kScales = 16;
  const auto radius_of = [&](float outer) {
    return static_cast<double>(compiled.pair_constraint.personal_radius(outer));
  };
  const std::vector<double> fractions = fractions_of(layer);
  double lack = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const float outer = compiled.footprints.list[static_cast<std::uint32_t>(layer.assets[i].asset + 1)].outer;
    const auto [min, max] = scales_within(layer.species_at(i).scale);
    for (int step = 0; step < kScales; ++step) {
      const float scale = min + (max - min) * (static_cast<float>(step) + 0.5F) / kScales;
      const double share = radius_of(outer * scale) / radius_of(largest_outer);
      lack += fractions[i] * (1 - share * share) / kScales;
    }
  }
  constexpr double kRounding = 1e-5;
  return lack < kRounding ? 1 : std::sqrt(1 - lack);
}

/// Discs of mixed sizes jam near 84% cover, and the sweeps have to part them in good time.
double min_pitch_for(const model::Layer& layer, double distance, double mean_distance) {
  constexpr double kMixedCover = 0.8;
  const double by_cover = mean_distance * std::sqrt(std::numbers::pi / 4 / kMixedCover / rules::kCellPerSquarePitch);
  // Two of the largest must be able to part within their tethers.
  const double by_tethers = (layer.total_count().max > rules::PackingRule::kSmallLayer ? 0.8 : 0.6) * distance;
  return std::clamp(by_cover, by_tethers, distance);
}

Fit widest_fit(const model::Layer& layer, const rules::Layer& compiled, const rules::PackingRule& rule,
               std::uint32_t zone, std::uint32_t count) {
  const std::optional<rules::Box> bounds = zone_bounds({.zones = {&compiled.static_constraints.zones[zone], 1}});
  if (!bounds || count == 0) return {};
  Fit best;
  for (rules::LatticeSearch search(rule, *bounds, count); !search.done();) {
    Fit fit{search.trial(), points_in_zone(layer, compiled, zone, search.trial(), rule.envelope)};
    if (rule.max_chance > 0) draw_lots(compiled, rule, zone, fit);
    const auto beyond = std::ranges::count_if(fit.lots, [&](std::uint32_t lot) { return !rule.is_in_proportion(lot); });
    if (!search.note(fit.points.size(), fit.points.size() - static_cast<std::size_t>(beyond))) continue;
    best = std::move(fit);
    best.displaced = search.displaced();
  }
  if (best.lots.empty()) draw_lots(compiled, rule, zone, best);
  return best;
}

/// A slot with a site. Each zone's are in the order of their points.
struct SitedSlot {
  LatticePoint point;
  std::uint32_t slot = 0;
  std::uint32_t zone = 0;

  auto key() const { return std::pair(zone, point); }
};

/// Sorts the particles by colour, and lists their neighbours. Those of one colour move at the same time.
void colour_particles(Arena& arena, const rules::Layer& layer, const std::vector<SitedSlot>& sited, std::int64_t stride,
                      Packing& packing) {
  std::vector<std::uint32_t> next(static_cast<std::size_t>(stride * stride));
  for (const SitedSlot& one : sited) ++next[one.point.colour(stride)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<std::uint32_t> particle_of(sited.size());
  for (std::size_t i = 0; i < sited.size(); ++i) particle_of[i] = next[sited[i].point.colour(stride)]++;

  const std::vector<LatticePoint> steps = steps_within(stride);
  std::vector<std::uint32_t> neighbours(sited.size() * steps.size(), rules::kNoBody);
  packing.particles.resize(sited.size());
  parallel_chunks(sited.size(), 8192, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> cursors(steps.size());
    for (std::size_t i = begin; i < end; ++i) {
      const SitedSlot& own = sited[i];
      packing.particles[particle_of[i]] = rules::particle_of(layer, own.slot);
      std::uint32_t* list = &neighbours[particle_of[i] * steps.size()];
      for (std::size_t j = 0; j < steps.size(); ++j) {
        const std::pair wanted(
            own.zone, LatticePoint{own.point.row + steps[j].row, own.point.column + steps[j].column, own.point.level});
        std::size_t& at = cursors[j];
        if (i == begin)
          at = static_cast<std::size_t>(std::ranges::lower_bound(sited, wanted, {}, &SitedSlot::key) - sited.begin());
        while (at < sited.size() && sited[at].key() < wanted) ++at;
        if (at < sited.size() && sited[at].key() == wanted) *list++ = particle_of[at];
      }
    }
  });
  packing.metropolis_sweeps.colour_ends = arena.keep(std::move(next));
  packing.metropolis_sweeps.neighbours = arena.keep(std::move(neighbours));
  packing.metropolis_sweeps.width = static_cast<std::uint32_t>(steps.size());
}

}  // namespace

std::vector<LatticePoint> steps_within(std::int64_t stride) {
  const auto squared = [](LatticePoint step) {
    return step.row * step.row + step.row * step.column + step.column * step.column;
  };
  std::vector<LatticePoint> steps;
  for (std::int64_t row = -2 * stride; row <= 2 * stride; ++row) {
    for (std::int64_t column = -2 * stride; column <= 2 * stride; ++column) {
      if (squared({row, column}) > 0 && squared({row, column}) < stride * stride) steps.push_back({row, column});
    }
  }
  std::ranges::stable_sort(steps, {}, squared);
  return steps;
}

rules::PackingRule packing_rule(const model::Scene& scene, std::size_t index, double zone_area,
                                const rules::Layer& compiled) {
  const std::uint32_t envelope = envelope_of(scene, index);
  const float outer = compiled.footprints.list[envelope].outer * compiled.slots.max_scale;
  const double distance =
      2 * static_cast<double>(compiled.pair_constraint.personal_radius(outer)) * rules::kPackingRoom +
      8 / rules::kTicksPerUnit;
  const rules::StaticConstraints& static_constraints = compiled.static_constraints;
  const float from_edge = static_constraints.margin + (static_constraints.pivot_only ? 0 : outer);
  const model::Layer& layer = scene.layers[index];
  const double mean_distance = distance * mean_share_of_distance(layer, compiled, outer);
  const double min_pitch = min_pitch_for(layer, distance, mean_distance);
  const bool is_masked = !compiled.ground_constraints.mask.empty();
  const MaskBounds mask = mask_bounds(compiled, zone_bounds(static_constraints).value_or(Box()));
  return {.envelope = envelope,
          .distance = distance,
          .mean_distance = mean_distance,
          .min_pitch = min_pitch,
          .max_chance = is_masked ? mask.max : 0,
          .mask_may_stop = mask.min <= 0,
          .inset = static_cast<double>(from_edge) * rules::kPackingRoom + 1e-4 * distance,
          .area = zone_area,
          .beats_random = mean_claim(scene, layer, compiled.pair_constraint) >
                          kRandomCover * rules::kCellPerSquarePitch * min_pitch * min_pitch};
}

Packing pack(Arena& arena, const model::Scene& scene, std::size_t index, double zone_area, rules::Layer& compiled) {
  const model::Layer& layer = scene.layers[index];
  rules::Slots& slots = compiled.slots;
  assert(layer.is_packed() && slots.sites.empty());
  if (slots.count > kMaxSites) reject_as_too_large(layer);
  const rules::PackingRule rule = packing_rule(scene, index, zone_area, compiled);
  slots.retries_roam = true;
  std::vector<rules::Site> sites(slots.count, {.at = {}, .given = 0});
  std::vector<SitedSlot> sited;
  double pitch = rules::kInfinity;
  for (std::uint32_t zone = 0, first = 0; zone < slots.quotas.size; first = slots.quotas[zone++].end_slot) {
    const std::uint32_t count = slots.quotas[zone].end_slot - first;
    Fit fit = widest_fit(layer, compiled, rule, zone, count);
    if (!rule.takes(fit.points.size(), count)) continue;
    keep_lowest_points(fit.lots, count, fit.points);
    slots.displaced += fit.displaced;
    pitch = std::min(pitch, length(fit.lattice.u));
    for (std::uint32_t i = 0; i < fit.points.size(); ++i) {
      sites[first + i] = fit.lattice.site_of(fit.points[i]);
      sited.push_back({fit.points[i], first + i, zone});
    }
  }
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i].id = i;
  Packing packing{.metropolis_sweeps = {}, .particles = {}, .sites = arena.keep_writable(std::move(sites))};
  slots.request = rules::Request::kSites;
  slots.sites = view_of(packing.sites);
  if (sited.empty()) return packing;

  const auto particles = static_cast<std::uint32_t>(sited.size());
  colour_particles(arena, compiled, sited, rules::PackingRule::stride_for(particles), packing);
  rule.shape_sweeps(particles, pitch, packing.metropolis_sweeps);
  return packing;
}

}  // namespace strew::compile
