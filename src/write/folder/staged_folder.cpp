#include "src/write/folder/staged_folder.hpp"

#include <unistd.h>

#include <cassert>
#include <utility>
#include <vector>

#include "host/report/manifest.hpp"
#include "src/write/folder/replacing.hpp"

namespace strew::output {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCheckpointFile = "checkpoint";

fs::path resolved(const fs::path& destination) {
  if (destination.empty()) throw InputError({}, "the output folder has no name");
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::absolute(destination), error);
  if (error) throw std::system_error(error, "cannot write in " + destination.string());
  return path.has_filename() ? path : path.parent_path();
}

fs::path staging_inside(const fs::path& destination) { return destination / kStagingMark; }
fs::path staging_beside(const fs::path& destination) {
  return destination.parent_path() / ("." + destination.filename().string().substr(0, 200) + std::string(kStagingMark));
}

/// Whether `move_in` has yet to finish with a staging folder.
bool is_half_moved(const fs::path& staging, const fs::path& destination) {
  std::error_code ignored;
  return staging.parent_path() == destination && !fs::exists(destination / kManifestFile, ignored);
}

using Leftovers = std::vector<std::pair<fs::path, files::FileLock>>;

/// Locks the staging folders that stopped runs left, and finishes any move that was cut short. Returns nothing if a
/// live run holds a staging folder. A leftover's name may end in a number, as earlier releases wrote it.
std::optional<Leftovers> claim_leftovers(const fs::path& destination) {
  Leftovers leftovers;
  std::error_code ignored;
  // `commit` may move a staging folder from beside the destination to inside it, so only this order cannot miss one.
  for (const fs::path& stem : {staging_beside(destination), staging_inside(destination)}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(stem.parent_path(), ignored)) {
      if (!entry.path().string().starts_with(stem.string()) || !fs::is_directory(entry.symlink_status(ignored)))
        continue;
      files::FileLock lock(entry);
      if (!lock.try_lock()) return std::nullopt;
      if (lock.is_at(entry)) leftovers.emplace_back(entry, std::move(lock));
    }
  }
  for (const auto& [staging, lock] : leftovers) {
    if (is_half_moved(staging, destination) && has_manifest(staging)) move_in(staging, destination);
  }
  return leftovers;
}

[[noreturn]] void refuse_second_run(const fs::path& destination) {
  throw std::runtime_error(destination.string() +
                           ": another run is writing this folder; wait for it, or choose another");
}

/// Removes the folders that were made to hold the destination, which are empty only if the run failed.
void remove_new_parents(const fs::path& destination, const fs::path& old_parent) {
  for (fs::path made = destination.parent_path(); made != old_parent && ::rmdir(made.c_str()) == 0;)
    made = made.parent_path();
}

}  // namespace

StagedFolder::StagedFolder(const fs::path& destination, bool resume)
    : destination_(resolved(destination)), old_parent_(existing_parent(destination_)) {
  std::optional<Leftovers> leftovers = claim_leftovers(destination_);
  if (!leftovers) refuse_second_run(destination_);
  check_replaceable(destination);
  const fs::path fresh = must_stay(destination_) ? staging_inside(destination_) : staging_beside(destination_);
  std::error_code error;
  for (auto& [staging, lock] : *leftovers) {
    if (resume && staging_.empty() && fs::exists(staging / kCheckpointFile, error)) {
      staging_ = staging;
      lock_ = std::move(lock);
    } else {
      fs::remove_all(staging, error);
      if (error && staging == fresh) throw std::system_error(error, "cannot write in " + staging.string());
    }
  }
  if (!staging_.empty()) return;

  // Of runs that start together, only one makes the folder.
  staging_ = fresh;
  if (fs::create_directories(staging_, error)) lock_ = files::FileLock(staging_);
  if (lock_.try_lock() && lock_.is_at(staging_)) {
    // The name is also free while a run that has moved its staging folder inside is still committing.
    if (staging_ == staging_inside(destination_) || files::FileLock(staging_inside(destination_)).try_lock()) return;
    fs::remove(staging_, error);
  }
  remove_new_parents(destination_, old_parent_);
  if (error) throw std::system_error(error, "cannot write in " + staging_.parent_path().string());
  refuse_second_run(destination_);
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  const bool is_needed = committed_ ? is_half_moved(staging_, destination_) : has_checkpoint();
  if (!is_needed && lock_.is_at(staging_)) fs::remove_all(staging_, ignored);
  remove_new_parents(destination_, old_parent_);
}

fs::path StagedFolder::checkpoint() const { return file(kCheckpointFile); }

bool StagedFolder::has_checkpoint() const {
  std::error_code ignored;
  return fs::exists(checkpoint(), ignored);
}

void StagedFolder::clear(const std::function<bool(const std::string&)>& keep) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(staging_)) {
    if (!keep(entry.path().filename().string())) fs::remove_all(entry.path());
  }
}

void StagedFolder::commit() {
  assert(!committed_);
  // Where there are no locks, a later run may have taken the staging folder's name.
  if (!lock_.is_at(staging_)) refuse_second_run(destination_);
  check_replaceable(destination_);
  fs::remove(checkpoint());
  committed_ = true;
  if (!fs::exists(destination_)) {
    fs::rename(staging_, destination_);
    return;
  }
  if (staging_.parent_path() != destination_) {
    // The swap gives the earlier output the staging folder's name, so it is locked until the destructor removes it.
    files::FileLock earlier(destination_);
    static_cast<void>(earlier.try_lock());
    if (swap_in(staging_, destination_)) {
      lock_ = std::move(earlier);
      return;
    }
    fs::rename(staging_, staging_inside(destination_));
    staging_ = staging_inside(destination_);
  }
  move_in(staging_, destination_);
}

fs::path existing_parent(const fs::path& destination) {
  fs::path parent = resolved(destination).parent_path();
  while (!fs::exists(parent)) parent = parent.parent_path();
  return parent;
}

std::optional<fs::path> tidy_after_kill(const fs::path& destination, const fs::path& old_parent) {
  const fs::path folder = resolved(destination);
  std::optional<fs::path> kept;
  for (const auto& [staging, lock] : claim_leftovers(folder).value_or(Leftovers())) {
    if (fs::exists(staging / kCheckpointFile)) {
      kept = staging;
    } else {
      fs::remove_all(staging);
    }
  }
  remove_new_parents(folder, old_parent);
  return kept;
}

}  // namespace strew::output
