#include "src/write/export/looks/usd_meshes.hpp"

#include <fmt/ranges.h>

#include "src/files/words.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

/// The mappings that a submesh has primvars for: its material's, or else its own first set. Transforms are applied to
/// the values, since renderers differ on UsdTransform2d.
std::vector<UvMapping> mappings_of(const Submesh& submesh, const Material& material) {
  std::vector<UvMapping> mappings;
  for (const auto* map : {&material.colour_map, &material.metallic_roughness_map, &material.normal_map,
                          &material.occlusion_map, &material.emission_map}) {
    if (*map && std::ranges::count(mappings, (*map)->mapping) == 0) mappings.push_back((*map)->mapping);
  }
  if (mappings.empty() && submesh.style.uv_sets > 0) mappings.emplace_back();
  return mappings;
}

std::string st_name(std::size_t index) { return index == 0 ? "st" : fmt::format("st{}", index); }

/// One material's network of shaders.
class UsdMaterial {
 public:
  UsdMaterial(const Source& source, const Submesh& submesh, const Material& material, std::string path)
      : source_(&source), mappings_(mappings_of(submesh, material)), path_(std::move(path)) {
    add_colour(submesh, material);
    const float metallic = material.metallic;
    const float roughness = material.roughness;
    const bool has_map =
        add_texture("metallic_roughness", material.metallic_roughness_map, false, {1, roughness, metallic, 1});
    add_input("float", "metallic", fmt::to_string(metallic), has_map, "metallic_roughness.outputs:b");
    add_input("float", "roughness", fmt::to_string(roughness), has_map, "metallic_roughness.outputs:g");
    if (const float bump = material.normal_map ? material.normal_map->strength : 1;
        add_texture("normal", material.normal_map, false, {2 * bump, 2 * bump, 2, 1}, {-bump, -bump, -1, 0}))
      add_input("normal3f", "normal", "(0, 0, 1)", true, "normal.outputs:rgb");
    if (const float shade = material.occlusion_map ? material.occlusion_map->strength : 1;
        add_texture("occlusion", material.occlusion_map, false, {shade, 1, 1, 1}, {1 - shade, 0, 0, 0}))
      add_input("float", "occlusion", "1", true, "occlusion.outputs:r");
    const Floats3& glow = material.emission;
    const bool glows = add_texture("emission", material.emission_map, true, {glow[0], glow[1], glow[2], 1});
    if (glows || (!material.emission_map && glow != Floats3{}))
      add_input("color3f", "emissiveColor", fmt::format("({})", fmt::join(glow, ", ")), glows, "emission.outputs:rgb");
    for (std::size_t i = 0; has_textures_ && i < mappings_.size(); ++i) add_reader(st_name(i), "float2");
  }

  void print_to(TextFile& file, const std::string& name) const {
    file.print(
        "      def Material \"{}\"\n      {{\n        token outputs:surface.connect = <{}/surface.outputs:surface>\n",
        name, path_);
    file.append(shader("surface", "UsdPreviewSurface", inputs_ + "          token outputs:surface\n") + shaders_ +
                "      }\n");
  }

 private:
  using Floats4 = std::array<float, 4>;

  static std::string shader(std::string_view name, std::string_view id, std::string_view lines) {
    return fmt::format(
        "        def Shader \"{}\"\n        {{\n          uniform token info:id = \"{}\"\n{}        }}\n", name, id,
        lines);
  }

  /// No standard shader multiplies a texture by the vertices' colours, so a texture takes their place.
  void add_colour(const Submesh& submesh, const Material& material) {
    const bool has_map = add_texture("colour", material.colour_map, true, material.colour);
    const bool by_vertex = !has_map && submesh.style.has_colours;
    if (by_vertex) add_reader("displayColor", "float3");
    add_input("color3f", "diffuseColor", fmt::format("({})", fmt::join(std::span(material.colour).first(3), ", ")),
              has_map || by_vertex, has_map ? "colour.outputs:rgb" : "displayColor.outputs:result");
    if (material.alpha != AlphaMode::kOpaque)
      add_input("float", "opacity", fmt::to_string(material.colour[3]), has_map, "colour.outputs:a");
    if (material.alpha == AlphaMode::kMask)
      add_input("float", "opacityThreshold", fmt::to_string(material.cutoff), false, "");
  }

  void add_input(std::string_view type, std::string_view name, const std::string& value, bool is_connected,
                 std::string_view output) {
    inputs_ += is_connected ? fmt::format("          {} inputs:{}.connect = <{}/{}>\n", type, name, path_, output)
                            : fmt::format("          {} inputs:{} = {}\n", type, name, value);
  }

  void add_reader(const std::string& primvar, std::string_view type) {
    shaders_ +=
        shader(primvar, fmt::format("UsdPrimvarReader_{}", type),
               fmt::format("          string inputs:varname = \"{}\"\n          {} outputs:result\n", primvar, type));
  }

  /// Returns false if there is no such texture.
  bool add_texture(std::string_view name, const std::optional<Texture>& texture, bool is_srgb, const Floats4& scale,
                   const Floats4& bias = {}) {
    const std::optional<std::string> file = texture ? add_texture_file(*source_, *texture) : std::nullopt;
    if (!texture || !file) return false;
    const auto wrap = [](int code) {
      return code == Texture::kRepeat ? "repeat" : code == Texture::kClamp ? "clamp" : "mirror";
    };
    const auto mapping = static_cast<std::size_t>(std::ranges::find(mappings_, texture->mapping) - mappings_.begin());
    std::string lines = fmt::format(
        "          asset inputs:file = {}\n          token inputs:sourceColorSpace = \"{}\"\n"
        "          float2 inputs:st.connect = <{}/{}.outputs:result>\n"
        "          token inputs:wrapS = \"{}\"\n          token inputs:wrapT = \"{}\"\n",
        usd_asset(file->starts_with("../") ? *file : "./" + *file), is_srgb ? "sRGB" : "raw", path_, st_name(mapping),
        wrap(texture->wrap[0]), wrap(texture->wrap[1]));
    if (scale != Floats4{1, 1, 1, 1} || bias != Floats4{}) {
      lines += fmt::format("          float4 inputs:scale = ({})\n          float4 inputs:bias = ({})\n",
                           fmt::join(scale, ", "), fmt::join(bias, ", "));
    }
    lines += "          float3 outputs:rgb\n";
    for (const char channel : {'r', 'g', 'b', 'a'}) lines += fmt::format("          float outputs:{}\n", channel);
    shaders_ += shader(name, "UsdUVTexture", lines);
    return has_textures_ = true;
  }

  const Source* source_;
  std::vector<UvMapping> mappings_;
  std::string path_;
  std::string inputs_;  // Of the surface.
  std::string shaders_;
  bool has_textures_ = false;
};

void print_usd_mesh(TextFile& file, const Submesh& submesh, const Material& material, const std::string& name,
                    const std::string& material_path) {
  const auto print_list = [&](const std::string& attribute, const auto& value_of, bool is_primvar) {
    file.print("        {} = [", attribute);
    file.print_each(submesh.vertices.size(), ", ", [&](Text& text, std::size_t i) {
      print(text, "({})", fmt::join(value_of(submesh.vertices[i]), ", "));
    });
    file.append(is_primvar ? "] (interpolation = \"vertex\")\n" : "]\n");
  };
  const auto position_of = [](const Vertex& vertex) { return as_floats(vertex.position); };
  std::vector<Floats3> points(submesh.vertices.size());
  std::ranges::transform(submesh.vertices, points.begin(), position_of);
  file.print("      def Mesh \"{}\" (prepend apiSchemas = [\"MaterialBindingAPI\"])\n      {{\n", name);
  file.print("        rel material:binding = <{}>\n        {}\n", material_path, extent_of(box_of(points)));
  file.print("        uniform token subdivisionScheme = \"none\"\n        uniform bool doubleSided = {:d}\n",
             material.is_double_sided);
  const auto colour_of = [&](const Vertex& vertex) {
    return Floats3{vertex.colour[0] * material.colour[0], vertex.colour[1] * material.colour[1],
                   vertex.colour[2] * material.colour[2]};
  };
  if (submesh.style.has_colours) {
    print_list("color3f[] primvars:displayColor", colour_of, true);
  } else {
    file.print("        color3f[] primvars:displayColor = [({})]\n", fmt::join(colour_of({}), ", "));
  }
  print_list("point3f[] points", position_of, false);
  if (submesh.style.has_normals)
    print_list("normal3f[] normals", [](const Vertex& vertex) { return vertex.normal; }, true);
  const std::vector<UvMapping> mappings = mappings_of(submesh, material);
  for (std::size_t i = 0; i < mappings.size(); ++i) {
    const auto st_of = [&](const Vertex& vertex) {
      const Floats2 uv = mappings[i].of(vertex);
      return Floats2{uv[0], 1 - uv[1]};
    };
    print_list("texCoord2f[] primvars:" + st_name(i), st_of, true);
  }
  file.append("        int[] faceVertexCounts = [");
  file.print_each(submesh.triangles.size(), ", ", [](Text& text, std::size_t) { text.push_back('3'); });
  file.append("]\n        int[] faceVertexIndices = [");
  file.print_each(submesh.triangles.size(), ", ",
                  [&](Text& text, std::size_t i) { print(text, "{}", fmt::join(submesh.triangles[i], ", ")); });
  file.append("]\n      }\n");
}

}  // namespace

std::string extent_of(const std::array<Floats3, 2>& box) {
  return fmt::format("float3[] extent = [({}), ({})]", fmt::join(box[0], ", "), fmt::join(box[1], ", "));
}

std::string usd_asset(std::string_view path) {
  std::string text;
  for (const char letter : as_utf8(path)) {
    text += static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' ? "\xEF\xBF\xBD" : std::string(1, letter);
    if (text.ends_with("@@@") && !text.ends_with("\\@@@")) text.insert(text.size() - 3, "\\");
  }
  const std::string_view quote = text.find('@') == std::string::npos ? "@" : "@@@";
  return fmt::format("{0}{1}{0}", quote, text);
}

void print_usd_shape(TextFile& file, const Source& source, const Shape& shape, const std::string& path) {
  // Each mesh has a material of its own, since the shaders depend on its primvars.
  std::vector<std::string> meshes;
  std::vector<std::string> materials;
  for (const Submesh& submesh : shape.submeshes) {
    meshes.push_back(meshes.empty() ? "shape" : fmt::format("shape_{}", meshes.size()));
    materials.push_back(shape.material_of(submesh).name);
  }
  materials = identifiers(materials, meshes);
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const Submesh& submesh = shape.submeshes[i];
    const std::string material_path = path + "/" + materials[i];
    print_usd_mesh(file, submesh, shape.material_of(submesh), meshes[i], material_path);
    UsdMaterial(source, submesh, shape.material_of(submesh), material_path).print_to(file, materials[i]);
  }
}

}  // namespace strew::exports
