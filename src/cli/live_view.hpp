// Tells the pages that are open on a watch's folder what the watch is doing.
#pragma once

#include "src/cli/watched_files.hpp"

namespace strew::cli {

/// No run may be writing the folder during a call, since that could put an older state back.
class LiveView {
 public:
  explicit LiveView(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Removes the state, which tells the pages that the watch has stopped.
  ~LiveView();
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  /// Returns the edition for the page that the run is to write.
  std::uint64_t begin_run();

  /// `failure` is empty if there was none.
  void end_run(const std::string& failure);

 private:
  void publish(bool placing, const std::string& failure) const;

  std::filesystem::path folder_;
  std::uint64_t edition_ = 0;  // Of the page in the folder, once this watch has written one.
  std::uint64_t next_edition_ = 0;
  std::optional<Stamp> page_before_run_;
};

}  // namespace strew::cli
