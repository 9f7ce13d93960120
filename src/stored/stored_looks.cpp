// The file has a line with the digest of the index, a line with the index as JSON, and then the copies.
#include "src/stored/stored_looks.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "host/base/digest.hpp"
#include "src/files/nesting.hpp"
#include "src/files/words.hpp"
#include "src/stored/stored_run.hpp"

namespace strew::output {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LookIndex::File, name, digest, has_geometry, size, start, relative, absolute)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LookIndex::Mesh, file, named, metres_per_unit, frame)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LookIndex, files, assets, surfaces, models)

namespace {

namespace fs = std::filesystem;

/// Copying this much takes a few milliseconds.
constexpr std::uint64_t kMaxCopiedBytes = 16 << 20;

constexpr std::uint64_t kMaxTextureFileBytes = 256 << 20;

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, files::lower_case(path.extension().string())) > 0;
}

bool is_packed_image(const fs::path& path) { return has_extension(path, {".png", ".jpg", ".jpeg", ".webp"}); }

/// An edit of a compressed image shows in its length or its ends, so a run need not read a large one.
std::string digest_of_file(const fs::path& path) {
  constexpr std::uint64_t kEnd = 64 << 10;
  const files::InputFile file(path);
  if (is_packed_image(path) && file.size() > 2 * kEnd)
    return digest_of(std::to_string(file.size()) + file.text(0, kEnd) + file.text(file.size() - kEnd, kEnd));
  StreamDigest digest;
  file.for_each_part(0, [&](std::string_view bytes) { digest.add(bytes); });
  return digest.finish();
}

class LookPacker {
 public:
  LookPacker(const model::Scene& scene, const fs::path& destination)
      : folder_((fs::path(scene.folder) / ".").lexically_normal()),
        destination_(fs::weakly_canonical(fs::absolute(destination))) {
    for (const model::Input& input : scene.inputs) placed_[input.path] = input.digest;
  }

  LookIndex index;

  /// `may_copy` keeps what a mesh file only claims to be a texture out of the folder.
  std::size_t add_file(const fs::path& path, bool may_copy) {
    const std::string name = path.lexically_normal().lexically_proximate(folder_).string();
    const auto [entry, is_new] = numbers_.try_emplace(name, index.files.size());
    if (!is_new) return entry->second;
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    const bool has_geometry = placed_.contains(name) && !is_packed_image(path);
    index.files.push_back({name, has_geometry ? placed_[name] : "", has_geometry, error ? 0 : size});
    sources_.push_back({path, may_copy && !error});
    return entry->second;
  }

  LookIndex::Mesh add_mesh(const model::MeshSource& source) {
    LookIndex::Mesh mesh{.metres_per_unit = source.metres_per_unit};
    std::ranges::transform(source.frame, mesh.frame.begin(),
                           [](model::Point3 at) { return std::array{at.x, at.y, at.z}; });
    if (!source.has_looks) return mesh;
    mesh.file = static_cast<std::int64_t>(add_file(source.path, true));
    for (const model::NamedFile& named : source.named) {
      const bool may_copy =
          !named.is_image || is_packed_image(named.path) || has_extension(named.path, {".tga", ".bmp", ".ktx2"});
      if (!named.path.empty()) mesh.named[digest_of(named.name)] = add_file(named.path, may_copy);
    }
    return mesh;
  }

  /// The smallest files are copied, as many as fit.
  void write(const fs::path& path) {
    std::vector<std::size_t> order(sources_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return index.files[i].size; });
    std::string copies;
    for (const std::size_t i : order) {
      LookIndex::File& file = index.files[i];
      if (!sources_[i].may_copy || copies.size() + file.size > kMaxCopiedBytes || !copy(sources_[i].path, file, copies))
        refer_to(sources_[i].path, file);
    }
    const std::string text = nlohmann::json(index).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    files::OutputFile output(path);
    output.append(digest_of(text) + "\n" + text + "\n");
    output.append(copies);
    output.close();
  }

 private:
  struct SourceFile {
    fs::path path;
    bool may_copy = false;
  };

  /// A file may have gone or changed since the scene was read. That is for an export to tell, and no fault of the run.
  static bool copy(const fs::path& path, LookIndex::File& file, std::string& copies) {
    try {
      const std::string bytes = files::InputFile(path).text(0, file.size);
      if (file.has_geometry && digest_of(bytes) != file.digest) return false;
      file.digest = digest_of(bytes);
      file.start = copies.size();
      copies += bytes;
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  void refer_to(const fs::path& path, LookIndex::File& file) const {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
    file.absolute = real.string();
    file.relative = real.lexically_relative(destination_).string();
    if (file.has_geometry || is_usd_file(file.name)) return;
    try {
      file.digest = digest_of_file(path);
    } catch (const InputError&) {
      file.digest.clear();
    }
  }

  fs::path folder_;
  fs::path destination_;
  std::map<std::string, std::string> placed_;  // The digests of the scene's inputs, by name.
  std::map<std::string, std::size_t> numbers_;
  std::vector<SourceFile> sources_;  // Beside `index.files`.
};

bool is_sound(const LookIndex& index) {
  const auto is_file = [&](std::size_t file) { return file < index.files.size(); };
  const auto is_mesh = [&](const auto& entry) {
    return entry.second.file < std::ssize(index.files) &&
           std::ranges::all_of(entry.second.named, [&](const auto& named) { return is_file(named.second); });
  };
  return std::ranges::all_of(index.assets, is_mesh) && std::ranges::all_of(index.surfaces, is_mesh) &&
         std::ranges::all_of(index.models, [&](const auto& model) { return is_file(model.second); });
}

}  // namespace

bool is_usd_file(const std::string& model) { return has_extension(model, {".usd", ".usda", ".usdc", ".usdz"}); }

void write_stored_looks(const model::Scene& scene, const Summary& summary, const fs::path& folder,
                        const fs::path& destination) {
  LookPacker packer(scene, destination);
  LookIndex& index = packer.index;
  const std::vector<bool> unused = unused_assets(scene, summary);
  for (std::size_t i = 0; i < scene.assets.size(); ++i) {
    const model::Asset& asset = scene.assets[i];
    if (!unused[i] && !asset.source.path.empty()) index.assets[i] = packer.add_mesh(asset.source);
    if (!unused[i] && is_usd_file(asset.model))
      index.models[i] = packer.add_file(fs::path(scene.folder) / asset.model, false);
  }
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    if (!scene.surfaces[i].source.path.empty()) index.surfaces[i] = packer.add_mesh(scene.surfaces[i].source);
  }
  if (!index.assets.empty() || !index.surfaces.empty() || !index.models.empty()) packer.write(folder / kLooksFile);
}

StoredLooks::StoredLooks(const fs::path& folder, const fs::path& destination)
    : destination_(fs::weakly_canonical(fs::absolute(destination))) {
  constexpr std::uint64_t kDigestLine = 33;
  if (!fs::is_regular_file(folder / kLooksFile))
    throw std::runtime_error("is missing, as in a folder of an earlier release");
  input_ = std::make_unique<files::InputFile>(folder / kLooksFile);
  std::string text;
  for (std::uint64_t size = 1 << 16; text.find('\n') == std::string::npos && size / 4 < input_->size() + (1 << 16);
       size *= 4)
    text = input_->text(std::min(kDigestLine, input_->size()), size);
  text = text.substr(0, text.find('\n'));
  first_copy_ = kDigestLine + text.size() + 1;
  try {
    files::check_nesting(text, "");
    if (input_->text(0, kDigestLine - 1) != digest_of(text)) throw std::runtime_error("");
    nlohmann::json::parse(text).get_to(index_);
    if (!is_sound(index_)) throw std::runtime_error("");
  } catch (const std::exception&) {
    throw std::runtime_error("is damaged");
  }
}

fs::path StoredLooks::locate(std::size_t file) const {
  const LookIndex::File& entry = index_.files[file];
  std::vector<fs::path> places{(destination_ / entry.relative).lexically_normal(), entry.absolute};
  std::erase_if(places, [](const fs::path& place) {
    std::error_code ignored;
    return !fs::is_regular_file(place, ignored);
  });
  if (places.empty()) return {};
  const bool differ = places.front() != places.back() && !entry.digest.empty();
  return differ && digest_of_file(places.back()) == entry.digest ? places.back() : places.front();
}

bool StoredLooks::has_changed(std::size_t file) const {
  const fs::path path = index_.files[file].absolute.empty() ? fs::path() : locate(file);
  return !path.empty() && digest_of_file(path) != index_.files[file].digest;
}

std::string StoredLooks::bytes_of(std::size_t file) const {
  const LookIndex::File& entry = index_.files[file];
  if (entry.absolute.empty()) {
    std::string bytes = input_->text(std::min(first_copy_ + entry.start, input_->size()), entry.size);
    if (digest_of(bytes) != entry.digest) throw std::runtime_error(fmt::format("has a damaged copy in {}", kLooksFile));
    return bytes;
  }
  const fs::path path = locate(file);
  if (path.empty()) throw std::runtime_error("is no longer at " + entry.absolute);
  const files::InputFile input(path);
  if (!entry.has_geometry && input.size() > kMaxTextureFileBytes)
    throw std::runtime_error("is " + files::over_the_limit(kMaxTextureFileBytes));
  return input.text(0, input.size());
}

}  // namespace strew::output
