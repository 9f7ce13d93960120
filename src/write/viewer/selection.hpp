#pragma once

#include "src/include/strew/strew.hpp"
#include "src/write/export/row_sets.hpp"

namespace strew::viewer {

/// The rows that a page holds: of a batch, as many whole scenes as fit; of one scene that is too large, an even sample
/// of its largest layers.
class Selection {
 public:
  struct Scene {
    std::uint64_t seed = 0;
    std::uint64_t size = 0;  // Rows kept.
  };

  Selection(const exports::Source& source, const ViewOptions& wish);

  /// The scenes kept. A run that is no batch has one, whose seed means nothing.
  const std::vector<Scene>& scenes() const { return scenes_; }
  std::uint64_t size() const;

  /// How many of the layer's objects each kept object stands for.
  double weight_of(std::size_t layer) const;

  /// What was left out, for the user. Empty if nothing was.
  std::string notice() const;

  /// Calls `visit(chunk, i)` for each row that is kept.
  void for_each_row(const std::function<void(const files::RowChunk&, std::size_t)>& visit) const;

 private:
  bool is_wanted(const Row& row) const { return !wish_.window || wish_.window->holds(row.x, row.y); }
  std::optional<std::uint64_t> first_seed() const;
  void count_scenes();
  void share_out();

  const exports::Source* source_;
  ViewOptions wish_;
  std::vector<Scene> scenes_;
  std::uint64_t all_scenes_ = 0;
  std::vector<std::uint64_t> found_;  // Rows by layer, within the kept scenes and the window.
  std::vector<std::uint64_t> kept_;
};

}  // namespace strew::viewer
