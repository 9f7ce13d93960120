// What a stopped run leaves beside its unfinished files, so that it can go on.
#pragma once

#include "src/write/folder/growing_files.hpp"

namespace strew::output {

struct Checkpoint {
  std::string task;
  FileSizes sizes;
  Bookmark bookmark;
};

/// A digest of all that decides a run's bytes: the release, the scene and its inputs, the seeds and the window.
std::string task_of(const model::Scene& scene, const Summary& summary);

/// Replaces the file in one step.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

/// Returns nothing if the checkpoint is damaged, or the files beside it are shorter than it says, as after a power cut.
std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& path);

}  // namespace strew::output
