// Part of the public API: a scene as plain structs, for SceneBuilder.
//
// Each member is the scene key of the same name, and docs/scene.md says what it means. A member that is left empty is a
// key left out. Wherever a file is named, a name from one of SceneBuilder's `add_` calls for data may stand instead.
// Where a key has two forms, a second member holds the other, and only one of the two may be set.
// Later releases add members, so set them by name.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace strew::def {

using Point = std::array<double, 2>;
using Point3 = std::array<double, 3>;
using Rect = std::array<double, 4>;      // xmin, ymin, xmax, ymax.
using Interval = std::array<double, 2>;  // min, max.
using Ring = std::vector<Point>;
using Names = std::vector<std::string>;

/// Entries by name, in order.
template <typename T>
using Named = std::vector<std::pair<std::string, T>>;

/// One value, or two ends to draw between.
template <typename T>
struct Range {
  // NOLINTNEXTLINE(misc-explicit-constructor): so that `.count = 5` works.
  Range(T value) : min(value), max(value) {}
  Range(T low, T high) : min(low), max(high) {}

  T min;
  T max;
};

enum class Units : std::uint8_t { kMetres, kCentimetres, kMillimetres, kFeet };
enum class Closed : std::uint8_t { kArea, kLine };
enum class UpAxis : std::uint8_t { kY, kZ };
enum class Interpolation : std::uint8_t { kBilinear, kTriangles };
enum class Voids : std::uint8_t { kKeep, kFill };
enum class SeatStyle : std::uint8_t { kRound, kRect, kSemi, kMainTable };
enum class Contain : std::uint8_t { kFootprint, kPivot };
enum class Measure : std::uint8_t { kCenter, kFootprint };
enum class Collision : std::uint8_t { kBounds, kDisabled, kMesh };
enum class Grounding : std::uint8_t { kBoundsBottom, kPivot };
enum class Tag : std::uint8_t { kNearWall, kNearRoad, kNearCorner, kNearWater, kElevated, kOpenField };
enum class Arrangement : std::uint8_t { kRandom, kPacked };
enum class Terrain : std::uint8_t { kAltitude, kSlope, kAspect };
enum class Side : std::uint8_t { kCenter, kLeft, kRight, kBoth, kInside, kOutside };
enum class Turn : std::uint8_t { kForward, kToward, kAway };
enum class Rotation : std::uint8_t { kLongestEdge };
enum class Rest : std::uint8_t { kUpright, kStable };
enum class Balance : std::uint8_t { kNone, kClass };
enum class Pivot : std::uint8_t { kOrigin, kBase, kCenter };
enum class Front : std::uint8_t { kX, kY, kMinusX, kMinusY };

/// A `width` or a `radius` that each feature of a map takes from a column.
struct SizeByAttribute {
  std::string attribute{};
  Named<double> values{};
  std::optional<double> default_value{};  // The key `default`.
};

/// Exactly one of the members from `rect` to `file`, or `arc`, and its options.
struct Shape {
  std::optional<Rect> rect{};
  std::optional<Point3> circle{};  // x, y, radius.
  Ring polygon{};
  Ring line{};
  std::optional<Ring> points{};
  std::string wkt{};
  std::string file{};
  std::vector<Ring> holes{};
  std::string layer{};
  std::string where{};
  std::optional<double> width{};
  std::optional<double> radius{};
  std::optional<Closed> closed{};
  std::optional<SizeByAttribute> width_by{};   // The key `width`.
  std::optional<SizeByAttribute> radius_by{};  // The key `radius`.
  std::optional<std::array<double, 5>> arc{};  // x, y, radius, from, to.
};

/// The union of shapes and of named zones or obstacles.
using Region = std::vector<std::variant<std::string, Shape>>;

/// Exactly one of the members from `field` to `max`, and its options.
struct Field {
  std::variant<std::monostate, double, std::string> field{};  // A number, or a name from the scene's `fields`.
  std::string file{};
  std::optional<double> noise{};
  std::optional<Terrain> terrain{};
  std::string distance{};
  Region edge{};
  std::string attribute{};
  std::vector<Field> product{};
  std::vector<Field> sum{};
  std::vector<Field> min{};
  std::vector<Field> max{};

  std::optional<Rect> extent{};
  std::optional<std::int64_t> band{};
  std::string variable{};
  bool smooth{};
  std::optional<std::int64_t> octaves{};
  std::optional<std::uint64_t> seed{};
  Region of{};
  Named<double> values{};

  std::optional<Interval> range{};
  std::vector<Point> ramp{};  // Pairs of an input and an output.
  std::optional<double> times{};
  std::optional<double> default_value{};  // The key `default`.
};

struct Classes {
  std::string file{};
  std::optional<Rect> extent{};
  std::optional<std::int64_t> band{};
  std::string variable{};
  std::map<double, std::string> names{};
};

/// Exactly one of `plane`, `heightmap`, `mesh` and `navmesh`, and its options.
struct Surface {
  std::variant<std::monostate, double, std::array<Point3, 3>> plane{};  // A height, such as 0.0, or three points.
  Region zone{};
  Names heightmap{};  // One raster, or its tiles.
  std::optional<Rect> extent{};
  std::optional<Interval> z{};
  std::optional<Interpolation> interpolation{};
  std::optional<std::int64_t> band{};
  std::string variable{};
  std::optional<std::array<std::int64_t, 2>> size{};
  std::optional<Voids> voids{};
  std::string mesh{};
  std::string navmesh{};
  std::optional<UpAxis> up{};
  std::optional<double> unit_scale{};
  std::optional<Point3> offset{};
  std::optional<Classes> classes{};
  Names nogo{};
  std::optional<double> yaw{};
};

/// Either `shapes` or `mesh`.
struct Obstacle {
  Region shapes{};
  std::string mesh{};
  std::optional<UpAxis> up{};
  std::optional<double> unit_scale{};
  std::optional<Point3> offset{};
  std::optional<double> pad{};
  std::optional<bool> solid{};
  Names tags{};
  std::optional<Interval> z{};
  std::optional<double> yaw{};
};

struct Seats {
  SeatStyle style{};
  std::optional<double> pitch{};
  std::optional<std::int64_t> count{};
  std::optional<double> depth{};
};

struct Asset {
  std::optional<double> radius{};
  std::optional<Point> size{};
  std::optional<double> semicircle{};
  Ring polygon{};
  std::string mesh{};
  std::optional<Interval> z{};
  std::optional<double> height{};
  std::optional<Point3> rotate{};
  std::optional<Seats> seats{};
  std::string model{};
  std::string class_name{};  // The key `class`.
  std::optional<UpAxis> up{};
  std::optional<double> unit_scale{};
  std::optional<Pivot> pivot{};
  std::optional<double> fit{};
  std::optional<Front> front{};
  Named<std::string> settings{};  // A number is written as text, such as "1.3".
};

struct Distance {
  // NOLINTNEXTLINE(misc-explicit-constructor): so that `.spacing = 2` works.
  Distance(double length, std::optional<Measure> measure = {}) : distance(length), mode(measure) {}

  double distance;
  std::optional<Measure> mode;
};

struct Hints {
  std::string level{};
  std::string nav_mesh{};
};

struct Mask {
  std::string file{};
  std::optional<Rect> extent{};
  std::optional<std::int64_t> band{};
  std::string variable{};
  std::optional<Interval> range{};
};

struct Context {
  std::optional<double> radius{};
  std::vector<Tag> require{};
  std::vector<Tag> avoid{};
  std::optional<double> elevation{};
};

struct VaryingSpacing {
  Field distance{};
  std::optional<Measure> mode{};
};

struct VaryingScale {
  std::optional<Range<double>> range{};
  std::optional<Field> by{};
};

struct SteppedYaw {
  double step{};
  std::optional<Interval> range{};
};

/// The rules and settings of one asset in a layer.
struct Species {
  std::variant<std::monostate, double, Field> weight{};
  std::optional<Field> mask{};
  std::optional<Distance> spacing{};
  std::optional<VaryingSpacing> spacing_field{};  // The key `spacing`.
  std::optional<Range<double>> scale{};
  std::optional<VaryingScale> scale_field{};  // The key `scale`.
  std::optional<Range<double>> yaw{};
  std::optional<SteppedYaw> yaw_steps{};  // The key `yaw`.
  std::optional<Interval> slope{};
  std::optional<Interval> altitude{};
  Named<Distance> keep_away{};
  Named<Distance> within{};
  std::optional<Context> context{};
  std::optional<double> align{};
  std::optional<bool> embed{};
  std::optional<Range<double>> lean{};
  std::optional<Range<double>> sink{};
};

/// An entry of a layer's `assets`. If no entry has a weight or a species they are a list; otherwise a map, where the
/// default weight is 1.
struct Share {
  // NOLINTBEGIN(misc-explicit-constructor): so that `.assets = {"oak", "ash"}` works.
  Share(const char* asset) : name(asset) {}
  Share(std::string asset, std::optional<double> own_weight = {}) : name(std::move(asset)), weight(own_weight) {}
  // NOLINTEND(misc-explicit-constructor)

  /// A template, so that `{"oak", {}}` always means no weight. Write `{"oak", Species{...}}`.
  template <std::same_as<Species> Own>
  Share(std::string asset, Own own) : name(std::move(asset)), species(std::move(own)) {}

  std::string name;
  std::optional<double> weight{};  // A species' own `weight` comes first.
  std::optional<Species> species{};
};

struct Around {
  std::string layer{};
  Interval radius{};
  std::optional<Interval> angle{};
  bool in_sight{};
};

struct Reach {
  Region to{};  // The name of an earlier layer, or a region.
  std::optional<double> step{};
  std::optional<double> width{};
  std::optional<double> slope{};
};

/// A guest list's own names for its columns.
struct GuestColumns {
  std::string id{};
  std::string name{};
  std::string group{};
  std::string link{};
  std::string avoid{};
  std::string status{};
  std::string table{};
  std::string seat{};
  std::string asset{};
};

struct Occupants {
  std::string file{};
  std::optional<GuestColumns> columns{};
  Names declined{};
  Names accepted{};
};

struct PointFile {
  std::string file{};
  std::string layer{};
  std::string where{};
};

struct Grid {
  std::optional<Point> origin{};
  Point step{};
  std::array<std::int64_t, 2> shape{};
  std::optional<double> rotation{};
  bool over_zone{};                       // Leaves the key `shape` out, so that the grid covers the layer's zone.
  std::optional<Rotation> rotation_by{};  // The key `rotation`.
};

struct Hex {
  double pitch{};
  std::optional<Point> origin{};
  std::optional<double> rotation{};
  std::optional<Rotation> rotation_by{};  // The key `rotation`.
};

struct Rows {
  std::int64_t count{};
  double step{};
};

struct Along {
  Region of{};
  std::optional<Range<double>> every{};
  std::optional<Side> side{};
  std::optional<double> offset{};
  std::optional<double> gap{};
  std::optional<Rows> rows{};
  std::optional<Turn> turn{};
};

struct CountByAttribute {
  std::string attribute{};
  Region of{};
  Named<double> values{};
  std::optional<double> times{};
  std::optional<std::int64_t> default_value{};  // The key `default`.
};

struct Layer {
  std::string name{};
  Region zone{};
  Region exclude{};
  std::optional<Contain> contain{};
  std::optional<double> margin{};
  std::vector<Share> assets{};
  std::optional<Range<std::int64_t>> count{};
  bool per_zone{};
  std::optional<double> density{};  // For each square unit of the scene's.
  bool fill{};
  std::optional<Distance> spacing{};
  std::optional<Collision> collision{};
  Named<Distance> keep_away{};
  Named<Distance> within{};
  std::optional<Range<double>> yaw{};
  std::optional<Range<double>> scale{};
  std::optional<std::int64_t> attempts{};
  std::optional<double> relax{};
  bool required{};

  // Where it stands, and what it asks of the ground.
  std::variant<std::monostate, std::string, Names> surface{};  // A list takes all levels, and a name the highest.
  std::optional<Hints> hints{};
  std::optional<Grounding> grounding{};
  std::optional<double> align{};
  bool embed{};
  std::optional<double> max_gap{};
  std::optional<double> max_sink{};
  std::optional<Interval> slope{};
  std::optional<Interval> altitude{};
  std::optional<double> headroom{};
  std::optional<Mask> mask{};
  std::optional<Context> context{};

  // Groups, lattices and seats.
  std::optional<Around> around{};
  std::optional<std::int64_t> total{};
  std::string on_top_of{};
  std::variant<std::monostate, Ring, std::string, PointFile> at{};
  std::optional<Grid> grid{};
  std::optional<Hex> hex{};
  std::optional<double> jitter{};
  std::optional<Arrangement> arrange{};
  std::variant<std::monostate, Point, std::string> face{};
  Names on_seats_of{};
  std::string occupants{};

  // Fields and variation.
  std::optional<Field> density_field{};           // The key `density`.
  std::optional<Field> mask_field{};              // The key `mask`.
  std::optional<VaryingSpacing> spacing_field{};  // The key `spacing`.
  std::optional<VaryingScale> scale_field{};      // The key `scale`.
  std::optional<SteppedYaw> yaw_steps{};          // The key `yaw`.
  std::optional<Range<double>> lean{};
  std::optional<Range<double>> sink{};
  Named<std::variant<Interval, Field>> attributes{};
  bool pinned{};

  // Lines and features.
  std::optional<Along> along{};
  std::optional<CountByAttribute> count_by{};  // The key `count`.

  // Bodies in three dimensions.
  std::optional<Rest> rest{};
  std::optional<Range<double>> lift{};
  bool tumble{};
  Names on_faces{};
  std::optional<Balance> balance{};
  bool unique{};

  // Crowds.
  std::optional<Reach> reach{};
  std::optional<Occupants> guest_list{};  // The key `occupants`.
};

struct Scene {
  std::optional<std::uint64_t> seed{};
  std::optional<Units> units{};
  std::string crs{};
  Names include{};
  std::optional<double> level_gap{};
  Named<Surface> surfaces{};
  Named<Obstacle> obstacles{};
  Named<Region> zones{};
  Named<Asset> assets{};
  std::vector<Layer> layers{};
  Named<Field> fields{};
  std::optional<double> gap{};
  std::optional<std::int64_t> retries{};
  std::optional<Point3> origin{};
};

}  // namespace strew::def
