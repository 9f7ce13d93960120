#pragma once

#include <filesystem>
#include <functional>
#include <optional>

namespace strew::output {

/// A folder that is written beside its destination and takes its place in one step, or not at all.
class StagedFolder {
 public:
  /// Throws as `check_replaceable` does, or if another run is writing the destination. With `resume` it takes over the
  /// folder of a stopped run, if one has a checkpoint. All others that stopped runs left are removed.
  explicit StagedFolder(const std::filesystem::path& destination, bool resume = false);

  /// Leaves the folder if it has a checkpoint.
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  std::filesystem::path file(std::string_view name) const { return staging_ / name; }

  std::filesystem::path checkpoint() const;
  bool has_checkpoint() const;

  /// Removes every file whose name `keep` does not accept.
  void clear(const std::function<bool(const std::string&)>& keep) const;

  /// Files that the user put in an earlier output stay.
  void commit();

 private:
  void begin(const std::filesystem::path& stem);
  void deal_with_abandoned(bool resume);
  void end() noexcept;

  std::filesystem::path destination_;
  std::filesystem::path staging_;
  std::filesystem::path old_parent_;  // The nearest that was there before.
  bool committed_ = false;
  int lock_ = -1;
};

/// The nearest folder above the destination that exists.
std::filesystem::path existing_parent(const std::filesystem::path& destination);

/// Does for killed runs what they would have done on failing. `old_parent` is what `existing_parent` gave before them.
/// Returns the folder that is kept for resuming, if any.
std::optional<std::filesystem::path> tidy_after_kill(const std::filesystem::path& destination,
                                                     const std::filesystem::path& old_parent);

}  // namespace strew::output
