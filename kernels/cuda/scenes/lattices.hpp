// The sites that a seed chooses from lattices, for `hex` or `grid` with a `count` and for packed layers, and a packed
// layer's Metropolis sweeps. Only .cu files include this header.
#pragma once

#include "kernels/cuda/scenes/scene.hpp"

namespace strew::scenes {

/// The points of a lattice over one zone, numbered in their order. Where lattices are turned to plots, the host has
/// listed them.
struct LatticeWalk {
  rules::Lattice lattice;
  rules::Box bounds;
  rules::Box indices;
  std::uint32_t levels;
  Span<rules::Site> listed;

  __device__ LatticeWalk(const rules::Lattice& its_lattice, const ZoneBounds& zone, Span<rules::Site> plot_sites,
                         const rules::Layer& layer)
      : lattice(its_lattice),
        bounds(zone.with_outline),
        indices(lattice.indices_over(bounds)),
        levels(rules::max(layer.ground_constraints.choice.numbers.size, 1U)),
        listed{plot_sites.data + zone.first_site, zone.sites} {}

  __device__ std::uint64_t columns() const { return static_cast<std::uint64_t>(indices.high.x - indices.low.x + 1); }
  __device__ std::uint64_t size() const {
    if (!listed.empty()) return listed.size;
    return columns() * static_cast<std::uint64_t>(indices.high.y - indices.low.y + 1) * levels;
  }
  __device__ rules::LatticePoint point(std::uint64_t number) const {
    return {indices.low.y + static_cast<std::int64_t>(number / levels / columns()),
            indices.low.x + static_cast<std::int64_t>(number / levels % columns()),
            static_cast<std::uint8_t>(number % levels)};
  }

  /// With the id that draws its lot.
  __device__ rules::Site site(std::uint64_t number) const {
    if (!listed.empty()) return listed[rules::min(rules::low_word(number), listed.size - 1)];
    const rules::LatticePoint own = point(number);
    rules::Site found = lattice.site_of(own);
    found.id = own.id();
    return found;
  }
};

class SiteChooser {
 public:
  __device__ SiteChooser(Scene& scene, LatticeProgress& progress) : scene_(&scene), progress_(&progress) {}

  /// True once every slot has its site.
  __device__ bool run() {
    rules::Slots& slots = scene_->layer().slots;
    if (!scene_->progress.begun) {
      scene_->progress.begun = true;
      *progress_ = {};
      for_each_together(slots.count, [&](std::uint32_t i) {
        sites()[i] = packs() ? rules::Site{.at = {}, .id = i, .given = 0} : rules::site_nowhere(i);
      });
      once([&] { slots.sites = {sites(), slots.count}; });
    }
    for (; progress_->zone < slots.quotas.size; ++progress_->zone, progress_->phase = Phase::kNewZone) {
      if (count() > 0 && bounds().has_area && !choose_in_zone()) return false;
    }
    return true;
  }

 private:
  using Phase = LatticeProgress::Phase;

  __device__ const LatticeRecipe& recipe() const { return scene_->recipe().lattice; }
  __device__ bool packs() const { return scene_->recipe().source == SlotSource::kPacking; }
  __device__ const ZoneBounds& bounds() const { return recipe().zones[progress_->zone]; }
  __device__ rules::Site* sites() const { return scene_->at(scene_->scratch().sites); }
  __device__ SortItem* lots() const { return scene_->at(scene_->scratch().sorted); }
  __device__ std::uint32_t first_slot() const {
    return progress_->zone > 0 ? scene_->layer().slots.quotas[progress_->zone - 1].end_slot : 0;
  }
  __device__ std::uint32_t count() const {
    return scene_->layer().slots.quotas[progress_->zone].end_slot - first_slot();
  }

  __device__ bool choose_in_zone() {
    rules::LatticeSearch& search = progress_->search;
    if (progress_->phase == Phase::kNewZone) {
      if (packs()) search = rules::LatticeSearch(recipe().packing, bounds().pivots, count());
      begin_walk(packs() ? Phase::kSearching : Phase::kChoosing);
    }
    while (true) {
      const bool choosing = progress_->phase == Phase::kChoosing;
      const LatticeWalk points(!packs()   ? recipe().given
                               : choosing ? search.best()
                                          : search.trial(),
                               bounds(), recipe().plot_sites, scene_->layer());
      if (!walk(points)) return false;
      if (choosing) {
        take_sites(points);
        return true;
      }
      search.note(progress_->found, progress_->in_proportion);
      if (search.done() && !recipe().packing.takes(search.best_held(), count())) return true;
      begin_walk(search.done() ? Phase::kChoosing : Phase::kSearching);
    }
  }

  __device__ void begin_walk(Phase phase) {
    progress_->phase = phase;
    progress_->walked = 0;
    progress_->found = 0;
    progress_->in_proportion = 0;
  }

  /// Counts the points that have room. While choosing, it also keeps those with the lowest lots.
  __device__ bool walk(const LatticeWalk& points) {
    const rules::Layer& layer = scene_->layer();
    for (; progress_->walked < points.size(); progress_->walked += blockDim.x) {
      if (!scene_->take_step()) return false;
      const std::uint64_t number = progress_->walked + threadIdx.x;
      const rules::Site site = points.site(number);
      const rules::Position at = rules::nearest_ticks(site.at);
      const bool fits =
          number < points.size() && rules::holds(points.bounds, at) &&
          rules::has_room(layer, recipe().footprint, {.cell_origin = {}, .zone = progress_->zone}, site, at);
      const Prefix prefix = prefix_count(fits);
      const bool choosing = progress_->phase == Phase::kChoosing;
      const std::uint32_t lot = !fits     ? 0
                                : packs() ? recipe().packing.lot_at(layer, progress_->zone, points.point(number), site)
                                          : rules::lot_of(layer.slots.key, site.id);
      if (fits && choosing) lots()[progress_->found + prefix.before] = {site.id, number, lot};
      if (!choosing) progress_->in_proportion += prefix_count(fits && recipe().packing.is_in_proportion(lot)).total;
      progress_->found += prefix.total;
      if (choosing && progress_->found > 2 * std::uint64_t{count()}) keep_lowest_lots();
    }
    return true;
  }

  __device__ void keep_lowest_lots() {
    __syncthreads();
    if (progress_->found <= count()) return;
    scene_->sort(static_cast<std::uint32_t>(progress_->found));
    progress_->found = count();
  }

  __device__ void take_sites(const LatticeWalk& points) {
    keep_lowest_lots();
    const auto chosen = static_cast<std::uint32_t>(progress_->found);
    for_each_together(chosen, [&](std::uint32_t i) { lots()[i] = {lots()[i].value}; });
    scene_->sort(chosen);
    for_each_together(chosen, [&](std::uint32_t i) {
      const std::uint64_t number = lots()[i].minor;
      const std::uint32_t slot = first_slot() + i;
      sites()[slot] = points.site(number);
      sites()[slot].id = slot;
      if (packs())
        scene_->at(scene_->scratch().sited)[progress_->particles + i] = {points.point(number), slot, progress_->zone};
    });
    if (packs()) once([&] { scene_->layer().slots.displaced += progress_->search.displaced(); });
    progress_->particles += chosen;
    progress_->pitch = rules::min(progress_->pitch, length(points.lattice.u));
  }

  Scene* scene_;
  LatticeProgress* progress_;
};

/// Makes a particle of each slot that has a site, sorts the particles by colour, and lists their neighbours.
__device__ inline void colour_particles(Scene& scene, std::uint32_t count, std::uint32_t stride) {
  const Scratch& scratch = scene.scratch();
  const SitedSlot* sited = scene.at(scratch.sited);
  SortItem* by_colour = scene.at(scratch.sorted);
  for_each_together(count, [&](std::uint32_t i) { by_colour[i] = {i, 0, sited[i].point.colour(stride)}; });
  scene.sort(count);
  std::uint32_t* particle_of = scene.at(scratch.open);
  for_each_together(count, [&](std::uint32_t particle) { particle_of[by_colour[particle].minor] = particle; });
  for_each_together(stride * stride, [&](std::uint32_t colour) {
    scene.at(scratch.colour_ends)[colour] =
        rules::first_past(count + 1, [&](std::uint32_t i) { return by_colour[i].major > colour; });
  });
  const Span<rules::LatticePoint> steps = scene.recipe().lattice.steps[stride - 2];
  for_each_together(count, [&](std::uint32_t i) {
    const SitedSlot own = sited[i];
    scene.at(scratch.particles)[particle_of[i]] = rules::particle_of(scene.layer(), own.slot);
    std::uint32_t* list = scene.at(scratch.neighbours) + std::size_t{particle_of[i]} * steps.size;
    std::uint32_t listed = 0;
    for (const rules::LatticePoint& step : steps) {
      const rules::LatticePoint wanted{own.point.row + step.row, own.point.column + step.column, own.point.level};
      const std::uint32_t at = rules::first_past(count, [&](std::uint32_t j) {
        return sited[j].zone != own.zone ? sited[j].zone > own.zone : !(sited[j].point < wanted);
      });
      if (sited[at].zone == own.zone && sited[at].point == wanted) list[listed++] = particle_of[at];
    }
    if (listed < steps.size) list[listed] = rules::kNoBody;
  });
  scene.work_left -= steps.size * work_of_sort(count, blockDim.x) / 8;
}

/// True once all sweeps are done, and each site is where its particle has ended up.
__device__ inline bool run_sweeps(Scene& scene, const LatticeProgress& lattice) {
  const std::uint32_t count = lattice.particles;
  if (count == 0) return true;
  const Scratch& scratch = scene.scratch();
  const std::uint32_t stride = rules::PackingRule::stride_for(count);
  Progress& progress = scene.progress;
  if (!progress.begun) colour_particles(scene, count, stride);
  progress.begun = true;
  const std::uint32_t width = scene.recipe().lattice.steps[stride - 2].size;
  rules::MetropolisSweep plan{
      {scene.at(scratch.colour_ends), stride * stride}, {scene.at(scratch.neighbours), count * width}, width};
  scene.recipe().lattice.packing.shape_sweeps(count, lattice.pitch, plan);
  rules::Particle* particles = scene.at(scratch.particles);
  for (; progress.attempt < plan.sweeps; ++progress.attempt, progress.cursor = 0) {
    for (const std::uint32_t end : plan.colour_ends) {
      for (; progress.cursor < end; progress.cursor = rules::min(progress.cursor + blockDim.x, end)) {
        if (!scene.take_step()) return false;
        if (const std::uint32_t i = progress.cursor + threadIdx.x; i < end)
          rules::offer_move(scene.layer(), plan, particles, i, progress.attempt);
      }
      __syncthreads();
    }
  }
  for_each_together(count, [&](std::uint32_t i) {
    scene.at(scratch.sites)[particles[i].slot].at = rules::to_units<double>(particles[i].at);
  });
  return true;
}

}  // namespace strew::scenes
