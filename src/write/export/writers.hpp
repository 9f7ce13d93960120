// One function for each exported file. docs/exports.md gives their conventions.
#pragma once

#include "src/write/export/formats.hpp"

namespace strew::exports {

void write_csv(const Source& source, const std::filesystem::path& path);
void write_usda(const Source& source, const std::filesystem::path& path);
void write_glb(const Source& source, const std::filesystem::path& path);
void write_glb_nodes(const Source& source, const std::filesystem::path& path);
void write_ply(const Source& source, const std::filesystem::path& path);
void write_gpkg(const Source& source, const std::filesystem::path& path);
void write_geojson(const Source& source, const std::filesystem::path& path);
void write_jsonl(const Source& source, const std::filesystem::path& path);
void write_svg(const Source& source, const std::filesystem::path& path);
void write_menge_scene(const Source& source, const std::filesystem::path& path);
void write_menge_behavior(const Source& source, const std::filesystem::path& path);
void write_menge_nav_mesh(const Source& source, const std::filesystem::path& path);
void write_walkable(const Source& source, const std::filesystem::path& path);
void write_unreal(const Source& source, const std::filesystem::path& path);
void write_godot(const Source& source, const std::filesystem::path& path);
void write_mjcf(const Source& source, const std::filesystem::path& path);

constexpr unsigned kScenery = Format::kTiles | Format::kOrigin | Format::kGround;

inline constexpr std::array kFormats{
    Format{"csv", "placements.csv", write_csv, Format::kTiles},
    Format{"usda", "placements.usda", write_usda, kScenery},
    Format{"glb", "placements.glb", write_glb, kScenery},
    Format{"glb-nodes", "placements.nodes.glb", write_glb_nodes, kScenery},
    Format{"ply", "placements.ply", write_ply, Format::kTiles | Format::kOrigin},
    Format{"gpkg", "placements.gpkg", write_gpkg, Format::kTiles},
    Format{"geojson", "placements.geojson", write_geojson, Format::kTiles},
    Format{"jsonl", "placements.jsonl", write_jsonl, Format::kTiles},
    Format{"svg", "placements.svg", write_svg, Format::kTiles | Format::kAlwaysGround},
    Format{"menge", "placements.xml", write_menge_scene, Format::kOrigin | Format::kAlwaysGround},
    Format{"menge", "placements.behavior.xml", write_menge_behavior, Format::kOrigin | Format::kAlwaysGround},
    Format{"menge", "placements.nav", write_menge_nav_mesh, Format::kOrigin | Format::kAlwaysGround},
    Format{"walkable", "placements.walkable.wkt", write_walkable, Format::kAlwaysGround},
    Format{"unreal", "placements.unreal.csv", write_unreal, Format::kTiles | Format::kStatedOrigin},
    Format{"godot", "placements.tscn", write_godot, kScenery},
    Format{"mjcf", "placements.mjcf.xml", write_mjcf, Format::kTiles | Format::kAlwaysGround}};

}  // namespace strew::exports
