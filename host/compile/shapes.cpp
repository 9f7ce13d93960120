#include "host/compile/shapes.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "host/compile/facet_tree.hpp"
#include "host/compile/footprints.hpp"
#include "host/compile/shelves.hpp"
#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "kernels/rules/support_floors.hpp"

namespace strew::compile {
namespace {

static_assert(model::kMaxSupportSteepness == rules::kMaxSupportSteepness &&
              model::kMaxFallOfSupport == rules::kMaxFallOfSupport);

rules::Quaternion compile_turn(const model::Quaternion& turn) { return {turn.x, turn.y, turn.z, turn.w}; }

/// Of the mesh's lowest corners: the furthest from `balance`, the furthest from that, and the furthest on each side of
/// the two. The centre of mass of a stance is over the four.
rules::Array<rules::Vec3<float>, rules::Solid::kFeet> feet_of(const model::Mesh& mesh, const model::Quaternion& turn,
                                                              model::Point balance) {
  const rules::Axes<double> axes = rules::axes_of(compile_turn(turn));
  std::vector<rules::Point3> corners;
  for (const model::Face& face : mesh.faces) {
    for (const std::uint32_t corner : face.corners) corners.push_back(axes * point_of(mesh.vertices[corner]));
  }
  const auto furthest = [&](auto measure) { return *std::ranges::max_element(corners, {}, measure); };
  const double size = length(furthest([](rules::Point3 corner) { return dot(corner, corner); }));
  const double lowest = furthest([](rules::Point3 corner) { return -corner.z; }).z;
  std::erase_if(corners, [&](rules::Point3 corner) { return corner.z > lowest + 1e-4 * size; });
  const auto furthest_from = [&](rules::Vec<double> from) {
    return furthest([&](rules::Point3 corner) { return length(corner.plan() - from); });
  };
  const rules::Point3 first = furthest_from({balance.x, balance.y});
  const rules::Point3 second = furthest_from(first.plan());
  const auto furthest_aside = [&](double side) {
    return furthest([&](rules::Point3 corner) { return side * cross((second - first).plan(), corner.plan()); });
  };
  return {{rules::convert<float>(first), rules::convert<float>(second), rules::convert<float>(furthest_aside(1)),
           rules::convert<float>(furthest_aside(-1))}};
}

/// Adds the footprints that posed layers need, each once, and gives every footprint its solid.
class PosingCompiler {
 public:
  PosingCompiler(const model::Scene& scene, FootprintList& footprints, Arena& arena)
      : scene_(&scene), footprints_(&footprints), arena_(&arena) {
    const rules::FacetTree point = facet_tree_of(arena, model::prism_of({}, {}));
    for (std::uint32_t i = 0; i < footprints.size(); ++i)
      solids_.push_back({.tree = point,
                         .turn = {},
                         .laid_down = {},
                         .balance = {},
                         .shelves = {},
                         .floors = {},
                         .bottom = {},
                         .asset_footprint = static_cast<std::uint16_t>(i)});
    std::vector<bool> is_done(scene.assets.size());
    for (const model::Layer& layer : scene.layers) {
      for (const model::Weight& used : layer.assets) {
        if (!is_done[used.asset]) add_true_shape(used.asset);
        is_done[used.asset] = true;
      }
    }
    std::vector<rules::FixedSolid> obstacles;
    for (const model::Obstacle& obstacle : scene.obstacles) {
      if (obstacle.shape.faces.empty()) continue;
      const model::Point3 origin = obstacle.shape.vertices[obstacle.shape.faces[0].corners[0]];
      obstacles.push_back({facet_tree_of(arena, obstacle.shape, origin), point_of(origin), obstacle.pad});
    }
    obstacles_ = arena.keep(std::move(obstacles));
  }

  rules::Posing posing_of(const model::Layer& layer) {
    std::vector<std::uint32_t> assets;
    assets.reserve(layer.assets.size() + 1);
    for (const model::Weight& used : layer.assets) assets.push_back(static_cast<std::uint32_t>(used.asset + 1));
    const bool has_points =
        std::ranges::none_of(layer.assets, [](const model::Weight& used) { return used.weight > 0; });
    if (has_points) assets.push_back(0);
    std::ranges::sort(assets);
    const bool is_hollow =
        layer.true_shapes &&
        (layer.rests || std::ranges::any_of(assets, [&](std::uint32_t i) { return solids_[i].is_mesh; }));
    std::vector<rules::Share> stances;
    std::vector<std::uint32_t> firsts;
    for (const std::uint32_t asset : assets) {
      firsts.resize(asset + 1, static_cast<std::uint32_t>(stances.size()));
      if (layer.rests && asset > 0) {
        add_stances(asset, is_hollow, stances);
      } else {
        stances.push_back({~0U, layer.is_free() ? freed(layer, asset) : is_hollow ? hollowed(asset) : asset});
      }
      if (footprints_->size() > kMaxFootprints) {
        throw InputError(
            layer.where,
            fmt::format("with layer '{}' the scene's assets can lie in more than {} ways in all; use fewer assets",
                        layer.name, kMaxFootprints));
      }
    }
    firsts.push_back(static_cast<std::uint32_t>(stances.size()));
    return {.stances = arena_->keep(std::move(stances)),
            .first_stances = arena_->keep(std::move(firsts)),
            .obstacles = layer.true_shapes ? obstacles_ : rules::Span<rules::FixedSolid>(),
            .lift = {layer.lift.min, layer.lift.max},
            .rests = layer.rests,
            .floats = layer.floats,
            .tumbles = layer.tumbles};
  }

  std::vector<rules::Solid> take_solids() { return std::move(solids_); }

 private:
  static constexpr std::uint32_t kMaxFootprints = 65535;

  void add_true_shape(std::size_t index) {
    const model::Asset& asset = scene_->assets[index];
    const model::Mesh mesh = model::true_shape_of(asset);
    rules::Solid& solid = solids_[index + 1];
    solid.tree = facet_tree_of(*arena_, mesh);
    solid.laid_down = compile_turn(model::Quaternion::of_angles(asset.rotate));
    solid.feet = feet_of(mesh, {}, {});
    solid.is_mesh = asset.is_its_mesh;
  }

  /// The footprint that stands for another in a layer of free bodies.
  std::uint32_t freed(const model::Layer& layer, std::uint32_t asset) {
    const double reach = asset > 0 ? model::bulk_of(layer, scene_->assets[asset - 1]).reach : 0;
    const auto [entry, is_new] = freed_.try_emplace({asset, reach}, footprints_->size());
    if (!is_new) return entry->second;
    rules::Footprint& disc =
        footprints_->add({.form = model::Form::kDisc, .radius = 1.0001 * reach, .corners = {}}, {});
    disc.is_free = true;
    promise_no_overlap(disc);
    solids_.push_back(solids_[asset]);
    return entry->second;
  }

  /// The same in a layer whose meshes may reach into each other's footprints.
  std::uint32_t hollowed(std::uint32_t footprint) {
    const auto [entry, is_new] = hollowed_.try_emplace(footprint, footprints_->size());
    if (!is_new) return entry->second;
    rules::Footprint& copy = footprints_->add((*footprints_)[footprint]);
    copy.is_hollow = true;
    promise_no_overlap(copy);
    solids_.push_back(solids_[footprint]);
    return entry->second;
  }

  static void promise_no_overlap(rules::Footprint& footprint) {
    footprint.inner = -footprint.outer;
    footprint.half = {};
    if (footprint.form == rules::Form::kRectangle) footprint.form = rules::Form::kPolygon;
  }

  /// The first of an asset's stances' footprints, which follow each other.
  std::uint32_t first_stance_of(std::uint32_t footprint) {
    const auto [entry, is_new] = first_stances_.try_emplace(footprint, footprints_->size());
    if (!is_new) return entry->second;
    const model::Asset& asset = scene_->assets[footprint - 1];
    const model::Mesh mesh = model::resting_shape_of(asset);
    const model::Point3 centre = model::centre_of_mass(mesh);
    rules::Solid solid = solids_[footprint];
    if (!asset.is_its_mesh && !asset.shape.faces.empty()) solid.tree = facet_tree_of(*arena_, mesh);
    solid.is_mesh = true;
    for (const model::Stance& stance : asset.stances) {
      const model::Point balance = stance.turn.turn(centre).plan();
      solid.turn = compile_turn(stance.turn);
      solid.laid_down = solid.turn * solids_[footprint].laid_down;
      solid.feet = feet_of(mesh, stance.turn, balance);
      solid.balance = {static_cast<float>(balance.x), static_cast<float>(balance.y)};
      solid.max_steepness = static_cast<float>(stance.max_steepness);
      footprints_->add(stance, stance.z);
      solids_.push_back(solid);
    }
    return entry->second;
  }

  void add_stances(std::uint32_t footprint, bool is_hollow, std::vector<rules::Share>& shares) {
    std::uint32_t next = first_stance_of(footprint);
    double chance = 0;
    for (const model::Stance& stance : scene_->assets[footprint - 1].stances) {
      chance += stance.chance;
      shares.push_back({static_cast<std::uint32_t>(std::min(chance, 1.0) * ~0U), is_hollow ? hollowed(next) : next});
      ++next;
    }
    shares.back().last_ticket = ~0U;
  }

  const model::Scene* scene_;
  FootprintList* footprints_;
  Arena* arena_;
  std::vector<rules::Solid> solids_;  // By footprint.
  rules::Span<rules::FixedSolid> obstacles_;
  std::map<std::pair<std::uint32_t, double>, std::uint32_t> freed_;
  std::map<std::uint32_t, std::uint32_t> hollowed_;
  std::map<std::uint32_t, std::uint32_t> first_stances_;
};

/// The footprints of the meshes that a layer which stands on its parents may stand in.
std::set<std::uint16_t> supports_of(const model::Scene& scene, const model::Layer& layer,
                                    const rules::Footprints& footprints) {
  const model::Layer& parents = scene.layers[layer.parents()[0]];
  std::vector<bool> is_parent(footprints.list.size);
  for (const model::Weight& used : parents.assets) is_parent[used.asset + 1] = true;
  std::set<std::uint16_t> found;
  for (std::uint32_t i = 0; i < footprints.solids.size; ++i) {
    const rules::Solid& solid = footprints.solids[i];
    if (solid.is_mesh && is_parent[solid.asset_footprint] && !footprints.list[i].is_free &&
        (parents.rests || solid.turn.is_identity()))
      found.insert(static_cast<std::uint16_t>(i));
  }
  return found;
}

}  // namespace

ShapePlan::ShapePlan(const model::Scene& scene) : posings(scene.layers.size()) {
  FootprintList list(scene);
  if (!model::has_posed_layers(scene)) {
    footprints = list.move_to(arena);
    return;
  }
  PosingCompiler compiler(scene, list, arena);
  for (std::size_t i = 0; i < posings.size(); ++i) {
    if (model::is_posed(scene, scene.layers[i])) posings[i] = compiler.posing_of(scene.layers[i]);
  }
  footprints = list.move_to(arena);
  const std::span<rules::Solid> solids = arena.keep_writable(compiler.take_solids());
  footprints.solids = view_of(solids);
  std::set<std::uint16_t> supports;
  for (const model::Layer& layer : scene.layers) {
    if (layer.stands_on_parents()) supports.merge(supports_of(scene, layer, footprints));
  }
  const double skin = model::kSkinInMetres / model::metres_per_unit(scene.units);
  for (const std::uint16_t footprint : supports) find_shelves(arena, footprints, footprint, skin, solids[footprint]);
}

std::uint32_t max_support_floors(const model::Scene& scene, const model::Layer& layer,
                                 const rules::Footprints& footprints, double skin) {
  std::uint32_t max = 1;
  for (const std::uint16_t footprint : supports_of(scene, layer, footprints))
    max = std::max(max, max_floors_of(footprints, footprint, skin));
  return max;
}

}  // namespace strew::compile
