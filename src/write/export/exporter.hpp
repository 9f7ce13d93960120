// Writes the files of one export.
#pragma once

#include "src/write/export/export_plan.hpp"

namespace strew::exports {

using WriteFile = std::function<void(const std::filesystem::path&)>;

/// `write` makes a file under another name. If `check` then throws nothing, the file takes the place of `path` in one
/// step.
void write_whole(const std::filesystem::path& path, const WriteFile& write, const std::function<void()>& check);

/// Writes into the source's `written_in`, and returns the files' paths. The plan gives the source its origin and its
/// ground. `check` is called before anything in the folder is replaced.
std::vector<std::filesystem::path> write_exports(Source whole, const ExportPlan& plan,
                                                 const std::function<void()>& check);

/// The form of a run's window that a source takes.
inline std::optional<model::Bounds> bounds_of_window(const std::optional<Window>& window) {
  if (!window) return std::nullopt;
  return model::Bounds{{window->xmin, window->ymin}, {window->xmax, window->ymax}};
}

}  // namespace strew::exports
