#include "src/output/checkpoint.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/digest.hpp"
#include "host/version.hpp"

namespace strew::rules {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, low, high)
}  // namespace strew::rules

namespace strew {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReasonCount, reason, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AssetCount, name, requested, placed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerSummary, name, requested, placed, relaxed, refused, reasons, assets, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DroppedScene, scene, layer, reason, refused)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark, done, tiles, layers, dropped, digest)
}  // namespace strew

namespace strew::output {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checkpoint, task, sizes, bookmark)

namespace {

using Json = nlohmann::json;

/// CBOR takes any bytes as text, and keeps every bit of a double.
std::string encoded(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

/// A checkpoint has none, and the library would cast one to a count whatever its size.
bool has_floats(const Json& json) {
  return json.is_structured() ? std::ranges::any_of(json, has_floats) : json.is_number_float();
}

}  // namespace

std::string task_of(const model::Scene& scene, const Summary& summary) {
  Json task{kVersion, kLayout, scene.source.digest, summary.seed, summary.seeds.value_or(Seeds()).end};
  for (const model::Input& input : scene.inputs) task.emplace_back(input.digest);
  if (const std::optional<Window>& window = summary.window)
    task.push_back({window->xmin, window->ymin, window->xmax, window->ymax});
  return digest_of(encoded(task));
}

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  const std::filesystem::path next = path.string() + ".next";
  const std::string bytes = encoded(checkpoint);
  files::write_file(next, digest_of(bytes) + bytes);
  std::filesystem::rename(next, path);
}

std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& path) {
  const std::string file = files::read_file(path);
  const std::string_view bytes = std::string_view(file).substr(std::min(digest_of("").size(), file.size()));
  if (!file.starts_with(digest_of(bytes))) return std::nullopt;
  try {
    const Json json = Json::from_cbor(bytes);
    if (has_floats(json)) return std::nullopt;
    auto checkpoint = json.get<Checkpoint>();
    for (const auto& [name, size] : checkpoint.sizes) {
      std::error_code missing;
      if (std::filesystem::file_size(path.parent_path() / name, missing) < size || missing ||
          name.find('/') != std::string::npos)
        return std::nullopt;
    }
    return checkpoint;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace strew::output
