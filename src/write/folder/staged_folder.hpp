// A run writes a hidden staging folder, and renames it to the destination once it is whole. The staging folder has a
// fixed name, and its run holds a lock on it: a locked one refuses a second run, and an unlocked one is a leftover.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "src/files/file_lock.hpp"

namespace strew::output {

class StagedFolder {
 public:
  /// Throws as `check_replaceable` does, or if another run is writing the destination. With `resume` it takes over the
  /// folder of a stopped run, if one has a checkpoint. Other leftovers are removed.
  explicit StagedFolder(const std::filesystem::path& destination, bool resume = false);

  /// Removes the staging folder, unless the next run needs it: to resume, or to finish a move that failed.
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  std::filesystem::path file(std::string_view name) const { return staging_ / name; }

  std::filesystem::path checkpoint() const;
  bool has_checkpoint() const;

  /// Removes every file whose name `keep` does not accept.
  void clear(const std::function<bool(const std::string&)>& keep) const;

  /// Makes the staging folder the destination. Files that the user put in an earlier output stay.
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path staging_;
  std::filesystem::path old_parent_;  // The nearest folder above the destination that was there before.
  files::FileLock lock_;
  bool committed_ = false;
};

/// The nearest folder above the destination that exists.
std::filesystem::path existing_parent(const std::filesystem::path& destination);

/// Does for killed runs what they would have done on failing. `old_parent` is what `existing_parent` gave before them.
/// Returns the folder that is kept for resuming, if any.
std::optional<std::filesystem::path> tidy_after_kill(const std::filesystem::path& destination,
                                                     const std::filesystem::path& old_parent);

}  // namespace strew::output
