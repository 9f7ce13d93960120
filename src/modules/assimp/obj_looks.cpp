#include "src/modules/assimp/obj_looks.hpp"

#include <numeric>

#include "src/files/words.hpp"
#include "src/geometry/triangulate.hpp"

namespace strew::assimp {
namespace {

/// Those after the line's keyword, up to the first word that is no number.
std::vector<float> numbers_on(std::string_view line) {
  std::string text(line);
  std::ranges::replace(text, ',', '.');
  std::string_view rest = text;
  files::next_word(rest);
  std::vector<float> numbers;
  while (const std::optional<double> number = files::parse_number(files::next_word(rest)))
    numbers.push_back(static_cast<float>(*number));
  return numbers;
}

}  // namespace

bool has_vertex_colour(std::string_view line) { return numbers_on(line).size() >= 6; }

void ObjLooks::add_line(std::string_view line) {
  std::vector<float> numbers = numbers_on(line);
  const std::string_view keyword = files::next_word(line);
  numbers.resize(6, keyword == "v" ? -1 : 0);
  if (keyword == "vt") uvs_.push_back({numbers[0], 1 - numbers[1]});
  if (keyword == "vn") set_direction(normals_.emplace_back(), {numbers[0], numbers[1], numbers[2]});
  if (keyword != "v") return;
  colours_.push_back({numbers[3], numbers[4], numbers[5]});
  if (numbers[5] >= 0) brightest_ = std::max(brightest_, std::ranges::max(colours_.back()));
}

void ObjLooks::add_face(std::span<const model::Point3> positions, std::span<const std::uint32_t> vertices,
                        std::span<const Corner> corners, const std::string& material) {
  const auto [index, has_texture] = libraries_.material_named(material);
  const auto has_colour = [&](std::uint32_t i) { return i < colours_.size() && colours_[i][2] >= 0; };
  const Style style{
      .material = index,
      .has_normals = std::ranges::all_of(corners, [&](Corner corner) { return corner.normal < normals_.size(); }),
      .has_colours = !has_texture && std::ranges::all_of(vertices, has_colour),
      .uv_sets = static_cast<std::uint8_t>(
          std::ranges::all_of(corners, [&](Corner corner) { return corner.uv < uvs_.size(); }))};
  const float white = brightest_ > 2 ? 255 : 1;
  std::vector<Vertex> own(corners.size());
  std::vector<model::Point3> points(corners.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    own[i].position = points[i] = positions[vertices[i]];
    if (style.has_normals) own[i].normal = normals_[corners[i].normal];
    if (style.uv_sets > 0) own[i].uv[0] = uvs_[corners[i].uv];
    for (std::size_t part = 0; style.has_colours && part < 3; ++part)
      own[i].colour.at(part) = linear_from_srgb(colours_[vertices[i]].at(part) / white);
  }
  std::vector<std::uint32_t> order(corners.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<model::Face> faces;
  scene::triangulate(points, order, 0, faces);
  looks_->add(style, own, faces, 0);
}

}  // namespace strew::assimp
