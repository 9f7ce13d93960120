#include "src/write/folder/staged_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <thread>
#include <utility>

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

/// A staging folder's path is one of these and a number.
fs::path stem_inside(const fs::path& destination) { return destination / kStagingMark; }
fs::path stem_beside(const fs::path& destination) {
  return destination.parent_path() / ("." + destination.filename().string().substr(0, 200) + std::string(kStagingMark));
}

fs::path numbered(const fs::path& stem) { return stem.string() + std::to_string(std::random_device()()); }

std::vector<fs::path> stagings_of(const fs::path& destination) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::path& stem : {stem_inside(destination), stem_beside(destination)}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(stem.parent_path(), ignored)) {
      if (entry.path().filename().string().starts_with(stem.filename().string())) found.push_back(entry.path());
    }
  }
  return found;
}

/// An open descriptor of the folder, or -1 if there is none or another has it locked. The lock ends with its process.
/// Where the file system has no locks, every other run is taken to have stopped.
int open_locked(const fs::path& folder, int lock) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0 || ::flock(descriptor, lock) == 0 || errno != EWOULDBLOCK) return descriptor;
  ::close(descriptor);
  return -1;
}

/// A run holds a lock on its staging folder.
bool is_live(const fs::path& staging) {
  const int descriptor = open_locked(staging, LOCK_SH | LOCK_NB);
  if (descriptor >= 0) ::close(descriptor);
  return descriptor < 0 && errno == EWOULDBLOCK;
}

/// Two runs that start together see each other. The later by name then yields, and the other waits a moment for that.
void check_alone(const fs::path& destination, const fs::path& own = {}) {
  constexpr int kMaxWaits = 100;
  for (const fs::path& other : stagings_of(destination)) {
    for (int waits = 0; other != own && is_live(other); ++waits) {
      if (own.empty() || other < own || waits == kMaxWaits) {
        throw std::runtime_error(destination.string() +
                                 ": another run is writing this folder; wait for it, or choose another");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
}

/// Calls `visit(folder, lock)` for each folder that a stopped run left, and closes the lock unless it returns true.
template <typename Visit>
void for_each_abandoned(const fs::path& destination, Visit visit) {
  for (const fs::path& staging : stagings_of(destination)) {
    if (const int lock = open_locked(staging, LOCK_EX | LOCK_NB); lock >= 0 && !visit(staging, lock)) ::close(lock);
  }
}

void finish_interrupted_move(const fs::path& destination) {
  for_each_abandoned(destination, [&](const fs::path& staging, int /*lock*/) {
    if (staging.parent_path() == destination && !fs::exists(destination / kManifestFile) && has_manifest(staging))
      move_in(staging, destination);
    return false;
  });
}

/// They are empty only if a run failed.
void remove_new_parents(const fs::path& destination, const fs::path& old_parent) {
  for (fs::path made = destination.parent_path(); made != old_parent && ::rmdir(made.c_str()) == 0;)
    made = made.parent_path();
}

}  // namespace

StagedFolder::StagedFolder(const fs::path& destination, bool resume)
    : destination_(resolved(destination)), old_parent_(existing_parent(destination_)) {
  check_alone(destination_);
  finish_interrupted_move(destination_);
  check_replaceable(destination);
  try {
    begin(must_stay(destination_) ? stem_inside(destination_) : stem_beside(destination_));
    check_alone(destination_, staging_);
    deal_with_abandoned(resume);
  } catch (...) {
    end();
    throw;
  }
}

StagedFolder::~StagedFolder() { end(); }

void StagedFolder::begin(const fs::path& stem) {
  staging_ = numbered(stem);
  std::error_code error;
  fs::create_directories(staging_, error);
  if (error) throw std::system_error(error, "cannot write in " + stem.parent_path().string());
  lock_ = open_locked(staging_, LOCK_EX);
}

void StagedFolder::end() noexcept {
  std::error_code ignored;
  const bool half_moved = staging_.parent_path() == destination_ && !fs::exists(destination_ / kManifestFile, ignored);
  // The next run finishes a move that failed.
  if (committed_ ? !half_moved : !has_checkpoint()) fs::remove_all(staging_, ignored);
  if (lock_ >= 0) ::close(lock_);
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

void StagedFolder::deal_with_abandoned(bool resume) {
  for_each_abandoned(destination_, [&](const fs::path& staging, int lock) {
    if (staging == staging_) return false;  // With no locks, its own looks abandoned too.
    std::error_code ignored;
    const bool takes_over = resume && !has_checkpoint() && fs::exists(staging / kCheckpointFile, ignored);
    fs::remove_all(takes_over ? std::exchange(staging_, staging) : staging, ignored);
    if (takes_over) ::close(std::exchange(lock_, lock));
    return takes_over;
  });
}

void StagedFolder::commit() {
  check_replaceable(destination_);
  fs::remove(checkpoint());
  committed_ = true;
  if (!fs::exists(destination_)) {
    fs::rename(staging_, destination_);
    return;
  }
  if (staging_.parent_path() != destination_) {
    if (swap_in(staging_, destination_)) return;
    const fs::path inside = numbered(stem_inside(destination_));
    fs::rename(staging_, inside);
    staging_ = inside;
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
  finish_interrupted_move(folder);
  std::optional<fs::path> kept;
  for_each_abandoned(folder, [&](const fs::path& staging, int /*lock*/) {
    if (fs::exists(staging / kCheckpointFile)) {
      kept = staging;
    } else {
      fs::remove_all(staging);
    }
    return false;
  });
  remove_new_parents(folder, old_parent);
  return kept;
}

}  // namespace strew::output
