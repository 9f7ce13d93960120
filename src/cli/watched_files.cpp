#include "src/cli/watched_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>

#include "host/report/manifest.hpp"
#include "src/files/wildcards.hpp"
#include "src/files/words.hpp"
#include "src/write/viewer/live.hpp"

namespace strew::cli {
namespace {

namespace fs = std::filesystem;

/// Side files that change how a file is read. A reader names only those that exist, and none when it fails.
std::vector<fs::path> side_files_of(const fs::path& file) {
  static constexpr std::array kExtensions{".prj", ".PRJ", ".dbf", ".DBF", ".shx", ".SHX", ".cpg", ".CPG", ".hdr",
                                          ".wld", ".tfw", ".TFW", ".pgw", ".jgw", ".xsd", ".mid", ".mtl"};
  static constexpr std::array kSuffixes{".aux.xml", ".msk", "-wal"};  // An open GeoPackage has its edits in the last.
  std::vector<fs::path> sides;
  sides.reserve(kExtensions.size() + kSuffixes.size());
  for (const char* extension : kExtensions) sides.push_back(fs::path(file).replace_extension(extension));
  for (const char* suffix : kSuffixes) sides.emplace_back(file.string() + suffix);
  return sides;
}

/// The kinds of file that this one may refer to by any name.
std::vector<std::string> extensions_referred_to_by(const fs::path& file) {
  const std::string extension = files::lower_case(file.extension().string());
  if (extension == ".gltf" || extension == ".glb") return {".bin"};
  if (extension == ".vrt")
    return {".tif", ".tiff", ".png", ".jp2",  ".asc",     ".img", ".hgt",
            ".nc",  ".vrt",  ".shp", ".gpkg", ".geojson", ".csv"};
  return {};
}

/// Whether a run or the watch itself writes the file, so that watching it would start run after run.
bool is_own_file(const fs::path& file, const fs::path& output) {
  std::error_code ignored;
  if (file.extension() == ".gfs") return true;  // GDAL's note of a GML file's schema.
  if (file.filename() == kPlacementsFile || file.filename() == viewer::kLiveFile)
    return fs::equivalent(file.parent_path(), output, ignored);
  return fs::equivalent(file, "/dev/stdout", ignored) || fs::equivalent(file, "/dev/stderr", ignored);
}

}  // namespace

std::optional<Stamp> stamp_of(const fs::path& path) {
  using Clock = std::chrono::system_clock;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) return Stamp{.mode = status.st_mode};
  const auto fraction = std::chrono::duration_cast<Clock::duration>(std::chrono::nanoseconds(status.st_mtim.tv_nsec));
  return Stamp{status.st_ino, status.st_mode, status.st_size, Clock::from_time_t(status.st_mtim.tv_sec) + fraction};
}

WatchedFiles::Stamps WatchedFiles::stamps_for(const fs::path& path) const {
  Stamps stamps;
  const auto add_file = [&](const fs::path& file, off_t least_size = 0) {
    const std::optional<Stamp> stamp = stamp_of(file);
    if (stamp && !S_ISDIR(stamp->mode) && stamp->size >= least_size && !is_own_file(file, output_))
      stamps[file] = *stamp;
  };
  const auto add_match = [&](const fs::path& match) {
    std::error_code ignored;
    if (!fs::is_directory(match, ignored)) {
      add_file(match);
      for (const fs::path& side : side_files_of(match)) add_file(side, 1);  // Reading a GeoPackage makes an empty one.
    } else if (!fs::equivalent(match, output_, ignored)) {
      for (const std::string& file : files::paths_matching(match / "*")) add_file(file);
    }
  };
  if (path.string().find('*') != std::string::npos && !stamp_of(path)) {
    std::ranges::for_each(files::paths_matching(path), add_match);
  } else {
    add_match(path);
  }
  return stamps;
}

void WatchedFiles::add(const fs::path& path, const WatchedFiles& before, std::chrono::system_clock::time_point start) {
  const fs::path absolute = fs::absolute(path);
  if (paths_.contains(absolute)) return;
  if (const auto known = before.paths_.find(absolute); known != before.paths_.end()) {
    paths_.insert(*known);
    return;
  }
  // The run may have read a file before its latest change. Leaving its stamp out makes it count as changed.
  Stamps& stamps = paths_[absolute] = stamps_for(absolute);
  const auto now = std::chrono::system_clock::now();
  std::erase_if(stamps, [&](const auto& one) { return one.second.modified > start && one.second.modified <= now; });
}

void WatchedFiles::add_unreached(const WatchedFiles& before, std::chrono::system_clock::time_point start) {
  std::set<fs::path> patterns;
  for (const auto& [path, stamps] : paths_) {
    for (const auto& [file, stamp] : stamps) {
      for (const std::string& extension : extensions_referred_to_by(file))
        patterns.insert({file.parent_path() / ("*" + extension), file.parent_path() / "*" / ("*" + extension)});
    }
  }
  for (const fs::path& pattern : patterns) add(pattern, before, start);
  paths_.insert(before.paths_.begin(), before.paths_.end());
}

WatchedFiles WatchedFiles::restamped() const {
  WatchedFiles now(output_);
  for (const auto& [path, stamps] : paths_) now.paths_[path] = stamps_for(path);
  return now;
}

std::vector<fs::path> WatchedFiles::changes_in(const WatchedFiles& later) const {
  std::set<fs::path> changed;
  const auto add_missing = [&](const Stamps& from, const Stamps& in) {
    for (const auto& [file, stamp] : from) {
      if (const auto other = in.find(file); other == in.end() || other->second != stamp)
        changed.insert(file.lexically_normal());
    }
  };
  for (const auto& [path, stamps] : paths_) {
    add_missing(stamps, later.paths_.at(path));
    add_missing(later.paths_.at(path), stamps);
  }
  return {changed.begin(), changed.end()};
}

std::size_t WatchedFiles::file_count() const {
  std::set<fs::path> distinct;
  for (const auto& [path, stamps] : paths_) {
    for (const auto& [file, stamp] : stamps) distinct.insert(file.lexically_normal());
  }
  return distinct.size();
}

}  // namespace strew::cli
