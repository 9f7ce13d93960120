#include "src/write/preview/levels.hpp"

#include "host/model/footprint.hpp"
#include "host/model/units.hpp"
#include "src/write/preview/ground_pixels.hpp"

namespace strew::preview {
namespace {

constexpr std::size_t kMaxPanels = 16;

/// Sorts the heights from the bottom up, and drops any that lies far closer under the next than storeys do.
void keep_storeys(std::vector<double>& stack, double skin) {
  std::ranges::sort(stack);
  std::vector<double> gaps;
  for (std::size_t i = 1; i < stack.size(); ++i) gaps.push_back(stack[i] - stack[i - 1]);
  const double min = std::max(gaps.empty() ? 0 : 0.2 * std::ranges::max(gaps), skin);
  std::vector<double> kept;
  for (std::size_t i = 0; i < stack.size(); ++i) {
    if (i == gaps.size() || gaps[i] > min) kept.push_back(stack[i]);
  }
  stack = std::move(kept);
}

}  // namespace

std::vector<Level> find_levels(const model::Scene& scene, const model::Bounds& bounds) {
  if (scene.surfaces.size() == 1 && !scene.surfaces[0].has_faces()) return {{}};
  const View view = View::of(bounds, {128, 128}, 1);
  std::vector<std::vector<double>> stacks(view.index_of(0, view.height));
  std::vector<std::vector<double>> undersides(stacks.size());
  for (const model::Surface& surface : scene.surfaces) {
    sample_ground(view, 1, surface, [&](const Patch& patch, const model::Hit& hit) {
      patch.for_each(
          [&](int column, int row) { (hit.up ? stacks : undersides)[view.index_of(column, row)].push_back(hit.z); });
    });
  }
  if (std::ranges::all_of(stacks, &std::vector<double>::empty)) stacks = undersides;
  std::erase_if(stacks, [](const std::vector<double>& stack) { return stack.empty(); });
  for (std::vector<double>& stack : stacks)
    keep_storeys(stack, model::kSkinInMetres / model::metres_per_unit(scene.units));
  std::ranges::sort(stacks, std::greater(), &std::vector<double>::size);

  // The tallest stack that is no oddity gives the levels: one that a fifth of the overlap has.
  const auto overlap = static_cast<std::size_t>(
      std::ranges::count_if(stacks, [](const std::vector<double>& stack) { return stack.size() > 1; }));
  if (overlap <= stacks.size() / 200) return {{}};
  const std::size_t count = stacks[overlap / 5].size();
  std::erase_if(stacks, [&](const std::vector<double>& stack) { return stack.size() != count; });
  std::vector<Level> levels;
  const std::size_t panels = std::min(count, kMaxPanels);
  for (std::size_t i = 0; i < panels; ++i) {
    const auto height = [&](const std::vector<double>& stack) { return stack[i * count / panels]; };
    std::ranges::sort(stacks, {}, height);
    Level level{height(stacks[stacks.size() / 2])};
    if (i > 0) level.band.min = levels.back().band.max = level.z - 0.25 * (level.z - levels.back().z);
    levels.push_back(level);
  }
  return levels;
}

std::size_t level_of(const model::Scene& scene, const std::vector<Level>& levels, const Row& row) {
  if (levels.size() == 1) return 0;
  const double ground = model::ground_under(scene, row);
  std::size_t level = 0;
  while (level + 1 < levels.size() && ground >= levels[level].band.max) ++level;
  return level;
}

void for_each_wall(const model::Scene& scene, const Level& level,
                   const std::function<void(const model::Ring&)>& visit) {
  // The plan is cut low, so that beams and lamps stay out of it.
  const double cut = level.z + (level.band.max < model::kUnlimited ? 0.15 * (level.band.max - level.z)
                                                                   : 0.3 * (level.z - level.band.min));
  for (const model::Surface& surface : scene.surfaces) {
    const model::Mesh& mesh = surface.mesh;
    for (const model::Rim& rim : mesh.rims) {
      if (std::max(rim.from.z, rim.to.z) >= level.band.min && std::min(rim.from.z, rim.to.z) < level.band.max)
        visit({rim.from.plan(), rim.to.plan()});
    }
    for (const model::Face& face : mesh.faces) {
      const model::Triangle corners = corners_of(mesh, face);
      const auto [low, high] = std::ranges::minmax(corners, {}, &model::Point3::z);
      if (model::is_wall(corners) && (!level.is_one_of_several() || (low.z < cut && high.z > cut)))
        visit({corners[0].plan(), corners[1].plan(), corners[2].plan()});
    }
  }
}

model::Region walls_of(const model::Scene& scene, const Level& level) {
  std::vector<model::Capsule> lines;
  for_each_wall(scene, level, [&](const model::Ring& points) {
    const auto [from, to] = std::ranges::minmax(points);
    lines.push_back(points.size() == 2 ? model::Capsule{points[0], points[1]} : model::Capsule{from, to});
  });
  std::ranges::sort(lines, {}, [](const model::Capsule& line) { return std::pair(line.from, line.to); });
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return {.capsules = std::move(lines)};
}

}  // namespace strew::preview
