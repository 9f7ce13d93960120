#include "kernels/cpu/binned_rounds.hpp"

#include <cstring>
#include <mutex>
#include <numeric>

#include "kernels/cpu/slot_batch.hpp"

namespace strew::cpu {
namespace {

using rules::Candidate;

/// A chunk's candidates fit the second-level cache, and the table of bins stays far smaller than they are.
std::size_t chunk_for(const Tiling& tiling) { return std::max<std::size_t>(4096, std::size_t{32} * tiling.size()); }

struct BinnedSource {
  const rules::Layer* layer;
  const Candidate* candidates;
  std::uint32_t attempt;
  bool screened;

  Candidate candidate(const Spot& spot) const { return candidates[spot.source]; }
  bool passes_screen(const Spot& /*spot*/, const Candidate& drawn) const {
    return screened || rules::passes_screen(*layer, drawn, attempt);
  }
  static void placed(const Candidate& /*drawn*/) {}
};

}  // namespace

template <typename Keep>
void BinnedRounds::filter_open(Keep keep) {
  constexpr std::size_t kChunk = 16384;
  std::vector<std::size_t> kept(chunk_count(open_count_, kChunk));
  parallel_chunks(open_count_, kChunk, [&](std::size_t begin, std::size_t end) {
    kept[begin / kChunk] = keep(open_.span().subspan(begin, end - begin));
  });
  open_count_ = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    std::memmove(&open_[open_count_], &open_[i * kChunk], kept[i] * sizeof(std::uint32_t));
    open_count_ += kept[i];
  }
}

BinnedRounds::BinnedRounds(LayerState& state)
    : state_(&state),
      strict_(state.placed().test_for(state.layer().crowding)),
      open_(state.layer().slots.count),
      open_count_(open_.size()),
      chunk_(chunk_for(state.placed().tiling())),
      large_by_tile_(state.placed().tiling().size()) {
  const rules::Layer& layer = state.layer();
  filter_open([&](std::span<std::uint32_t> part) {
    std::iota(part.begin(), part.end(), static_cast<std::uint32_t>(part.data() - open_.data()));
    if (!rules::first_draw_decides_existence(layer)) return part.size();
    std::size_t kept = 0;
    for_each_batch(layer.slots, part, [&](SlotBatch& batch) {
      batch.draw(0);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Candidate candidate = batch.candidate(i);
        if (rules::passes_screen(layer, candidate, 0)) part[kept++] = candidate.slot;
      }
    });
    return kept;
  });
  if (!layer.crowding.applies()) return;
  binned_ = PageBuffer<Candidate>(open_count_);
  bin_starts_ = PageBuffer<std::uint32_t>(chunk_count(open_count_, chunk_) * (large_by_tile_.size() + 1));
}

void BinnedRounds::close_placed_slots() {
  filter_open([&](std::span<std::uint32_t> part) {
    std::size_t kept = 0;
    for (const std::uint32_t slot : part) {
      part[kept] = slot;
      kept += state_->placed().holds(slot) ? 0U : 1U;
    }
    return kept;
  });
}

void BinnedRounds::place_uncrowded(std::uint32_t attempt) {
  parallel_chunks(open_count_, chunk_, [&](std::size_t begin, std::size_t end) {
    for_each_batch(state_->layer().slots, open().subspan(begin, end - begin), [&](SlotBatch& batch) {
      batch.draw(attempt);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Candidate candidate = batch.candidate(i);
        if (rules::passes_screen(state_->layer(), candidate, attempt)) state_->placed().add(candidate, attempt);
      }
    });
  });
}

void BinnedRounds::draw_and_bin(std::size_t begin, std::size_t end, std::uint32_t attempt) {
  const PlacedSet& placed = state_->placed();
  const rules::Layer& layer = state_->layer();
  const std::uint32_t tiles = placed.tiling().size();
  Scratch& scratch = scratch_.local();
  if (scratch.drawn.size() < end - begin) {
    scratch.drawn.resize(end - begin);
    scratch.tiles.resize(end - begin);
  }
  scratch.cursors.assign(tiles + 1, 0);
  std::size_t drawn = 0;
  for_each_batch(layer.slots, open().subspan(begin, end - begin), [&](SlotBatch& batch) {
    batch.draw(attempt);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Candidate& candidate = scratch.drawn[drawn] = batch.candidate(i);
      const std::uint32_t tile = placed.tiling().tile_at(candidate.at);
      if (tile == Tiling::kNoTile) continue;
      if (!placed.is_large(candidate)) {
        scratch.tiles[drawn++] = tile;
        ++scratch.cursors[tile];
      } else if (!placed.crowds(candidate, strict_) && rules::passes_screen(layer, candidate, attempt)) {
        scratch.large.push_back(candidate);
      }
    }
  });
  std::exclusive_scan(scratch.cursors.begin(), scratch.cursors.end(), scratch.cursors.begin(),
                      static_cast<std::uint32_t>(begin));
  std::ranges::copy(scratch.cursors, &bin_starts_[begin / chunk_ * (tiles + 1)]);
  for (std::size_t i = 0; i < drawn; ++i) binned_[scratch.cursors[scratch.tiles[i]]++] = scratch.drawn[i];
}

/// Large candidates span tiles, so all are put off, and each tile is told of those that reach it.
std::vector<Candidate> BinnedRounds::announce_large() {
  std::vector<Candidate> large;
  scratch_.for_each([&](Scratch& scratch) {
    large.insert(large.end(), scratch.large.begin(), scratch.large.end());
    scratch.large.clear();
  });
  std::ranges::sort(large, {}, [](const Candidate& candidate) { return rules::order_of(candidate); });
  for (const Candidate& candidate : large) {
    state_->placed().for_each_tile_near(candidate,
                                        [&](std::uint32_t tile) { large_by_tile_[tile].push_back(candidate); });
  }
  return large;
}

void BinnedRounds::pass_over(std::uint32_t tile, std::uint32_t attempt) {
  const PlacedSet& placed = state_->placed();
  const std::size_t table_width = large_by_tile_.size() + 1;
  const std::size_t chunks = chunk_count(open_count_, chunk_);
  const std::uint32_t* starts = &bin_starts_[tile];
  std::size_t count = 0;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk)
    count += starts[chunk * table_width + 1] - starts[chunk * table_width];
  std::vector<Spot>& gathered = scratch_.local().spots;
  if (gathered.size() < count) gathered.resize(count);

  Spot* next = gathered.data();
  for (std::size_t chunk = 0; chunk < chunks; ++chunk, starts += table_width) {
    // Each chunk's run is too short for the processor to see it coming.
    const std::uint32_t* later = starts + (chunk + 1 < chunks ? table_width : 0);
    for (std::uint32_t i = later[0]; i < std::min(later[1], later[0] + 32); i += 2) fetch_soon(&binned_[i]);
    for (std::uint32_t i = starts[0]; i < starts[1]; ++i, ++next) {
      *next = placed.spot_in(tile, binned_[i]);
      next->source = i;
    }
  }
  TilePass& pass = state_->pass();
  std::span<const Spot> spots(gathered.data(), count);
  if (state_->layer().slots.request != rules::Request::kCount) {
    spots = pass.by_priority(spots, [&](const Spot& spot) { return binned_[spot.source].priority; });
  }
  const bool screened = attempt == 0 && rules::first_draw_decides_existence(state_->layer());
  pass.run(tile, spots, large_by_tile_[tile], strict_,
           BinnedSource{&state_->layer(), binned_.data(), attempt, screened});
  large_by_tile_[tile].clear();
}

std::uint32_t BinnedRounds::run(std::uint32_t attempt) {
  const std::size_t open_before = open_count_;
  if (state_->layer().crowding.applies()) {
    parallel_chunks(open_count_, chunk_,
                    [&](std::size_t begin, std::size_t end) { draw_and_bin(begin, end, attempt); });
    std::vector<Candidate> large = announce_large();
    parallel_for(large_by_tile_.size(),
                 [&](std::size_t tile) { pass_over(static_cast<std::uint32_t>(tile), attempt); });
    state_->settle(std::move(large), attempt);
  } else {
    place_uncrowded(attempt);
  }
  close_placed_slots();
  return static_cast<std::uint32_t>(open_before - open_count_);
}

std::vector<Proposal> BinnedRounds::look_ahead(std::uint32_t first, std::uint32_t attempts) const {
  const rules::Layer& layer = state_->layer();
  const PlacedSet& placed = state_->placed();
  const std::size_t chunk = std::clamp<std::size_t>(8192 / attempts, 64, 1024);
  std::vector<Proposal> proposals;
  std::mutex proposals_mutex;
  parallel_chunks(open_count_, chunk, [&](std::size_t begin, std::size_t end) {
    std::vector<Proposal> found;
    std::array<Candidate, SlotBatch::kSize> candidates;
    for_each_batch(layer.slots, open().subspan(begin, end - begin), [&](SlotBatch& batch) {
      for (std::uint32_t attempt = first; attempt < first + attempts; ++attempt) {
        const CrowdingTest test = placed.test_for(rules::crowding_at(layer, attempt));
        batch.draw(attempt);
        for (std::size_t i = 0; i < batch.size(); ++i) candidates[i] = batch.candidate(i);
        placed.for_each_uncrowded({candidates.data(), batch.size()}, test, [&](const Candidate& candidate) {
          if (rules::passes_screen(layer, candidate, attempt)) found.push_back({candidate, attempt});
        });
      }
    });
    const std::scoped_lock lock(proposals_mutex);
    proposals.insert(proposals.end(), found.begin(), found.end());
  });
  return proposals;
}

}  // namespace strew::cpu
