#include "src/write/folder/checkpoint.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/base/digest.hpp"
#include "host/base/version.hpp"

namespace strew::rules {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, low, high)
}  // namespace strew::rules

namespace strew {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReasonCount, reason, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AssetCount, name, requested, placed)
// NOLINTNEXTLINE(misc-const-correctness): the variable is the macro's.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LayerSummary, name, requested, placed, relaxed, refused, reasons,
                                                assets, advice, displaced)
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

/// Skips one CBOR value, if it is of a kind that a checkpoint has: a whole number, or text, a list or a map that states
/// its length. nlohmann's parser would recurse without a bound, and cast a float to a count whatever its size.
bool pass_value(std::string_view& bytes, int levels) {
  constexpr int kList = 4;  // RFC 8949's major types. Two of numbers and two of strings come first.
  constexpr int kMap = 5;
  if (bytes.empty() || levels == 0) return false;
  const int kind = static_cast<std::uint8_t>(bytes[0]) >> 5;
  const unsigned extra = static_cast<std::uint8_t>(bytes[0]) & 31U;
  const std::size_t width = extra < 24 ? 0 : std::size_t{1} << (extra - 24);
  if (kind > kMap || width > 8 || width >= bytes.size()) return false;
  std::uint64_t count = width == 0 ? extra : 0;
  for (const char byte : bytes.substr(1, width)) count = (count << 8) | static_cast<std::uint8_t>(byte);
  bytes.remove_prefix(1 + width);
  if (kind < 2) return true;
  if (count > bytes.size()) return false;
  if (kind < kList) {
    bytes.remove_prefix(count);
    return true;
  }
  for (count *= kind == kMap ? 2 : 1; count > 0; --count) {
    if (!pass_value(bytes, levels - 1)) return false;
  }
  return true;
}

}  // namespace

std::string task_of(const model::Scene& scene, const Summary& summary) {
  Json task{kVersion, kLayout, scene.source.digest, summary.seed, summary.seeds.value_or(Seeds()).end};
  if (summary.seeds && !summary.seeds->listed.empty()) task.emplace_back(summary.seeds->listed);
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
  if (std::string_view rest = bytes; !pass_value(rest, 16)) return std::nullopt;
  try {
    auto checkpoint = Json::from_cbor(bytes).get<Checkpoint>();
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
