#include "host/compile/packing.hpp"

#include <cassert>
#include <numeric>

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
};

Fit widest_fit(const model::Layer& layer, const rules::Layer& compiled, const rules::PackingRule& rule,
               std::uint32_t zone, std::uint32_t count) {
  const std::optional<rules::Box> bounds = zone_bounds({.zones = {&compiled.static_constraints.zones[zone], 1}});
  if (!bounds || count == 0) return {};
  Fit best;
  for (rules::LatticeSearch search(rule, *bounds, count); !search.done();) {
    Fit fit{search.trial(), points_in_zone(layer, compiled, zone, search.trial(), rule.envelope)};
    if (search.note(fit.points.size())) best = std::move(fit);
  }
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
  return {.envelope = envelope,
          .distance = distance,
          .inset = static_cast<double>(from_edge) * rules::kPackingRoom + 1e-4 * distance,
          .area = zone_area,
          .beats_random = mean_claim(scene, scene.layers[index], compiled.pair_constraint) >
                          kRandomCover * rules::kCellPerSquarePitch * distance * distance};
}

Packing pack(Arena& arena, const model::Scene& scene, std::size_t index, double zone_area, rules::Layer& compiled) {
  const model::Layer& layer = scene.layers[index];
  rules::Slots& slots = compiled.slots;
  assert(layer.is_packed() && slots.sites.empty());
  if (slots.count > kMaxSites) reject_as_too_large(layer);
  const rules::PackingRule rule = packing_rule(scene, index, zone_area, compiled);
  std::vector<rules::Site> sites(slots.count, {.at = {}, .given = 0});
  std::vector<SitedSlot> sited;
  double pitch = rules::kInfinity;
  for (std::uint32_t zone = 0, first = 0; zone < slots.quotas.size; first = slots.quotas[zone++].end_slot) {
    const std::uint32_t count = slots.quotas[zone].end_slot - first;
    Fit fit = widest_fit(layer, compiled, rule, zone, count);
    if (!rule.takes(fit.points.size(), count)) continue;
    keep_random_choice(slots.key, count, fit.points);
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
  slots.retries_roam = true;
  if (sited.empty()) return packing;

  const auto particles = static_cast<std::uint32_t>(sited.size());
  colour_particles(arena, compiled, sited, rules::PackingRule::stride_for(particles), packing);
  rule.shape_sweeps(particles, pitch, packing.metropolis_sweeps);
  return packing;
}

}  // namespace strew::compile
