#include "host/compile/sheets.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/geometry/lone_sheet.hpp"
#include "kernels/geometry/raster_bounds.hpp"

namespace strew::compile {
namespace {

using Vec = rules::Vec<double>;
using rules::kInfinity;

/// The share by which bounds on heights and slopes are widened: far more than the rules' rounding.
constexpr double kBoundsRounding = 1e-10;

/// A box in units.
struct Rect {
  Vec middle;
  Vec half;

  explicit Rect(const Box& box)
      : middle(rules::to_units<double>(box.low + box.high) * 0.5),
        half(rules::to_units<double>(box.high - box.low + rules::Position{8, 8}) * 0.5) {}

  /// How much a linear function gains from the middle to a corner.
  double gain(Vec gradient) const { return std::abs(gradient.x) * half.x + std::abs(gradient.y) * half.y; }
};

void widen_for_rounding(Sheet& sheet) {
  const double by = kBoundsRounding * (std::abs(sheet.low) + std::abs(sheet.high));
  sheet.low -= by;
  sheet.high += by;
  sheet.min_steepness *= 1 - kBoundsRounding;
  sheet.max_steepness *= 1 + kBoundsRounding;
}

/// Bounds the heights and slopes of a heightmap's cells. False if they are all void.
bool measure_cells(const rules::Surface& surface, const PixelCover& cover, Sheet& sheet) {
  const Vec low = cover.box.low - Vec{0.5, 0.5};
  const Vec high = cover.box.high - Vec{0.5, 0.5};
  Vec min{kInfinity, kInfinity};  // `min` and `max` bound the gradient, by columns and rows.
  Vec max = -min;
  std::swap(sheet.low, sheet.high);
  for (std::int64_t row = rules::pixel_index(low.y); row <= rules::pixel_index(high.y); ++row) {
    for (std::int64_t column = rules::pixel_index(low.x); column <= rules::pixel_index(high.x); ++column) {
      const rules::HeightCell cell = rules::HeightCell::of(surface.heights, column, row);
      if (cell.is_void()) continue;
      // A bilinear patch has its extremes at corners of the part in the box, and triangles at those of the cell.
      const Vec corner = rules::convert<double>(rules::Position{column, row});
      const Vec from =
          surface.triangles ? Vec{} : Vec{std::max(low.x - corner.x, 0.0), std::max(low.y - corner.y, 0.0)};
      const Vec to =
          surface.triangles ? Vec{1, 1} : Vec{std::min(high.x - corner.x, 1.0), std::min(high.y - corner.y, 1.0)};
      for (const Vec at : {from, to, Vec{from.x, to.y}, Vec{to.x, from.y}}) {
        const rules::Slant slant = cell.bilinear(at);
        sheet.low = std::min(sheet.low, slant.z);
        sheet.high = std::max(sheet.high, slant.z);
        min = {std::min(min.x, slant.gradient.x), std::min(min.y, slant.gradient.y)};
        max = {std::max(max.x, slant.gradient.x), std::max(max.y, slant.gradient.y)};
      }
    }
  }
  if (sheet.low > sheet.high) return false;
  const auto in_scene = [&](Vec own) { return Vec{dot(own, cover.chart.per_x), dot(own, cover.chart.per_y)}; };
  const Vec mean = in_scene(min + max);
  const Vec uphill = dot(mean, mean) > 0 ? mean * (1 / length(mean)) : Vec{};
  double slightest = kInfinity;
  double steepest = 0;
  double error = 0;
  for (const Vec own : {min, max, Vec{min.x, max.y}, Vec{max.x, min.y}}) {
    slightest = std::min(slightest, dot(uphill, in_scene(own)));
    steepest = std::max(steepest, length(in_scene(own)));
    error = std::max(error, (std::abs(own.x) + std::abs(own.y)) * cover.distortion);
  }
  sheet.min_steepness = std::max(slightest - error - kBoundsRounding * steepest, 0.0);
  sheet.max_steepness = steepest + error;
  widen_for_rounding(sheet);
  return true;
}

void measure_face(const Rect& rect, const rules::Face& face, Sheet& sheet) {
  std::tie(sheet.low, sheet.high) = std::minmax({face.corners[0].z, face.corners[1].z, face.corners[2].z});
  if (!face.is(rules::Face::kEdgeOn)) {
    const rules::Slant slant = rules::slant_of(face, rect.middle);
    const double gain = rect.gain(slant.gradient) * (1 + kBoundsRounding) + kBoundsRounding * std::abs(slant.z);
    sheet.low = std::max(sheet.low, slant.z - gain);
    sheet.high = std::max(std::min(sheet.high, slant.z + gain), sheet.low);
    sheet.min_steepness = sheet.max_steepness = length(slant.gradient);
  }
  sheet.whole = !face.is(rules::Face::kWall);
  widen_for_rounding(sheet);
}

}  // namespace

Sheet SheetFinder::sheet_of_part(std::uint32_t surface, std::uint32_t part) const {
  const bool nogo = ground_->nogo_parts[part] != 0;
  return {.surface = surface, .ranked = ranks_[part] > 0, .some_nogo = nogo, .all_nogo = nogo};
}

void SheetFinder::add_plane(std::uint32_t index, const Box& box, std::vector<Sheet>& sheets) const {
  const rules::Surface& surface = ground_->surfaces[index];
  const Rect rect(box);
  Sheet sheet = sheet_of_part(index, surface.part);
  sheet.whole = true;
  if (surface.bounded) {
    const rules::Region& outline = surface.zone.outline;
    const auto reach = static_cast<double>(reach_of(box) + surface.zone.bulge + 2 * outline.slack);
    sheet.whole = !rules::on_edge(outline, rect.middle, reach);
    if (sheet.whole && !rules::in_interior(outline, rect.middle)) return;
  }
  const double middle = surface.plane.at(rect.middle - surface.origin);
  sheet.low = middle - rect.gain(surface.plane.gradient);
  sheet.high = middle + rect.gain(surface.plane.gradient);
  sheet.min_steepness = sheet.max_steepness = length(surface.plane.gradient);
  if (!surface.is_deck()) widen_for_rounding(sheet);
  sheets.push_back(sheet);
}

void SheetFinder::add_heightmap(std::uint32_t index, const Box& box, double max_pixels,
                                std::vector<Sheet>& sheets) const {
  const rules::Surface& surface = ground_->surfaces[index];
  const rules::Raster& heights = surface.heights;
  const std::optional<PixelCover> cover = pixels_over(heights, box);
  if (!cover) return;
  Sheet sheet = sheet_of_part(index, surface.part);
  // A pixel with no data spoils the four cells about its centre.
  const rules::PixelRange near = held_pixels_of(heights, *cover, 0.51);
  const bool has_voids =
      !heights.flags.empty() && rules::any_flagged(heights, near, rules::kVoidPixel, [](auto, auto) { return true; });
  sheet.whole = cover->whole && !has_voids;
  constexpr double kPixelsToRuleOutVoids = 256;
  const bool measured =
      pixel_count(near) <= std::max(max_pixels, has_voids ? kPixelsToRuleOutVoids : 0) && pixel_count(near) > 0;
  if (!measured || measure_cells(surface, *cover, sheet)) sheets.push_back(sheet);
}

/// False if the box meets more than `max_faces` of the mesh.
bool SheetFinder::gather_faces(std::uint32_t index, const Box& box, double max_faces) {
  const rules::Bvh<rules::Face>& faces = ground_->surfaces[index].faces;
  facets_.clear();
  if (faces.nodes.empty()) return true;
  const Box searched = grown(box, rules::rounding_of_faces(faces));
  const Rect rect(box);
  const Rect wider(searched);
  const Vec point = rules::to_units<double>(sample_point_of(box));
  double left = max_faces;
  return !rules::any_item(faces, middle_of(searched), rules::ticks_beyond(reach_of(searched)),
                          [&](const rules::Face& face) {
                            if (face.misses(wider.middle, wider.half)) return false;
                            Facet& facet = facets_.emplace_back(sheet_of_part(index, face.part));
                            measure_face(wider, face, facet.sheet);
                            facet.open_sides = rules::open_sides_of(face, rect.middle, rect.half);
                            facet.kind = (std::uint32_t{ranks_[face.part]} << 8) |
                                         (face.flags & (rules::Face::kDown | rules::Face::kSolid | rules::Face::kCap));
                            facet.sheet.ranked = facet.sheet.ranked && !face.is(rules::Face::kCap);
                            facet.covers_point = face.covers(point);
                            return --left < 0;
                          });
}

void SheetFinder::add_mesh(std::uint32_t index, const Box& box, double max_faces, std::vector<Sheet>& sheets) {
  if (!gather_faces(index, box, max_faces)) {
    sheets.push_back({.surface = index});
    return;
  }
  std::ranges::sort(facets_, {}, [](const Facet& facet) { return facet.sheet.low; });
  for (auto next = facets_.begin(); next != facets_.end();) {
    Facet all = *next;
    Sheet& sheet = all.sheet;
    int covers = all.covers_point ? 1 : 0;
    for (++next; next != facets_.end() && next->sheet.low <= sheet.high + 2 * ground_->skin; ++next) {
      const Sheet& more = next->sheet;
      sheet.high = std::max(sheet.high, more.high);
      sheet.min_steepness = std::min(sheet.min_steepness, more.min_steepness);
      sheet.max_steepness = std::max(sheet.max_steepness, more.max_steepness);
      sheet.whole = sheet.whole && more.whole && next->kind == all.kind;
      sheet.ranked = sheet.ranked || more.ranked;
      sheet.some_nogo = sheet.some_nogo || more.some_nogo;
      sheet.all_nogo = sheet.all_nogo && more.all_nogo;
      all.open_sides += next->open_sides;
      covers += next->covers_point ? 1 : 0;
    }
    sheet.whole = sheet.whole && all.open_sides == 0 && covers == 1;
    sheets.push_back(sheet);
  }
}

void SheetFinder::find(const Box& box, double max_faces, double max_pixels, std::vector<Sheet>& sheets) {
  sheets.clear();
  for (std::uint32_t i = 0; i < ground_->surfaces.size; ++i) {
    const rules::Kind kind = ground_->surfaces[i].kind;
    if (kind == rules::Kind::kPlane) add_plane(i, box, sheets);
    if (kind == rules::Kind::kHeightmap) add_heightmap(i, box, max_pixels, sheets);
    if (kind == rules::Kind::kMesh) add_mesh(i, box, max_faces, sheets);
  }
  std::ranges::sort(sheets, {}, &Sheet::low);
}

}  // namespace strew::compile
