#include "src/read/scene/request_reader.hpp"

#include <fmt/format.h>

#include "src/files/words.hpp"
#include "src/keys/read.hpp"
#include "src/read/scene/along_reader.hpp"
#include "src/read/scene/lists.hpp"

namespace strew::scene {
namespace {

using keys::needed;

constexpr int kMaxAncestors = 100;

std::size_t earlier_layer(const Value& name, std::size_t index, const model::Scene& scene) {
  std::vector<std::string> names = files::names_of(scene.layers);
  const auto found = static_cast<std::size_t>(std::ranges::find(names, name.text()) - names.begin());
  if (found < index) return found;
  const bool exists = found < names.size();
  names.resize(index);
  throw InputError(
      name.where(),
      exists ? fmt::format("'{}' is not an earlier layer; layers are placed in order, so move it above this one",
                           name.text())
             : files::describe_unknown("earlier layer", name.text(), names));
}

template <typename Test>
bool has_asset(const model::Scene& scene, std::size_t layer, Test test) {
  return std::ranges::any_of(scene.layers[layer].assets,
                             [&](const model::Weight& used) { return test(scene.assets[used.asset]); });
}

model::AroundRequest read_around(const Value& source, std::size_t index, const model::Scene& scene) {
  keys::check_keys<def::Around>(source);
  model::AroundRequest around;
  around.parent = earlier_layer(needed(source, "layer"), index, scene);
  const Value radius = needed(source, "radius");
  around.radius = keys::read(radius, keys::Range<keys::Number>{keys::kDistance});
  if (!radius.is_list()) around.radius.min = 0;
  around.angle = keys::read_if_given(source, "angle", keys::Interval<keys::Number>{keys::kDegrees, "[from, to]"})
                     .value_or(around.angle);
  around.in_sight = keys::is_set(source, "in_sight");
  return around;
}

model::OnTopRequest read_on_top(const Value& source, std::size_t index, const model::Scene& scene) {
  model::OnTopRequest on_top;
  on_top.parent = earlier_layer(source, index, scene);
  if (!has_asset(scene, on_top.parent, [](const model::Asset& asset) { return asset.form != model::Form::kPoint; }))
    source.fail("names a layer with no footprints to stand on");
  if (scene.layers[on_top.parent].is_free())
    source.fail("names a layer that floats or is `on_faces`, and so bears nothing");
  return on_top;
}

model::SeatsRequest read_tables(const Value& source, std::size_t index, const model::Scene& scene) {
  const auto has_seats = [](const model::Asset& asset) { return asset.seats.style != model::SeatStyle::kNone; };
  model::SeatsRequest seats;
  for (const Value& name : source.one_or_more()) {
    seats.tables.push_back(earlier_layer(name, index, scene));
    if (std::ranges::count(seats.tables, seats.tables.back()) > 1) name.fail("names '" + name.text() + "' twice");
    if (!has_asset(scene, seats.tables.back(), has_seats))
      name.fail("names '" + name.text() + "', none of whose assets has `seats`");
    if (const model::Layer& tables = scene.layers[seats.tables.back()]; tables.is_free() || tables.rests)
      name.fail("names '" + name.text() + "', whose tables do not stand upright on a floor");
  }
  if (seats.tables.empty()) source.fail("lists no layer");
  return seats;
}

template <typename Lattice>
void read_origin_and_rotation(const Value& value, Lattice& lattice) {
  if (const std::optional<Value> origin = value.find("origin")) lattice.origin = keys::read_point(*origin);
  if (!turns_by_longest_edge(value))
    lattice.rotation = keys::read_if_given(value, "rotation", keys::kDegrees).value_or(0);
}

model::Point read_step(const Value& step) {
  if (step.is_list()) return keys::read_point(step);
  return {keys::read(step, keys::kCoordinate), keys::read(step, keys::kCoordinate)};
}

/// A `hex`, or a `grid` that has no `shape`.
model::LatticeRequest read_lattice(const Value& value) {
  const bool is_hex = value.key() == "hex";
  is_hex ? keys::check_keys<def::Hex>(value) : keys::check_keys<def::Grid>(value);
  model::LatticeRequest lattice;
  read_origin_and_rotation(value, lattice);
  lattice.has_origin = value.find("origin").has_value();
  if (is_hex) {
    lattice.step = {keys::read(needed(value, "pitch"), keys::kSize), 0};
    return lattice;
  }
  const model::Point step = read_step(needed(value, "step"));
  lattice.step = {std::abs(step.x), std::abs(step.y)};
  if (std::min(lattice.step.x, lattice.step.y) < keys::kSize.min)
    needed(value, "step").fail("must be above 0 both ways, in a grid with no `shape`");
  return lattice;
}

model::Facing read_face(const Value& face, std::size_t index, const RegionReader& regions, const model::Scene& scene) {
  if (face.is_list()) return {model::FaceTo::kPoint, keys::read_point(face)};
  if (std::ranges::count(scene.layers, face.text(), &model::Layer::name) > 0)
    return {model::FaceTo::kLayer, {}, earlier_layer(face, index, scene)};
  const model::Relation to = regions.look_up(face.text(), face.where(), index);
  if (scene.region_of(to).empty()) face.fail("names '" + face.text() + "', which has no shape to turn to");
  return {to.target == model::Target::kZone ? model::FaceTo::kZone : model::FaceTo::kObstacle, {}, to.index};
}

void check_nesting(const Value& source, const model::Scene& scene, const model::Layer& layer) {
  int ancestors = 0;
  for (const model::Layer* child = &layer; child->has_parents(); child = &scene.layers[child->parents()[0]])
    ++ancestors;
  if (ancestors > kMaxAncestors) source.fail(fmt::format("nests layers deeper than the limit of {}", kMaxAncestors));
}

void read_occupants(const Value& item, const Reading& reading, model::Layer& layer) {
  auto* seats = std::get_if<model::SeatsRequest>(&layer.request);
  if (const std::optional<Value> guests = item.find("occupants")) {
    if (seats == nullptr) guests->fail("goes with `on_seats_of`");
    seats->occupants = read_guests(*guests, reading, seats->tables, layer.assets);
  }
}

[[noreturn]] void reject_for_no_number(const model::Layer& layer) {
  const char* needed =
      layer.request_as<model::AlongRequest>() != nullptr ? "a `count`, or `every` in its `along`"
      : layer.children() != nullptr
          ? "a `count` or a `total`"
          : "a `count`, a `density` or `fill: true`; or points: `at`, `grid`, `hex`, `along` or `on_seats_of`";
  throw InputError(layer.where, "layer '" + layer.name + "' needs " + needed);
}

/// Reads a `total` and the `count` beside it. False if the layer has not both.
bool read_total_within_count(const Value& item, model::Layer& layer) {
  const std::optional<Value> count = item.find("count");
  const std::optional<Value> total = item.find("total");
  if (!count || !total || layer.children() == nullptr) return false;
  if (keys::is_set(item, "fill")) item.one_of({"total", "fill"});
  item.one_of({"total", "density"});
  std::visit(
      [&](auto& kind) {
        if constexpr (std::derived_from<std::remove_cvref_t<decltype(kind)>, model::Children>) {
          kind.each = keys::read(*count, keys::Range<keys::Whole>{keys::kCount});
          kind.count.min = kind.count.max = keys::read(*total, keys::kCount);
          kind.is_total = true;
        }
      },
      layer.request);
  return true;
}

/// `source` is the key that says where the slots come from, if that is not the zone.
void read_number_asked(const Value& item, const std::optional<Value>& source, model::Layer& layer) {
  const std::optional<Value> amount = keys::is_set(item, "fill") ? item.one_of({"count", "total", "density", "fill"})
                                                                 : item.one_of({"count", "total", "density"});
  const bool has_parent = layer.children() != nullptr;
  const auto* along = layer.request_as<model::AlongRequest>();
  const bool draws_on_lines = along != nullptr && !along->has_stations();
  if (!amount) {
    if (draws_on_lines || !layer.has_sites()) reject_for_no_number(layer);
    return;
  }
  const std::string& key = amount->key();
  if (auto* faces = std::get_if<model::FacesRequest>(&layer.request); faces != nullptr && key != "total") {
    faces->fills = key == "fill";
    if (key == "count") faces->count = keys::read(*amount, keys::Range<keys::Whole>{keys::kCount});
    return;
  }
  if (key == "total" && !has_parent) amount->fail("goes with `around` or `on_top_of`; use `count`");
  if (source && !(key == "total" || (key == "count" && (has_parent || layer.draws_from_zone() || draws_on_lines))))
    amount->fail("does not go with `" + (along != nullptr && key == "count" ? "every" : source->key()) + "`");
  if (key == "density") layer.request = model::DensityRequest{};
  if (key == "fill") layer.request = model::FillRequest{};
  if (layer.in_cells()) return;
  if (key == "total") {
    set_count({keys::read(*amount, keys::kCount), keys::read(*amount, keys::kCount)}, layer);
  } else if (!amount->is_map()) {
    set_count(keys::read(*amount, keys::Range<keys::Whole>{keys::kCount}), layer);
  } else if (source && !layer.draws_from_zone()) {
    amount->fail("cannot be for each feature with `" + source->key() + "`; give a number, or [min, max]");
  } else {
    set_count({}, layer);
  }
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.is_total; }) kind.is_total = key == "total";
      },
      layer.request);
}

void read_manner(const Value& item, model::Layer& layer) {
  if (const std::optional<Value> jitter = item.find("jitter")) {
    std::visit(
        [&](auto& kind) {
          if constexpr (requires { kind.jitter; }) {
            kind.jitter = keys::read(*jitter, keys::kDistance);
          } else {
            jitter->fail("goes with `at`, `grid`, `hex` or `along`");
          }
        },
        layer.request);
  }
  if (const std::optional<Value> arrange = item.find("arrange")) {
    const bool packed = keys::says(item, "arrange", def::Arrangement::kPacked);
    if (auto* counted = std::get_if<model::CountRequest>(&layer.request)) counted->packed = packed;
    if (packed && !layer.is_packed()) arrange->fail("can be `packed` only for a `count` over a zone");
  }
  layer.attempts = layer.is_exact() ? 1 : model::traits_of(layer.request).default_attempts;
  if (layer.request_as<model::FacesRequest>() != nullptr && !layer.count())
    layer.attempts =
        (layer.saturates() ? model::FillRequest::kTraits : model::DensityRequest::kTraits).default_attempts;
}

}  // namespace

void set_count(model::Range<std::uint64_t> count, model::Layer& layer) {
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.count; }) kind.count = count;
      },
      layer.request);
}

bool turns_by_longest_edge(const Value& lattice) {
  const std::optional<Value> rotation = lattice.find("rotation");
  const bool is_word = rotation && rotation->is_scalar() &&
                       files::lower_case(rotation->text()).find_first_of("abcdefghijklmnopqrstuvwxyz") == 0;
  return is_word && keys::says(lattice, "rotation", def::Rotation::kLongestEdge);
}

model::GridRequest read_grid(const Value& value) {
  keys::check_keys<def::Grid>(value);
  model::GridRequest lattice;
  read_origin_and_rotation(value, lattice);
  if (turns_by_longest_edge(value))
    needed(value, "rotation").fail("can be `longest_edge` only in a grid with no `shape`, which covers its zone");
  lattice.step = read_step(needed(value, "step"));
  const Value shape = needed(value, "shape");
  std::ranges::copy(keys::read(shape, keys::kGridShape), lattice.shape.begin());
  if (lattice.shape[0] * lattice.shape[1] > model::kMaxSites)
    shape.fail(fmt::format("has more than {} points", model::kMaxSites));
  const double span = std::abs(lattice.step.x) * static_cast<double>(lattice.shape[0]) +
                      std::abs(lattice.step.y) * static_cast<double>(lattice.shape[1]);
  if (span + std::max(std::abs(lattice.origin.x), std::abs(lattice.origin.y)) > rules::kLargestCoordinate)
    value.fail("reaches beyond the world");
  return lattice;
}

void read_request(const Value& item, std::size_t index, RegionReader& regions, const Reading& reading,
                  model::Layer& layer) {
  const std::vector<std::string> sources{"around", "on_top_of", "on_seats_of", "at",
                                         "grid",   "hex",       "along",       "on_faces"};
  const std::optional<Value> source = item.one_of(sources);
  if (source) {
    const std::string& key = source->key();
    if (key == "around") layer.request = read_around(*source, index, *reading.scene);
    if (key == "on_top_of") layer.request = read_on_top(*source, index, *reading.scene);
    if (key == "on_seats_of") layer.request = read_tables(*source, index, *reading.scene);
    if (key == "at") layer.request = read_listed_points(*source, reading, layer.assets);
    if (key == "along") layer.request = read_along(*source, regions);
    if (key == "on_faces") layer.request = model::FacesRequest{};
    if (key == "grid" || key == "hex")
      layer.request =
          key == "grid" && source->find("shape") ? model::Request(read_grid(*source)) : read_lattice(*source);
    check_nesting(*source, *reading.scene, layer);
  }
  if (!read_total_within_count(item, layer)) read_number_asked(item, source, layer);
  read_manner(item, layer);
  read_occupants(item, reading, layer);
  if (const std::optional<Value> face = item.find("face")) {
    if (item.find("on_seats_of")) face->fail("does not go with `on_seats_of`: a seat faces its table");
    if (source && source->option("turn")) face->fail("does not go with `turn`, which also says where to face");
    layer.face = read_face(*face, index, regions, *reading.scene);
  }
  if (layer.has_sites() || layer.face.to != model::FaceTo::kNothing) layer.yaw = {0, 0};
}

}  // namespace strew::scene
