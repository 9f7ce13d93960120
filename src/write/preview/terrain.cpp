#include "src/write/preview/terrain.hpp"

#include <bit>

#include "src/write/preview/ground_pixels.hpp"
#include "src/write/preview/legend.hpp"

namespace strew::preview {
namespace {

using model::Hit;
using model::Point;

constexpr int kGrain = 3;  // In pixels. Shading changes too slowly for it to show.

// NOLINTNEXTLINE(performance-enum-size): `Top` is compared by its bits, so it may have no padding.
enum class Look : std::uint16_t { kNoGround, kPlain, kWater, kExcluded };

/// What a surface's parts and classes look like.
class Looks {
 public:
  Looks(const View& view, const model::Surface& surface) : surface_(&surface) {
    if (surface.classes.is_large()) thin_ = thinned_for(view, surface.classes);
    for (const model::Part& part : surface.parts)
      parts_.push_back(surface.is_nogo(part) ? Look::kExcluded : Look::kPlain);
    for (const model::ClassName& named : surface.class_names) {
      const bool water = (model::tags_in(named.name) & model::kWaterTag) != 0;
      if (water || surface.is_nogo(named.name))
        classes_.emplace_back(static_cast<float>(named.value), water ? Look::kWater : Look::kExcluded);
    }
  }

  Look of_part(std::size_t part) const { return parts_[part]; }
  bool has_classes() const { return !classes_.empty(); }

  Look of_class_at(Point at) const {
    const model::Raster& raster = surface_->classes.is_large() ? thin_ : surface_->classes;
    const Point pixel = raster.map.pixel_of(at);
    const bool covered = pixel.x >= 0 && pixel.y >= 0 && pixel.x < raster.columns && pixel.y < raster.rows;
    if (!covered) return Look::kPlain;
    const float value =
        raster.values[static_cast<std::size_t>(pixel.y) * raster.columns + static_cast<std::size_t>(pixel.x)];
    const auto found = std::ranges::find(classes_, value, &std::pair<float, Look>::first);
    return found == classes_.end() ? Look::kPlain : found->second;
  }

 private:
  const model::Surface* surface_;
  model::Raster thin_;
  std::vector<Look> parts_;
  std::vector<std::pair<float, Look>> classes_;
};

/// The ground that a pixel shows.
struct Top {
  static constexpr float kLightSteps = 4096;

  float z = 0;
  std::int16_t light = 0;  // Light from the north-west, relative to level ground's.
  Look look = Look::kNoGround;

  bool operator==(const Top& other) const {
    return std::bit_cast<std::uint64_t>(*this) == std::bit_cast<std::uint64_t>(other);
  }
};

PageBuffer<Top> tops_of(const View& view, const model::Scene& scene, const Level& level) {
  PageBuffer<Top> tops(view.index_of(0, view.height));
  for (const model::Surface& surface : scene.surfaces) {
    const Looks looks(view, surface);
    sample_ground(view, kGrain, surface, [&](const Patch& patch, const Hit& hit) {
      if (!level.holds(hit.z)) return;
      const double light =
          (1 + 0.7 * (hit.gradient.x - hit.gradient.y)) / std::sqrt(1 + model::dot(hit.gradient, hit.gradient)) - 1;
      const Top top{static_cast<float>(hit.z), static_cast<std::int16_t>(static_cast<float>(light) * Top::kLightSteps),
                    looks.of_part(hit.part)};
      const bool by_class = top.look == Look::kPlain && looks.has_classes();
      // Among several levels, lamps and beams would hide the floor if the highest were shown.
      const auto hides = [&](double z) {
        return level.is_one_of_several() ? std::abs(hit.z - level.z) > std::abs(z - level.z) : hit.z < z;
      };
      patch.for_each([&, line = tops.data()](int column, int row) {
        Top& shown = line[view.index_of(column, row)];
        if (shown.look != Look::kNoGround && hides(static_cast<double>(shown.z))) return;
        shown = top;
        if (by_class) shown.look = looks.of_class_at(view.middle_of(column, row));
      });
    });
  }
  return tops;
}

}  // namespace

void shade_terrain(Canvas& canvas, const View& view, const model::Scene& scene, const Level& level) {
  if (scene.is_flat()) return;
  const PageBuffer<Top> tops = tops_of(view, scene, level);
  model::Range<float> heights{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  for (int row = 0; row < view.height; row += 4) {  // Enough for a tint.
    for (const Top& top : tops.span().subspan(view.index_of(0, row), view.index_of(0, 1))) {
      if (top.look != Look::kNoGround) heights = {std::min(heights.min, top.z), std::max(heights.max, top.z)};
    }
  }
  const float span = std::max(heights.max - heights.min, static_cast<float>(30 / view.pixels_per_unit));
  for (int row = 0; row < view.height; ++row) {
    const Top* along = &tops[view.index_of(0, row)];
    for (int first = 0, end = 0; first < view.width; first = end) {
      const Top top = along[first];
      end = static_cast<int>(std::find_if(along + first, along + view.width, [&](Top other) { return other != top; }) -
                             along);
      if (top.look == Look::kNoGround) {
        canvas.blend(first, end, row, kNoGround, 1);
        continue;
      }
      if (top.look != Look::kPlain) canvas.blend(first, end, row, top.look == Look::kWater ? kWater : kExcluded, 1);
      const float light = static_cast<float>(top.light) / Top::kLightSteps;
      const float depth = std::clamp((heights.max - top.z) / span, 0.0F, 1.0F);
      canvas.blend(first, end, row, kShade, std::min(0.16F + 0.14F * depth - 0.75F * light, 0.6F));
    }
  }
}

}  // namespace strew::preview
