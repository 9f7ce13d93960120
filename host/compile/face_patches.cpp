#include "host/compile/face_patches.hpp"

#include "host/compile/regions.hpp"
#include "host/compile/slots.hpp"
#include "host/model/triangle.hpp"

namespace strew::compile {
namespace {

/// How far a pivot may be from the point of a face that its object stands on.
double max_offset_from_faces(const model::Scene& scene, const model::Layer& layer) {
  double base = 0;
  double sink = 0;
  for (const model::Weight& used : layer.assets) base = std::max(base, std::abs(scene.assets[used.asset].z.min));
  for (const model::Species& species : layer.species) sink = std::max(sink, species.sink.max);
  return (layer.ground_constraints.by_pivot ? 0 : base * layer.max_scale()) + sink;
}

/// True unless the face is wholly beyond the layer's `slope`, its `altitude` or the box.
bool may_take(const model::GroundConstraints& asked, const Box& box, const model::Triangle& corners,
              model::Point3 normal) {
  constexpr double kRounding = 1e-9;  // So that a wall keeps a limit of 90 degrees.
  const double cosine = normal.z / length(normal);
  const auto [low, high] = std::minmax({corners[0].z, corners[1].z, corners[2].z});
  model::Bounds bounds;
  for (const model::Point3 corner : corners) bounds.add(corner.plan());
  return cosine <= model::direction_at(asked.slope.min).x + kRounding &&
         cosine >= model::direction_at(asked.slope.max).x - kRounding && high >= asked.altitude.min &&
         low <= asked.altitude.max && !is_empty(overlap(box, box_of(bounds)));
}

struct TakenFace {
  model::Triangle corners;
  model::Point3 normal;  // Twice as long as the area.
  std::uint32_t part = 0;
  std::uint16_t surface = 0;
};

/// Halves large faces across their longest sides, so that slots which follow each other draw near each other.
std::vector<TakenFace> in_small_pieces(const std::vector<TakenFace>& faces) {
  constexpr double kMinPieces = 8192;
  double total = 0;
  for (const TakenFace& face : faces) total += length(face.normal);
  std::vector<TakenFace> pieces;
  for (std::vector<TakenFace> left(faces.rbegin(), faces.rend()); !left.empty();) {
    TakenFace face = left.back();
    left.pop_back();
    if (length(face.normal) <= total / kMinPieces) {
      pieces.push_back(face);
      continue;
    }
    auto& [a, b, c] = face.corners;
    while (length(b - a) < std::max(length(c - b), length(a - c)))
      std::ranges::rotate(face.corners, face.corners.begin() + 1);
    const model::Point3 middle = (a + b) * 0.5;
    for (const model::Triangle& half : {model::Triangle{middle, b, c}, model::Triangle{a, middle, c}})
      left.push_back({half, face.normal * 0.5, face.part, face.surface});
  }
  return pieces;
}

rules::FacePatch face_patch_of(const TakenFace& face) {
  const auto& [corners, normal, part, surface] = face;
  const double rise = std::max(std::abs(normal.z), 1e-12 * length(normal.plan()));
  const bool faces_down = normal.z < 0;
  return {.z = corners[0].z,
          .rises = rules::Vec{corners[1].z - corners[0].z, corners[2].z - corners[0].z} * 0x1p-32,
          .gradient = vec_of(normal.plan()) * ((faces_down ? 1 : -1) / rise),
          .part = part,
          .surface = surface,
          .faces_down = faces_down};
}

}  // namespace

void compile_face_patches(const model::Scene& scene, const model::Layer& layer, const Box& bounds, LayerBasis& basis) {
  const double offset = max_offset_from_faces(scene, layer);
  const Box box = grown(bounds, ticks_over(offset));
  std::vector<TakenFace> taken;
  rules::Layer& compiled = basis.rules;
  for (std::uint32_t i = 0; i < scene.surfaces.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    const std::uint32_t first_part = compiled.ground.surfaces[i].part;
    for (const model::Face& face : surface.mesh.faces) {
      const std::uint32_t part = first_part + face.part;
      compiled.posing.may_be_buried = compiled.posing.may_be_buried || (face.flags & model::Face::kSolid) != 0;
      if (compiled.ground_constraints.choice.ranks[part] == 0 || compiled.ground.nogo_parts[part] != 0) continue;
      if ((face.flags & model::Face::kBridge) != 0) continue;
      const model::Triangle corners = model::corners_of(surface.mesh, face);
      const model::Point3 normal = model::normal_of(corners) * ((face.flags & model::Face::kInverted) != 0 ? -1 : 1);
      if (length(normal) == 0 || !may_take(layer.ground_constraints, box, corners, normal)) continue;
      taken.push_back({corners, normal, part, static_cast<std::uint16_t>(i)});
    }
  }
  if (layer.saturates()) taken = in_small_pieces(taken);
  std::vector<PatchList::Weighted> shapes;
  std::vector<rules::FacePatch> faces;
  for (const TakenFace& face : taken) {
    const rules::Vec<double> origin = vec_of(face.corners[0].plan());
    shapes.push_back({{origin, vec_of(face.corners[1].plan()) - origin, vec_of(face.corners[2].plan()) - origin, true},
                      length(face.normal) / 2});
    faces.push_back(face_patch_of(face));
  }
  if (faces.empty()) faces.emplace_back();  // For the patch that is nowhere.
  PatchList patches;
  basis.zone_area = patches.add(shapes);
  compiled.slots.packed_picks = {};
  patches.move_to(basis.arena, compiled.slots);
  compiled.slots.faces = basis.arena.keep(std::move(faces));
  compiled.slots.about_anchors = box_of(layer.point_bounds());
  compiled.posing.leaves_faces = offset > 0;
}

double slots_on_faces(const model::Scene& scene, const model::Layer& layer, const LayerBasis& basis) {
  if (!layer.saturates()) return std::round(layer.density() * basis.zone_area);
  const double cell = fill_cell(scene, layer, basis.rules);
  check_cell_side(layer, cell);
  return std::ceil(basis.zone_area / (cell * cell));
}

}  // namespace strew::compile
