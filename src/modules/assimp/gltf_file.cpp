#include "src/modules/assimp/gltf_file.hpp"

#include <meshoptimizer.h>
#include <yaml-cpp/binary.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "src/files/nesting.hpp"
#include "src/modules/assimp/limits.hpp"
#include "src/modules/assimp/named_files.hpp"

namespace strew::assimp {
namespace {

/// Values that no buffer holds are zeros, but for a few, and take no room in the file.
constexpr double kMaxUnstoredValues = 1e7;

/// meshoptimizer never reaches this ratio.
constexpr std::size_t kMaxCompression = 1024;

constexpr std::array kMeshopt{"EXT_meshopt_compression", "KHR_meshopt_compression"};

/// The starts of the names of extensions that are read, or that change no shape.
constexpr std::array kKnownExtensions{"KHR_mesh_quantization",
                                      kDraco,
                                      kMeshopt[0],
                                      kMeshopt[1],
                                      "EXT_mesh_gpu_instancing",
                                      "KHR_node_visibility",
                                      "KHR_materials_",
                                      "KHR_texture_",
                                      "EXT_texture_",
                                      "MSFT_texture_",
                                      "KHR_lights_",
                                      "EXT_lights_",
                                      "KHR_techniques_webgl",
                                      "KHR_animation_pointer",
                                      "KHR_xmp"};

template <typename T>
T stored_at(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

struct ComponentType {
  std::size_t size;
  double largest;
  double (*read)(std::string_view, std::size_t);

  template <typename T>
  static ComponentType of() {
    return {
        sizeof(T), std::integral<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1,
        [](std::string_view bytes, std::size_t offset) { return static_cast<double>(stored_at<T>(bytes, offset)); }};
  }

  static ComponentType named(const Json& code) {
    static const std::map<std::size_t, ComponentType> types{{5120, of<std::int8_t>()},  {5121, of<std::uint8_t>()},
                                                            {5122, of<std::int16_t>()}, {5123, of<std::uint16_t>()},
                                                            {5124, of<std::int32_t>()}, {5125, of<std::uint32_t>()},
                                                            {5126, of<float>()}};
    const auto found = types.find(whole(code));
    if (found == types.end()) throw std::runtime_error("has the unknown componentType " + code.dump());
    return found->second;
  }
};

std::size_t whole_or_zero(const Json& object, const char* key) { return object.contains(key) ? whole(object[key]) : 0; }

[[noreturn]] void fail_as_cut(const std::string& what) { throw std::runtime_error("is truncated or damaged: " + what); }

}  // namespace

const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

void normalise(const Json& accessor, std::vector<double>& values) {
  const double largest = ComponentType::named(accessor.at("componentType")).largest;
  if (!accessor.value("normalized", false) || largest == 1) return;
  for (double& value : values) value = std::max(value / largest, -1.0);
}

GltfFile::GltfFile(std::string_view bytes, MeshData& data, const LookRequest* request)
    : data_(&data), request_(request) {
  const std::string_view text = bytes.starts_with("glTF") ? split_chunks(bytes) : bytes;
  if (is_version_1_) return;
  files::check_nesting(text, "");
  root_ = Json::parse(text.substr(0, text.find('\0')));  // Some programs pad it with zeros.
  const Json& version = member_of(member_of(root_, "asset"), "version");
  is_version_1_ = member_of(root_, "meshes").is_object();
  if (version.is_string() && version > "3") throw std::runtime_error("is of glTF " + version.dump() + ", not 2");
  if (!is_version_1_) check_extensions();
}

/// Returns the JSON. A chunk's length should be a multiple of 4, but some programs leave out the padding, or do not
/// count it.
std::string_view GltfFile::split_chunks(std::string_view bytes) {
  constexpr std::size_t kHeader = 12;
  const auto chunk_at = [&](std::size_t at) {
    if (at + 8 > bytes.size() || stored_at<std::uint32_t>(bytes, at) > bytes.size() - at - 8)
      fail_as_cut("a chunk runs past the end of the file");
    return bytes.substr(at + 8, stored_at<std::uint32_t>(bytes, at));
  };
  const std::string_view text = chunk_at(kHeader);
  is_version_1_ = stored_at<std::uint32_t>(bytes, 4) == 1;
  const std::size_t end = kHeader + 8 + text.size();
  const std::size_t padding = bytes.substr(std::min(end + 4, bytes.size()), 7).find(std::string_view("BIN\0", 4));
  if (padding != std::string_view::npos && !is_version_1_) binary_chunk_ = chunk_at(end + padding);
  return text;
}

void GltfFile::check_extensions() const {
  for (const Json& required : member_of(root_, "extensionsRequired")) {
    const auto& name = required.get_ref<const std::string&>();
    if (std::ranges::none_of(kKnownExtensions, [&](const char* start) { return name.starts_with(start); }))
      throw std::runtime_error("requires the glTF extension " + name + ", which strew does not read; save it without");
  }
}

const Json& GltfFile::item(const char* list, const Json& index) const {
  const Json& items = member_of(root_, list);
  if (whole(index) >= items.size()) fail_as_cut("it has no item " + index.dump() + " in `" + list + "`");
  return items.at(whole(index));
}

std::string GltfFile::load(const std::string& uri) {
  if (uri.starts_with("data:")) {
    std::string digits = uri.substr(uri.find(',') + 1);
    digits.append((4 - digits.size() % 4) % 4, '=');
    const std::vector<unsigned char> bytes = YAML::DecodeBase64(digits);
    return {bytes.begin(), bytes.end()};
  }
  if (request_ != nullptr) return request_->fetch(uri);
  const std::filesystem::path folder = std::filesystem::path(data_->files.front()).parent_path();
  std::error_code ignored;
  // A pipe or a device may never end, so only a plain file will do.
  const std::filesystem::path path = folder / (is_regular_file(folder / uri, ignored) ? uri : percent_decoded(uri));
  std::ifstream file;
  if (is_regular_file(path, ignored)) file.open(path, std::ios::binary);
  if (!file.is_open()) throw std::runtime_error("needs its buffer " + uri + ", which is not a readable file beside it");
  check_limit(static_cast<double>(file_size(path)), kMaxBytes, "bytes in a buffer");
  if (std::ranges::count(data_->files, path.string()) == 0) data_->files.push_back(path.string());
  data_->named.push_back({uri, path.string()});
  std::string bytes(file_size(path), '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  return bytes;
}

std::string_view GltfFile::part_of_buffer(const Json& view) {
  const Json& uri = member_of(item("buffers", view.at("buffer")), "uri");
  const std::size_t index = whole(view.at("buffer"));
  if (!uri.is_null() && !buffers_.contains(index)) buffers_[index] = load(uri);
  const std::string_view bytes = !uri.is_null() ? buffers_[index] : index == 0 ? binary_chunk_ : std::string_view();
  const std::size_t offset = whole_or_zero(view, "byteOffset");
  const std::size_t length = whole(view.at("byteLength"));
  if (offset > bytes.size() || length > bytes.size() - offset)
    fail_as_cut("buffer " + std::to_string(index) + " is shorter than its views");
  return bytes.substr(offset, length);
}

/// Checks a compressed view's parameters first, since meshoptimizer only asserts them.
std::string GltfFile::decompressed(const Json& meshopt) {
  const std::string_view packed = part_of_buffer(meshopt);
  const std::size_t count = whole(meshopt.at("count"));
  const std::size_t stride = whole(meshopt.at("byteStride"));
  const std::string mode = meshopt.at("mode");
  const std::string filter = meshopt.value("filter", "NONE");
  const bool indices = mode != "ATTRIBUTES";
  if ((indices ? stride != 2 && stride != 4 : stride == 0 || stride % 4 != 0 || stride > 256) ||
      count > kMaxCompression * packed.size() / stride || (mode == "TRIANGLES" && count % 3 != 0) ||
      (filter != "NONE" && indices) || (filter == "OCTAHEDRAL" && stride > 8) ||
      (filter == "QUATERNION" && stride != 8))
    fail_as_cut("a meshopt view has a size or a stride that does not fit its mode");
  std::string bytes(count * stride, '\0');
  int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
  if (indices) decode = meshopt_decodeIndexSequence;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  const int status =
      decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size());
  if (status == -1)
    throw std::runtime_error("has meshopt data of a later version than strew's meshoptimizer reads; save it with " +
                             std::string(kMeshopt[0]));
  if (status != 0) fail_as_cut("its meshopt data cannot be decoded");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

std::string_view GltfFile::bytes_of(const Json& view_index) {
  const Json& view = item("bufferViews", view_index);
  for (const char* name : kMeshopt) {
    const Json& meshopt = extension_of(view, name);
    if (meshopt.is_null()) continue;
    if (!decompressed_.contains(whole(view_index))) decompressed_[whole(view_index)] = decompressed(meshopt);
    return decompressed_[whole(view_index)];
  }
  return part_of_buffer(view);
}

std::vector<double> GltfFile::read_elements(const Json& place, const Json& type, std::size_t count, std::size_t width) {
  const ComponentType component = ComponentType::named(type);
  const std::string_view bytes = bytes_of(place.at("bufferView"));
  const std::size_t offset = whole_or_zero(place, "byteOffset");
  const std::size_t size = width * component.size;
  const std::size_t stride = std::max(whole_or_zero(item("bufferViews", place["bufferView"]), "byteStride"), size);
  if (count > 0 &&
      (offset > bytes.size() || size > bytes.size() - offset || count - 1 > (bytes.size() - offset - size) / stride))
    fail_as_cut("an accessor runs past the end of its view");
  std::vector<double> values(count * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j)
      values[i * width + j] = component.read(bytes, offset + i * stride + j * component.size);
  }
  return values;
}

std::vector<double> GltfFile::values_of(const Json& accessor_index, std::size_t width) {
  const Json& accessor = item("accessors", accessor_index);
  const std::string shape = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  if (accessor.at("type") != shape) fail_as_cut("accessor " + accessor_index.dump() + " should be a " + shape);
  const std::size_t count = whole(accessor.at("count"));
  const Json& type = accessor.at("componentType");
  const bool stored = accessor.contains("bufferView");
  if (!stored) check_limit(static_cast<double>(count), kMaxUnstoredValues, "values in an accessor with no buffer");
  std::vector<double> values =
      stored ? read_elements(accessor, type, count, width) : std::vector<double>(count * width);
  if (const Json& sparse = member_of(accessor, "sparse"); !sparse.is_null()) {
    const std::size_t changes = whole(sparse.at("count"));
    const std::vector<double> places =
        read_elements(sparse.at("indices"), sparse["indices"].at("componentType"), changes, 1);
    const std::vector<double> changed = read_elements(sparse.at("values"), type, changes, width);
    for (std::size_t i = 0; i < changes; ++i) {
      if (!is_index(places[i], count)) fail_as_cut("a sparse index is out of range");
      std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
  }
  normalise(accessor, values);
  return values;
}

}  // namespace strew::assimp
