#include "src/read/meshes/mesh_reader.hpp"

#include <fmt/format.h>

#include "host/model/degrees.hpp"
#include "kernels/geometry/position.hpp"
#include "src/files/file_io.hpp"
#include "src/files/words.hpp"
#include "src/geometry/mesh_edges.hpp"
#include "src/keys/values.hpp"

namespace strew::scene {
namespace {

/// Merging more triangles than this takes longer than it saves.
constexpr std::size_t kMaxMergedParts = 50000;

constexpr std::uint64_t kMaxMeshBytes = std::uint64_t{4} << 30;

/// How to get a mesh out of a file that describes a whole scene or robot. Empty for any other file.
std::string_view way_to_convert(std::string_view extension) {
  if (extension == ".usd" || extension == ".usda" || extension == ".usdc" || extension == ".usdz")
    return "is USD, which strew does not read; import it in Blender and export a .glb, then name that as `mesh` and "
           "the USD file as `model`";
  if (extension == ".urdf" || extension == ".xacro")
    return "is URDF, which strew does not read; name the file in its <mesh filename=...> as `mesh`, or join its links "
           "with `yourdfpy.URDF.load(path).scene.export('out.glb')` and give that `up: z`";
  return {};
}

assimp::MeshData read_mesh_file(const std::filesystem::path& path, const std::string& name, const Location& where,
                                const Reading& reading) {
  const std::string extension = files::lower_case(path.extension().string());
  if (const std::string_view way = way_to_convert(extension); !way.empty())
    throw InputError(where, fmt::format("{} {}", name, way));
  const files::InputFile input(path, where);
  if (input.size() > kMaxMeshBytes) throw InputError(where, name + " is " + files::over_the_limit(kMaxMeshBytes));
  std::string bytes = input.text(0, input.size());
  const auto read = assimp::reader().read;
  assimp::MeshData data = ask_about(
      where, name, [&] { return read(std::filesystem::absolute(path).string(), extension, std::move(bytes)); });
  reading.note_inputs(data.files, where);
  for (const model::NamedFile& named : data.named) {  // Materials and textures are no inputs, but exports carry them.
    if (reading.on_path)
      reading.on_path(named.path.empty() ? path.parent_path() / named.name : std::filesystem::path(named.path));
  }
  return data;
}

assimp::MeshData copy_given_mesh(const Value& name, const Reading& reading) {
  const assimp::MeshData& data = given_as(name, reading.given->meshes, "a mesh");
  StreamDigest digest;
  digest.add(bytes_of(data.mesh.vertices));
  digest.add(bytes_of(data.mesh.faces));
  for (const model::Part& part : data.parts) digest.add(part.group + '\0' + part.material + '\0');
  reading.provenance->note_digest(name.path(), digest.finish());
  return data;
}

/// For `model::MeshSource::metres_per_unit`. Only glTF has y up and states no unit, and its unit is the metre.
double true_unit(const assimp::MeshData& data, bool has_unit_scale, const Reading& reading) {
  if (data.metres_per_unit > 0) return data.metres_per_unit;
  return data.y_up ? 1 : has_unit_scale ? 0 : 1 / reading.metres(1);
}

}  // namespace

MeshFile read_mesh(const Value& map, const Reading& reading, const std::filesystem::path& match) {
  const Value file = map.one_of({"mesh"}).value_or(map);
  const std::optional<def::UpAxis> up = keys::read_if_given(map, "up", keys::Word<def::UpAxis>{});
  const std::optional<double> unit_scale = keys::read_if_given(map, "unit_scale", keys::kSize);
  const std::optional<Value> shift = map.find("offset");
  const model::Point3 offset = shift ? keys::read_point3(*shift) : model::Point3{};

  const model::Point way = model::direction_at(keys::read_if_given(map, "yaw", keys::kDegrees).value_or(0));
  const std::filesystem::path path = match.empty() ? file.path() : match;
  const std::string name = match.empty() ? file.text() : reading.provenance->name_of(match);
  const bool is_given = reading.given->meshes.is_named_by(file.text());
  if (!is_given && match.empty()) existing_path(file);
  assimp::MeshData data = is_given ? copy_given_mesh(file, reading) : read_mesh_file(path, name, file.where(), reading);
  const bool y_up = up ? *up == def::UpAxis::kY : data.y_up;
  const double scale = unit_scale.value_or(data.metres_per_unit > 0 ? reading.metres(data.metres_per_unit) : 1);
  const auto turned = [&](model::Point3 at) {
    if (y_up) at = {at.x, -at.z, at.y};
    return model::Point3{way.x * at.x - way.y * at.y, way.y * at.x + way.x * at.y, at.z} * scale;
  };
  for (model::Point3& vertex : data.mesh.vertices) {
    vertex = turned(vertex) + offset;
    if (!(std::abs(vertex.x) + std::abs(vertex.y) + std::abs(vertex.z) <= rules::kLargestCoordinate))
      throw InputError(file.where(), name + " has a vertex that is not finite, or is beyond the world");
  }
  if (data.coarseness * scale > reading.metres(0.002)) {
    reading.provenance->warn(
        file.where(),
        fmt::format("{} lies so far from its origin that its vertices are only good to {:.1g} {}; save it "
                    "near 0 and give it an `offset`",
                    name, data.coarseness * scale, reading.scene->units));
  }
  weld(data.mesh);
  if (data.mesh.faces.empty()) throw InputError(file.where(), name + " has no face with any area");
  model::MeshSource source{is_given ? "" : data.files.front(),
                           data.has_looks,
                           std::move(data.named),
                           true_unit(data, unit_scale.has_value(), reading),
                           {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}), offset}};
  return {std::move(data.mesh), std::move(data.parts), reading.provenance->name_of(path), y_up, scale,
          std::move(source)};
}

void cast_shadow(const model::Mesh& mesh, const PolygonTools& tools, model::Obstacle& obstacle) {
  const auto [low, high] = std::ranges::minmax(mesh.vertices, {}, &model::Point3::z);
  obstacle.z = {low.z, high.z};
  model::Region& region = obstacle.region;
  for (const model::Face& face : mesh.faces) {
    model::Ring ring(3);
    std::ranges::transform(face.corners, ring.begin(),
                           [&](std::uint32_t corner) { return mesh.vertices[corner].plan(); });
    std::ranges::sort(ring);
    const double across = std::abs(ring[2].x - ring[0].x) + std::abs(ring[2].y - ring[0].y);
    if (std::abs(model::signed_area(ring)) > across * 1e-6) {
      region.polygons.push_back({ring});
    } else {
      region.capsules.insert(region.capsules.end(), {{ring[0], ring[1]}, {ring[1], ring[2]}});
    }
  }
  const auto ends = [](const model::Capsule& line) { return std::pair(line.from, line.to); };
  std::ranges::sort(region.capsules, {}, ends);
  region.capsules.erase(std::ranges::unique(region.capsules).begin(), region.capsules.end());
  if (region.polygons.size() <= kMaxMergedParts) region.polygons = tools.merge(region.polygons);
}

}  // namespace strew::scene
