// looks.bin: the mesh files and textures that the 3D exports need, copied if they are small and else referred to.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "host/model/scene.hpp"
#include "host/results.hpp"
#include "src/files/file_io.hpp"

namespace strew::output {

constexpr std::string_view kLooksFile = "looks.bin";

/// True if an asset's `model` names a USD file.
bool is_usd_file(const std::string& model);

/// Writes nothing for a scene with no mesh file and no USD model. `destination` is the name that `folder` will have.
void write_stored_looks(const model::Scene& scene, const Summary& summary, const std::filesystem::path& folder,
                        const std::filesystem::path& destination);

/// The index of looks.bin. Files are counted in `files`.
struct LookIndex {
  struct File {
    std::string name;  // As from the scene file's folder.
    std::string digest;
    bool has_geometry = false;  // If it has changed, it is no longer what was placed.
    std::uint64_t size = 0;
    std::uint64_t start = 0;  // Of its copy, after the index.
    // Where a file with no copy was: from the output folder, and from the root.
    std::string relative;
    std::string absolute;
  };

  struct Mesh {
    std::int64_t file = -1;                    // -1: it has only triangles.
    std::map<std::string, std::size_t> named;  // By the digest of the name, which need not be UTF-8.
    double metres_per_unit = 0;
    std::array<std::array<double, 3>, 4> frame{};
  };

  std::vector<File> files;
  std::map<std::size_t, Mesh> assets;
  std::map<std::size_t, Mesh> surfaces;
  std::map<std::size_t, std::size_t> models;  // By asset: its USD file.
};

/// Every failure throws std::runtime_error with a cause that goes on from the file's name, such as "is missing".
class StoredLooks {
 public:
  /// `destination` is as for `write_stored_looks`.
  StoredLooks(const std::filesystem::path& folder, const std::filesystem::path& destination);

  const LookIndex& index() const { return index_; }

  /// Where a file with no copy is now: an unchanged one is preferred. Empty if it is missing.
  std::filesystem::path locate(std::size_t file) const;

  bool has_changed(std::size_t file) const;
  std::string bytes_of(std::size_t file) const;

 private:
  std::unique_ptr<files::InputFile> input_;
  std::filesystem::path destination_;
  LookIndex index_;
  std::uint64_t first_copy_ = 0;
};

}  // namespace strew::output
