// Wavefront OBJ, through tinyobjloader, in doubles.
#define TINYOBJLOADER_USE_DOUBLE
#define TINYOBJLOADER_IMPLEMENTATION  // Not every system packages the library that is built for doubles.
#include <tiny_obj_loader.h>

#include <sstream>
#include <utility>

#include "src/files/words.hpp"
#include "src/modules/assimp/formats.hpp"
#include "src/modules/assimp/mesh_builder.hpp"
#include "src/modules/assimp/obj_looks.hpp"

namespace strew::assimp {
namespace {

[[noreturn]] void fail_at(std::string_view text, std::size_t offset, const std::string& cause) {
  const auto line = std::ranges::count(text.substr(0, offset), '\n') + 1;
  throw std::runtime_error("is truncated or damaged at line " + std::to_string(line) + ": " + cause);
}

/// tinyobjloader takes a missing number, a word, or what follows a decimal comma for 0, and knows neither continued
/// lines nor comments after a face. Mends such lines in place, or throws. Calls `visit(line)` on each line of
/// vertex data.
void mend_lines(std::string& text, const auto& visit) {
  if (text.starts_with("\xEF\xBB\xBF")) text.replace(0, 3, "   ");
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    const std::size_t size = text.compare(at + 1, 2, "\r\n") == 0 ? 3 : text.compare(at + 1, 1, "\n") == 0 ? 2 : 0;
    // A comment may end in the backslash of a folder, but then no number follows.
    if (std::string_view(" \t-.0123456789").find(text[at + size]) != std::string_view::npos)
      text.replace(at, size, size, ' ');
  }
  for (std::size_t start = 0; (start = text.find_first_not_of(" \t\r\n", start)) != std::string::npos;) {
    const std::size_t first = std::exchange(start, std::min(text.find_first_of("\r\n", start), text.size()));
    const std::span line = std::span(text).subspan(first, start - first);
    if (line.size() > 2 && line[0] == 'v') visit(std::string_view(line.begin(), line.end()));
    if ((line[0] != 'v' && line[0] != 'f') || (line.size() > 1 && line[1] != ' ' && line[1] != '\t')) continue;
    std::ranges::fill(std::ranges::find(line, '#'), line.end(), ' ');
    std::ranges::replace(line, ',', '.');
    std::string_view rest(line.begin() + 1, line.end());
    const std::array word{files::next_word(rest), files::next_word(rest), files::next_word(rest)};
    if (line[0] == 'v' &&
        !(files::parse_number(word[0]) && files::parse_number(word[1]) && files::parse_number(word[2])))
      fail_at(text, first, "a vertex needs three finite numbers");
    const bool is_cut = word[2].empty() || std::ranges::count(word[2], '/') < std::ranges::count(word[0], '/');
    if (line[0] == 'f' && start == text.size() && is_cut) fail_at(text, first, "its last face is cut short");
  }
}

/// tinyobjloader's numbers are a few bits off, which would turn 0.75 into 0.7500000000000001.
double rounded_to_46_bits(double number) {
  int exponent = 0;
  const double fraction = std::frexp(number, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, 46)), exponent - 46);
}

class ObjReader {
 public:
  ObjReader(std::string text, MeshData& data, ObjLooks* looks)
      : stream_(std::move(text)), data_(&data), builder_(data), looks_(looks) {}

  void read() {
    tinyobj::callback_t calls;
    calls.vertex_cb = [](void* self, double x, double y, double z, double /*w*/) {
      of(self).builder_.add_vertex({rounded_to_46_bits(x), rounded_to_46_bits(y), rounded_to_46_bits(z)});
    };
    calls.index_cb = [](void* self, tinyobj::index_t* corners, int count) {
      of(self).note_face({corners, static_cast<std::size_t>(count)});
    };
    if (looks_ != nullptr) {
      calls.normal_cb = [](void* self, double /*x*/, double /*y*/, double /*z*/) { ++of(self).normals_; };
      calls.texcoord_cb = [](void* self, double /*u*/, double /*v*/, double /*w*/) { ++of(self).uvs_; };
    }
    calls.usemtl_cb = [](void* self, const char* name, int /*id*/) { of(self).part_.material = files::trimmed(name); };
    calls.object_cb = [](void* self, const char* name) { of(self).part_.group = files::trimmed(name); };
    calls.group_cb = [](void* self, const char** names, int count) {
      std::string& group = of(self).part_.group;
      if (count > 0) group = names[0];
      for (int i = 1; i < count; ++i) group.append(" ").append(names[i]);
    };
    tinyobj::LoadObjWithCallback(stream_, calls, this);
    // A face may come before its vertices.
    std::size_t first = 0;
    for (const Polygon& polygon : polygons_) {
      const std::span corners = std::span(corners_).subspan(std::exchange(first, first + polygon.size), polygon.size);
      if (std::ranges::max(corners) >= data_->mesh.vertices.size())
        fail_at(stream_.view(), polygon.offset, "a face names a vertex that is not there");
      builder_.set_part(parts_[polygon.part]);
      builder_.add_face(corners);
      if (looks_ != nullptr)
        looks_->add_face(data_->mesh.vertices, corners,
                         std::span(attributes_).subspan(first - polygon.size, polygon.size),
                         parts_[polygon.part].material);
    }
  }

 private:
  struct Polygon {
    std::uint32_t size = 0;
    std::uint32_t part = 0;
    std::size_t offset = 0;  // On its line.
  };

  static ObjReader& of(void* self) { return *static_cast<ObjReader*>(self); }

  void note_face(std::span<const tinyobj::index_t> corners) {
    check_limit(static_cast<double>(polygons_.size()), kMaxTriangles, "triangles");
    if (parts_.empty() || parts_.back() != part_) parts_.push_back(part_);
    const auto so_far = static_cast<std::int64_t>(data_->mesh.vertices.size());
    const auto from_0 = [](int index, std::int64_t count) {
      return static_cast<std::uint32_t>(index + (index < 0 ? count : -1));
    };
    for (const tinyobj::index_t& corner : corners) {
      corners_.push_back(from_0(corner.vertex_index, so_far));
      if (looks_ != nullptr)
        attributes_.push_back({from_0(corner.texcoord_index, uvs_), from_0(corner.normal_index, normals_)});
    }
    const auto end = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    polygons_.push_back(
        {static_cast<std::uint32_t>(corners.size()), static_cast<std::uint32_t>(parts_.size() - 1), end - 1});
  }

  std::istringstream stream_;
  MeshData* data_;
  MeshBuilder builder_;
  model::Part part_{"defaultobject", "DefaultMaterial"};
  std::vector<model::Part> parts_;  // In runs.
  std::vector<Polygon> polygons_;
  std::vector<std::uint32_t> corners_;
  ObjLooks* looks_;
  std::vector<ObjLooks::Corner> attributes_;  // Beside `corners_`.
  std::int64_t uvs_ = 0;                      // So far, as `normals_` is.
  std::int64_t normals_ = 0;
};

}  // namespace

void read_obj(std::string bytes, MeshData& data, LookBuilder* looks) {
  std::optional<ObjLooks> own;
  bool is_first = true;
  if (looks != nullptr) own.emplace(*looks);
  mend_lines(bytes, [&](std::string_view line) {
    if (own) own->add_line(line);
    if (line[1] == 'n' || line[1] == 't' || (std::exchange(is_first, false) && has_vertex_colour(line)))
      data.has_looks = true;
  });
  own ? own->read_libraries(bytes) : note_material_libraries(bytes, data);
  ObjReader(std::move(bytes), data, own ? &*own : nullptr).read();
}

}  // namespace strew::assimp
