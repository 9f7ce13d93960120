// Whether the surfaces cut a body's true shape.
#pragma once

#include "kernels/rules/free_pose.hpp"
#include "kernels/rules/overhead.hpp"
#include "kernels/rules/support_floors.hpp"

namespace strew::rules {

/// True if the point is inside a solid of any surface.
STREW_OUT_OF_LINE bool is_buried(const Ground& ground, Point3 point) {
  for (const Surface& surface : ground.surfaces) {
    int depth = 0;
    for_each_hit(surface, point.plan(),
                 [&](const Face& face, double z) { depth += z > point.z ? solids_entered(face, point.plan()) : 0; });
    if (depth > 0) return true;
  }
  return false;
}

class SurfaceCheck {
 public:
  STREW_HOST_DEVICE SurfaceCheck(const Layer& layer, const GroundedPose& grounded)
      : layer_(&layer), grounded_(&grounded), body_(layer.footprints, grounded.body, grounded.z, grounded.body.at) {
    const bool is_free = layer.footprints.list[grounded.body.footprint].is_free;
    stands_ = !grounded.floor.on_top && !(is_free && layer.posing.floats);
    on_face_ = is_free && stands_;
    up_ = stands_ ? normal_of(grounded.floor) : Point3{0, 0, 1};
    foot_ = on_face_
                ? body_.pivot() + body_.frame().axes.z * ((body_.bottom() - grounded.clearance) / body_.frame().scale)
                : Point3{0, 0, grounded.floor.slant.z};
    body_ = body_.moved(up_ * body_.hair(0));
  }

  STREW_HOST_DEVICE bool is_cut() const {
    const Ground& ground = layer_->ground;
    const Point3 origin = at_height(to_units<double>(grounded_->body.at), 0);
    if (on_face_ && layer_->posing.may_be_buried && is_buried(ground, origin + foot_ + up_ * (ground.skin / 10)))
      return true;
    if (!stands_ && ground.has_meshes) {
      const PosedMesh mesh = body_.mesh();
      if (is_buried(ground, origin + mesh.frame.outer(convert<double>(mesh.tree.facets[0].corners[0])))) return true;
    }
    for (std::uint32_t i = 0; i < ground.surfaces.size && body_.radius() > 0; ++i) {
      const bool is_own = stands_ && i == grounded_->floor.surface;
      if (ground.surfaces[i].kind == Kind::kMesh ? mesh_cuts(ground.surfaces[i], is_own) : !is_own && sheet_cuts(i))
        return true;
    }
    return false;
  }

 private:
  /// A base may sink into a hillside: into faces that look much the way that its floor does, and are not over it.
  STREW_HOST_DEVICE bool is_ground(const Face& face, const Triangle& triangle) const {
    Point3 normal = triangle.normal();
    if (face.is(Face::kSolid) ? face.is(Face::kDown) : dot(normal, up_) < 0) normal = -normal;
    const double size = length(normal);
    return dot(normal, up_) * std::numbers::sqrt2 >= size &&
           dot(normal, triangle.corners[0] - foot_) <= size * (kSkinsInAStep * layer_->ground.skin + body_.reach() / 4);
  }

  STREW_HOST_DEVICE bool mesh_cuts(const Surface& mesh, bool is_own) const {
    const double slack = with_slack(0, body_.radius());
    const Box3<double> box = body_.box().grown(slack);
    const Vec<double> origin = to_units<double>(grounded_->body.at);
    const auto in_range = [&](const Face& face) {
      return !face.is_beyond(box.middle.z - box.half.z, box.middle.z + box.half.z);
    };
    const std::int64_t reach = ticks_beyond(1.001F * outer_radius(layer_->footprints, grounded_->body));
    return any_wanted_item(mesh.faces, grounded_->body.at, reach, in_range, [&](const Face& face) {
      const auto corner = [&](std::uint32_t i) { return at_height(face.corners[i].at - origin, face.corners[i].z); };
      const Triangle triangle{{{corner(0), corner(1), corner(2)}}};
      return box.meets(triangle.box()) && !(is_own && is_ground(face, triangle)) && body_.is_near(triangle, slack);
    });
  }

  /// The body lies between two planes along the sheet's own slope at the pivot.
  STREW_HOST_DEVICE bool sheet_cuts(std::uint32_t index) const {
    const Surface& sheet = layer_->ground.surfaces[index];
    const Body& body = grounded_->body;
    const Slant slant = floor_of_sheet(layer_->ground, index, body.at, true).slant;
    const Vec<double> gradient = std::isfinite(slant.gradient.x + slant.gradient.y) ? slant.gradient : Vec<double>{};
    const Point3 up = at_height(-gradient, 1);
    if (sheet.kind == Kind::kPlane && std::fabs(body_.pivot().z - slant.z) > body_.radius() * length(up)) return false;
    const PosedMesh mesh = body_.mesh();
    const Slant bottom{-mesh.reach_along(-up), gradient};
    const Body disc{.at = body.at, .scale = body.scale, .footprint = body.footprint};
    return sheet_enters(layer_->footprints, layer_->ground, sheet,
                        layer_->footprints.list[body.footprint].is_free ? disc : body,
                        {bottom, bottom, {mesh.reach_along(up), gradient}}, layer_->touching);
  }

  const Layer* layer_;
  const GroundedPose* grounded_;
  BodyInSpace body_;  // A hair off its floor.
  Point3 up_;
  Point3 foot_;  // The point of the floor that it stands on.
  bool stands_;  // On a surface.
  bool on_face_;
};

}  // namespace strew::rules
