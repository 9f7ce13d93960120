#include "host/compile/rasters.hpp"

#include <fmt/format.h>

#include "host/compile/regions.hpp"

namespace strew::compile {
namespace {

/// The rules count an array's items in 32 bits.
constexpr std::size_t kMaxPixels = std::size_t{1} << 31;

model::PixelRect part_about(const model::Raster& raster, const Sight& sight) {
  const auto point_of = [](rules::Position at) {
    const rules::Vec<double> point = rules::to_units<double>(at);
    return model::Point{point.x, point.y};
  };
  const model::PixelRect part = pixels_under(raster, {point_of(sight.box.low), point_of(sight.box.high)});
  if (part.size() >= kMaxPixels) {
    throw InputError(sight.asker,
                     fmt::format("{} x {} pixels of a raster are needed at once, and 2^31 are too many; give the "
                                 "layer a smaller zone, or a `density` in place of a `count`",
                                 part.columns, part.rows));
  }
  return part;
}

template <typename FlagsOf>
void set_flags(Arena& arena, rules::Raster& raster, FlagsOf flags_of) {
  std::vector<std::uint8_t> flags(raster.values.size);
  std::ranges::transform(raster.values, flags.begin(), flags_of);
  std::vector<std::uint8_t> blocks;
  std::size_t below = 0;
  for (int level = 1; level <= rules::kFlagLevels; ++level) {
    const std::size_t start = blocks.size();
    const std::size_t across = raster.blocks(level).x;
    blocks.resize(start + across * raster.blocks(level).y);
    const std::uint8_t* next = level == 1 ? flags.data() : &blocks[below];
    const rules::Vec<std::uint32_t> finer = raster.blocks(level - 1);
    for (std::size_t row = 0; row < finer.y; ++row) {
      std::uint8_t* line = &blocks[start + (row >> rules::kFlagBlockBits) * across];
      for (std::size_t column = 0; column < finer.x; ++column) line[column >> rules::kFlagBlockBits] |= *next++;
    }
    below = start;
  }
  raster.flags = arena.keep(std::move(flags));
  raster.block_flags = arena.keep(std::move(blocks));
}

}  // namespace

rules::Raster compile_raster(Arena& arena, const model::Raster& raster, const std::optional<Sight>& sight) {
  if (raster.empty()) return {};
  std::vector<rules::Vec<double>> terms(raster.map.terms.size());
  std::ranges::transform(raster.map.terms, terms.begin(), vec_of);
  // An affine map holds everywhere. Another is fitted a little beyond the outline, whose sides may bulge.
  model::Bounds bounds;
  bounds.add(raster.outline);
  const double rim = raster.map.order > 2 ? 0.05 / raster.map.scale : rules::kLargestCoordinate;
  model::PixelRect held = raster.all();
  rules::Span<float> values = view_of(raster.values);
  if (raster.is_large()) {
    held = sight ? part_about(raster, *sight) : model::PixelRect{0, 0, 1, 1};
    values =
        arena.keep(sight ? read_pixels(*raster.source, held) : std::vector{std::numeric_limits<float>::quiet_NaN()});
  }
  return {.map = {vec_of(raster.map.origin), raster.map.scale, raster.map.order, arena.keep(std::move(terms))},
          .bounds = box_of(bounds.grown(rim)),
          .columns = raster.columns,
          .rows = raster.rows,
          .first = {held.column, held.row},
          .held = {held.columns, held.rows},
          .values = values,
          .flags = {},
          .block_flags = {}};
}

rules::Raster compile_heights(Arena& arena, const model::Surface& surface, const std::optional<Sight>& sight) {
  const auto flags_of = [](float value) { return std::isnan(value) ? rules::kVoidPixel : std::uint8_t{0}; };
  rules::Raster heights = compile_raster(arena, surface.heights, sight);
  if (std::ranges::any_of(heights.values, flags_of)) set_flags(arena, heights, flags_of);
  return heights;
}

rules::Raster compile_classes(Arena& arena, const model::Surface& surface, const std::optional<Sight>& sight) {
  std::map<float, std::uint8_t> flags;
  for (const model::ClassName& named : surface.class_names) {
    const auto own = static_cast<std::uint8_t>((model::tags_in(named.name) & (model::kRoadTag | model::kWaterTag)) |
                                               (surface.is_nogo(named.name) ? rules::kNogoPixel : 0));
    if (own != 0) flags[static_cast<float>(named.value)] |= own;
  }
  const auto flags_of = [&](float value) {
    const auto found = std::isnan(value) ? flags.end() : flags.find(value);
    return found == flags.end() ? std::uint8_t{0} : found->second;
  };
  Arena passing;  // The rules read only the flags.
  rules::Raster classes = compile_raster(passing, surface.classes, flags.empty() ? std::nullopt : sight);
  // A plan takes no flags to mean none anywhere, which a part cannot tell.
  if (surface.classes.is_large() ? !flags.empty() : std::ranges::any_of(classes.values, flags_of))
    set_flags(arena, classes, flags_of);
  classes.map.terms = arena.keep(std::vector(classes.map.terms.begin(), classes.map.terms.end()));
  classes.values = {};
  return classes;
}

double pixels_per_area(const model::Raster& raster) {
  if (!raster.is_large()) return 0;
  // A box holds a rectangle of pixels, which is larger than the box where the raster is turned.
  double max = 0;
  for (const model::Point point : raster.outline) {
    model::Bounds pixels;
    for (const model::Point corner : model::Bounds{point, {point.x + 1, point.y + 1}}.ring())
      pixels.add(raster.map.pixel_of(corner));
    max = std::max(max, (pixels.high.x - pixels.low.x) * (pixels.high.y - pixels.low.y));
  }
  return max;
}

}  // namespace strew::compile
