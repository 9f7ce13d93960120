#include "src/stored/stored_rasters.hpp"

#include "host/model/extents.hpp"

namespace strew {
namespace {

using model::PixelRect;

class StoredPixels final : public model::PixelSource {
 public:
  StoredPixels(const StoredPart& part, ArrayReader arrays) : part_(part), arrays_(std::move(arrays)) {}

  void read(const PixelRect& part, std::span<float> into) const override {
    std::ranges::fill(into, std::numeric_limits<float>::quiet_NaN());
    const auto& [held, size, start] = part_;
    for (const PixelRect& wanted : pieces_of(overlap_of(part, held), size)) {
      const PixelRect piece = overlap_of(held, {wanted.column - wanted.column % size.columns,
                                                wanted.row - wanted.row % size.rows, size.columns, size.rows});
      const std::uint64_t before =
          std::uint64_t{piece.row - held.row} * held.columns + std::uint64_t{piece.column - held.column} * piece.rows;
      for (std::uint32_t row = wanted.row; row < wanted.row + wanted.rows; ++row) {
        arrays_.read(start + sizeof(float) * (before + piece.index_of(wanted.column, row)),
                     std::as_writable_bytes(into.subspan(part.index_of(wanted.column, row), wanted.columns)));
      }
    }
  }

 private:
  StoredPart part_;
  ArrayReader arrays_;
};

}  // namespace

model::Bounds ground_in_use(const model::Scene& scene, const std::optional<Window>& window) {
  const std::vector<model::Bounds> pivots = model::pivot_bounds(scene);
  model::Bounds all;
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const model::Layer& layer = scene.layers[i];
    const model::Bounds own =
        window ? pivots[i].cut_to({{window->xmin, window->ymin}, {window->xmax, window->ymax}}) : pivots[i];
    double reach = std::max(model::widest_reach(scene, layer) + layer.margin, layer.ground_constraints.context.radius);
    for (const model::Species& species : layer.species) reach = std::max(reach, species.context.radius);
    all.add(own.grown(reach));
  }
  return all;
}

void store_part(const model::Raster& raster, const StoredPart& part, const ArrayWriter& write) {
  std::vector<float> values;
  for (const PixelRect& piece : pieces_of(part.held, part.piece)) {
    values.resize(piece.size());
    raster.source->read(piece, values);
    write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  }
}

std::shared_ptr<const model::PixelSource> open_part(const model::Raster& raster, const StoredPart& part,
                                                    const ArrayReader& arrays) {
  const auto is_side = [](std::uint32_t pixels) { return pixels > 0 && pixels < 1U << 31; };
  const bool fits = is_side(raster.columns) && is_side(raster.rows) && is_side(part.piece.columns) &&
                    is_side(part.piece.rows) && overlap_of(part.held, raster.all()).size() == part.held.size() &&
                    part.start <= arrays.size && part.held.size() <= (arrays.size - part.start) / sizeof(float);
  return fits ? std::make_shared<StoredPixels>(part, arrays) : nullptr;
}

}  // namespace strew
