#include "src/write/export/storeys.hpp"

#include <map>

#include "host/model/footprint.hpp"
#include "host/model/units.hpp"
#include "src/write/preview/ground_pixels.hpp"

namespace strew::exports {
namespace {

constexpr double kStoreyInMetres = 1.999;     // 2 m, however it is rounded.
constexpr double kSmallestDeckInMetres = 2;   // The side of a square. A tread or a sill is smaller.
constexpr std::size_t kMaxAddedStoreys = 32;  // A row's level is a byte.

/// All the level floor at one height.
struct Deck {
  double z = 0;
  double area = 0;
  model::Bounds bounds{};
  bool is_used = false;
};

/// By height, in steps of a centimetre.
using Decks = std::map<double, Deck>;

Decks decks_of_meshes(const model::Scene& scene, double step) {
  Decks decks;
  for (const model::Surface& surface : scene.surfaces) {
    for (const model::Face& face : surface.mesh.faces) {
      const model::Triangle corners = corners_of(surface.mesh, face);
      const auto [low, high] = std::ranges::minmax(corners, {}, &model::Point3::z);
      if (high.z - low.z > step) continue;
      Deck& deck = decks.try_emplace(std::round(low.z / step), Deck{low.z}).first->second;
      deck.area += std::abs(model::normal_of(corners).z) / 2;
      for (const model::Point3& corner : corners) deck.bounds.add(corner.plan());
    }
  }
  return decks;
}

/// The largest first.
std::vector<Deck> used_decks(const model::Scene& scene, const model::Bounds& shown, const ForEachRow& for_each_row) {
  const double metre = 1 / model::metres_per_unit(scene.units);
  const double step = model::kStepInMetres * metre;
  Decks decks = decks_of_meshes(scene, step);
  std::erase_if(decks, [&](const auto& deck) { return std::sqrt(deck.second.area) < kSmallestDeckInMetres * metre; });
  if (!decks.empty()) {
    for_each_row([&](const Row& row) {
      const double ground = model::ground_under(scene, row) / step;
      for (auto deck = decks.lower_bound(ground - 2); deck != decks.end() && deck->first < ground + 2; ++deck)
        deck->second.is_used = true;
    });
  }
  for (const model::Surface& surface : scene.surfaces) {
    if (surface.kind != model::SurfaceKind::kPlane || surface.gradient != model::Point{}) continue;
    Deck& deck = decks.try_emplace(std::round(surface.origin.z / step), Deck{surface.origin.z}).first->second;
    deck.is_used = true;
    deck.bounds.add(surface.extent.outline);
    for (const model::Polygon& polygon : surface.extent.outline.polygons)
      deck.area += std::abs(model::signed_area(polygon[0]));
    if (surface.bounded) continue;
    deck.area = model::kUnlimited;
    deck.bounds.add(shown);
  }
  std::vector<Deck> used;
  for (const auto& [height, deck] : decks) {
    if (deck.is_used && !deck.bounds.empty()) used.push_back(deck);
  }
  std::ranges::stable_sort(used, std::greater(), &Deck::area);
  return used;
}

/// True if more than an edge of the deck has a floor of the level, at least `headroom` under it.
bool lies_over(const model::Scene& scene, const Deck& deck, const preview::Level& level, double headroom) {
  const preview::View view = preview::View::of(deck.bounds, {128, 128}, 1);
  std::vector<std::array<bool, 2>> found(view.index_of(0, view.height));  // The deck, and a floor under it.
  for (const model::Surface& surface : scene.surfaces) {
    preview::sample_ground(view, 1, surface, [&](const preview::Patch& patch, const model::Hit& hit) {
      const bool is_deck = std::abs(hit.z - deck.z) < headroom / 4;
      if (is_deck || (level.holds(hit.z) && hit.z <= deck.z - headroom))
        patch.for_each([&](int column, int row) { found[view.index_of(column, row)][is_deck ? 0 : 1] = true; });
    });
  }
  const auto both = std::ranges::count(found, std::array{true, true});
  return 200 * both > both + std::ranges::count(found, std::array{true, false});
}

}  // namespace

Storeys find_storeys(const model::Scene& scene, const ForEachRow& for_each_row) {
  const double height = kStoreyInMetres / model::metres_per_unit(scene.units);
  const model::Bounds shown = preview::bounds_to_show(scene);
  const std::vector<Deck> decks = used_decks(scene, shown, for_each_row);
  Storeys storeys;
  std::size_t added = 0;
  for (const preview::Level& whole : preview::find_levels(scene, shown)) {
    std::vector<Deck> chosen;
    if (whole.is_one_of_several()) chosen.push_back({whole.z, 0, shown});
    for (const Deck& deck : decks) {
      const auto is_near = [&](const Deck& other) { return std::abs(other.z - deck.z) < height; };
      if (added == kMaxAddedStoreys || !whole.holds(deck.z) || std::ranges::any_of(chosen, is_near)) continue;
      chosen.push_back(deck);
      ++added;
    }
    std::ranges::sort(chosen, {}, &Deck::z);
    storeys.levels.push_back({chosen.size() > 1 ? chosen[0].z : whole.z, whole.band});
    storeys.panels.push_back(whole);
    storeys.panel_of.push_back(storeys.panels.size() - 1);
    for (std::size_t i = 1; i < chosen.size(); ++i) {
      // The cut is as the preview's, so that the head of a stair goes with the floor that it leads to.
      const double cut = chosen[i].z - 0.25 * (chosen[i].z - chosen[i - 1].z);
      const preview::Level level{chosen[i].z, {cut, whole.band.max}};
      storeys.levels.back().band.max = cut;
      if (preview::Level& below = storeys.panels.back(); lies_over(scene, chosen[i], below, 0.75 * height)) {
        if (below.band.min == whole.band.min) below.z = chosen[0].z;
        below.band.max = cut;
        storeys.panels.push_back(level);
      }
      storeys.levels.push_back(level);
      storeys.panel_of.push_back(storeys.panels.size() - 1);
    }
  }
  return storeys;
}

}  // namespace strew::exports
