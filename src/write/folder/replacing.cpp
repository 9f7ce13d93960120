#include "src/write/folder/replacing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cassert>

#include "host/report/manifest.hpp"
#include "src/platform/file_system.hpp"
#include "src/stored/stored_looks.hpp"
#include "src/write/export/tile_folder.hpp"
#include "src/write/export/writers.hpp"

namespace strew::output {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kExportFileCount = 2 + exports::kFormats.size();  // The first of kRunFiles.

/// Every file that a run may write or remove. An unfinished export is first, so that it cannot finish later, and the
/// manifest is last. The list is a constant so that the command, which tidies by it, links none of the formats'
/// writers.
constexpr auto kRunFiles = [] {
  constexpr std::array kOfRuns{kPlacementsFile,  kRefusalsFile, kSceneCopyFile, kResolvedFile,
                               kPreviewFile,     kArraysFile,   kSeatingFile,   kUnseatedFile,
                               kSceneStartsFile, kLooksFile,    kManifestFile};
  std::array<std::string_view, kExportFileCount + kOfRuns.size()> names{exports::kUnfinishedFile, exports::kViewFile};
  std::ranges::copy(kOfRuns, std::ranges::transform(exports::kFormats, &names[2], &exports::Format::file).out);
  return names;
}();

bool is_run_file(const fs::path& path) { return std::ranges::count(kRunFiles, path.filename().string()) > 0; }

/// True for a folder that holds only what exports have written.
bool is_export_folder(const fs::path& path) {
  if (!fs::is_directory(fs::symlink_status(path))) return false;
  if (path.filename() == exports::kTilesFolder)
    return std::ranges::all_of(fs::directory_iterator(path), exports::is_of_tiles);
  return path.filename() == exports::kSideFolder || path.filename() == exports::kScratchFolder;
}

/// True if a run into `destination` removes the file, whose path has no links.
bool is_replaced(const fs::path& file, const fs::path& destination) {
  const auto lies_in = [&](const fs::path& folder) {
    std::error_code ignored;
    return fs::equivalent(file.parent_path(), folder, ignored);
  };
  return (is_run_file(file) && file.filename() != kPlacementsFile && lies_in(destination)) ||
         lies_in(destination / exports::kSideFolder) ||
         (lies_in(destination / exports::kTilesFolder) && exports::is_of_tiles(file));
}

bool holds_nothing(const fs::path& folder) {
  return std::ranges::all_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with(kStagingMark);
  });
}

/// Calls `pass(file, its name in the other folder)` on each of the user's files. True if every call was.
template <typename Pass>
bool pass_on_user_files(const fs::path& from, const fs::path& to, Pass pass) {
  std::error_code error;
  const auto fails = [&](const fs::path& path) {
    return !is_run_file(path) && !is_export_folder(path) && !pass(path, to / path.filename());
  };
  return std::ranges::count_if(fs::directory_iterator(from, error), fails) == 0 && !error;
}

/// Copies the owner and mode. Returns false if `from` has an access list or other extended attribute that `to` lacks.
bool copy_rights(const fs::path& from, const fs::path& to) {
  struct stat status{};
  return platform::extended_attribute_bytes(from) == platform::extended_attribute_bytes(to) &&
         ::stat(from.c_str(), &status) == 0 && ::chown(to.c_str(), status.st_uid, status.st_gid) == 0 &&
         ::chmod(to.c_str(), status.st_mode & 07777) == 0;
}

}  // namespace

bool has_manifest(const fs::path& folder) {
  return fs::is_regular_file(folder / kManifestFile) && is_manifest(files::read_file(folder / kManifestFile));
}

void check_replaceable(const fs::path& destination) {
  if (!fs::exists(destination)) {
    if (fs::is_symlink(destination)) throw InputError({destination.string()}, "is a link to nothing");
    return;
  }
  if (!fs::is_directory(destination)) throw InputError({destination.string()}, "is a file; the output needs a folder");
  if (::access(destination.c_str(), R_OK | W_OK | X_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write in " + destination.string());
  if (!holds_nothing(destination) && !has_manifest(destination)) {
    throw InputError({destination.string()},
                     "holds files and is not a strew output, so it is left alone; choose another folder");
  }
  for (const std::string_view name : kRunFiles) {
    if (fs::is_directory(fs::symlink_status(destination / name)))
      throw InputError({(destination / name).string()}, "is a folder with the name of a run's file; rename it");
  }
}

void check_inputs_survive(const model::Scene& scene, const fs::path& destination) {
  for (const model::Input& input : scene.inputs) {
    std::error_code ignored;
    const fs::path path = fs::canonical(fs::path(scene.folder) / input.path, ignored);
    if (is_replaced(path, destination)) {
      throw InputError({path.string()},
                       "is an input of the scene, and the run would replace it; move it, or choose another folder");
    }
  }
}

bool must_stay(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) return false;
  return platform::is_mount_point(folder) || ::access(folder.parent_path().c_str(), W_OK) != 0 ||
         !fs::current_path(ignored).lexically_relative(folder).string().starts_with("..");
}

/// The user's files go along as hard links, so a subfolder prevents the swap.
bool swap_in(const fs::path& staging, const fs::path& destination) {
  const auto link = [](const fs::path& from, const fs::path& to) {
    return ::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), 0) == 0;
  };
  if (must_stay(destination) || !pass_on_user_files(destination, staging, link) || !copy_rights(destination, staging) ||
      !platform::exchange(staging, destination))
    return false;
  // Rescues any file that the user added after the links were made.
  pass_on_user_files(staging, destination, platform::rename_no_replace);
  return true;
}

void remove_exports(const fs::path& folder) {
  fs::remove_all(folder / exports::kScratchFolder);
  for (const std::string_view name : std::span(kRunFiles).first(kExportFileCount)) fs::remove(folder / name);
  exports::remove_tiles(folder);
  fs::remove_all(folder / exports::kSideFolder);
}

void move_in(const fs::path& staging, const fs::path& destination) {
  assert(staging.parent_path() == destination);
  // While the earlier manifest lies in the staging folder, all run files in the destination are the earlier run's.
  const fs::path earlier = staging / "earlier-manifest";
  if (fs::exists(destination / kManifestFile)) fs::rename(destination / kManifestFile, earlier);
  if (fs::exists(fs::symlink_status(earlier))) {
    remove_exports(destination);
    for (const std::string_view name : std::span(kRunFiles).subspan(kExportFileCount)) fs::remove(destination / name);
    fs::remove(earlier);
  }
  exports::move_tiles(staging, destination);
  if (fs::exists(staging / exports::kSideFolder))
    fs::rename(staging / exports::kSideFolder, destination / exports::kSideFolder);
  for (const std::string_view name : kRunFiles) {
    if (fs::exists(staging / name)) fs::rename(staging / name, destination / name);
  }
}

}  // namespace strew::output
