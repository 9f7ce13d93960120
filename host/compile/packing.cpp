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

using HexPoint = HexLattice::Point;
using Vec = rules::Vec<double>;

constexpr double kCellPerSquarePitch = 0.8660254037844386;

/// Random placement reaches this cover, so a lattice that gives less is no use.
constexpr double kRandomCover = 0.56;

/// Moves offered in all. A small layer loses all trace of the lattice within this, and a vast one only loosens.
constexpr double kMoves = 8e6;
constexpr double kFewestSweeps = 12;
constexpr double kMaxSweeps = 600;

/// Up to this many objects, more lattices are tried and each object may stray further.
constexpr std::size_t kSmallLayer = 50000;

struct Fit {
  HexLattice lattice;
  std::vector<HexPoint> points;
};

class Packer {
 public:
  Packer(const model::Layer& layer, const rules::Layer& compiled, std::uint32_t envelope)
      : layer_(&layer),
        compiled_(&compiled),
        envelope_(envelope),
        outer_(compiled.footprints.list[envelope].outer * compiled.slots.max_scale),
        distance_(2 * static_cast<double>(compiled.pair_constraint.personal_radius(outer_)) * rules::kPackingRoom +
                  8 / rules::kTicksPerUnit) {}

  /// The least pitch at which any two objects keep clear.
  double distance() const { return distance_; }

  /// Rows along x or along y, from the zone's corner or its middle: whichever holds `count` most widely.
  Fit widest(std::uint32_t zone, std::size_t count, double area) const {
    const std::optional<rules::Box> bounds = zone_bounds({.zones = {&compiled_->static_constraints.zones[zone], 1}});
    if (!bounds || count == 0) return {};
    const rules::StaticConstraints& static_constraints = compiled_->static_constraints;
    const double inset = static_cast<double>(static_constraints.margin + (static_constraints.pivot_only ? 0 : outer_)) *
                             rules::kPackingRoom +
                         1e-4 * distance_;
    const Vec corner = rules::to_units<double>(bounds->low) + Vec{inset, inset};
    const Vec middle = rules::to_units<double>(bounds->low + bounds->high) * 0.5;
    Fit best;
    for (const HexLattice unit : {HexLattice{corner, {1, 0}}, {corner, {0, 1}}, {middle, {1, 0}}, {middle, {0, 1}}}) {
      Fit fit = narrow_until_enough(zone, unit, count, area);
      const auto merit = [&](const Fit& one) {
        return std::pair(std::min(one.points.size(), count), length(one.lattice.u));
      };
      if (merit(fit) > merit(best)) best = std::move(fit);
      if (count > kSmallLayer) break;
    }
    return best;
  }

 private:
  Fit narrow_until_enough(std::uint32_t zone, const HexLattice& unit, std::size_t count, double area) const {
    const auto wanted = static_cast<double>(count);
    double pitch = std::sqrt(area / wanted / kCellPerSquarePitch) * (1 + 2 / std::sqrt(wanted));
    for (double haste = 0.001;; haste = std::min(1.5 * haste, 0.2)) {
      pitch = std::max(pitch, distance_);
      Fit fit{{unit.origin, unit.u * pitch}, {}};
      fit.points = points_in_zone(*layer_, *compiled_, zone, fit.lattice, envelope_);
      const auto found = static_cast<double>(fit.points.size());
      if (found >= wanted || pitch == distance_ || (found == 0 && area > 1e6 * wanted * pitch * pitch)) return fit;
      pitch *= std::max(std::sqrt(found / wanted), 0.5) * (1 - haste);
    }
  }

  const model::Layer* layer_;
  const rules::Layer* compiled_;
  std::uint32_t envelope_;
  float outer_;
  double distance_;
};

/// The steps to all lattice points less than `stride` pitches away, nearest first.
std::vector<HexPoint> steps_within(std::int64_t stride) {
  const auto squared = [](HexPoint step) {
    return step.row * step.row + step.row * step.column + step.column * step.column;
  };
  std::vector<HexPoint> steps;
  for (std::int64_t row = -2 * stride; row <= 2 * stride; ++row) {
    for (std::int64_t column = -2 * stride; column <= 2 * stride; ++column) {
      if (squared({row, column}) > 0 && squared({row, column}) < stride * stride) steps.push_back({row, column});
    }
  }
  std::ranges::stable_sort(steps, {}, squared);
  return steps;
}

/// A slot with a site. Each zone's are in the order of their points.
struct SitedSlot {
  HexPoint point;
  std::uint32_t slot = 0;
  std::uint32_t zone = 0;

  auto key() const { return std::pair(zone, point); }
};

/// Points that are a multiple of `stride` apart in both directions share a colour, and move at the same time.
void colour_particles(Arena& arena, const rules::Layer& layer, const std::vector<SitedSlot>& sited, std::int64_t stride,
                      Packing& packing) {
  const auto colour_of = [&](HexPoint point) {
    return static_cast<std::size_t>((point.row % stride + stride) % stride * stride +
                                    (point.column % stride + stride) % stride);
  };
  std::vector<std::uint32_t> next(static_cast<std::size_t>(stride * stride));
  for (const SitedSlot& one : sited) ++next[colour_of(one.point)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<std::uint32_t> particle_of(sited.size());
  for (std::size_t i = 0; i < sited.size(); ++i) particle_of[i] = next[colour_of(sited[i].point)]++;

  const std::vector<HexPoint> steps = steps_within(stride);
  std::vector<std::uint32_t> neighbours(sited.size() * steps.size(), rules::kNoBody);
  packing.particles.resize(sited.size());
  parallel_chunks(sited.size(), 8192, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> cursors(steps.size());
    for (std::size_t i = begin; i < end; ++i) {
      const SitedSlot& own = sited[i];
      const rules::Traits traits = rules::any_traits_of(layer.slots, rules::any_slot_at(layer.slots, own.slot));
      const float radius =
          layer.footprints.list[traits.footprint].outer * traits.scale + layer.pair_constraint.edge_gap / 2;
      packing.particles[particle_of[i]] = {rules::nearest_ticks(packing.sites[own.slot].at),
                                           layer.pair_constraint.footprints ? radius : 0, own.slot};
      std::uint32_t* list = &neighbours[particle_of[i] * steps.size()];
      for (std::size_t j = 0; j < steps.size(); ++j) {
        const std::pair wanted(
            own.zone, HexPoint{own.point.row + steps[j].row, own.point.column + steps[j].column, own.point.level});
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

double mean_claim(const model::Scene& scene, const model::Layer& layer, const rules::PairConstraint& pair_constraint) {
  if (layer.assets.empty()) return claimed_area(layer, pair_constraint, {});
  const std::vector<double> fractions = fractions_of(layer);
  double mean = 0;
  for (std::size_t i = 0; i < fractions.size(); ++i)
    mean += fractions[i] * claimed_area(layer, pair_constraint, scene.assets[layer.assets[i].asset]);
  return mean;
}

}  // namespace

Packing pack(Arena& arena, const model::Scene& scene, std::size_t index, double zone_area, rules::Layer& compiled) {
  const model::Layer& layer = scene.layers[index];
  rules::Slots& slots = compiled.slots;
  assert(layer.is_packed() && slots.sites.empty());
  if (slots.count > kMaxSites) reject_as_too_large(layer);
  const Packer packer(layer, compiled, envelope_of(scene, index));
  const double distance = packer.distance();
  const bool beats_random =
      mean_claim(scene, layer, compiled.pair_constraint) > kRandomCover * kCellPerSquarePitch * distance * distance;

  std::vector<rules::Site> sites(slots.count, {.at = {}, .given = 0});
  std::vector<SitedSlot> sited;
  double pitch = rules::kInfinity;
  for (std::uint32_t zone = 0, first = 0; zone < slots.quotas.size; first = slots.quotas[zone++].end_slot) {
    const std::size_t count = slots.quotas[zone].end_slot - first;
    Fit fit = packer.widest(zone, count, zone_area);
    if (fit.points.empty() || (fit.points.size() < count && !beats_random)) continue;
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

  const std::int64_t stride = sited.size() > kSmallLayer ? 2 : 3;
  colour_particles(arena, compiled, sited, stride, packing);
  rules::MetropolisSweep& metropolis_sweeps = packing.metropolis_sweeps;
  metropolis_sweeps.sweeps =
      static_cast<std::uint32_t>(std::clamp(kMoves / static_cast<double>(sited.size()), kFewestSweeps, kMaxSweeps));
  metropolis_sweeps.envelope = envelope_of(scene, index);
  metropolis_sweeps.max_displacement = 0.499 * (static_cast<double>(stride) * pitch - distance);
  metropolis_sweeps.step = std::min(1.2 * (pitch - distance) + 0.03 * distance, metropolis_sweeps.max_displacement);
  return packing;
}

}  // namespace strew::compile
