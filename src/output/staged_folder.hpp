#pragma once

#include <filesystem>

namespace strew::output {

/// A folder that is written beside its destination and takes its place in one step, or not at all.
class StagedFolder {
 public:
  /// Throws InputError unless the destination is absent, empty or an earlier strew output.
  explicit StagedFolder(const std::filesystem::path& destination);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  std::filesystem::path file(std::string_view name) const { return staging_ / name; }

  /// Files that the user put in an earlier output stay.
  void commit();

 private:
  void move_files_in() const;

  std::filesystem::path destination_;
  std::filesystem::path staging_;
  std::filesystem::path first_created_parent_;
  bool in_place_ = false;  // The destination cannot be swapped, so the staging folder is inside it.
  int lock_ = -1;
};

}  // namespace strew::output
