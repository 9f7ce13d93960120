#include "src/write/viewer/viewer.hpp"

#include "src/write/viewer/description.hpp"
#include "src/write/viewer/row_blocks.hpp"

namespace strew::viewer {
namespace {

constexpr std::string_view kPage =
#include "viewer_page.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

/// The window, or else where the objects are: with the whole scene, unless they take up little of it.
model::Bounds bounds_to_fit(const model::Scene& scene, const std::optional<Window>& window,
                            const model::Bounds& of_objects) {
  if (window && preview::can_be_framed(*window)) return preview::bounds_of(*window);
  model::Bounds all = preview::bounds_to_show(scene);
  all.add(of_objects);
  return of_objects.longest_side() > 0 && all.longest_side() > 20 * of_objects.longest_side() ? of_objects : all;
}

}  // namespace

std::string write_view(const exports::Source& source, const ViewOptions& wish, const std::filesystem::path& path) {
  const model::Scene& scene = *source.scene;
  const Selection selection(source, wish);
  const exports::Storeys storeys = exports::find_storeys(scene, [&](const auto& visit) {
    selection.for_each_row([&](const files::RowChunk& chunk, std::size_t i) { visit(chunk.rows[i]); });
  });
  const std::size_t mark = kPage.find(kDataMark);
  exports::TextFile file(path);
  file.append(kPage.substr(0, mark));

  RowBlocks blocks(file, *source.rows);
  model::Bounds bounds;
  selection.for_each_row([&](const files::RowChunk& chunk, std::size_t i) {
    const Row& row = chunk.rows[i];
    blocks.add(chunk, i, preview::level_of(scene, storeys.levels, row));
    bounds.add(model::Point{row.x, row.y});
  });
  blocks.flush();

  file.print(R"(<script type="application/json" id="description">{}</script>)",
             describe_run(source, selection, storeys, bounds_to_fit(scene, wish.window, bounds)));
  file.append(kPage.substr(mark + kDataMark.size()));
  file.close();
  return selection.notice();
}

}  // namespace strew::viewer
