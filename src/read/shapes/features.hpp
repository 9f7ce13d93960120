// Which feature of which file each part of a region came from, and the numbers that the features' columns give.
#pragma once

#include <map>

#include "host/model/field.hpp"
#include "src/keys/types.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

/// What one shape or file added to a region.
struct ShapeSource {
  std::string name;
  std::size_t polygons = 0;
  std::size_t capsules = 0;
  double slack = 0;
  std::optional<model::Capsule> arc{};  // The circle of an `arc`.

  // As in `gdal::FeatureColumns`.
  std::vector<std::string> columns{};
  std::map<std::string, std::vector<std::string>> cells{};
  std::vector<std::uint32_t> of_polygons{};
  std::vector<std::uint32_t> of_capsules{};
};

/// A region, and its sources in the order of its parts.
struct Shapes {
  model::Region region;
  std::vector<std::shared_ptr<const ShapeSource>> sources;

  void add(const Shapes& more) {
    region.add(more.region);
    sources.insert(sources.end(), more.sources.begin(), more.sources.end());
  }
};

/// A region that is all of one source. The source's sizes are filled in.
Shapes shapes_of(model::Region region, ShapeSource source);

/// Reads the keys `attribute` and `values` of a map, and turns the cells of that column into numbers.
class ColumnReader {
 public:
  ColumnReader(const Value& map, const keys::Number& limits, const Reading& reading);

  /// By feature, with NaN for no value. Nothing if the source lacks the column.
  std::optional<std::vector<double>> numbers_in(const ShapeSource& source);

  /// Each feature that has a shape, in order. A source that lacks the column is one feature, with no value.
  std::vector<model::Feature> features_of(const Shapes& shapes);

  /// Throws InputError if no source had the column, and warns of the keys of `values` that no feature had.
  void finish() const;

 private:
  struct Translation {
    Value entry;
    double number = 0;
    bool is_used = false;
  };

  double number_of(const std::string& cell, std::size_t feature, const ShapeSource& source);

  Value attribute_;
  keys::Number limits_;
  const Reading* reading_;
  bool has_values_ = false;
  std::vector<Translation> translations_;
  std::map<std::string, std::size_t, std::less<>> by_text_;  // Indices into `translations_`.
  std::map<double, std::size_t> by_number_;
  std::vector<std::string> known_;
  bool is_found_ = false;
};

}  // namespace strew::scene
