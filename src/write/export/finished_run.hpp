#pragma once

#include "host/model/origin.hpp"
#include "src/files/file_lock.hpp"
#include "src/write/export/formats.hpp"

namespace strew::exports {

/// An output folder that files are added to. Other processes that would add to it wait their turn.
class FinishedRun {
 public:
  /// Throws InputError unless the folder is a sound strew output. `edited` rows need not fit the manifest's digest.
  FinishedRun(const std::filesystem::path& folder, bool edited);

  Source source() const { return {&scene_, &rows_, folder_, model::origin_of(scene_)}; }

  /// `write` makes a file under another name, which then takes the place of `name` in one step.
  std::filesystem::path add(std::string_view name,
                            const std::function<void(const std::filesystem::path&)>& write) const;

 private:
  std::filesystem::path folder_;
  files::FileLock lock_;  // On the manifest, which every run replaces.
  model::Scene scene_;
  files::RowFile rows_;
};

}  // namespace strew::exports
