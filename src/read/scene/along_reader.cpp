#include "src/read/scene/along_reader.hpp"

#include "src/keys/read.hpp"

namespace strew::scene {
namespace {

void read_side(const Value& along, model::Along& request) {
  const std::optional<Value> distance = along.one_of({"offset", "gap"});
  const def::Side side = keys::read_if_given(along, "side", keys::Word<def::Side>{})
                             .value_or(distance ? def::Side::kBoth : def::Side::kCenter);
  request.side = static_cast<model::LineSide>(side);
  if (!distance) return;
  if (side == def::Side::kCenter)
    distance->fail("is measured from the shape's edge, so it does not go with `side: center`");
  request.distance = keys::read(*distance, keys::kDistance);
  request.is_gap = distance->key() == "gap";
}

void read_parallel_rows(const Value& rows, model::Along& request) {
  keys::check_keys<def::Rows>(rows);
  request.rows = static_cast<std::uint32_t>(keys::read(keys::needed(rows, "count"), keys::kRowCount));
  request.row_step = keys::read(keys::needed(rows, "step"), keys::kSize);
}

}  // namespace

model::AlongRequest read_along(const Value& along, RegionReader& regions) {
  keys::check_keys<def::Along>(along);
  model::AlongRequest request;
  Shapes shapes = regions.read_shapes(keys::needed(along, "of"));
  request.shape = std::move(shapes.region);
  for (const std::shared_ptr<const ShapeSource>& source : shapes.sources) {
    if (source->arc) request.arcs.push_back(*source->arc);
  }
  request.every = keys::read_if_given(along, "every", keys::Range<keys::Number>{keys::kSize}).value_or(request.every);
  read_side(along, request);
  if (const std::optional<Value> rows = along.find("rows")) read_parallel_rows(*rows, request);
  request.turn = static_cast<model::Turn>(
      keys::read_if_given(along, "turn", keys::Word<def::Turn>{}).value_or(def::Turn::kForward));
  return request;
}

}  // namespace strew::scene
