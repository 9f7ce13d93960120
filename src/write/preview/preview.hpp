#pragma once

#include <span>

#include "src/write/preview/panel.hpp"

namespace strew::preview {

/// The scene from above, with its levels side by side. Rows are drawn as they come, so its memory does not grow with
/// them.
class Preview {
 public:
  /// The picture frames the window, if there is one. It is drawn smaller if it would take more than `memory` bytes; 0
  /// is no limit.
  explicit Preview(const model::Scene& scene, const std::optional<Window>& window = {}, std::uint64_t memory = 0);

  /// The preview's peak memory, reached in `finish`. The peak is over `memory` only if the smallest picture's is.
  std::uint64_t bytes() const { return std::max(for_many_.bytes(levels_.size()), for_few_.bytes(levels_.size())); }

  void add(std::span<const Row> rows);

  /// Returns the PNG file.
  std::string finish(const Summary& summary, std::span<const CutOff> cut_off) const;

 private:
  struct Layout {
    View view;  // Of each panel.
    std::size_t columns = 1;
    std::size_t rows = 1;
    int tallest_legend = 0;

    static Layout of(const model::Bounds& bounds, std::size_t panels, double size);

    int left_of(std::size_t column) const;
    int top_of(std::size_t row) const;
    std::uint64_t bytes(std::size_t panels) const;
  };

  std::vector<Panel> panels_of_first_rows(const View& view) const;
  void draw(std::span<const Row> rows, std::span<Panel> panels) const;
  std::string page_of(std::span<const Panel> panels, const Layout& layout, const Summary& summary,
                      std::span<const CutOff> cut_off) const;

  const model::Scene* scene_;
  Palette palette_;
  std::vector<double> reaches_;  // Of each asset.
  std::vector<Level> levels_;
  Layout for_many_;
  Layout for_few_;
  std::vector<Row> first_rows_;  // Rows held back until it is known which layout applies.
  std::vector<Panel> panels_;    // None while the rows are few.
};

}  // namespace strew::preview
