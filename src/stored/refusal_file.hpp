#pragma once

#include "host/verify/accounts.hpp"
#include "src/files/csv_table.hpp"

namespace strew::output {

/// Reads refusals.csv a line at a time. Faults throw InputError.
class RefusalFile {
 public:
  RefusalFile(const std::filesystem::path& path, const model::Scene& scene, bool with_scenes);

  /// The next refusal, if any. The text of its reason lasts until the next call.
  std::optional<verify::SceneRefusal> next();

 private:
  std::uint64_t whole_number(std::size_t column) const;

  template <typename Named>
  std::size_t index_named(std::size_t column, const std::vector<Named>& list) const;

  const model::Scene* scene_;
  files::CsvTable table_;
  std::size_t layer_;
  std::size_t id_;
  std::size_t asset_;
  std::size_t reason_;
  std::optional<std::size_t> seed_;
};

}  // namespace strew::output
