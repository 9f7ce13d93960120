#include "src/stored/stored_run.hpp"

#include "host/base/digest.hpp"
#include "src/files/nesting.hpp"
#include "src/stored/scene_json.hpp"

namespace strew::output {
namespace {

constexpr std::uint64_t kMaxManifestBytes = 1 << 30;  // A batch's lists its dropped scenes.

std::string read_json(const std::filesystem::path& path, const Location& named_at, std::uint64_t max) {
  std::string text = files::read_file(path, named_at, max);
  files::check_nesting(text, path.string());
  return text;
}

}  // namespace

std::vector<bool> unused_assets(const model::Scene& scene, const Summary& summary) {
  std::vector<bool> unused(scene.assets.size(), true);
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const std::vector<model::Weight>& listed = scene.layers[i].assets;
    for (std::size_t j = 0; j < listed.size(); ++j) {
      if (scene.assets[listed[j].asset].set.empty() || summary.layers[i].assets[j].placed > 0)
        unused[listed[j].asset] = false;
    }
  }
  return unused;
}

std::string write_stored_scene(const model::Scene& scene, const Summary& summary, const std::filesystem::path& folder,
                               const std::optional<model::Point3>& origin) {
  std::optional<files::OutputFile> arrays;
  const ArrayWriter write = [&](std::string_view bytes) {
    if (!arrays) arrays.emplace(folder / kArraysFile);
    arrays->append(bytes);
  };
  const std::string json = store_scene(scene, summary.window, write, unused_assets(scene, summary), origin);
  if (arrays) arrays->close();
  files::write_file(folder / kResolvedFile, json);
  return digest_of(json);
}

Manifest read_stored_manifest(const std::filesystem::path& folder, const Location& named_at) {
  const std::filesystem::path path = folder / kManifestFile;
  return read_manifest(read_json(path, named_at, kMaxManifestBytes), path.string());
}

model::Scene read_stored_scene(const std::filesystem::path& folder, const Location& named_at) {
  read_stored_manifest(folder, named_at);  // It says whether this release can read the rest.
  return read_resolved_scene(folder, named_at);
}

model::Scene read_resolved_scene(const std::filesystem::path& folder, const Location& named_at) {
  const std::filesystem::path path = folder / kResolvedFile;
  std::error_code ignored;
  ArrayReader arrays;
  if (std::filesystem::exists(folder / kArraysFile, ignored)) {
    const auto file = std::make_shared<const files::InputFile>(folder / kArraysFile, named_at);
    arrays = {file->size(), [file](std::uint64_t first, std::span<std::byte> into) { file->read(first, into); }};
  }
  return restore_scene(read_json(path, named_at, files::kAnySize), arrays, path.string());
}

std::string digest_of_run(const files::RowFile& rows, const files::InputFile& refusals) {
  ChunkedDigest of_rows;
  ChunkedDigest of_refusals;
  rows.for_each_part([&](std::string_view bytes) { of_rows.add(bytes); });
  refusals.for_each_part(0, [&](std::string_view bytes) { of_refusals.add(bytes); });
  return run_digest(of_rows, of_refusals);
}

}  // namespace strew::output
