// The formats that are made from placements.npy, at the end of a run or at any later time.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "host/model/scene.hpp"
#include "src/files/npy.hpp"

namespace strew::crowd {
struct Crowd;
}

namespace strew::menge {
struct Simulation;
}

namespace strew::exports {

/// The file that `strew view` writes, and the name of any view or export until it is whole.
constexpr std::string_view kViewFile = "view.html";
constexpr std::string_view kUnfinishedFile = ".strew-unfinished";

/// The folder of the files that exports refer to, such as textures.
constexpr std::string_view kSideFolder = "placements.files";

/// The folder of an export's temporary files.
constexpr std::string_view kScratchFolder = ".strew-scratch";

class DerivedColumns;
class ExtraColumns;
class GroundMeshes;
class Shapes;

/// What the files of one export have in common.
struct Workspace {
  std::vector<std::string> warnings;          // Of what a format cannot hold.
  std::set<std::string> side_files;           // Those that are written.
  std::shared_ptr<const crowd::Crowd> crowd;  // Each is made by the first file that needs it.
  std::shared_ptr<const menge::Simulation> simulation;
  std::shared_ptr<Shapes> shapes;
  std::shared_ptr<GroundMeshes> ground;
  std::map<std::size_t, std::string> usd_references;                         // By asset.
  std::map<std::string, std::shared_ptr<const ExtraColumns>> extra_columns;  // By the names that are taken.
  std::map<std::string, std::shared_ptr<const DerivedColumns>> derived_columns;
};

/// What one file is made from. A tile, or a choice of layers or of a scene, is a source with fewer rows.
struct Source {
  const model::Scene* scene;
  const files::RowFile* rows;
  std::filesystem::path folder;           // Holds all else that a run writes, except the manifest and the preview.
  model::Point3 origin{};                 // What 32-bit floats are stored about. All tiles share it.
  bool with_ground = false;               // The surfaces are wanted too.
  std::optional<model::Bounds> tile{};    // The square of a tile: its low edges are in it, and its high ones are not.
  std::optional<model::Bounds> window{};  // The run's, if it had one.
  std::filesystem::path written_in{};     // The folder that exports are now written in.
  std::filesystem::path destination{};    // The name that it has in the end, which for a run is another.
  std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>();
};

/// Writes a file that exports refer to, and returns its path from the folder of the source's file. The name must be a
/// plain file name that stands for these bytes alone: every format and tile that gives it shares one file.
std::string add_side_file(const Source& source, const std::string& name, std::string_view bytes);

/// A format of several files has an entry for each.
struct Format {
  /// The bits of `traits`.
  static constexpr unsigned kTiles = 1;         // It can be cut into tiles.
  static constexpr unsigned kOrigin = 2;        // It is stored about the origin.
  static constexpr unsigned kStatedOrigin = 4;  // It is stored about the origin only if the user gave one.
  static constexpr unsigned kGround = 8;        // It has the ground on request.
  static constexpr unsigned kAlwaysGround = 16;

  std::string_view name;
  std::string_view file;
  void (*write)(const Source& source, const std::filesystem::path& path);
  unsigned traits = 0;

  bool has_any(unsigned bits) const { return (traits & bits) != 0; }
};

/// The named formats, each once. `npy` is always written, so it adds none. Throws InputError for an unknown name.
std::vector<Format> formats_named(const std::vector<std::string>& names);

std::vector<std::string> format_names();

}  // namespace strew::exports
