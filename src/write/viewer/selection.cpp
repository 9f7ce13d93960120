#include "src/write/viewer/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <random>
#include <set>

#include "src/files/words.hpp"

namespace strew::viewer {
namespace {

constexpr std::size_t kMaxScenes = 10000;  // A browser's list is slow to open beyond that.

std::uint64_t sum_of(const std::vector<std::uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

Selection::Selection(const exports::Source& source, const ViewOptions& wish)
    : source_(&source), wish_(wish), found_(source.scene->layers.size()) {
  if (wish.first_scene && !source.rows->has_scenes())
    throw InputError({source.folder.string()}, "is no batch, so it has no scenes to choose from");
  count_scenes();
  if (wish.first_scene && scenes_.empty())
    throw InputError({source.folder.string()},
                     fmt::format("has no objects in scene {} or any later one", *wish.first_scene));
  if (scenes_.empty()) scenes_.emplace_back();
  share_out();
}

/// The seed that is wished for. If that scene has no rows, the first in the file with a greater seed.
std::optional<std::uint64_t> Selection::first_seed() const {
  std::optional<std::uint64_t> first;
  source_->rows->for_each_chunk([&](const files::RowChunk& chunk) {
    for (const std::uint64_t seed : chunk.scenes) {
      if (seed == wish_.first_scene || (!first && seed > wish_.first_scene)) first = seed;
    }
  });
  return first;
}

void Selection::count_scenes() {
  const std::optional<std::uint64_t> first = wish_.first_scene ? first_seed() : std::nullopt;
  std::optional<std::uint64_t> seed;
  std::vector<std::uint64_t> counts(found_.size());
  bool full = false;
  const auto end_scene = [&] {
    if (!seed) return;
    ++all_scenes_;
    if (wish_.first_scene && scenes_.empty() && seed != first) return;
    full = full || scenes_.size() == kMaxScenes || (!scenes_.empty() && sum_of(found_) + sum_of(counts) > wish_.limit);
    if (full) return;
    scenes_.push_back({*seed, std::min(sum_of(counts), wish_.limit)});
    std::ranges::transform(found_, counts, found_.begin(), std::plus());
  };
  exports::for_each_layer(*source_, [&](const exports::RowSet& set) {
    if (set.scene.value_or(0) != seed) {
      end_scene();
      seed = set.scene.value_or(0);
      std::ranges::fill(counts, 0);
    }
    set.for_each_row([&](const Row& row) { counts[set.layer] += is_wanted(row) ? 1U : 0U; });
  });
  end_scene();
}

/// Each layer gets an equal share, and passes on what it does not need; so a few houses stay whole among the grass.
void Selection::share_out() {
  std::vector<std::size_t> order(found_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t layer) { return found_[layer]; });
  kept_.resize(found_.size());
  std::uint64_t room = wish_.limit;
  for (std::size_t i = 0; i < order.size(); ++i) {
    kept_[order[i]] = std::min(found_[order[i]], room / (order.size() - i));
    room -= kept_[order[i]];
  }
}

std::uint64_t Selection::size() const { return sum_of(kept_); }

double Selection::weight_of(std::size_t layer) const {
  return kept_[layer] == 0 ? 1 : static_cast<double>(found_[layer]) / static_cast<double>(kept_[layer]);
}

std::string Selection::notice() const {
  std::vector<std::string> sentences;
  if (scenes_.size() < all_scenes_) {
    sentences.push_back(fmt::format("Only {} of {} scenes are here, seeds {} to {}; --scene starts from another.",
                                    files::with_commas(scenes_.size()), files::with_commas(all_scenes_),
                                    scenes_.front().seed, scenes_.back().seed));
  }
  if (const std::optional<Window>& window = wish_.window) {
    sentences.push_back(fmt::format("Only the window from ({}, {}) to ({}, {}) is here.", window->xmin, window->ymin,
                                    window->xmax, window->ymax));
  }
  if (kept_ != found_) {
    sentences.push_back(
        fmt::format("Thinned to {} of {} objects, an even sample of the largest layers; --window shows a part whole.",
                    files::with_commas(size()), files::with_commas(sum_of(found_))));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

/// Selection sampling (Knuth's Algorithm S): taking every n-th row would print the order of the ids into the picture.
void Selection::for_each_row(const std::function<void(const files::RowChunk&, std::size_t)>& visit) const {
  std::vector<std::uint64_t> left = found_;
  std::vector<std::uint64_t> needed = kept_;
  std::mt19937_64 generator(left.size());  // The same rows give the same page.
  std::set<std::uint64_t> seeds;
  for (const Scene& scene : scenes_) seeds.insert(scene.seed);
  exports::for_each_layer(*source_, [&](const exports::RowSet& set) {
    if (set.scene && !seeds.contains(*set.scene)) return;
    set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
      if (!is_wanted(chunk.rows[i]) || generator() % left[set.layer]-- >= needed[set.layer]) return;
      --needed[set.layer];
      visit(chunk, i);
    });
  });
}

}  // namespace strew::viewer
