#pragma once

#include <span>

#include "host/model/scene.hpp"
#include "host/results.hpp"
#include "src/files/columns.hpp"
#include "src/write/export/floor_index.hpp"

namespace strew::exports {

struct Source;

/// The columns `radius` and `level`, which a table works out from each row and its scene.
class DerivedColumns {
 public:
  /// A column is left out if its name is among `passed`, which are split by commas: the user's own then stands for it.
  DerivedColumns(const model::Scene& scene, std::string_view passed);

  const std::vector<Column>& columns() const { return columns_; }

  /// Any number of threads may call it at once.
  Value value(std::size_t column, const Row& row) const;

 private:
  std::int64_t level_of(const Row& row) const;

  const model::Scene* scene_;
  double skin_;
  std::vector<Column> columns_;
  std::vector<model::SurfaceRecord> records_;
  std::vector<FloorIndex> surfaces_;  // None if no floor can lie over another.
};

/// Made once for all the tiles of an export, since that indexes the ground.
const DerivedColumns& derived_columns_of(const Source& source, const std::string& taken);

/// The columns' names, each after a comma.
std::string names_in(std::span<const Column> columns);

/// The distance from a row's pivot to the furthest part of its footprint, whatever its tilt.
double radius_of(const model::Scene& scene, const Row& row);

}  // namespace strew::exports
