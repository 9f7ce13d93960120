#include "src/write/export/looks/shapes.hpp"

#include <fmt/format.h>

#include "host/base/digest.hpp"
#include "host/model/solids.hpp"
#include "src/files/words.hpp"
#include "src/modules/assimp/reader.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

/// A vertex with its looks takes 88 bytes, and there are up to three for each triangle until they are welded.
constexpr std::size_t kMaxTrianglesWithLooks = 10'000'000;

void move_into_frame(Submesh& submesh, const std::array<model::Point3, 4>& frame) {
  const auto& [x, y, z, origin] = frame;
  for (Vertex& vertex : submesh.vertices) {
    const model::Point3 at = vertex.position;
    vertex.position = x * at.x + y * at.y + z * at.z + origin;
    assimp::turn_directions(vertex, x, y, z);
  }
}

}  // namespace

Shapes& Shapes::of(const Source& source) {
  std::shared_ptr<Shapes>& shapes = source.workspace->shapes;
  if (!shapes) shapes = std::make_shared<Shapes>(source);
  return *shapes;
}

Shapes::Shapes(const Source& source)
    : scene_(source.scene),
      folder_(source.folder),
      destination_(source.destination),
      warnings_(&source.workspace->warnings),
      models_(models_of(*scene_)) {}

void Shapes::warn(const std::string& text) {
  if (std::ranges::count(*warnings_, text) == 0) warnings_->push_back(text);
}

const output::StoredLooks* Shapes::stored() {
  try {
    if (!std::exchange(has_opened_, true)) stored_ = std::make_unique<output::StoredLooks>(folder_, destination_);
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the folder's {} {}; run the scene again", output::kLooksFile, error.what()));
  }
  return stored_.get();
}

const output::LookIndex::Mesh* Shapes::entry_for(const std::string& file, bool is_asset, std::size_t index) {
  if (file.empty() || file.ends_with('>')) return nullptr;  // A mesh from memory is named so, and has only triangles.
  static const output::LookIndex kNone;
  const output::LookIndex& all = stored() != nullptr ? stored()->index() : kNone;
  const auto& entries = is_asset ? all.assets : all.surfaces;
  const auto found = entries.find(index);
  if (found == entries.end()) {
    warn(fmt::format("{} is exported without any materials that it has, since the folder has not kept them", file));
    return nullptr;
  }
  if (found->second.file < 0) return nullptr;
  if ((is_asset ? scene_->assets[index].shape : scene_->surfaces[index].mesh).faces.size() <= kMaxTrianglesWithLooks)
    return &found->second;
  warn(fmt::format("{} is exported without its materials, since it has over {} triangles", file,
                   files::with_commas(kMaxTrianglesWithLooks)));
  return nullptr;
}

const Shape& Shapes::of_asset(std::size_t asset_number) {
  if (const auto known = assets_.find(asset_number); known != assets_.end()) return known->second;
  const Model& plain = models_[asset_number];
  std::optional<Shape> shape;
  if (const auto* entry =
          asset_number > 0 ? entry_for(scene_->assets[asset_number - 1].mesh, true, asset_number - 1) : nullptr) {
    const auto rows = model::frame_of(scene_->assets[asset_number - 1]);
    Frame frame;
    for (std::size_t i = 0; i < frame.size(); ++i) frame.at(i) = {rows[0].at(i), rows[1].at(i), rows[2].at(i)};
    shape = read(*entry, frame, plain.identifier, plain.colour);
  }
  return assets_[asset_number] =
             shape ? std::move(*shape) : plain_shape(plain.identifier, plain.vertices, plain.triangles, plain.colour);
}

Shape Shapes::of_mesh_surface(std::size_t surface, const Floats3& srgb) {
  const model::Surface& given = scene_->surfaces[surface];
  if (const auto* entry = given.kind == model::SurfaceKind::kMesh ? entry_for(given.file, false, surface) : nullptr) {
    Frame frame;
    std::ranges::transform(entry->frame, frame.begin(),
                           [](const auto& at) { return model::Point3{at[0], at[1], at[2]}; });
    if (std::optional<Shape> shape = read(*entry, frame, given.name, srgb)) return std::move(*shape);
  }
  std::vector<Triangle> triangles;
  for (const model::Face& face : given.mesh.faces) {
    if ((face.flags & model::Face::kBridge) == 0) triangles.push_back(face.corners);
  }
  return plain_shape(given.name, given.mesh.vertices, std::move(triangles), srgb);
}

assimp::LookRequest Shapes::request_for(const output::LookIndex::Mesh& mesh, const Floats3& srgb) {
  const std::vector<output::LookIndex::File>& files = stored_->index().files;
  const auto main = static_cast<std::size_t>(mesh.file);
  if (stored_->has_changed(main)) throw std::runtime_error("has changed since the run");
  assimp::LookRequest request{std::filesystem::path(files[main].name).filename().string(), stored_->bytes_of(main)};
  for (const auto& [key, file] : mesh.named) {
    request.named_bytes += files[file].size;
    try {
      if (files[file].has_geometry) stored_->bytes_of(file);
      if (!stored_->has_changed(file)) continue;
      if (files[file].has_geometry) throw std::runtime_error("has changed since the run");
      warn(files[file].name + " has changed since the run, and is exported as it is now");
    } catch (const std::runtime_error& error) {
      if (files[file].has_geometry)
        throw std::runtime_error(fmt::format("needs {}, which {}", files[file].name, error.what()));
    }
  }
  request.fetch = [this, &mesh](const std::string& name) {
    const auto found = mesh.named.find(digest_of(name));
    if (found == mesh.named.end()) throw std::runtime_error("was missing or unreadable when the scene was run");
    return stored_->bytes_of(found->second);
  };
  request.stand_in = linear_colour(srgb);
  return request;
}

std::shared_ptr<const TextureFile> Shapes::share(assimp::Image image) {
  const std::string digest = digest_of(image.bytes);
  std::shared_ptr<const TextureFile>& file = textures_[digest];
  if (file) return file;
  const std::string stem = std::filesystem::path(image.name.substr(image.name.find_last_of("/\\") + 1)).stem().string();
  std::string name =
      fmt::format("{}.{}.{}", identifiers({stem})[0], digest.substr(0, 12), image.type == "jpeg" ? "jpg" : image.type);
  return file = std::make_shared<const TextureFile>(
             TextureFile{std::move(name), std::move(image.type), std::move(image.bytes)});
}

std::optional<Shape> Shapes::read(const output::LookIndex::Mesh& mesh, const Frame& frame, const std::string& name,
                                  const Floats3& srgb) {
  const std::string& file = stored_->index().files[static_cast<std::size_t>(mesh.file)].name;
  try {
    assimp::Looks looks = assimp::reader().read_looks(request_for(mesh, srgb));
    for (const std::string& warning : looks.warnings) warn(fmt::format("{} {}", file, warning));
    std::vector<std::shared_ptr<const TextureFile>> images;
    images.reserve(looks.images.size());
    for (assimp::Image& image : looks.images) images.push_back(share(std::move(image)));
    Shape shape{std::move(looks.submeshes), {}};
    for (std::string& json : looks.materials) shape.materials.push_back(material_from(std::move(json), images));
    for (Submesh& submesh : shape.submeshes) {
      move_into_frame(submesh, frame);
      if (submesh.style.material >= 0) continue;
      submesh.style.material = static_cast<std::int32_t>(shape.materials.size());
      shape.materials.push_back(plain_material(name, submesh.style.has_colours ? Floats3{1, 1, 1} : srgb));
    }
    return shape;
  } catch (const std::runtime_error& error) {
    warn(fmt::format("{} is exported as it was placed, without its materials, since it {}", file, error.what()));
    return std::nullopt;
  }
}

std::optional<std::string> add_texture_file(const Source& source, const Texture& texture) {
  const TextureFile& file = *texture.file;
  if (file.type != "ktx2") return add_side_file(source, file.name, file.bytes);
  Shapes::of(source).warn(
      fmt::format("the texture {} is left out, since only glTF holds KTX2; save it as PNG", file.name));
  return std::nullopt;
}

}  // namespace strew::exports
