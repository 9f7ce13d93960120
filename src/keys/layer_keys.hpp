// The rows of the table of keys for a layer, and for the maps within one.
#pragma once

#include "host/base/version.hpp"
#include "src/keys/key.hpp"
#include "src/keys/thing_keys.hpp"

namespace strew::keys {

template <>
struct Table<def::Distance> {
  static constexpr std::string_view kName = "measured";
  static constexpr void rows(auto row) {
    using D = def::Distance;
    using M = model::Distance;
    row({"distance", "In the scene's units.", kNeeded}, kDistance, &D::distance, sets(&M::distance));
    row({"mode", "center: from the pivot. footprint: from the footprint's edge."}, Word<def::Measure>{}, &D::mode,
        held_in(&M::measure, "measure"));
  }
};

template <>
struct Table<def::Hints> {
  static constexpr std::string_view kName = "hints";
  static constexpr Text kOtherKeys{};  // A hint that no surface reads only gets a warning.
  static constexpr void rows(auto row) {
    using D = def::Hints;
    row({"level", R"(highest (default), lowest, all, or numbers from 1 at the bottom, such as "2" or "1-3".)"},
        either(String{.examples = "highest lowest all"}, Whole{}), &D::level);
    row({"nav_mesh", "Only these groups, split by commas. A final * falls back to the highest."}, Text{}, &D::nav_mesh);
  }
};

template <>
struct Table<def::Mask> {
  static constexpr std::string_view kName = "mask";
  static constexpr void rows(auto row) {
    using D = def::Mask;
    row({"file", "The raster.", kNeeded}, String{}, &D::file);
    raster_rows<D>(row, {});
    row({"range", "The raster's values that stand for 0 and for 1."}, kMaskRange, &D::range);
  }
};

template <>
struct Table<def::Context> {
  static constexpr std::string_view kName = "context";
  static constexpr void rows(auto row) {
    using D = def::Context;
    using M = model::Context;
    row({"radius", "From the pivot: 0.5 to 25 m, in the scene's units. Default 5 m."}, kSize, &D::radius,
        held_in(&M::radius));
    row({"require", "Tags that it must have."}, OneOrMore<Word<def::Tag>>{}, &D::require, held_in(&M::require));
    row({"avoid", "Tags that it must not have."}, OneOrMore<Word<def::Tag>>{}, &D::avoid, held_in(&M::avoid));
    row({"elevation", "How far the ground about it must lie below, for elevated. Default 1 m."}, kSize, &D::elevation,
        sets(&M::elevation));
  }
};

template <>
struct Table<def::VaryingSpacing> {
  static constexpr std::string_view kName = "spacing";
  static constexpr void rows(auto row) {
    using D = def::VaryingSpacing;
    row({"distance", "A number or a field. A pair keeps the mean of its two.", kNeeded}, Field{}, &D::distance);
    row({"mode", "center: from the pivot. footprint: from the footprint's edge."}, Word<def::Measure>{}, &D::mode);
  }
};

template <>
struct Table<def::VaryingScale> {
  static constexpr std::string_view kName = "scale";
  static constexpr void rows(auto row) {
    row({"range", "A factor, or [min, max]. Default 1."}, Range<Number>{kScale}, &def::VaryingScale::range);
    row({"by", "A field that multiplies the drawn scale."}, Field{}, &def::VaryingScale::by);
  }
};

template <>
struct Table<def::SteppedYaw> {
  static constexpr std::string_view kName = "yaw";
  static constexpr void rows(auto row) {
    row({"step", "Whole steps of so many degrees, from the range's min.", kNeeded}, kYawStep, &def::SteppedYaw::step);
    row({"range", "[min, max]. Default: a full turn from 0."}, Interval<Number>{kDegrees}, &def::SteppedYaw::range);
  }
};

/// The values of keys that a layer and its species share.
constexpr auto kSpacing = either(kDistance, either(String{}, either(Map<def::VaryingSpacing>{}, Map<def::Field>{})));
constexpr auto kScaling = either(Range<Number>{kScale}, Map<def::VaryingScale>{});
constexpr auto kYaw = either(Range<Number>{kDegrees}, Map<def::SteppedYaw>{});
constexpr Interval<Number> kSlopes{{0, 90}};

template <>
struct Table<def::Species> {
  static constexpr std::string_view kName = "species";
  static constexpr void rows(auto row) {
    using D = def::Species;
    using M = model::Species;
    row({"weight", "Its share among the assets that may stand at a place: a number or a field. Default 1."}, Field{},
        &D::weight, held_in(&M::weight_by, "weight_by"));
    row({"mask", "A field from 0 to 1 that thins only this asset."}, Field{}, &D::mask, held_in(&M::mask));
    row({"spacing", "In place of the layer's."}, kSpacing, forms(&D::spacing, &D::spacing_field), held_in(&M::spacing));
    row({"scale", "In place of the layer's."}, kScaling, forms(&D::scale, &D::scale_field), held_in(&M::scale));
    row({"yaw", "In place of the layer's."}, kYaw, forms(&D::yaw, &D::yaw_steps), held_in(&M::yaw));
    row({"slope", "As well as the layer's."}, kSlopes, &D::slope, sets(&M::slope));
    row({"altitude", "As well as the layer's."}, Interval<Number>{kCoordinate}, &D::altitude, sets(&M::altitude));
    row({"keep_away", "As well as the layer's."}, Named<Measured>{kMeasured}, &D::keep_away, held_in(&M::keep_away));
    row({"within", "As well as the layer's."}, Named<Measured>{kMeasured}, &D::within, held_in(&M::within));
    row({"context", "As well as the layer's."}, Map<def::Context>{true}, &D::context, held_in(&M::context));
    row({"align", "In place of the layer's."}, Number{0, 1}, &D::align, sets(&M::align));
    row({"embed", "In place of the layer's."}, Flag{}, &D::embed, sets(&M::embed));
    row({"lean", "In place of the layer's."}, kLean, &D::lean, sets(&M::lean));
    row({"sink", "In place of the layer's."}, Range<Number>{kDistance}, &D::sink, sets(&M::sink));
  }
};

template <>
struct Table<def::Around> {
  static constexpr std::string_view kName = "around";
  static constexpr void rows(auto row) {
    row({"layer", "The parents' layer.", kNeeded}, Text{}, &def::Around::layer);
    row({"radius", "From the parent's pivot, or [min, max].", kNeeded}, Range<Number>{kDistance}, &def::Around::radius);
    row({"angle", "[from, to] in degrees, anticlockwise from the parent's front."},
        Interval<Number>{kDegrees, "[from, to]"}, &def::Around::angle);
    row({"in_sight", "No wall or solid obstacle between a child and its parent."}, Flag{}, &def::Around::in_sight);
  }
};

template <>
struct Table<def::Reach> {
  static constexpr std::string_view kName = "reach";
  static constexpr void rows(auto row) {
    using D = def::Reach;
    using M = model::Reach;
    row({"to", "An earlier layer, or a region.", kNeeded}, Region{}, &D::to, held_in(&M::region, "region"));
    row({"step", "The highest step on the way. Default 0.2 m; 0 is step-free."}, kDistance, &D::step, sets(&M::step));
    row({"width", "Of the body that walks. Default: the object's own."}, kSize, &D::width, sets(&M::width));
    row({"slope", "The steepest ground on the way, in degrees. Default 45."}, Number{0, model::kMaxWalkingSlope},
        &D::slope, sets(&M::slope));
  }
};

template <>
struct Table<def::GuestColumns> {
  static constexpr std::string_view kName = "guest_columns";
  static constexpr void rows(auto row) {
    using D = def::GuestColumns;
    row({"id", "The column that tells the guests apart."}, Text{}, &D::id);
    row({"name", "The column of names to show."}, Text{}, &D::name);
    row({"group", "The column of groups, which sit together where they can."}, Text{}, &D::group);
    row({"link", "The column of links, whose guests sit side by side."}, Text{}, &D::link);
    row({"avoid", "The column of the guests to keep from each one's table."}, Text{}, &D::avoid);
    row({"status", "The column of replies."}, Text{}, &D::status);
    row({"table", "The column that pins a guest to a table."}, Text{}, &D::table);
    row({"seat", "The column that pins a guest to a seat of that table."}, Text{}, &D::seat);
    row({"asset", "The column of each guest's own asset, such as a wheelchair."}, Text{}, &D::asset);
  }
};

template <>
struct Table<def::Occupants> {
  static constexpr std::string_view kName = "occupants";
  static constexpr void rows(auto row) {
    using D = def::Occupants;
    row({"file", "The guest list, a CSV file.", kNeeded}, String{}, &D::file);
    row({"columns", "The list's own names for its columns."}, Map<def::GuestColumns>{}, &D::columns);
    row({"declined", "The list's own words for a guest who is not coming."}, OneOrMore<Text>{}, &D::declined);
    row({"accepted", "The list's own words for a guest who is coming."}, OneOrMore<Text>{}, &D::accepted);
  }
};

template <>
struct Table<def::PointFile> {
  static constexpr std::string_view kName = "point_file";
  static constexpr void rows(auto row) {
    row({"file", "A map file of points.", kNeeded}, String{}, &def::PointFile::file);
    feature_rows<def::PointFile>(row, {});
  }
};

template <typename Def>
constexpr void rotation_row(auto row) {
  row({"rotation", "Degrees anticlockwise about the origin. longest_edge turns it for each polygon of the zone."},
      either(kDegrees, Word<def::Rotation>{}), forms(&Def::rotation, &Def::rotation_by));
}

template <>
struct Table<def::Grid> {
  static constexpr std::string_view kName = "grid";
  static constexpr void rows(auto row) {
    using D = def::Grid;
    row({"origin", "The first point. Default [0, 0]."}, kPoint, &D::origin);
    row({"step", "[dx, dy], or one number for both.", kNeeded}, either(kCoordinate, kPoint), &D::step);
    row({"shape", "[nx, ny] points. Default: its legal points in the zone."}, kGridShape,
        unless(&D::over_zone, &D::shape));
    rotation_row<D>(row);
  }
};

template <>
struct Table<def::Hex> {
  static constexpr std::string_view kName = "hex";
  static constexpr void rows(auto row) {
    using D = def::Hex;
    row({"pitch", "The distance between neighbours.", kNeeded}, kSize, &D::pitch);
    row({"origin", "One of its points. Default [0, 0]."}, kPoint, &D::origin);
    rotation_row<D>(row);
  }
};

template <>
struct Table<def::Rows> {
  static constexpr std::string_view kName = "rows";
  static constexpr void rows(auto row) {
    row({"count", "All rows, the first included.", kNeeded}, kRowCount, &def::Rows::count);
    row({"step", "From one row to the next, outwards.", kNeeded}, kSize, &def::Rows::step);
  }
};

template <>
struct Table<def::Along> {
  static constexpr std::string_view kName = "along";
  static constexpr void rows(auto row) {
    using D = def::Along;
    row({"of", "The region on whose lines and outlines the objects stand.", kNeeded}, Region{}, &D::of);
    row({"every", "A point so often, or [min, max]. Without it, the layer's count is drawn by length."},
        Range<Number>{kSize}, &D::every);
    row({"side", "Default: center, or both with offset or gap."}, Word<def::Side>{}, &D::side);
    row({"offset", "From the shape's edge to the pivot."}, kDistance, &D::offset);
    row({"gap", "From the shape's edge to the footprint."}, kDistance, &D::gap);
    row({"rows", "Parallel rows."}, Map<def::Rows>{}, &D::rows);
    row({"turn", "Where the objects face. Default forward."}, Word<def::Turn>{}, &D::turn);
  }
};

template <>
struct Table<def::CountByAttribute> {
  static constexpr std::string_view kName = "count_by_attribute";
  static constexpr void rows(auto row) {
    using D = def::CountByAttribute;
    row({"attribute", "The column that gives each feature's count.", kNeeded}, Text{}, &D::attribute);
    row({"of", "The zone or obstacle whose features have the column.", kNeeded}, Region{}, &D::of);
    row({"values", "{text: number} translates the column."}, Named<Number>{kWeight, 1}, &D::values);
    row({"times", "Multiplies each count, which is then rounded."}, kWeight, &D::times);
    row({"default", "For a feature with no value. Default 0."}, kCount, &D::default_value);
  }
};

template <>
struct Table<def::Layer> {
  static constexpr std::string_view kName = "layer";
  static constexpr void rows(auto row) {
    general_rows(row);
    ground_rows(row);
    arrangement_rows(row);
    variation_rows(row);
    body_rows(row);
  }

 private:
  using D = def::Layer;
  using M = model::Layer;
  using G = model::GroundConstraints;
  using Share = Either<Either<Number, String>, Either<List<Field>, Map<def::Species>>>;
  static constexpr Share kShare{{kWeight, {}}, {{{}, 1}, {}}};

  static constexpr void general_rows(auto row) {
    row({"name", "It keys the layer's random numbers, so renaming a layer moves it.", kNeeded}, Text{}, &D::name,
        held_in(&M::name));
    row({"zone", "The region that pivots are drawn in. Default: the whole of the ground, if that is bounded."},
        Region{}, &D::zone, held_in(&M::areas, "areas"));
    row({"exclude", "A region that no footprint enters."}, Region{}, &D::exclude, held_in(&M::exclude));
    row({"contain", "What must lie in the zone. Default footprint."}, Word<def::Contain>{}, &D::contain,
        held_in(&M::contain_pivot, "contain_pivot"));
    row({"margin", "Extra distance from the edges of the zone and the surface."}, kDistance, &D::margin,
        sets(&M::margin));
    row({"assets", "A name, a list, or {name: weight or species}. Leave it out for bare points."},
        either(OneOrMore<Text>{{}, 1}, Named<Share>{kShare, 1}), &D::assets, held_in(&M::assets));
    row({"count",
         "So many, or [min, max]; with around or on_top_of, for each parent. {attribute, of}: so many in each "
         "feature."},
        either(Range<Whole>{kCount}, Map<def::CountByAttribute>{}), forms(&D::count, &D::count_by));
    row({"per_zone", "The count is for each region that zone lists."}, Flag{}, &D::per_zone);
    row({"density",
         "Objects per square unit of legal ground: a field, a number, or one such as 600/ha, 5/m2 or 2/km2."},
        Field{}, forms(&D::density, &D::density_field));
    row({"fill", "As many as the attempts find room for."}, Flag{}, &D::fill);
    row({"spacing", "The least distance between the layer's objects."}, kSpacing, forms(&D::spacing, &D::spacing_field),
        held_in(&M::spacing));
    row({"collision",
         "bounds (default): overlaps no footprint of any such layer. mesh: by true shapes. disabled: takes no part."},
        Word<def::Collision>{}, &D::collision, held_in(&M::collides, "collides"));
    row({"keep_away", "{name: distance}: at least so far from an obstacle, zone or earlier layer."},
        Named<Measured>{kMeasured}, &D::keep_away, held_in(&M::keep_away));
    row({"within", "{name: distance}: at most so far from an obstacle, zone or earlier layer."},
        Named<Measured>{kMeasured}, &D::within, held_in(&M::within));
    row({"yaw", "Degrees anticlockwise from +x, [min, max] or {step, range}."}, kYaw, forms(&D::yaw, &D::yaw_steps),
        held_in(&M::yaw));
    row({"scale", "A factor, [min, max] or {range, by}. Default 1."}, kScaling, forms(&D::scale, &D::scale_field),
        held_in(&M::scale));
    row({"attempts", "Tries for each object."}, Whole{1, 1'000'000}, &D::attempts, sets(&M::attempts));
    row({"relax", "The share of spacing and keep_away that an unplaced object may give up."}, Number{0, 0.3}, &D::relax,
        sets(&M::relax));
    row({"required", "Any refusal here fails the run, or drops the scene from a batch."}, Flag{}, &D::required,
        sets(&M::required));
  }

  static constexpr void ground_rows(auto row) {
    row({"surface", "A surface, surface/group, or a list of them. Default: every surface."}, OneOrMore<Text>{{}, 1},
        &D::surface, held_in(&G::floors, "floors"));
    row({"hints", "Text that the surfaces read."}, Map<def::Hints>{true}, &D::hints, held_in(&G::hints));
    row({"grounding", "What stands on the ground. Default bounds_bottom."}, Word<def::Grounding>{}, &D::grounding,
        held_in(&G::by_pivot, "by_pivot"));
    row({"align", "From 0, upright, to 1, along the ground's normal."}, Number{0, 1}, &D::align, sets(&G::align));
    row({"embed", "Sink until no part of the base hangs in the air."}, Flag{}, &D::embed, sets(&G::embed));
    row({"max_gap", "Refuse where part of the base would hang higher than this."}, kDistance, &D::max_gap,
        sets(&G::max_gap));
    row({"max_sink", "Refuse where the ground would rise into the base by more than this."}, kDistance, &D::max_sink,
        sets(&G::max_sink));
    row({"slope", "[min, max] of the ground, in degrees: up to 90, or with on_faces 180."}, Interval<Number>{{0, 180}},
        &D::slope, sets(&G::slope));
    row({"altitude", "[min, max] of the ground's height."}, Interval<Number>{kCoordinate}, &D::altitude,
        sets(&G::altitude));
    row({"headroom", "The free height needed above. Default: the asset's."}, kDistance, &D::headroom,
        sets(&G::headroom));
    row({"mask", "A field from 0 to 1 that thins a density or a fill, and weights a count."}, Field{},
        forms(&D::mask, &D::mask_field), held_in(&G::mask, "mask_field"));
    row({"context", "Tags each object by its surroundings, and filters by them."}, Map<def::Context>{true}, &D::context,
        held_in(&G::context));
    row({"reach", "Only where the object could walk to a layer or a region."}, Map<def::Reach>{}, &D::reach,
        held_in(&G::reach));
  }

  static constexpr void arrangement_rows(auto row) {
    row({"around", "Groups about each placement of an earlier layer."}, Map<def::Around>{}, &D::around);
    row({"total", "Exactly so many, shared among the parents: equally, or each within count.",
         goes_with("around on_top_of")},
        kCount, &D::total);
    row({"on_top_of", "The earlier layer on whose top faces these stand."}, Text{}, &D::on_top_of);
    row({"at", "[[x, y], ...], a CSV with x and y, or a map file of points."},
        either(String{}, either(List<Tuple<Number>>{kPoint}, Map<def::PointFile>{})), &D::at);
    row({"grid", "A rectangular lattice."}, Map<def::Grid>{}, &D::grid);
    row({"hex", "The legal points of a hexagonal lattice in the zone."}, Map<def::Hex>{}, &D::hex);
    row({"along", "On lines or outlines."}, Map<def::Along>{}, &D::along);
    row({"jitter", "With at, grid, hex or along: each attempt is drawn within this radius.",
         goes_with("at grid hex along")},
        kDistance, &D::jitter);
    row({"arrange", "packed, with count: reach densities past random packing's limit."}, Word<def::Arrangement>{},
        &D::arrange);
    row({"face", "A point, an obstacle, a zone or an earlier layer that yaw turns to."}, either(kPoint, Text{}),
        &D::face, held_in(&M::face));
    row({"on_seats_of", "One on each seat of these earlier layers' tables."}, OneOrMore<Text>{{}, 1}, &D::on_seats_of);
    row({"occupants", "A CSV of who sits there, or {file, columns, declined}.", goes_with("on_seats_of")},
        either(String{}, Map<def::Occupants>{}), forms(&D::occupants, &D::guest_list));
  }

  static constexpr void variation_rows(auto row) {
    using Attribute = Either<Interval<Number>, Field>;
    row({"lean", "Degrees in a random direction, after align: a number, or [min, max]."}, kLean, &D::lean);
    row({"sink", "How far below the ground: a number, or [min, max]."}, Range<Number>{kDistance}, &D::sink);
    row({"attributes", "{name: [min, max] or a field}: further columns of the rows."},
        Named<Attribute>{{{kFieldValue}, {}}}, &D::attributes, held_in(&M::attributes));
    row({"pinned", "Existing scenery, which is only grounded. Later layers keep clear of it."}, Flag{}, &D::pinned,
        sets(&M::pinned));
  }

  static constexpr void body_rows(auto row) {
    row({"rest", "upright (default), or stable: in any way that it could lie when dropped."}, Word<def::Rest>{},
        &D::rest, held_in(&M::rests, "rests"));
    row({"lift", "Its lowest point floats so high over its floor: a number, or [min, max]."}, Range<Number>{kDistance},
        &D::lift, sets(&M::lift));
    row({"tumble", "At any rotation, evenly."}, Flag{}, &D::tumble, sets(&M::tumbles, "tumbles"));
    row({"on_faces", "A mesh surface, surface/group, or a list: on its faces at any angle, along their normals."},
        OneOrMore<Text>{{}, 1}, &D::on_faces);
    row({"balance", "class: each class of its assets equally often."}, Word<def::Balance>{}, &D::balance,
        held_in(&M::balanced, "balanced"));
    row({"unique", "No asset twice among the scene's layers that say so."}, Flag{}, &D::unique, sets(&M::unique));
  }
};

}  // namespace strew::keys
