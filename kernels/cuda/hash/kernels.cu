// The hash engine's kernels, and the Metropolis sweep, which shares their compiled rules.
#include "kernels/backend/metropolis_sweep.hpp"
#include "kernels/cuda/hash/kernels.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"

namespace strew::cuda {
namespace {

constexpr unsigned kBlockThreads = 128;

/// What every kernel starts from.
struct Context {
  rules::Layer layer;
  PlacedView placed;

  __device__ bool in_conflict(const rules::Body& body, const rules::PairConstraint& pair_constraint) const {
    return rules::in_conflict(layer.footprints, pair_constraint,
                              {placed.table, placed.heads, placed.next, placed.bodies}, body);
  }

  __device__ std::uint32_t bucket_of(const rules::HashTable& table, const rules::Body& body) const {
    return table.bucket_of(body.at, rules::personal_radius(layer, body));
  }

  /// Adds a body to the hash. No kernel that places also reads the hash.
  __device__ void place(const rules::Body& body, std::uint32_t slot, std::uint32_t attempt) const {
    assert(placed.marks[slot] == kOpen || placed.marks[slot] == attempt + 1);
    placed.marks[slot] = attempt + 1;
    const std::uint32_t index = atomicAdd(&placed.counters->placed, 1U);
    assert(index < layer.slots.count);
    if (!layer.pair_constraint.applies()) return;
    placed.bodies[index] = body;
    placed.next[index] = atomicExch(&placed.heads[bucket_of(placed.table, body)], index);
  }

  __device__ std::uint32_t next_listed() const { return atomicAdd(&placed.counters->listed, 1U); }
};

struct DrawCandidates {
  Indices open;
  std::uint32_t attempt;
  PosedCandidatesView candidates;
  std::uint32_t* undecided;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const rules::DrawnCandidate drawn = rules::draw_candidate(layer, open[i], attempt);
    const rules::PosedCandidate posed = rules::posed_candidate(layer, drawn);
    if (attempt > 0 && context.in_conflict(posed.body, layer.pair_constraint)) return;
    if (!rules::passes_static(layer, drawn)) {
      if (attempt == 0 && rules::first_draw_decides_existence(layer)) context.placed.marks[open[i]] = kAbsent;
    } else if (!layer.pair_constraint.applies()) {
      context.place(posed.body, open[i], attempt);
    } else {
      const std::uint32_t index = context.next_listed();
      candidates.bodies[index] = posed.body;
      candidates.orders[index] = posed.order;
      undecided[index] = index;
    }
  }
};

struct CountBins {
  Indices undecided;
  PosedCandidatesView candidates;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    atomicAdd(&bins.starts[context.bucket_of(bins.table, candidates.bodies[undecided[i]])], 1U);
  }
};

/// Each total counts down from its bin's end to its start.
struct FillBins {
  Indices undecided;
  PosedCandidatesView candidates;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const std::uint32_t bucket = context.bucket_of(bins.table, candidates.bodies[undecided[i]]);
    bins.sorted[atomicSub(&bins.starts[bucket], 1U) - 1] = undecided[i];
  }
};

struct Elect {
  std::uint32_t attempt;
  PosedCandidatesView candidates;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const rules::Body body = candidates.bodies[bins.sorted[i]];
    const std::uint64_t order = candidates.orders[bins.sorted[i]];
    const bool waits = bins.table.any_bucket(body.at, rules::personal_radius(layer, body), [&](std::uint32_t bucket) {
      for (std::uint32_t j = bins.starts[bucket]; j < bins.starts[bucket + 1]; ++j) {
        const std::uint32_t other = bins.sorted[j];
        if (candidates.orders[other] < order &&
            rules::conflicts(layer.footprints, layer.pair_constraint, body, candidates.bodies[other])) {
          return true;
        }
      }
      return false;
    });
    if (!waits) context.place(body, rules::low_word(order), attempt);
  }
};

/// Placed candidates that come later in the order cannot be told from earlier ones here, and need not be: `conflicts`
/// is symmetric, so a later one that conflicted with this candidate would still be waiting for it.
struct KeepUndecided {
  PosedCandidatesView candidates;
  BinsView bins;
  std::uint32_t* undecided;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const std::uint32_t posed = bins.sorted[i];
    if (context.placed.marks[rules::low_word(candidates.orders[posed])] == kOpen &&
        !context.in_conflict(candidates.bodies[posed], context.layer.pair_constraint)) {
      undecided[context.next_listed()] = posed;
    }
  }
};

struct LookAhead {
  Indices open;
  std::uint32_t first;
  CandidateId* ids;
  std::uint32_t capacity;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const CandidateId id{open[i % open.size], first + i / open.size};
    const rules::Layer& layer = context.layer;
    const rules::DrawnCandidate drawn = rules::draw_candidate(layer, id.slot, id.attempt);
    if (context.in_conflict(rules::body_of(layer, drawn), rules::pair_constraint_at(layer, id.attempt)) ||
        !rules::passes_static(layer, drawn)) {
      return;
    }
    if (const std::uint32_t at = context.next_listed(); at < capacity) ids[at] = id;
  }
};

struct Commit {
  rules::Span<CandidateId> ids;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const CandidateId id = ids[i];
    context.place(rules::posed_candidate(context.layer, id.slot, id.attempt).body, id.slot, id.attempt);
  }
};

struct NameRefusals {
  Indices slots;
  RefusedSlot* refusals;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const auto overlaps = [&](const rules::Body& body) {
      return context.in_conflict(body, rules::overlap_only(layer));
    };
    refusals[i] = {slots[i], rules::refusal_reason(layer, slots[i], overlaps)};
  }
};

struct OfferMove {
  rules::MetropolisSweep plan;
  rules::Particle* particles;
  std::uint32_t first;
  std::uint32_t sweep;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    rules::offer_move(context.layer, plan, particles, first + i, sweep);
  }
};

struct Collect {
  Indices slots;
  Placement* placements;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::DrawnCandidate drawn =
        rules::draw_candidate(context.layer, slots[i], context.placed.marks[slots[i]] - 1);
    placements[i] = {drawn.candidate.at, slots[i], drawn.draw};
  }
};

/// Compiles `Work` without the code for poses, which takes ten times the registers. Every fast path ends with such
/// work.
template <typename Work>
struct OnPlanar {
  Work work;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    __builtin_assume(context.layer.planar);
    work(context, i);
  }
};

/// Asking for only one block at once lets the rules have all the registers, where they would else spill.
template <typename Work>
__global__ void __launch_bounds__(kBlockThreads, 1)
    for_each_item(const __grid_constant__ Context context, std::uint32_t count, const __grid_constant__ Work work) {
  const std::uint32_t i = blockIdx.x * kBlockThreads + threadIdx.x;
  if (i < count) work(context, i);
}

}  // namespace

template <typename Work>
void Kernels::for_each(std::uint32_t count, Work work) const {
  if (count == 0) return;
  const unsigned blocks = (count - 1) / kBlockThreads + 1;
  for_each_item<<<blocks, kBlockThreads, 0, stream_->get()>>>(Context{layer_, placed_}, count, work);
  check(cudaGetLastError(), "starting a kernel");
}

void Kernels::draw_candidates(Indices open, std::uint32_t attempt, PosedCandidatesView candidates,
                              std::uint32_t* undecided) const {
  for_each(open.size, DrawCandidates{open, attempt, candidates, undecided});
}

void Kernels::count_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const {
  for_each(undecided.size, CountBins{undecided, candidates, bins});
}

void Kernels::fill_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const {
  for_each(undecided.size, FillBins{undecided, candidates, bins});
}

void Kernels::elect(std::uint32_t count, std::uint32_t attempt, PosedCandidatesView candidates, BinsView bins) const {
  for_each(count, Elect{attempt, candidates, bins});
}

void Kernels::keep_undecided(std::uint32_t count, PosedCandidatesView candidates, BinsView bins,
                             std::uint32_t* undecided) const {
  for_each(count, KeepUndecided{candidates, bins, undecided});
}

void Kernels::look_ahead(Indices open, std::uint32_t first, std::uint32_t attempts, CandidateId* ids,
                         std::uint32_t capacity) const {
  assert(std::uint64_t{open.size} * attempts <= ~0U);
  for_each(open.size * attempts, LookAhead{open, first, ids, capacity});
}

void Kernels::commit(rules::Span<CandidateId> ids) const {
  const Commit work{ids};
  layer_.planar ? for_each(ids.size, OnPlanar<Commit>{work}) : for_each(ids.size, work);
}

void Kernels::name_refusals(Indices slots, RefusedSlot* refusals) const {
  for_each(slots.size, NameRefusals{slots, refusals});
}

void Kernels::collect(Indices slots, Placement* placements) const {
  const Collect work{slots, placements};
  layer_.planar ? for_each(slots.size, OnPlanar<Collect>{work}) : for_each(slots.size, work);
}

void Kernels::offer_moves(const rules::MetropolisSweep& plan, rules::Particle* particles, std::uint32_t first,
                          std::uint32_t count, std::uint32_t sweep) const {
  for_each(count, OfferMove{plan, particles, first, sweep});
}

void run_metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& plan,
                           std::span<rules::Particle> particles) {
  const Stream stream;
  const DeviceLayer device_layer(layer, stream);
  const DeviceBuffer<rules::Particle> device_particles(particles.size());
  stream.upload_async<rules::Particle>(device_particles.data(), particles);
  rules::MetropolisSweep view = plan;
  const DeviceBuffer<std::byte> arrays = upload_arrays(view, stream);
  const Kernels kernels(device_layer.view(), {}, stream);
  rules::for_each_colour(plan, [&](std::uint32_t sweep, std::uint32_t first, std::uint32_t count) {
    kernels.offer_moves(view, device_particles.data(), first, count, sweep);
  });
  stream.download(particles, device_particles.data());
}

}  // namespace strew::cuda
