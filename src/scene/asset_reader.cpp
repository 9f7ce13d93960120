#include "src/scene/asset_reader.hpp"

#include "src/scene/quantities.hpp"

namespace strew::scene {
namespace {

void read_footprint(const Value& footprint, const PolygonTools& tools, model::Asset& asset) {
  if (footprint.key() == "radius") {
    asset.radius = read_distance(footprint);
    asset.form = asset.radius > 0 ? model::Form::kDisc : model::Form::kPoint;
  } else if (footprint.key() == "semicircle") {
    asset.radius = read_size(footprint);
    asset.form = model::Form::kSemicircle;
  } else if (footprint.key() == "size") {
    const std::vector<Value> sides = footprint.tuple(2, "[x, y]");
    const model::Point half{read_size(sides[0]) / 2, read_size(sides[1]) / 2};
    asset.corners = {{-half.x, -half.y}, {half.x, -half.y}, half, {-half.x, half.y}};
    asset.form = model::Form::kRectangle;
  } else {
    asset.corners = tools.convex_hull(read_points(footprint));
    if (asset.corners.empty()) footprint.fail("needs at least three points that are not on one line");
    asset.form = model::Form::kPolygon;
  }
}

}  // namespace

model::Asset read_asset(const Value& entry, const PolygonTools& tools) {
  entry.allow_keys({"radius", "size", "semicircle", "polygon", "z", "height", "model", "class"});
  model::Asset asset;
  asset.name = entry.key();
  if (asset.name.empty()) throw InputError(entry.where_key(), "a name cannot be empty");
  if (const auto footprint = entry.one_of({"radius", "size", "semicircle", "polygon"}))
    read_footprint(*footprint, tools, asset);
  if (const std::optional<Value> height = entry.one_of({"z", "height"}); height && height->key() == "z") {
    height->tuple(2, "[bottom, top]");
    asset.z = read_range(*height, read_coordinate);
  } else if (height) {
    asset.z = {0, read_distance(*height)};
  }
  if (const std::optional<Value> model = entry.find("model")) asset.model = model->text();
  if (const std::optional<Value> class_name = entry.find("class")) asset.class_name = class_name->text();
  return asset;
}

}  // namespace strew::scene
