#include "src/cli/live_view.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "src/files/file_io.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/folder/replacing.hpp"
#include "src/write/viewer/live.hpp"

namespace strew::cli {

LiveView::~LiveView() {
  std::error_code ignored;
  std::filesystem::remove(folder_ / viewer::kLiveFile, ignored);
}

std::uint64_t LiveView::begin_run() {
  // The time, so that a page that an earlier watch left open takes this watch's pages for later ones.
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  next_edition_ = std::max(next_edition_ + 1, static_cast<std::uint64_t>(now.count()));
  page_before_run_ = stamp_of(folder_ / exports::kViewFile);
  publish(true, "");
  return next_edition_;
}

void LiveView::end_run(const std::string& failure) {
  // A run that was stopped may have finished its folder first.
  if (const std::optional<Stamp> page = stamp_of(folder_ / exports::kViewFile); page != page_before_run_)
    edition_ = page ? next_edition_ : 0;
  publish(false, failure);
}

void LiveView::publish(bool placing, const std::string& failure) const {
  const nlohmann::ordered_json state{{"edition", edition_}, {"placing", placing}, {"failure", failure}};
  const std::string text = state.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
  const std::filesystem::path path = folder_ / viewer::kLiveFile;
  const std::filesystem::path unfinished = path.string() + ".new";
  try {
    if (!output::has_manifest(folder_))
      return;  // A run would take the file for the user's, and leave the folder alone.
    std::filesystem::remove(unfinished);
    files::write_file(unfinished, "strewWatch(" + text + ");\n");
    std::filesystem::rename(unfinished, path);
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    std::filesystem::remove(unfinished, ignored);
    fmt::print(stderr, "warning: an open viewer will not be refreshed: {}\n", error.what());
  }
}

}  // namespace strew::cli
