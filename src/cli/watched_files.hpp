// Which files `--watch` looks at, and whether they have changed.
//
// It polls with stat. That follows links and renames, waits for folders that do not exist yet, and works on network and
// container mounts, which send no events.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace strew::cli {

/// What tells one state of a file from another. It has no ctime, since a run changes that of the files it hard-links.
struct Stamp {
  ino_t inode = 0;
  mode_t mode = 0;
  off_t size = 0;
  std::chrono::system_clock::time_point modified;

  bool operator==(const Stamp&) const = default;
};

std::optional<Stamp> stamp_of(const std::filesystem::path& path);

/// Paths, each with the state of the files that it stood for when it was last stamped. A path stands for its file and
/// that file's side files, for the files in a folder, or for all that a wildcard matches. It need not exist.
class WatchedFiles {
 public:
  /// What a run writes into `output` is never watched.
  explicit WatchedFiles(std::filesystem::path output) : output_(std::move(output)) {}

  /// Adds a path that a run has used. `before` was stamped before the run began at `start`.
  void add(const std::filesystem::path& path, const WatchedFiles& before, std::chrono::system_clock::time_point start);

  /// Adds what a run that failed might have gone on to read.
  void add_unreached(const WatchedFiles& before, std::chrono::system_clock::time_point start);

  /// The same paths, as they are now.
  WatchedFiles restamped() const;

  /// The files that differ in a `restamped` copy: changed, added or gone.
  std::vector<std::filesystem::path> changes_in(const WatchedFiles& later) const;

  std::size_t file_count() const;

 private:
  using Stamps = std::map<std::filesystem::path, Stamp>;

  Stamps stamps_for(const std::filesystem::path& path) const;

  std::filesystem::path output_;
  std::map<std::filesystem::path, Stamps> paths_;
};

}  // namespace strew::cli
