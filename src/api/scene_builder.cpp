// Scene and SceneBuilder. Every scene, from a file, a text or structs, is made by SceneBuilder::build.
#include "src/files/words.hpp"
#include "src/include/strew/strew.hpp"
#include "src/keys/schema.hpp"
#include "src/keys/to_document.hpp"
#include "src/read/scene/scene_reader.hpp"

namespace strew {
namespace {

/// Stands for the file of a scene that has none.
constexpr const char* kDefaultFile = "scene.yaml";

}  // namespace

struct SceneBuilder::State {
  std::filesystem::path file;
  std::optional<std::string> text{};
  def::Scene definition{};
  scene::GivenData given{};
};

SceneBuilder::SceneBuilder(def::Scene definition, const std::filesystem::path& folder)
    : state_(std::make_unique<State>(State{.file = folder / kDefaultFile, .definition = std::move(definition)})) {}

SceneBuilder::SceneBuilder(const SceneBuilder& other) : state_(std::make_unique<State>(*other.state_)) {}
SceneBuilder::SceneBuilder(SceneBuilder&& other) noexcept = default;
SceneBuilder& SceneBuilder::operator=(SceneBuilder&& other) noexcept = default;
SceneBuilder::~SceneBuilder() = default;

SceneBuilder& SceneBuilder::operator=(const SceneBuilder& other) {
  *this = SceneBuilder(other);
  return *this;
}

SceneBuilder SceneBuilder::load(const std::filesystem::path& file) { return parse(scene::read_scene_file(file), file); }

SceneBuilder SceneBuilder::parse(std::string text, const std::filesystem::path& file) {
  SceneBuilder builder;
  builder.state_->file = file;
  builder.state_->text = std::move(text);
  return builder;
}

def::Scene& SceneBuilder::definition() { return state_->definition; }

void SceneBuilder::add_surface(std::string name, def::Surface surface) {
  definition().surfaces.emplace_back(std::move(name), std::move(surface));
}

void SceneBuilder::add_obstacle(std::string name, def::Obstacle obstacle) {
  definition().obstacles.emplace_back(std::move(name), std::move(obstacle));
}

void SceneBuilder::add_zone(std::string name, def::Region region) {
  definition().zones.emplace_back(std::move(name), std::move(region));
}

void SceneBuilder::add_field(std::string name, def::Field field) {
  definition().fields.emplace_back(std::move(name), std::move(field));
}

void SceneBuilder::add_asset(std::string name, def::Asset asset) {
  definition().assets.emplace_back(std::move(name), std::move(asset));
}

void SceneBuilder::add_layer(def::Layer layer) { definition().layers.push_back(std::move(layer)); }

std::string SceneBuilder::add_raster(const def::RasterView& raster) { return state_->given.add_raster(raster); }
std::string SceneBuilder::add_mesh(const def::MeshView& mesh) { return state_->given.add_mesh(mesh); }
std::string SceneBuilder::add_text(std::string text) { return state_->given.texts.add(std::move(text)); }

std::string SceneBuilder::add_list(const std::vector<def::ColumnView>& columns) {
  return state_->given.add_list(columns);
}

std::string SceneBuilder::add_features(std::string geojson, std::string crs) {
  return state_->given.features.add({std::move(geojson), std::move(crs)});
}

Scene SceneBuilder::build() const {
  const scene::SceneSource source{state_->text, state_->file,
                                  keys::to_document(state_->definition, state_->file.parent_path()), &state_->given};
  return Scene(std::make_shared<const model::Scene>(scene::read_scene(source)));
}

Scene Scene::load(const std::filesystem::path& file) { return load(file, {}); }

Scene Scene::load(const std::filesystem::path& file, const PathObserver& on_path) {
  const std::string text = scene::read_scene_file(file);
  const scene::GivenData none;
  const scene::SceneSource source{text, file, keys::to_document({}, file.parent_path()), &none, on_path};
  return Scene(std::make_shared<const model::Scene>(scene::read_scene(source)));
}

Scene Scene::parse(std::string text, const std::filesystem::path& folder) {
  return SceneBuilder::parse(std::move(text), folder / kDefaultFile).build();
}

std::vector<std::string> Scene::layer_names() const { return files::names_of(model_->layers); }
std::vector<std::string> Scene::asset_names() const { return files::names_of(model_->assets); }

std::string scene_schema() { return keys::json_schema(); }

}  // namespace strew
