#include "src/stored/refusal_file.hpp"

#include "host/base/csv_text.hpp"
#include "src/files/words.hpp"

namespace strew::output {

RefusalFile::RefusalFile(const std::filesystem::path& path, const model::Scene& scene, bool with_scenes)
    : scene_(&scene),
      table_(path, {}, {{"layer", "id", "asset", "reason"}, files::kAnySize, files::Author::kStrew},
             [](const Location& /*where*/, const std::string& /*text*/) {}),
      layer_(table_.column("layer")),
      id_(table_.column("id")),
      asset_(table_.column("asset")),
      reason_(table_.column("reason")),
      seed_(with_scenes ? std::optional(table_.column("scene")) : std::nullopt) {}

std::uint64_t RefusalFile::whole_number(std::size_t column) const {
  if (const std::optional<std::uint64_t> number = files::parse_whole_number(table_.text(column))) return *number;
  throw InputError(table_.where(), "has no " + table_.columns()[column]);
}

template <typename Named>
std::size_t RefusalFile::index_named(std::size_t column, const std::vector<Named>& list) const {
  const std::string& field = table_.text(column);
  auto found = std::ranges::find(list, field, &Named::name);
  if (found == list.end()) found = std::ranges::find(list, without_formula_guard(field), &Named::name);
  if (found == list.end()) throw InputError(table_.where(), "names an unknown " + table_.columns()[column]);
  return static_cast<std::size_t>(found - list.begin());
}

std::optional<verify::SceneRefusal> RefusalFile::next() {
  if (!table_.next_row()) return std::nullopt;
  const bool bare = table_.text(asset_).empty();
  return verify::SceneRefusal{{.id = whole_number(id_),
                               .layer = static_cast<std::uint16_t>(index_named(layer_, scene_->layers)),
                               .asset = bare ? -1 : static_cast<std::int32_t>(index_named(asset_, scene_->assets)),
                               .reason = table_.text(reason_)},
                              seed_ ? whole_number(*seed_) : 0};
}

}  // namespace strew::output
