// A layer of cells as the lazy world evaluates it: one cell at a time, against the few bodies that are near a draw.
#pragma once

#include <mutex>

#include "host/compile/layer_plan.hpp"
#include "host/world/dependencies.hpp"

namespace strew::world {

/// What all the threads' lazy worlds are made from. The global layers that they meet must be lasting.
struct LazySource {
  const compile::ScenePlan* plan;
  const compile::EarlierLayers* earlier;
  const Dependencies* dependencies;
  std::uint64_t seed;
  std::mutex* mutex;  // Guards `plan`, `earlier` and `dependencies`, which fill in their parts as they are asked.
};

/// Each thread needs its own. The rules have no cell classes, and one block that is just the cell in focus.
class LazyRules {
 public:
  LazyRules(const LazySource& source, std::size_t index);
  LazyRules(const LazyRules&) = delete;
  LazyRules& operator=(const LazyRules&) = delete;
  ~LazyRules() = default;

  const rules::Layer& layer() const { return plan_.rules; }
  const std::vector<Link>& traced_links() const { return traced_; }

  /// The block of the world's cell in this column and row. Its slots count from 0.
  rules::CellBlock block_of(rules::Position cell) const;

  /// Makes the rules hold for the block's slots, and for a draw at this point, until the next call.
  void focus(const rules::CellBlock& block, rules::Position at);

  /// True if the candidate keeps the rules that name no traced layer.
  bool passes_fixed(const rules::DrawnCandidate& drawn);

  /// True if the rules that name traced layers may refuse a draw even with none of their bodies near.
  bool needs_company() const { return needs_company_; }

  /// The first static constraint that the candidate breaks. The bodies of the i-th traced link that are in reach end at
  /// `ends[i]`.
  rules::Reason static_reason(const rules::DrawnCandidate& drawn, std::span<const rules::Body> near,
                              std::span<const std::uint32_t> ends);

  /// The memory of the parts of large rasters that are held.
  std::size_t bytes() const { return raster_bytes_; }

 private:
  struct Rasters {
    compile::Arena arena;
    rules::Ground ground;
    rules::Span<rules::Raster> of_fields;
  };

  /// A proximity that takes its bodies from a traced link.
  struct Open {
    std::size_t proximity = 0;
    std::size_t link = 0;
  };

  void add_proximities();

  LazySource source_;
  std::size_t index_;
  compile::LayerPlan plan_;
  std::vector<Link> traced_;
  std::vector<rules::Proximity> fixed_;
  std::vector<rules::Proximity> all_;  // The last is for collisions with traced layers, if there can be any.
  std::vector<Open> named_;
  std::vector<std::size_t> solid_links_;
  bool needs_company_ = false;
  rules::CellBlock block_;
  std::vector<rules::Body> solids_;
  std::vector<rules::BvhNode> leaves_;
  std::int64_t raster_side_ = 0;  // The side of the squares in which large rasters are read; 0 if there are none.
  std::map<std::pair<std::int64_t, std::int64_t>, Rasters> rasters_;
  std::size_t raster_bytes_ = 0;
};

}  // namespace strew::world
