// JSON Lines: an object for each row, with the labels that a training set needs.
#include <utility>

#include "host/model/point3.hpp"
#include "host/model/solids.hpp"
#include "src/files/words.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/records.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

/// The least box about an asset, with its sides along the asset's own axes.
struct OwnBox {
  model::Point3 centre;
  model::Point3 size;
  model::Quaternion turn;  // It comes before a row's rotation.
};

OwnBox own_box_of(const model::Asset& asset) {
  model::Mesh prism;
  if (asset.shape.faces.empty()) prism = model::prism_of(asset.top_face(), asset.z);
  const std::vector<model::Point3>& points = (prism.faces.empty() ? asset.shape : prism).vertices;
  const auto [left, right] = std::ranges::minmax(points, {}, &model::Point3::x);
  const auto [front, back] = std::ranges::minmax(points, {}, &model::Point3::y);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &model::Point3::z);
  const model::Point3 low{left.x, front.y, bottom.z};
  const model::Point3 high{right.x, back.y, top.z};
  // A footprint is already turned by `rotate`, which a row's rotation includes.
  return {(low + high) * 0.5, high - low,
          prism.faces.empty() ? model::Quaternion() : model::Quaternion::of_angles(asset.rotate).inverse()};
}

void print_list(Text& text, std::string_view before, std::initializer_list<double> numbers) {
  text.append(before);
  char separator = '[';
  for (const double number : numbers) {
    text.push_back(std::exchange(separator, ','));
    print_json(text, number + 0);
  }
  text.push_back(']');
}

void print_box(Text& text, const Row& row, const OwnBox& box) {
  const auto scale = static_cast<double>(row.scale);
  const model::Quaternion turn = rotation_of(row) * box.turn;
  const model::Point3 offset = turn.turn(box.centre * scale);
  print_list(text, R"({"center":)", {row.x + offset.x, row.y + offset.y, row.z + offset.z});
  print_list(text, R"(,"size":)", {box.size.x * scale, box.size.y * scale, box.size.z * scale});
  print_list(text, R"(,"rotation":)", {turn.x, turn.y, turn.z, turn.w});
  text.push_back('}');
}

/// Prints the matrix from the asset's file to the scene, by rows.
void print_file_frame(Text& text, const Row& row, const model::Asset& asset) {
  const auto frame = model::frame_of(asset);
  const auto column = [&](std::size_t i) {
    return rotation_of(row).turn({frame[0].at(i), frame[1].at(i), frame[2].at(i)}) * static_cast<double>(row.scale);
  };
  const std::array to{column(0), column(1), column(2), column(3) + model::Point3{row.x, row.y, row.z}};
  print_list(text, "[", {to[0].x, to[1].x, to[2].x, to[3].x});
  print_list(text, ",", {to[0].y, to[1].y, to[2].y, to[3].y});
  print_list(text, ",", {to[0].z, to[1].z, to[2].z, to[3].z});
  print_list(text, ",", {0, 0, 0, 1});
  text.push_back(']');
}

/// The key `settings` with its value, for each `asset_number_of`. They are all empty if no asset has any.
std::vector<std::string> settings_by_asset(const model::Scene& scene) {
  std::vector<std::string> texts(scene.assets.size() + 1);
  if (std::ranges::all_of(scene.assets, [](const model::Asset& asset) { return asset.settings.empty(); })) return texts;
  for (std::size_t number = 0; number < texts.size(); ++number) {
    Text text;
    for (const model::Setting& setting : asset_in(scene, number).settings) {
      print(text, "{}{}:", text.size() == 0 ? "" : ",", json_string(setting.name));
      const std::optional<double> value = files::parse_number(setting.value);
      print_json(text, value ? Value(*value) : Value(setting.value));
    }
    texts[number] = R"(,"settings":{)" + fmt::to_string(text) + "}";
  }
  return texts;
}

}  // namespace

void write_jsonl(const Source& source, const std::filesystem::path& path) {
  const std::vector<std::string> settings = settings_by_asset(*source.scene);
  const Records records(source, settings[0].empty() ? ",box,frame" : ",box,frame,settings");
  const bool has_class = std::ranges::count(records.columns(), "class", &Column::name) > 0;
  std::vector<OwnBox> boxes;
  std::ranges::transform(source.scene->assets, std::back_inserter(boxes), own_box_of);
  TextFile file(path);
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    file.print_each(chunk.rows.size(), "", [&](Text& text, std::size_t i) {
      const Row& row = chunk.rows[i];
      const model::Asset& asset = asset_in(*source.scene, asset_number_of(row));
      records.print_open_json(text, chunk, i);
      text.append(std::string_view(has_class ? R"(,"box":)" : R"(,"class":null,"box":)"));
      row.asset < 0 ? print_json(text, {}) : print_box(text, row, boxes[static_cast<std::size_t>(row.asset)]);
      text.append(std::string_view(R"(,"frame":)"));
      asset.mesh.empty() ? print_json(text, {}) : print_file_frame(text, row, asset);
      text.append(settings[asset_number_of(row)]);
      text.append(std::string_view("}\n"));
    });
  });
  file.close();
}

}  // namespace strew::exports
