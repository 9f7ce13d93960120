#pragma once

#include "host/report/manifest.hpp"
#include "src/files/file_lock.hpp"
#include "src/write/export/exporter.hpp"

namespace strew::exports {

/// An output folder that files are added to. Other processes that would add to it wait their turn.
class FinishedRun {
 public:
  /// Throws InputError unless the folder is a sound strew output. `edited` rows need not fit the manifest's digest. If
  /// `into` is given, the files go to that output folder.
  FinishedRun(const std::filesystem::path& folder, bool edited, const std::filesystem::path& into = {});

  Source source() const;

  /// `write` makes a file under another name, which then takes the place of `name` in one step.
  std::filesystem::path add(std::string_view name, const WriteFile& write) const;

  /// Returns the files' paths. The options' `edited` and `into` are not used.
  std::vector<std::filesystem::path> add_exports(std::vector<Format> formats, const ExportOptions& options) const;

 private:
  void check_not_replaced() const;

  std::filesystem::path folder_;
  std::filesystem::path into_;
  files::FileLock lock_;  // On the manifest of `into_`, which every run replaces.
  Manifest manifest_;
  model::Scene scene_;
  files::RowFile rows_;
};

}  // namespace strew::exports
