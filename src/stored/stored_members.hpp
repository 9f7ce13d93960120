// The members of the scene model that resolved.json stores, and their names there.
//
// The names are the stored format, and never change. A member that is added later needs a default that suits older
// folders. A member that holds a scene key is listed with its key in the table of keys (src/keys), and not here. A
// member that is in neither place fails to compile.
#pragma once

#include "kernels/core/members.hpp"
#include "src/keys/table.hpp"
#include "src/stored/stored_request.hpp"

namespace strew::stored {

template <typename Owner, typename T>
struct Member {
  constexpr Member(std::string_view its_name, T Owner::* its_pointer) : name(its_name), pointer(its_pointer) {}

  std::string_view name;
  T Owner::* pointer;
};

template <typename Owner, typename T>
struct NotStored {
  constexpr explicit NotStored(T Owner::* /*pointer*/) {}
};

/// The members that hold the keys of a definition.
template <typename Def>
struct HeldKeys {};

/// The members of a base class.
template <typename Base>
struct Inherited {};

template <typename T>
inline constexpr std::nullptr_t kMembers = nullptr;

template <typename T>
concept HasMembers = !std::is_null_pointer_v<decltype(kMembers<T>)>;

using model::Along, model::Area, model::Asset, model::Attribute, model::Field, model::Species, model::Capsule,
    model::ClassName, model::Context, model::Distance, model::Extras, model::Facing, model::FloorName, model::Floors,
    model::GroundConstraints, model::Guest, model::Layer, model::Mesh, model::Obstacle, model::Part, model::PieceSize,
    model::PixelMap, model::PixelRect, model::Plan, model::Raster, model::Region, model::Relation, model::Scene,
    model::Quaternion, model::Reach, model::Setting, model::Seats, model::Stance, model::Surface, model::TableName,
    model::Weight, model::Zone;

template <>
inline constexpr auto kMembers<Capsule> =
    std::tuple{Member("from", &Capsule::from), Member("to", &Capsule::to), Member("radius", &Capsule::radius)};
template <>
inline constexpr auto kMembers<Region> = std::tuple{
    Member("polygons", &Region::polygons), Member("capsules", &Region::capsules), Member("slack", &Region::slack)};
template <>
inline constexpr auto kMembers<Area> =
    std::tuple{Member("outline", &Area::outline), Member("round_parts", &Area::round_parts),
               Member("bulge", &Area::bulge), Member("is_one_capsule", &Area::is_one_capsule)};
template <>
inline constexpr auto kMembers<PixelMap> =
    std::tuple{Member("origin", &PixelMap::origin), Member("scale", &PixelMap::scale),
               Member("order", &PixelMap::order), Member("terms", &PixelMap::terms)};
template <>
inline constexpr auto kMembers<Raster> =
    std::tuple{Member("map", &Raster::map),   Member("outline", &Raster::outline), Member("columns", &Raster::columns),
               Member("rows", &Raster::rows), Member("values", &Raster::values),   NotStored(&Raster::source)};
template <>
inline constexpr auto kMembers<PixelRect> =
    std::tuple{Member("column", &PixelRect::column), Member("row", &PixelRect::row),
               Member("columns", &PixelRect::columns), Member("rows", &PixelRect::rows)};
template <>
inline constexpr auto kMembers<PieceSize> =
    std::tuple{Member("columns", &PieceSize::columns), Member("rows", &PieceSize::rows)};
template <>
inline constexpr auto kMembers<ClassName> =
    std::tuple{Member("value", &ClassName::value), Member("name", &ClassName::name)};
template <>
inline constexpr auto kMembers<Part> = std::tuple{Member("group", &Part::group), Member("material", &Part::material)};
template <>
inline constexpr auto kMembers<Mesh> = std::tuple{Member("vertices", &Mesh::vertices), Member("faces", &Mesh::faces),
                                                  Member("rims", &Mesh::rims), Member("caps", &Mesh::caps)};
template <>
inline constexpr auto kMembers<Surface> = std::tuple{HeldKeys<def::Surface>(),
                                                     Member("name", &Surface::name),
                                                     Member("kind", &Surface::kind),
                                                     Member("file", &Surface::file),
                                                     Member("origin", &Surface::origin),
                                                     Member("gradient", &Surface::gradient),
                                                     Member("bounded", &Surface::bounded),
                                                     Member("extent", &Surface::extent),
                                                     Member("parts", &Surface::parts),
                                                     Member("class_names", &Surface::class_names),
                                                     Member("is_stepped", &Surface::is_stepped),
                                                     NotStored(&Surface::source)};
template <>
inline constexpr auto kMembers<FloorName> =
    std::tuple{Member("surface", &FloorName::surface), Member("group", &FloorName::group)};
template <>
inline constexpr auto kMembers<Floors> =
    std::tuple{Member("names", &Floors::names), Member("pick", &Floors::pick), Member("numbers", &Floors::numbers),
               Member("groups", &Floors::groups), Member("other_groups", &Floors::other_groups)};
template <>
inline constexpr auto kMembers<Context> = std::tuple{HeldKeys<def::Context>()};
template <>
inline constexpr auto kMembers<Reach> = std::tuple{HeldKeys<def::Reach>(), Member("applies", &Reach::applies),
                                                   Member("layer", &Reach::layer), Member("z", &Reach::z)};
template <>
inline constexpr auto kMembers<Setting> = std::tuple{Member("name", &Setting::name), Member("value", &Setting::value)};
template <>
inline constexpr auto kMembers<GroundConstraints> = std::tuple{HeldKeys<def::Layer>()};
template <>
inline constexpr auto kMembers<Obstacle> = std::tuple{HeldKeys<def::Obstacle>(), Member("name", &Obstacle::name)};
template <>
inline constexpr auto kMembers<Zone> = std::tuple{Member("name", &Zone::name), Member("region", &Zone::region)};
template <>
inline constexpr auto kMembers<Plan> =
    std::tuple{Member("form", &Plan::form), Member("radius", &Plan::radius), Member("corners", &Plan::corners)};
template <>
inline constexpr auto kMembers<Seats> = std::tuple{HeldKeys<def::Seats>()};
template <>
inline constexpr auto kMembers<Quaternion> = std::tuple{Member("x", &Quaternion::x), Member("y", &Quaternion::y),
                                                        Member("z", &Quaternion::z), Member("w", &Quaternion::w)};

template <>
inline constexpr auto kMembers<Stance> =
    std::tuple{Inherited<Plan>(), Member("turn", &Stance::turn), Member("z", &Stance::z),
               Member("chance", &Stance::chance), Member("max_steepness", &Stance::max_steepness)};

template <>
inline constexpr auto kMembers<Asset> = std::tuple{HeldKeys<def::Asset>(),
                                                   Inherited<Plan>(),
                                                   Member("name", &Asset::name),
                                                   Member("shape", &Asset::shape),
                                                   Member("y_up", &Asset::y_up),
                                                   Member("unit_scale", &Asset::unit_scale),
                                                   Member("table", &Asset::table),
                                                   Member("is_its_mesh", &Asset::is_its_mesh),
                                                   Member("stances", &Asset::stances),
                                                   Member("set", &Asset::set),
                                                   NotStored(&Asset::source)};
template <>
inline constexpr auto kMembers<Distance> = std::tuple{HeldKeys<def::Distance>()};
template <>
inline constexpr auto kMembers<Relation> =
    std::tuple{Member("target", &Relation::target), Member("index", &Relation::index), Member("by", &Relation::by)};
template <>
inline constexpr auto kMembers<Field> =
    std::tuple{HeldKeys<def::Field>(),           Member("name", &Field::name),
               Member("source", &Field::source), Member("constant", &Field::constant),
               Member("values", &Field::values), Member("target", &Field::target),
               Member("index", &Field::index),   Member("parts", &Field::parts)};
template <>
inline constexpr auto kMembers<Species> =
    std::tuple{HeldKeys<def::Species>(), Member("spacing_by", &Species::spacing_by),
               Member("scale_by", &Species::scale_by), Member("yaw_step", &Species::yaw_step)};
template <>
inline constexpr auto kMembers<Attribute> = std::tuple{
    Member("name", &Attribute::name), Member("range", &Attribute::range), Member("field", &Attribute::field)};
template <>
inline constexpr auto kMembers<Weight> = std::tuple{Member("asset", &Weight::asset), Member("weight", &Weight::weight)};
template <>
inline constexpr auto kMembers<Extras> = std::tuple{Member("columns", &Extras::columns), Member("rows", &Extras::rows),
                                                    Member("name_column", &Extras::name_column)};
template <>
inline constexpr auto kMembers<Facing> =
    std::tuple{Member("to", &Facing::to), Member("point", &Facing::point), Member("layer", &Facing::layer)};
template <>
inline constexpr auto kMembers<TableName> =
    std::tuple{Member("layer", &TableName::layer), Member("id", &TableName::id)};
template <>
inline constexpr auto kMembers<Guest> =
    std::tuple{Member("name", &Guest::name), Member("id", &Guest::id),         Member("group", &Guest::group),
               Member("link", &Guest::link), Member("avoids", &Guest::avoids), Member("pinned", &Guest::pinned),
               Member("pin", &Guest::pin),   Member("seat", &Guest::seat),     Member("asset", &Guest::asset)};
template <>
inline constexpr auto kMembers<StoredLattice> =
    std::tuple{Member("origin", &StoredLattice::origin), Member("step", &StoredLattice::step),
               Member("shape", &StoredLattice::shape),   Member("rotation", &StoredLattice::rotation),
               Member("plots", &StoredLattice::plots),   Member("has_origin", &StoredLattice::has_origin)};
template <>
inline constexpr auto kMembers<Along> =
    std::tuple{Member("shape", &Along::shape), Member("arcs", &Along::arcs),         Member("every", &Along::every),
               Member("side", &Along::side),   Member("distance", &Along::distance), Member("is_gap", &Along::is_gap),
               Member("rows", &Along::rows),   Member("row_step", &Along::row_step), Member("turn", &Along::turn)};
template <>
inline constexpr auto kMembers<StoredRequest> =
    std::tuple{Member("request", &StoredRequest::request),   Member("count", &StoredRequest::count),
               Member("density", &StoredRequest::density),   Member("density_field", &StoredRequest::density_field),
               Member("parents", &StoredRequest::parents),   Member("inherits_zone", &StoredRequest::inherits_zone),
               Member("radius", &StoredRequest::radius),     Member("is_total", &StoredRequest::is_total),
               Member("points", &StoredRequest::points),     Member("point_floors", &StoredRequest::point_floors),
               Member("lattice", &StoredRequest::lattice),   Member("jitter", &StoredRequest::jitter),
               Member("packed", &StoredRequest::packed),     Member("has_guests", &StoredRequest::has_guests),
               Member("guests", &StoredRequest::guests),     Member("extras", &StoredRequest::extras),
               Member("along", &StoredRequest::along),       Member("angle", &StoredRequest::angle),
               Member("fills", &StoredRequest::fills),       Member("outline", &StoredRequest::outline),
               Member("in_sight", &StoredRequest::in_sight), Member("has_each", &StoredRequest::has_each),
               Member("each", &StoredRequest::each)};
/// A layer's `request` is stored as a StoredRequest, whose members stand beside the layer's own.
template <>
inline constexpr auto kMembers<Layer> = std::tuple{HeldKeys<def::Layer>(),
                                                   Member("sources", &Layer::sources),
                                                   Member("count_ends", &Layer::count_ends),
                                                   Member("yaw_step", &Layer::yaw_step),

                                                   Member("species", &Layer::species),
                                                   Member("min_spacing", &Layer::min_spacing),
                                                   Member("max_lean", &Layer::max_lean),
                                                   Member("true_shapes", &Layer::true_shapes),
                                                   Member("floats", &Layer::floats),
                                                   Member("footing", &Layer::ground_constraints),
                                                   NotStored(&Layer::where),
                                                   NotStored(&Layer::request)};
template <>
inline constexpr auto kMembers<Scene> =
    std::tuple{HeldKeys<def::Scene>(),    Member("areas", &Scene::areas), NotStored(&Scene::seed),
               NotStored(&Scene::source), NotStored(&Scene::folder),      NotStored(&Scene::text),
               NotStored(&Scene::inputs), NotStored(&Scene::warnings),    NotStored(&Scene::load_seconds)};

/// Calls `visit(name, pointer)` for each stored member of `T`. Returns how many members, stored or not, `T` has listed.
template <typename T>
constexpr std::size_t for_each_member(auto visit);

template <typename T, typename Value>
constexpr std::size_t visit_entry(Member<T, Value> member, auto visit) {
  visit(member.name, member.pointer);
  return 1;
}

template <typename T, typename Value>
constexpr std::size_t visit_entry(NotStored<T, Value> /*member*/, auto /*visit*/) {
  return 1;
}

template <typename T, typename Base>
constexpr std::size_t visit_entry(Inherited<Base> /*base*/, auto visit) {
  for_each_member<Base>(visit);
  return 1;  // A base is one element of an aggregate.
}

template <typename T, typename Def>
constexpr std::size_t visit_entry(HeldKeys<Def> /*keys*/, auto visit) {
  std::size_t count = 0;
  const auto take = [&]<typename Owner, typename Value, bool kIsRead>(
                        [[maybe_unused]] std::string_view key,
                        [[maybe_unused]] keys::Holder<Owner, Value, kIsRead> holder) {
    if constexpr (std::is_same_v<Owner, T>)
      count += visit_entry<T>(Member(holder.stored_name.empty() ? key : holder.stored_name, holder.member), visit);
  };
  keys::for_each_key<Def>([&]([[maybe_unused]] const keys::Key& key, auto /*type*/, auto /*member*/, auto... holder) {
    (take(key.name, holder), ...);
  });
  return count;
}

template <typename T>
constexpr std::size_t for_each_member(auto visit) {
  return std::apply([&](auto... entry) { return (visit_entry<T>(entry, visit) + ...); }, kMembers<T>);
}

template <typename T>
constexpr bool kListsEachMember =
    for_each_member<T>([](std::string_view /*name*/, auto /*pointer*/) {}) == member_count<T>();

}  // namespace strew::stored
