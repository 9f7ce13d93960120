#include "src/write/viewer/viewer.hpp"

#include "src/write/export/finished_run.hpp"
#include "src/write/viewer/description.hpp"
#include "src/write/viewer/row_blocks.hpp"

namespace strew::viewer {
namespace {

constexpr std::string_view kPage =
#include "viewer_page.inc"
    ;
constexpr std::string_view kLiveScript =
#include "viewer_live.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";
constexpr std::string_view kSourcesMark = "{{sources}}";  // In the page's policy: where further scripts may come from.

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
  std::string head(kPage.substr(0, mark));
  file.append(head.replace(head.find(kSourcesMark), kSourcesMark.size(), wish.edition != 0 ? " 'self' file:" : ""));
  if (wish.edition != 0)
    file.print(R"(<script type="module" id="live" data-edition="{}">{}</script>)", wish.edition, kLiveScript);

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

void add_view(const std::filesystem::path& folder, const ViewOptions& wish, std::vector<std::string>& warnings) {
  const exports::FinishedRun run(folder, true);  // Its digests need no check.
  const std::string notice = write_view(run.source(), wish, folder / exports::kViewFile);
  if (!notice.empty()) warnings.push_back(std::string(exports::kViewFile) + ": " + notice);
}

}  // namespace strew::viewer
