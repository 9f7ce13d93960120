#include "host/run/job.hpp"
#include "src/include/strew/strew.hpp"
#include "src/stored/one_run.hpp"
#include "src/write/export/finished_run.hpp"
#include "src/write/viewer/viewer.hpp"

namespace strew {

std::vector<std::filesystem::path> export_folder(const std::filesystem::path& folder,
                                                 const std::vector<std::string>& formats,
                                                 const ExportOptions& options) {
  const std::vector<exports::Format> chosen = exports::formats_named(formats);
  return output::reading_one_run(
      folder, [&] { return exports::FinishedRun(folder, options.edited, options.into).add_exports(chosen, options); });
}

ViewFile view_folder(const std::filesystem::path& folder, const ViewOptions& options) {
  constexpr std::uint64_t kMaxObjects = 10'000'000;  // They take about 1 GB in a browser's tab.
  if (options.limit < 1 || options.limit > kMaxObjects)
    throw InputError({}, "a view's limit must be from 1 to 10,000,000 objects, not " + std::to_string(options.limit));
  check_window(options.window);
  return output::reading_one_run(folder, [&] {
    const exports::FinishedRun run(folder, options.edited, options.into);
    std::string notice;
    const auto write = [&](const std::filesystem::path& path) {
      notice = viewer::write_view(run.source(), options, path);
    };
    std::filesystem::path path = run.add(exports::kViewFile, write);
    return ViewFile{std::move(path), std::move(notice)};
  });
}

}  // namespace strew
