// The rows of the table of keys for what a scene names: shapes, fields, surfaces, obstacles and assets.
#pragma once

#include "host/base/version.hpp"
#include "src/keys/key.hpp"

namespace strew::keys {

/// Where in a map file the features are.
template <typename Def>
constexpr void feature_rows(auto row, Presence presence) {
  row({"layer", "The file's own layer, or a DXF file's drawing layer.", presence}, Text{}, &Def::layer);
  row({"where", "An attribute filter in OGR SQL.", presence}, String{}, &Def::where);
}

/// Which raster of a file, and where it lies.
template <typename Def>
constexpr void raster_rows(auto row, Presence presence) {
  row({"extent", "[xmin, ymin, xmax, ymax] that the raster covers, if it is not georeferenced.", presence}, kRect,
      &Def::extent);
  row({"band", "The raster's band, from 1.", presence}, kBand, &Def::band);
  row({"variable", "One of a file's several rasters, by name.", presence}, String{}, &Def::variable);
}

/// The axes and the unit of a mesh file.
template <typename Def>
constexpr void mesh_rows(auto row, std::string_view scaled_keys = "mesh") {
  row({"up", "The file's up axis. Default: as glTF, FBX and COLLADA state it, else z.", option_of("mesh")},
      Word<def::UpAxis>{}, &Def::up);
  row({"unit_scale", "Multiplies the file's coordinates. Default: as FBX and COLLADA state it, else 1.",
       option_of(scaled_keys)},
      kSize, &Def::unit_scale);
  if constexpr (requires { &Def::offset; }) {
    row({"yaw", "Degrees anticlockwise about the file's origin.", option_of("mesh")}, kDegrees, &Def::yaw);
    row({"offset", "[x, y, z], added to the mesh after unit_scale and yaw.", option_of("mesh")}, kPoint3, &Def::offset);
  }
}

template <>
struct Table<def::SizeByAttribute> {
  static constexpr std::string_view kName = "size_by_attribute";
  static constexpr void rows(auto row) {
    using D = def::SizeByAttribute;
    row({"attribute", "The column of the file that gives each feature's.", kNeeded}, Text{}, &D::attribute);
    row({"values", "{text: number} translates the column."}, Named<Number>{kDistance, 1}, &D::values);
    row({"default", "For a feature with no value. Default 0."}, kDistance, &D::default_value);
  }
};

template <>
struct Table<def::Shape> {
  static constexpr std::string_view kName = "shape";
  static constexpr void rows(auto row) {
    using D = def::Shape;
    constexpr auto kSizeOfFeatures = either(kDistance, Map<def::SizeByAttribute>{});
    row({"rect", "[xmin, ymin, xmax, ymax].", kKind}, kRect, &D::rect);
    row({"circle", "[x, y, radius].", kKind}, kCircle, &D::circle);
    row({"polygon", "Its corners, in either winding.", kKind}, kRing, &D::polygon);
    row({"line", "The points of a line, which has round ends.", kKind}, kLine, &D::line);
    row({"arc", "[x, y, radius, from, to]: a line that runs anticlockwise, or clockwise if to is less.", kKind}, kArc,
        &D::arc);
    row({"points", "Points, each grown by radius.", kKind}, List<Tuple<Number>>{kPoint}, &D::points);
    row({"wkt", "One or more geometries as well-known text.", kKind}, String{}, &D::wkt);
    row({"file", "A map file that GDAL reads, a .wkt, a CSV with x and y, or an earlier run's folder.", kKind},
        String{}, &D::file);
    row({"holes", "Rings cut out of the polygon.", option_of("polygon")}, List<List<Tuple<Number>>>{kRing}, &D::holes);
    feature_rows<D>(row, option_of("file"));
    row({"width", "The full width of lines. Default 0.", option_of("line arc wkt file")}, kSizeOfFeatures,
        forms(&D::width, &D::width_by));
    row({"radius", "The radius of points. Default 0.", option_of("points wkt file")}, kSizeOfFeatures,
        forms(&D::radius, &D::radius_by));
    row({"closed", "What closed lines are. Default: area for a DXF zone with no width, else line.", option_of("file")},
        Word<def::Closed>{}, &D::closed);
  }
};

template <>
struct Table<def::Field> {
  static constexpr std::string_view kName = "field_map";
  static constexpr void rows(auto row) {
    using D = def::Field;
    using M = model::Field;
    constexpr List<Field> kParts{{}, 1};
    row({"field", "Another field, to which range, ramp and times apply.", kKind}, Field{}, &D::field);
    row({"file", "A raster, whose own values are taken.", kKind}, String{}, &D::file, held_in(&M::raster, "raster"));
    row({"noise", "The wavelength of smooth noise that is even over 0 to 1.", kKind}, kSize, &D::noise,
        sets(&M::wavelength, "wavelength"));
    row({"terrain", "Of the floor. Aspect is the compass bearing downhill.", kKind}, Word<def::Terrain>{}, &D::terrain);
    row({"distance", "To this obstacle, zone or earlier layer. It needs a ramp.", kKind}, Text{}, &D::distance);
    row({"edge", "To the outline of this zone or obstacle, from either side. It needs a ramp.", kKind}, Region{},
        &D::edge, held_in(&M::outline, "outline"));
    row({"attribute", "This column of the feature under the point.", kKind}, Text{}, &D::attribute,
        held_in(&M::features, "features"));
    row({"product", "Of these fields. A bare list means the same.", kKind}, kParts, &D::product);
    row({"sum", "Of these fields.", kKind}, kParts, &D::sum);
    row({"min", "The least of these fields.", kKind}, kParts, &D::min);
    row({"max", "The greatest of these fields.", kKind}, kParts, &D::max);
    raster_rows<D>(row, option_of("file"));
    row({"smooth", "Bilinear between pixel centres. Default: the nearest pixel.", option_of("file")}, Flag{},
        &D::smooth, sets(&M::smooth));
    row({"octaves", "Layers of finer and fainter noise. Default 3.", option_of("noise")}, Whole{1, model::kMaxOctaves},
        &D::octaves, sets(&M::octaves));
    row({"seed", "Mixed with the scene's seed. Default 0.", option_of("noise")}, Whole{}, &D::seed, sets(&M::seed));
    row({"of", "The zone or obstacle whose features have the column.", option_of("attribute")}, Region{}, &D::of);
    row({"values", "{text: number} translates the column.", option_of("attribute")}, Named<Amount>{kAmount, 1},
        &D::values);
    row({"range", "The values that become 0 and 1. Others are clamped."}, kMaskRange, &D::range, held_in(&M::range));
    row({"ramp", "{in: out}, or a list of pairs: linear between them, and level beyond."},
        either(Named<Amount>{kAmount, 1}, List<Tuple<Amount>>{{kAmount, kKnot.size, kKnot.form}, 1}), &D::ramp,
        held_in(&M::ramp));
    row({"times", "Multiplies the result."}, kAmount, &D::times, held_in(&M::times));
    row({"default", "The result where the source has no value. Default 0."}, kAmount, &D::default_value,
        held_in(&M::fallback));
  }
};

template <>
struct Table<def::Classes> {
  static constexpr std::string_view kName = "classes";
  static constexpr void rows(auto row) {
    using D = def::Classes;
    row({"file", "The raster.", kNeeded}, String{}, &D::file);
    raster_rows<D>(row, {});
    row({"names", "From a pixel's value to a name, such as {7: water}.", kNeeded}, Named<Text>{}, &D::names);
  }
};

template <>
struct Table<def::Surface> {
  static constexpr std::string_view kName = "surface";
  static constexpr void rows(auto row) {
    using D = def::Surface;
    using M = model::Surface;
    row({"plane", "A height, or three points as [x, y, z] for a ramp.", kKind}, either(kCoordinate, kRamp), &D::plane);
    row({"zone", "The region that the plane covers. Default: everywhere.", option_of("plane")}, Region{}, &D::zone);
    row({"heightmap", "A raster of heights, whose row 0 is north; or its tiles, as a list or a pattern with *.", kKind},
        OneOrMore<String>{{}, 1}, &D::heightmap, held_in(&M::heights, "heights"));
    raster_rows<D>(row, option_of("heightmap"));
    row({"z", "[low, high]: the heights of black and white, or of the floats 0 and 1.", option_of("heightmap")},
        kHeights, &D::z);
    row({"interpolation", "Between pixel centres. Default bilinear.", option_of("heightmap")},
        Word<def::Interpolation>{}, &D::interpolation, held_in(&M::triangles, "triangles"));
    row({"size", "[columns, rows] of an R16 or R32 file that is not square.", option_of("heightmap")}, kRasterSize,
        &D::size);
    row({"voids", "fill closes holes in the data. Default: keep.", option_of("heightmap")}, Word<def::Voids>{},
        &D::voids);
    row({"mesh", "A mesh file: floors, walls and ceilings.", kKind}, String{}, &D::mesh, held_in(&M::mesh));
    row({"navmesh", "A Menge nav mesh.", kKind}, String{}, &D::navmesh);
    mesh_rows<D>(row, "mesh navmesh");
    row({"classes", "A raster that names kinds of ground."}, Map<def::Classes>{}, &D::classes, held_in(&M::classes));
    row({"nogo", "Classes, materials or groups that nothing may touch."}, OneOrMore<Text>{}, &D::nogo,
        held_in(&M::nogo));
  }
};

template <>
struct Table<def::Obstacle> {
  static constexpr std::string_view kName = "obstacle";
  static constexpr void rows(auto row) {
    using D = def::Obstacle;
    using M = model::Obstacle;
    Table<def::Shape>::rows(row);  // In a file, an obstacle may itself be one shape.
    row({"shapes", "A region, in place of one shape.", kKind}, Region{}, &D::shapes, held_in(&M::region, "region"));
    row({"mesh", "A mesh file, whose shadow from above is the obstacle.", kKind}, String{}, &D::mesh,
        held_in(&M::shape, "shape"));
    mesh_rows<D>(row);
    row({"pad", "No footprint comes this close. Default 0."}, kDistance, &D::pad, sets(&M::pad));
    row({"solid", "false: it stops nothing, and is there for keep_away, within and regions."}, Flag{}, &D::solid,
        sets(&M::solid));
    row({"tags", "Names that context reads, such as wall, road or water."}, OneOrMore<Text>{}, &D::tags,
        sets(&M::tags));
    row({"z", "[low, high]: its absolute heights. Default: all heights, or a mesh's own."}, kHeights, &D::z,
        sets(&M::z));
  }
};

template <>
struct Table<def::Seats> {
  static constexpr std::string_view kName = "seats";
  static constexpr void rows(auto row) {
    using D = def::Seats;
    using M = model::Seats;
    row({"style", "Where the seats go.", kNeeded}, Word<def::SeatStyle>{}, &D::style, held_in(&M::style));
    row({"pitch", "The length of edge for each seat. Default 60 cm."}, kSize, &D::pitch, sets(&M::pitch));
    row({"count", "So many seats, whatever the pitch."}, Whole{0, model::kMaxSeats}, &D::count, sets(&M::count));
    row({"depth", "The room for the chairs. Default 50 cm."}, kDistance, &D::depth, sets(&M::depth));
  }
};

template <>
struct Table<def::Asset> {
  static constexpr std::string_view kName = "asset";
  static constexpr void rows(auto row) {
    using D = def::Asset;
    using M = model::Asset;
    row({"radius", "A round footprint about the pivot."}, kDistance, &D::radius);
    row({"size", "[x, y]: a rectangular footprint about the pivot."}, kSides, &D::size);
    row({"semicircle", "The radius of a footprint with its flat side on the x axis, which bulges to +y."}, kSize,
        &D::semicircle);
    row({"polygon", "A footprint: the convex hull of these points."}, kRing, &D::polygon);
    row({"mesh", "A mesh file, which gives the footprint and heights unless they are stated. With *, a set of them."},
        String{}, &D::mesh, held_in(&M::mesh));
    row({"z", "[bottom, top] about the pivot."}, kHeights, &D::z, held_in(&M::z));
    row({"height", "From the pivot up, or from the bottom of its mesh."}, kDistance, &D::height);
    row({"rotate", "[x, y, z] in degrees: lays it down first."}, kPoint3, &D::rotate, held_in(&M::rotate));
    row({"seats", "Makes it a table."}, either(Word<def::SeatStyle>{}, Map<def::Seats>{}), &D::seats,
        held_in(&M::seats));
    row({"model", "An engine's name for it, passed to exports."}, Text{}, &D::model, sets(&M::model));
    row({"class", "A label, passed to exports. folder: the name of its mesh's folder."}, Text{}, &D::class_name,
        sets(&M::class_name, "class_name"));
    mesh_rows<D>(row);
    row({"pivot", "The file's origin (default), or the middle of its bounds or of their base.", option_of("mesh")},
        Word<def::Pivot>{}, &D::pivot, held_in(&M::shift, "shift"));
    row({"fit", "Scales the mesh so that the longest side of its bounds is this.", option_of("mesh")}, kSize, &D::fit);
    row({"front", "The file's front, after up. Default x.", option_of("mesh")}, Word<def::Front>{}, &D::front,
        held_in(&M::turn, "turn"));
    row({"settings", "{name: value}: a simulator's settings for it, such as speed, passed to exports."}, Named<Text>{},
        &D::settings, held_in(&M::settings));
  }
};

}  // namespace strew::keys
