#include "src/write/crowd/crowd.hpp"

#include <fmt/format.h>

#include <set>

#include "host/model/units.hpp"
#include "host/model/walking.hpp"
#include "src/files/words.hpp"
#include "src/write/crowd/goals.hpp"
#include "src/write/export/derived_columns.hpp"
#include "src/write/export/further_columns.hpp"

namespace strew::crowd {
namespace {

constexpr std::uint64_t kMaxPeople = 1'000'000;
constexpr std::uint64_t kMaxProps = 100'000;
constexpr double kUsualRadius = 0.19;  // For a person with no footprint, as in Menge's examples.

class CrowdMaker {
 public:
  CrowdMaker(const exports::Source& source, Crowd& crowd)
      : source_(&source), scene_(source.scene), crowd_(&crowd), castings_(cast(*scene_)) {}

  void make() {
    crowd_->frame = {source_->origin, model::metres_per_unit(scene_->units)};
    crowd_->surfaces = model::records_of(scene_->surfaces);
    choose_destinations();
    read_rows();
    choose_gait();
    choose_ground();
    drop_unused_ground();
    warn_of_ground();
  }

 private:
  void warn(std::string text) const { source_->workspace->warnings.push_back(std::move(text)); }

  void choose_destinations() {
    std::vector<Destination>& all = crowd_->destinations;
    for (std::size_t layer = 0; layer < scene_->layers.size(); ++layer) {
      Destination own = destination_of(*scene_, layer);
      target_layers_.insert(own.layers.begin(), own.layers.end());
      crowd_->destination_by_layer.push_back(static_cast<std::size_t>(std::ranges::find(all, own) - all.begin()));
      if (crowd_->destination_by_layer.back() == all.size()) all.push_back(std::move(own));
    }
  }

  double radius_of(const Person& person) const {
    const auto positive = [](std::string_view text) { return std::max(files::parse_number(text).value_or(0), 0.0); };
    const std::string* setting = setting_of(asset_in(person), "r");
    const double metres = crowd_->frame.metres;
    for (const double radius :
         {setting == nullptr ? 0 : positive(*setting), exports::radius_of(*scene_, person.row) * metres,
          positive(crowd_->cell(person, "radius")) * metres}) {
      if (radius > 0 && radius <= kMaxValue) return radius;
    }
    return kUsualRadius;
  }

  const model::Asset& asset_in(const Person& person) const {
    return exports::asset_in(*scene_, exports::asset_number_of(person.row));
  }

  void read_rows() {
    const exports::FurtherColumns further(*source_, "id,type,p_x,p_y,x,y,yaw");
    crowd_->columns = files::names_of(further.columns());
    std::optional<std::uint64_t> first_scene;
    bool has_several_scenes = false;
    Headcount guessed;
    exports::for_each_layer(*source_, [&](const exports::RowSet& set) {
      if (!first_scene) first_scene = set.scene;
      has_several_scenes = set.scene != first_scene;
      set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
        const auto member = [&] {
          Member own{chunk.rows[i], {}};
          for (std::size_t column = 0; column < crowd_->columns.size(); ++column)
            own.cells.push_back(further.text(column, chunk, i));
          return own;
        };
        const Casting casting = castings_[set.layer][exports::asset_number_of(chunk.rows[i])];
        if (casting.role == Role::kPerson) {
          Person& person = crowd_->people.emplace_back(Person{member(), set.scene, 0, {}});
          person.radius = radius_of(person);
          crowd_->widest = std::max(crowd_->widest, 2 * person.radius);
          if (casting.is_a_guess) guessed.add(person);
        }
        if (set.scene == first_scene && casting.role == Role::kProp)
          props_.push_back(prism_of(*scene_, *crowd_, chunk.rows[i]));
        if (set.scene == first_scene && target_layers_.contains(set.layer)) targets_.push_back(member());
        if (crowd_->people.size() > kMaxPeople || props_.size() + targets_.size() > kMaxProps) {
          throw InputError({},
                           fmt::format("a crowd's export holds at most {} people, and {} props and goals; run a window",
                                       files::with_commas(kMaxPeople), files::with_commas(kMaxProps)));
        }
      });
    });
    if (!guessed.empty()) {
      warn(fmt::format(
          "taken for people, though the scene does not say so: {}; give their assets `class: person` or `class: prop`",
          guessed.text(*scene_)));
    }
    if (has_several_scenes) {
      warn(
          fmt::format("a simulator takes one scene, so the people of the whole batch stand among the props and goals "
                      "of scene {}; choose one with --scene",
                      first_scene.value_or(0)));
    }
  }

  /// All share one ground, so it is that of whoever steps highest, and of whoever is shortest.
  void choose_gait() {
    const double metres = crowd_->frame.metres;
    gait_ = {0, model::kUnlimited};
    for (const Person& person : crowd_->people) {
      const model::Layer& layer = scene_->layers[person.row.layer];
      const model::Reach& reach = layer.ground_constraints.reach;
      const double step = reach.applies ? reach.step * metres : model::kUsualStepInMetres;
      steps_[person.row.layer] = step;
      gait_.step = std::max(gait_.step, step);
      const model::Asset& asset = asset_in(person);
      const double own = (asset.z.max - asset.z.min) * static_cast<double>(person.row.scale) * metres;
      gait_.height = std::min(
          {gait_.height, model::walking_height(*scene_, layer, &asset) * metres, own > 0 ? own : gait_.height});
    }
    gait_.step = std::max(gait_.step, model::kStepInMetres);
    gait_.height = std::max(gait_.height, gait_.step + 0.05);
  }

  std::vector<Polygon> peoples_zones() const {
    std::set<std::size_t> areas;
    for (const auto& [layer, step] : steps_)
      areas.insert(scene_->layers[layer].areas.begin(), scene_->layers[layer].areas.end());
    std::vector<Polygon> zones;
    for (const std::size_t area : areas)
      std::ranges::move(crowd_->frame.local(scene_->areas[area].outline), std::back_inserter(zones));
    return tools_.subtract(zones, {}, kGrid, kSmoothing);
  }

  Polygon rectangle_about_all(const std::vector<Polygon>& zones) const {
    constexpr double kMargin = 10;
    const Frame& frame = crowd_->frame;
    model::Bounds bounds;
    const auto add = [&](const std::vector<Polygon>& polygons) {
      for (const Polygon& polygon : polygons) bounds.add(polygon[0]);
    };
    add(zones);
    for (const Person& person : crowd_->people) bounds.add(frame.local(Point{person.row.x, person.row.y}));
    for (const Member& target : targets_) bounds.add(frame.local(Point{target.row.x, target.row.y}));
    for (const Prism& prop : props_) bounds.add(prop.plan[0]);
    for (const model::Obstacle& obstacle : scene_->obstacles) {
      if (obstacle.solid) add(frame.local(obstacle.region));
    }
    for (const Destination& destination : crowd_->destinations) {
      if (destination.reach != nullptr) add(frame.local(destination.reach->region));
    }
    return {bounds.grown(kMargin).ring()};
  }

  /// Returns how many people are off the ground, or are parted from all their goals.
  std::size_t lay_ground(const std::vector<Polygon>& open_ground) {
    constexpr double kMaxPinch = 2;
    Scenery scenery = scenery_of(*scene_, crowd_->frame, open_ground, gait_, tools_);
    scenery.prisms.insert(scenery.prisms.end(), props_.begin(), props_.end());
    crowd_->mesh = WalkMesh(*scene_, patches_of(*scene_, scenery, gait_, tools_), gait_,
                            std::min(crowd_->widest, kMaxPinch), tools_);
    for (Person& person : crowd_->people) person.footing = footing_of(*scene_, *crowd_, person.row, 2 * kSeam);
    find_goals(*scene_, castings_, targets_, gait_, *crowd_);

    std::vector<std::vector<bool>> joined;
    for (const std::vector<std::size_t>& goals : crowd_->goals_by_destination) {
      std::vector<std::size_t> nodes;
      nodes.reserve(goals.size());
      for (const std::size_t goal : goals) nodes.push_back(crowd_->goals[goal].footing.node);
      joined.push_back(crowd_->mesh.joined_to(std::move(nodes)));
    }
    return static_cast<std::size_t>(std::ranges::count_if(crowd_->people, [&](const Person& person) {
      const std::size_t destination = crowd_->destination_by_layer[person.row.layer];
      return person.footing.node == kNone || !(person.has_arrived || crowd_->destinations[destination].is_nowhere() ||
                                               joined[destination][person.footing.node]);
    }));
  }

  /// On ground with no edges, a zone may be a floor plan, or only the place where people start. It is taken for a plan
  /// unless its outline would strand somebody.
  void choose_ground() {
    if (crowd_->people.empty()) {
      find_goals(*scene_, castings_, targets_, gait_, *crowd_);
      return;
    }
    if (std::ranges::none_of(scene_->surfaces, is_open_ground)) {
      lay_ground({});
      return;
    }
    const std::vector<Polygon> zones = peoples_zones();
    const std::size_t stranded = lay_ground(zones);
    if (stranded == 0) return;
    if (lay_ground({rectangle_about_all(zones)}) >= stranded && !zones.empty()) {
      lay_ground(zones);
    } else if (std::ranges::any_of(zones, [&](const Polygon& zone) {
                 return zone.size() > 1 || tools_.convex_hull(zone[0]).size() < zone[0].size();
               })) {
      warn(
          fmt::format("the outlines of the zones are not exported as walls, since {} of the people would be outside "
                      "them or cut off from their goals; to keep them, give the plan as the `zone` of a surface",
                      files::with_commas(stranded)));
    }
  }

  void drop_unused_ground() {
    std::vector<std::size_t> starts;
    starts.reserve(crowd_->people.size());
    for (const Person& person : crowd_->people) starts.push_back(person.footing.node);
    const std::vector<std::size_t> new_nodes = crowd_->mesh.keep_joined_to(std::move(starts));
    const auto renumber = [&](Footing& footing) {
      footing.node = footing.node == kNone ? kNone : new_nodes[footing.node];
    };
    for (Person& person : crowd_->people) renumber(person.footing);
    for (Goal& goal : crowd_->goals) renumber(goal.footing);
    for (std::size_t node = 0; node < crowd_->mesh.nodes.size() && !crowd_->is_stacked; ++node)
      crowd_->is_stacked = !crowd_->mesh.overlapping(node).empty();
  }

  void warn_of_ground() const {
    const WalkMesh& mesh = crowd_->mesh;
    std::set<std::size_t> surfaces;
    for (const Node& node : mesh.nodes) surfaces.insert(mesh.patches[node.patch].surface);
    for (const std::size_t index : surfaces) {
      const model::Surface& surface = scene_->surfaces[index];
      if (surface.kind == model::SurfaceKind::kHeightmap)
        warn(fmt::format("the terrain '{}' is exported as coarse triangles, and its steep parts are no walls",
                         surface.name));
      if (!surface.classes.empty() && !surface.nogo.empty())
        warn(fmt::format("the `nogo` classes of '{}' are not exported as walls; give them as obstacles", surface.name));
    }
    double highest = 0;
    for (const Border& border : mesh.borders) {
      if (border.is_wall()) continue;
      const Point middle = border.at(0.5);
      highest = std::max(
          highest, mesh.plane_of(mesh.borders[border.twin].node).at(middle) - mesh.plane_of(border.node).at(middle));
    }
    std::vector<std::string> layers;
    for (const auto& [layer, step] : steps_) {
      if (std::max(step, model::kStepInMetres) + 2 * model::kSkinInMetres < std::min(highest, gait_.step))
        layers.push_back(scene_->layers[layer].name);
    }
    if (!layers.empty()) {
      warn(fmt::format("a simulator has one ground for all, so {} may take steps of {:.2g} m there",
                       listed("layer", layers), highest));
    }
  }

  const exports::Source* source_;
  const model::Scene* scene_;
  Crowd* crowd_;
  std::vector<std::vector<Casting>> castings_;
  scene::PolygonTools tools_;
  std::set<std::size_t> target_layers_;
  std::vector<Member> targets_;
  std::vector<Prism> props_;
  std::map<std::size_t, double> steps_;  // Of each layer that has people.
  Gait gait_;
};

}  // namespace

std::string_view Crowd::cell(const Member& member, std::string_view name) const {
  for (std::size_t column = 0; column < member.cells.size(); ++column) {
    if (!member.cells[column].empty() && files::lower_case(columns[column]) == name) return member.cells[column];
  }
  return {};
}

const Crowd& crowd_of(const exports::Source& source) {
  if (source.workspace->crowd == nullptr) {
    auto crowd = std::make_shared<Crowd>();
    CrowdMaker(source, *crowd).make();
    source.workspace->crowd = std::move(crowd);
  }
  return *source.workspace->crowd;
}

std::string listed(std::string_view noun, const std::vector<std::string>& names) {
  constexpr std::size_t kMaxNames = 5;
  std::string text = fmt::format("{}{} ", noun, names.size() == 1 ? "" : "s");
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == kMaxNames) return text + fmt::format(" and {} more", names.size() - i);
    text += fmt::format("{}'{}'", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", names[i]);
  }
  return text;
}

std::string Headcount::text(const model::Scene& scene) const {
  std::vector<std::string> layers;
  std::uint64_t total = 0;
  for (const auto& [layer, count] : counts_) {
    layers.push_back(scene.layers[layer].name);
    total += count;
  }
  return fmt::format("{} of {}", files::with_commas(total), listed("layer", layers));
}

}  // namespace strew::crowd
