// The table of scene keys. A row gives a key's name, help, type and limits, its member in the public definitions, and
// the member of the model that holds it. From the rows follow the keys that a map may have and the reading of plain
// values (read.hpp), the JSON schema (schema.cpp), what SceneBuilder makes of a struct (to_document.cpp), and the form
// in which an output folder stores a scene (src/stored/stored_members.hpp).
#pragma once

#include "src/keys/layer_keys.hpp"
#include "src/keys/thing_keys.hpp"

namespace strew::keys {

template <>
struct Table<def::Scene> {
  static constexpr std::string_view kName = "scene";
  static constexpr void rows(auto row) {
    using D = def::Scene;
    using M = model::Scene;
    row({"strew", "The format."}, Whole{kFormat, kFormat}, OnlyInFiles{});
    row({"seed", "With the scene, it fixes the result. Default 0."}, Whole{}, &D::seed);
    row({"units", "Of all lengths. Default m."}, Word<def::Units>{}, &D::units, held_in(&M::units));
    row({"crs", "The projected system that map files are brought to, such as EPSG:25832."}, Text{}, &D::crs,
        held_in(&M::crs));
    row({"origin", "[x, y, z] that exports are stored about. Default: 0, or a round point amid zones far from 0."},
        kPoint3, &D::origin, held_in(&M::origin));
    row({"include", "Files whose entries come before this one's."}, OneOrMore<String>{}, &D::include);
    row({"level_gap", "Objects whose grounds differ by more than this may be on different levels."}, kDistance,
        &D::level_gap, held_in(&M::level_gap));
    row({"gap", "The least distance between any two objects that collide. Default 0."}, kDistance, &D::gap,
        held_in(&M::gap));
    row({"retries", "A scene that fails a required layer is drawn again up to so often."}, Whole{0, model::kMaxRetries},
        &D::retries, held_in(&M::retries));
    row({"surfaces", "The ground, by name. Default: the plane z = 0."}, Named<Map<def::Surface>>{}, &D::surfaces,
        held_in(&M::surfaces));
    row({"obstacles", "What stands in the way, by name."}, Named<Map<def::Obstacle>>{}, &D::obstacles,
        held_in(&M::obstacles));
    row({"zones", "Regions, by name."}, Named<Region>{}, &D::zones, held_in(&M::zones));
    row({"fields", "Numbers that vary over the ground, by name."}, Named<Field>{}, &D::fields, held_in(&M::fields));
    row({"assets", "What is placed, by name."}, Named<Map<def::Asset>>{{true}}, &D::assets, held_in(&M::assets));
    row({"layers", "Placed in order. Earlier layers stand in the way of later ones."}, List<Map<def::Layer>>{},
        &D::layers, held_in(&M::layers));
  }
};

/// Calls `visit(key, type, member, holder...)` for each key of `Def`.
template <typename Def>
constexpr void for_each_key(auto visit) {
  Table<Def>::rows([&](const Key& key, auto... rest) { visit(key, rest...); });
}

}  // namespace strew::keys
