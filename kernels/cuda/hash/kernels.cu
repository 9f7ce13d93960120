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

  __device__ bool crowded(const rules::Body& body, const rules::PairConstraint& pair_constraint) const {
    return rules::crowded(layer.footprints, pair_constraint, {placed.table, placed.heads, placed.next, placed.bodies},
                          body);
  }

  __device__ std::uint32_t bucket_of(const rules::HashTable& table, const rules::Body& body) const {
    return table.bucket_of(body.at, rules::personal_radius(layer, body));
  }

  /// No kernel that places also reads the hash.
  __device__ void place(const rules::Body& body, std::uint32_t slot, std::uint32_t attempt) const {
    placed.marks[slot] = attempt + 1;
    const std::uint32_t index = atomicAdd(&placed.counters->placed, 1U);
    if (!layer.pair_constraint.applies()) return;
    placed.bodies[index] = body;
    placed.next[index] = atomicExch(&placed.heads[bucket_of(placed.table, body)], index);
  }

  __device__ std::uint32_t next_listed() const { return atomicAdd(&placed.counters->listed, 1U); }
};

struct Propose {
  Indices open;
  std::uint32_t attempt;
  ContendersView contenders;
  std::uint32_t* undecided;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const rules::Dart dart = rules::throw_dart(layer, open[i], attempt);
    const rules::Contender contender = rules::contender_of(layer, dart);
    if (attempt > 0 && context.crowded(contender.body, layer.pair_constraint)) return;
    if (!rules::passes_static(layer, dart)) {
      if (attempt == 0 && rules::first_draw_decides_existence(layer)) context.placed.marks[open[i]] = kAbsent;
    } else if (!layer.pair_constraint.applies()) {
      context.place(contender.body, open[i], attempt);
    } else {
      const std::uint32_t index = context.next_listed();
      contenders.bodies[index] = contender.body;
      contenders.orders[index] = contender.order;
      undecided[index] = index;
    }
  }
};

struct CountBins {
  Indices undecided;
  ContendersView contenders;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    atomicAdd(&bins.starts[context.bucket_of(bins.table, contenders.bodies[undecided[i]])], 1U);
  }
};

/// Each total counts down from its bin's end to its start.
struct FillBins {
  Indices undecided;
  ContendersView contenders;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const std::uint32_t bucket = context.bucket_of(bins.table, contenders.bodies[undecided[i]]);
    bins.sorted[atomicSub(&bins.starts[bucket], 1U) - 1] = undecided[i];
  }
};

struct Elect {
  std::uint32_t attempt;
  ContendersView contenders;
  BinsView bins;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const rules::Body body = contenders.bodies[bins.sorted[i]];
    const std::uint64_t order = contenders.orders[bins.sorted[i]];
    const bool waits = bins.table.any_bucket(body.at, rules::personal_radius(layer, body), [&](std::uint32_t bucket) {
      for (std::uint32_t j = bins.starts[bucket]; j < bins.starts[bucket + 1]; ++j) {
        const std::uint32_t other = bins.sorted[j];
        if (contenders.orders[other] < order &&
            rules::crowds(layer.footprints, layer.pair_constraint, body, contenders.bodies[other])) {
          return true;
        }
      }
      return false;
    });
    if (!waits) context.place(body, rules::low_word(order), attempt);
  }
};

/// Winners that come later in the order cannot be told from earlier ones here, and need not be: `crowds` is symmetric,
/// so one that crowded this contender would still be waiting for it.
struct KeepUndecided {
  ContendersView contenders;
  BinsView bins;
  std::uint32_t* undecided;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const std::uint32_t contender = bins.sorted[i];
    if (context.placed.marks[rules::low_word(contenders.orders[contender])] == kOpen &&
        !context.crowded(contenders.bodies[contender], context.layer.pair_constraint)) {
      undecided[context.next_listed()] = contender;
    }
  }
};

struct LookAhead {
  Indices open;
  std::uint32_t first;
  Ticket* tickets;
  std::uint32_t capacity;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const Ticket ticket{open[i % open.size], first + i / open.size};
    const rules::Layer& layer = context.layer;
    const rules::Dart dart = rules::throw_dart(layer, ticket.slot, ticket.attempt);
    if (context.crowded(rules::body_of(layer, dart), rules::pair_constraint_at(layer, ticket.attempt)) ||
        !rules::passes_static(layer, dart)) {
      return;
    }
    if (const std::uint32_t at = context.next_listed(); at < capacity) tickets[at] = ticket;
  }
};

struct Commit {
  rules::Span<Ticket> tickets;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const Ticket ticket = tickets[i];
    context.place(rules::contender_of(context.layer, ticket.slot, ticket.attempt).body, ticket.slot, ticket.attempt);
  }
};

struct NameRefusals {
  Indices slots;
  RefusedSlot* refusals;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Layer& layer = context.layer;
    const auto overlaps = [&](const rules::Body& body) { return context.crowded(body, rules::overlap_only(layer)); };
    refusals[i] = {slots[i], rules::refusal_reason(layer, slots[i], overlaps)};
  }
};

struct OfferMove {
  rules::MetropolisSweep metropolis_sweeps;
  rules::Particle* particles;
  std::uint32_t first;
  std::uint32_t sweep;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    rules::offer_move(context.layer, metropolis_sweeps, particles, first + i, sweep);
  }
};

struct Collect {
  Indices slots;
  Placement* placements;

  __device__ void operator()(const Context& context, std::uint32_t i) const {
    const rules::Dart dart = rules::throw_dart(context.layer, slots[i], context.placed.marks[slots[i]] - 1);
    placements[i] = {dart.candidate.at, slots[i], dart.draw};
  }
};

/// The same work without the code for poses, which takes ten times the registers. Every shortcut ends with such work.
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

void Kernels::propose(Indices open, std::uint32_t attempt, ContendersView contenders, std::uint32_t* undecided) const {
  for_each(open.size, Propose{open, attempt, contenders, undecided});
}

void Kernels::count_bins(Indices undecided, ContendersView contenders, BinsView bins) const {
  for_each(undecided.size, CountBins{undecided, contenders, bins});
}

void Kernels::fill_bins(Indices undecided, ContendersView contenders, BinsView bins) const {
  for_each(undecided.size, FillBins{undecided, contenders, bins});
}

void Kernels::elect(std::uint32_t count, std::uint32_t attempt, ContendersView contenders, BinsView bins) const {
  for_each(count, Elect{attempt, contenders, bins});
}

void Kernels::keep_undecided(std::uint32_t count, ContendersView contenders, BinsView bins,
                             std::uint32_t* undecided) const {
  for_each(count, KeepUndecided{contenders, bins, undecided});
}

void Kernels::look_ahead(Indices open, std::uint32_t first, std::uint32_t attempts, Ticket* tickets,
                         std::uint32_t capacity) const {
  for_each(open.size * attempts, LookAhead{open, first, tickets, capacity});
}

void Kernels::commit(rules::Span<Ticket> tickets) const {
  const Commit work{tickets};
  layer_.planar ? for_each(tickets.size, OnPlanar<Commit>{work}) : for_each(tickets.size, work);
}

void Kernels::name_refusals(Indices slots, RefusedSlot* refusals) const {
  for_each(slots.size, NameRefusals{slots, refusals});
}

void Kernels::collect(Indices slots, Placement* placements) const {
  const Collect work{slots, placements};
  layer_.planar ? for_each(slots.size, OnPlanar<Collect>{work}) : for_each(slots.size, work);
}

void Kernels::offer_moves(const rules::MetropolisSweep& metropolis_sweeps, rules::Particle* particles,
                          std::uint32_t first, std::uint32_t count, std::uint32_t sweep) const {
  for_each(count, OfferMove{metropolis_sweeps, particles, first, sweep});
}

void metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                       std::span<rules::Particle> particles) {
  const Stream stream;
  const DeviceLayer device_layer(layer, stream);
  const DeviceBuffer<rules::Particle> device_particles(particles.size());
  const DeviceBuffer<std::uint32_t> neighbours(metropolis_sweeps.neighbours.size);
  stream.upload_async<rules::Particle>(device_particles.data(), particles);
  stream.upload_async<std::uint32_t>(neighbours.data(),
                                     {metropolis_sweeps.neighbours.data, metropolis_sweeps.neighbours.size});
  rules::MetropolisSweep view = metropolis_sweeps;
  view.neighbours.data = neighbours.data();
  const Kernels kernels(device_layer.view(), {}, stream);
  rules::for_each_turn(metropolis_sweeps, [&](std::uint32_t sweep, std::uint32_t first, std::uint32_t count) {
    kernels.offer_moves(view, device_particles.data(), first, count, sweep);
  });
  stream.download(particles, device_particles.data());
}

}  // namespace strew::cuda
