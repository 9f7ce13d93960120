#include "src/write/export/csv.hpp"

#include <fmt/compile.h>

#include "host/base/csv_text.hpp"
#include "host/model/footprint.hpp"
#include "src/write/export/records.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::string_view kColumns =
    "id,layer,asset,x,y,z,qx,qy,qz,qw,scale,attempt,relaxed,surface,clearance,tags,parent,yaw,dominant";

class CsvLines {
 public:
  explicit CsvLines(const Source& source)
      : scene_(source.scene),
        columns_(std::string(kColumns) + (source.rows->has_scenes() ? ",scene" : "") +
                 (has_models(*scene_) ? ",model,class" : "")),
        added_(*source.rows, columns_),
        extras_(extra_columns_of(source, columns_ + added_.names())),
        derived_(&derived_columns_of(source, names_in(extras_.columns()) + added_.names())) {
    for (const model::SurfaceRecord& record : model::records_of(scene_->surfaces))
      surfaces_.push_back(csv_field(record.name));
    const bool with_models = has_models(*scene_);
    for (std::size_t asset_number = 0; asset_number <= scene_->assets.size(); ++asset_number) {
      const model::Asset& asset = asset_in(*scene_, asset_number);
      assets_.push_back(csv_field(asset.name));
      models_.push_back(with_models ? "," + csv_field(asset.model) + "," + csv_field(asset.class_name) : "");
    }
  }

  std::string header() const {
    std::string line = columns_ + extras_.header();
    for (const Column& column : added_.columns()) line += "," + csv_field(column.name);
    return line + names_in(derived_->columns()) + "\n";
  }

  void add(const files::RowChunk& chunk, std::size_t i, fmt::memory_buffer& text) const {
    const Row& row = chunk.rows[i];
    const auto wide = [](float value) { return static_cast<double>(value); };
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}{}{}{}"),
                   +row.id, csv_field(scene_->layers[row.layer].name), assets_[asset_number_of(row)], +row.x, +row.y,
                   +row.z, wide(row.qx), wide(row.qy), wide(row.qz), wide(row.qw), wide(row.scale), +row.attempt,
                   wide(row.relaxed), surfaces_[static_cast<std::size_t>(row.surface)], wide(row.clearance), +row.tags,
                   +row.parent, model::yaw_of(model::attitude_of(*scene_, row)), model::dominant_tag(row.tags),
                   chunk.scenes.empty() ? "" : "," + std::to_string(chunk.scenes[i]), models_[asset_number_of(row)],
                   extras_.fields(row.layer, row.id));
    std::string scratch;
    for (std::size_t column = 0; column < added_.columns().size(); ++column) {
      const Value value = added_.value(column, chunk, i, scratch);
      text.push_back(',');
      if (const auto* words = std::get_if<std::string_view>(&value)) {
        text.append(csv_field(*words));
      } else if (value != Value()) {
        print_json(text, value);
      }
    }
    for (std::size_t column = 0; column < derived_->columns().size(); ++column) {
      text.push_back(',');
      print_json(text, derived_->value(column, row));
    }
    text.push_back('\n');
  }

 private:
  const model::Scene* scene_;
  std::string columns_;
  AddedColumns added_;
  ExtraColumns extras_;
  const DerivedColumns* derived_;
  std::vector<std::string> surfaces_;
  std::vector<std::string> assets_;  // By `asset_number_of`.
  std::vector<std::string> models_;  // By `asset_number_of`.
};

}  // namespace

/// Every number reads back, as a float or as a double, to exactly the stored value.
void write_csv(const Source& source, const std::filesystem::path& path) {
  const CsvLines lines(source);
  TextFile file(path);
  file.append(lines.header());
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    file.print_each(chunk.rows.size(), "", [&](Text& text, std::size_t i) { lines.add(chunk, i, text); });
  });
  file.close();
}

std::string seating_csv(const model::Scene& scene, std::span<const GuestSeat> seating, bool seated, bool batch) {
  const std::string columns =
      std::string(seated ? "id,table,seat,layer,placement" : "id,reason,layer,refusal") + (batch ? ",scene" : "");
  const ExtraColumns extras(scene, columns, true);
  std::string text = columns + extras.header() + "\n";
  for (const GuestSeat& guest : seating) {
    if ((guest.seat >= 0) != seated) continue;
    text += fmt::format("{},{},{},{}{}{}\n", csv_field(guest.name),
                        seated ? csv_field(guest.table) + "," + std::to_string(guest.seat) : csv_field(guest.why_not),
                        csv_field(scene.layers[guest.layer].name), guest.id,
                        batch ? "," + std::to_string(guest.scene) : "", extras.fields(guest.layer, guest.id));
  }
  return text;
}

}  // namespace strew::exports
