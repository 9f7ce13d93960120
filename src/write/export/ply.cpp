// Binary PLY: a vertex for each row, with the rest of the row as its properties.
#include <limits>

#include "host/model/footprint.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::string_view kFloats = "x,y,z,qx,qy,qz,qw,scale,yaw,relaxed,clearance";
constexpr std::string_view kIntegers = "layer,asset,surface,tags,id_low,id_mid,id_top";
constexpr std::string_view kSceneIntegers = "scene_low,scene_mid,scene_top";
constexpr std::string_view kKnownToReaders = "id,nx,ny,nz,red,green,blue,alpha,s,t,u,v";

/// Splits a number into three, since PLY has no 64-bit integers, and Blender reads every property as a float, which
/// holds 24 bits. Blender also drops a property that is called `id`.
std::array<std::int32_t, 3> in_three(std::uint64_t number) {
  const auto part = [&](int shift) { return static_cast<std::int32_t>((number >> shift) & 0xFFFFFF); };
  return {part(0), part(24), part(48)};
}

/// Replaces "end_header" in a text, since some readers find the header's end by searching for that word.
std::string with_end_header_as(std::string_view other, std::string text) {
  constexpr std::string_view kWord = "end_header";
  for (std::size_t at = 0; (at = text.find(kWord, at)) != std::string::npos;) text.replace(at, kWord.size(), other);
  return text;
}

/// A JSON string in ASCII, which is all that a header may hold.
std::string comment_text(std::string_view text) {
  return with_end_header_as("end\\u005fheader", ascii_json_string(text));
}

void write_comments(TextFile& file, const model::Scene& scene, model::Point3 origin) {
  file.print("comment origin {} {} {}\ncomment units {}\n", origin.x, origin.y, origin.z, comment_text(scene.units));
  if (!scene.crs.empty()) file.print("comment crs {}\n", comment_text(true_crs(scene)));
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    file.print("comment layer {} {}\n", i, comment_text(scene.layers[i].name));
  for (std::size_t i = 0; i < scene.assets.size(); ++i) {
    const model::Asset& asset = scene.assets[i];
    file.print("comment asset {} {}\n", i, comment_text(asset.name));
    if (!asset.model.empty()) file.print("comment model {} {}\n", i, comment_text(asset.model));
    if (!asset.class_name.empty()) file.print("comment class {} {}\n", i, comment_text(asset.class_name));
  }
  std::size_t index = 0;
  for (const model::SurfaceRecord& surface : model::records_of(scene.surfaces))
    file.print("comment surface {} {}\n", index++, comment_text(surface.name));
}

/// Returns the indices of the further columns that became properties: PLY has no text.
std::vector<std::size_t> write_properties(TextFile& file, const FurtherColumns& further, bool has_scenes) {
  const auto add = [&](std::string_view type, std::string_view names) {
    for (const std::string_view name : files::split(names, ',')) file.print("property {} {}\n", type, name);
  };
  add("float", kFloats);
  add("int", kIntegers);
  if (has_scenes) add("int", kSceneIntegers);
  std::vector<std::string> names = identifiers(files::names_of(further.columns()));
  for (std::string& name : names) name = with_end_header_as("end_Header", name);
  names = identifiers(names, {"id_low", "id_mid", "id_top", "scene_low", "scene_mid", "scene_top"});
  std::vector<std::size_t> numeric;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (further.columns()[column].type == Type::kText) continue;
    numeric.push_back(column);
    add(further.is_float32(column) ? "float" : "double", names[column]);
  }
  return numeric;
}

}  // namespace

void write_ply(const Source& source, const std::filesystem::path& path) {
  check_fits(source.rows->size(), std::numeric_limits<std::int32_t>::max(), "a PLY file");
  const model::Scene& scene = *source.scene;
  const model::Point3 origin = source.origin;
  const std::string taken = fmt::format("{},{},{},{}", kFloats, kIntegers, kSceneIntegers, kKnownToReaders);
  const FurtherColumns further(source, taken, OtherTypes::kRefused);
  TextFile file(path);
  file.append("ply\nformat binary_little_endian 1.0\n");
  write_comments(file, scene, origin);
  file.print("element vertex {}\n", source.rows->size());
  const std::vector<std::size_t> numeric = write_properties(file, further, source.rows->has_scenes());
  file.append("end_header\n");
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    file.print_each(chunk.rows.size(), "", [&](Text& text, std::size_t i) {
      const Row& row = chunk.rows[i];
      const auto yaw = static_cast<float>(model::yaw_of(model::attitude_of(scene, row)));
      print_bytes(text, as_floats(offset_of(row, origin)));
      print_bytes(text,
                  std::array<float, 8>{row.qx, row.qy, row.qz, row.qw, row.scale, yaw, row.relaxed, row.clearance});
      print_bytes(text, std::array<std::int32_t, 4>{row.layer, row.asset, row.surface, row.tags});
      print_bytes(text, in_three(row.id));
      if (!chunk.scenes.empty()) print_bytes(text, in_three(chunk.scenes[i]));
      for (const std::size_t column : numeric) {
        const double number = further.number(column, chunk, i);
        further.is_float32(column) ? print_bytes(text, static_cast<float>(number)) : print_bytes(text, number);
      }
    });
  });
  file.close();
}

}  // namespace strew::exports
