// Large rasters in resolved.bin: only the part that a run needs, piece after piece, each row by row.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

/// resolved.bin, as it is written and as it is read. Threads may read at once.
using ArrayWriter = std::function<void(std::string_view)>;
struct ArrayReader {
  std::uint64_t size = 0;
  std::function<void(std::uint64_t, std::span<std::byte>)> read;
};

struct StoredPart {
  model::PixelRect held;
  model::PieceSize piece;
  std::uint64_t start = 0;  // In bytes.
};

/// All the ground that a run's rows, and the checks of them, can touch.
model::Bounds ground_in_use(const model::Scene& scene, const std::optional<Window>& window);

void store_part(const model::Raster& raster, const StoredPart& part, const ArrayWriter& write);

/// The pixels of a stored part of a raster, with no data beyond the part. Null if the part does not fit the raster or
/// the file.
std::shared_ptr<const model::PixelSource> open_part(const model::Raster& raster, const StoredPart& part,
                                                    const ArrayReader& arrays);

}  // namespace strew
