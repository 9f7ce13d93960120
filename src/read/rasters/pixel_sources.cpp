#include "src/read/rasters/pixel_sources.hpp"

#include <cmath>
#include <deque>
#include <mutex>

#include "src/files/file_io.hpp"

namespace strew::scene {
namespace {

using model::PixelRect;

constexpr float kNoData = std::numeric_limits<float>::quiet_NaN();

class ReadBy final : public model::PixelSource {
 public:
  using Read = std::function<void(const PixelRect&, std::span<float>)>;

  ReadBy(Read read, model::PieceSize piece) : read_(std::move(read)), piece_(piece) {}

  model::PieceSize piece() const override { return piece_; }
  void read(const PixelRect& part, std::span<float> into) const override { read_(part, into); }

 private:
  Read read_;
  model::PieceSize piece_;
};

Pixels read_by(ReadBy::Read read, model::PieceSize piece = {}) {
  return std::make_shared<ReadBy>(std::move(read), piece);
}

template <typename Sample>
Pixels samples_in(const std::filesystem::path& path, std::uint32_t columns) {
  return read_by(
      [file = std::make_shared<files::InputFile>(path), columns](const PixelRect& part, std::span<float> into) {
        std::vector<Sample> line(part.columns);
        for (std::uint32_t row = part.row; row < part.row + part.rows; ++row) {
          file->read(sizeof(Sample) * (std::uint64_t{row} * columns + part.column),
                     std::as_writable_bytes(std::span(line)));
          std::ranges::copy(line, &into[part.index_of(part.column, row)]);
        }
      });
}

float convert_sample(const Conversion& how, float value) {
  if (value >= 0 && value < static_cast<float>(how.greys.size())) value = how.greys[static_cast<std::size_t>(value)];
  value = static_cast<float>(static_cast<double>(value) * how.scale + how.offset);
  if (how.to_share) return value > 0 ? std::min(value, 1.0F) : 0;
  return static_cast<double>(std::abs(value)) > how.max ? kNoData : value;
}

/// Reads the part of `source` that starts at this column and row into `place`, where `part` has no data yet.
void underlay(const model::PixelSource& source, std::uint32_t column, std::uint32_t row, const PixelRect& place,
              const PixelRect& part, std::span<float> into) {
  const std::vector<float> values = read_pixels(source, {column, row, place.columns, place.rows});
  for (std::size_t j = 0; j < place.rows; ++j) {
    const std::span line = into.subspan(part.index_of(place.column, place.row) + j * part.columns, place.columns);
    for (std::size_t i = 0; i < line.size(); ++i)
      line[i] = std::isnan(line[i]) ? values[j * place.columns + i] : line[i];
  }
}

class Mosaic final : public model::PixelSource {
 public:
  explicit Mosaic(std::vector<Tile> tiles) : tiles_(std::move(tiles)) {}

  void read(const PixelRect& part, std::span<float> into) const override {
    std::ranges::fill(into, kNoData);
    for (const Tile& tile : tiles_) {
      const PixelRect both = overlap_of(part, tile.place);
      if (both.size() > 0)
        underlay(*opened(tile), both.column - tile.place.column, both.row - tile.place.row, both, part, into);
    }
  }

 private:
  static constexpr std::size_t kMaxOpen = 32;

  Pixels opened(const Tile& tile) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(open_, &tile, &std::pair<const Tile*, Pixels>::first);
    if (found != open_.end()) return found->second;
    if (open_.size() == kMaxOpen) open_.pop_front();
    return open_.emplace_back(&tile, tile.open()).second;
  }

  std::vector<Tile> tiles_;
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<const Tile*, Pixels>> open_;
};

/// The sum of a void's interpolations, each weighted by how near its ends are.
struct Guess {
  double sum = 0;
  double weight = 0;
};

/// Calls `add(index, guess)` for each void in a line that lies between two pixels with data.
template <typename At, typename Add>
void bridge_voids(std::uint32_t length, At at, Add add) {
  std::uint32_t last = 0;
  while (last < length && std::isnan(at(last))) ++last;
  for (std::uint32_t next = last; next < length; ++next) {
    if (std::isnan(at(next))) continue;
    for (std::uint32_t i = last + 1; i < next && next - last <= kWidestVoid + 1; ++i) {
      const double before = 1.0 / (i - last);
      const double after = 1.0 / (next - i);
      add(i, Guess{before * static_cast<double>(at(last)) + after * static_cast<double>(at(next)), before + after});
    }
    last = next;
  }
}

void fill_voids(const model::PixelSource& source, const PixelRect& all, const PixelRect& part, std::span<float> into) {
  std::vector<Guess> guesses(into.size());
  for (const bool across : {true, false}) {
    const std::uint32_t before = std::min(across ? part.column : part.row, kWidestVoid);
    const PixelRect wider = overlap_of(
        all, across ? PixelRect{part.column - before, part.row, before + part.columns + kWidestVoid, part.rows}
                    : PixelRect{part.column, part.row - before, part.columns, before + part.rows + kWidestVoid});
    const std::vector<float> values = read_pixels(source, wider);
    for (std::size_t line = 0; line < (across ? part.rows : part.columns); ++line) {
      const auto index = [&](std::size_t i, std::size_t columns) {
        return across ? line * columns + i : i * columns + line;
      };
      bridge_voids(
          across ? wider.columns : wider.rows, [&](std::uint32_t i) { return values[index(i, wider.columns)]; },
          [&](std::uint32_t i, Guess more) {
            if (i < before || i - before >= (across ? part.columns : part.rows)) return;
            Guess& guess = guesses[index(i - before, part.columns)];
            guess = {guess.sum + more.sum, guess.weight + more.weight};
          });
    }
  }
  for (std::size_t i = 0; i < into.size(); ++i) {
    if (guesses[i].weight > 0) into[i] = static_cast<float>(guesses[i].sum / guesses[i].weight);
  }
}

}  // namespace

Pixels raw_pixels(const std::filesystem::path& path, std::uint32_t columns, bool floats) {
  return floats ? samples_in<float>(path, columns) : samples_in<std::uint16_t>(path, columns);
}

Pixels array_pixels(def::RasterView array) {
  return read_by([array = std::move(array)](const PixelRect& part, std::span<float> into) {
    for (std::uint32_t row = part.row; row < part.row + part.rows; ++row) {
      std::ranges::copy(array.values.subspan(std::size_t{row} * array.columns + part.column, part.columns),
                        &into[part.index_of(part.column, row)]);
    }
  });
}

Pixels converted(Pixels stored, Conversion conversion, Location where, std::string name) {
  const model::PieceSize piece = stored->piece();
  return read_by(
      [stored = std::move(stored), how = std::move(conversion), where = std::move(where), name = std::move(name)](
          const PixelRect& part, std::span<float> into) {
        try {
          stored->read(part, into);
        } catch (const InputError&) {
          throw;
        } catch (const std::runtime_error& error) {
          throw InputError(where, name + " " + error.what());
        }
        for (float& value : into) value = convert_sample(how, value);
      },
      piece);
}

Pixels mosaic_of(std::vector<Tile> tiles) { return std::make_shared<Mosaic>(std::move(tiles)); }

Pixels shifted(Pixels whole, std::uint32_t column, std::uint32_t row, std::uint32_t period) {
  return read_by([whole = std::move(whole), column, row, period](const PixelRect& part, std::span<float> into) {
    std::ranges::fill(into, kNoData);
    for (PixelRect rest = part; rest.columns > 0;) {
      const std::uint32_t first = (column + rest.column) % period;
      const std::uint32_t columns = std::min(rest.columns, period - first);
      underlay(*whole, first, row + part.row, {rest.column, part.row, columns, part.rows}, part, into);
      rest = {rest.column + columns, part.row, rest.columns - columns, part.rows};
    }
  });
}

Pixels with_voids_filled(Pixels source, const PixelRect& all) {
  const model::PieceSize piece = source->piece();
  return read_by(
      [source = std::move(source), all](const PixelRect& part, std::span<float> into) {
        source->read(part, into);
        if (std::ranges::any_of(into, [](float value) { return std::isnan(value); }))
          fill_voids(*source, all, part, into);
      },
      piece);
}

}  // namespace strew::scene
