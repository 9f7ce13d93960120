#pragma once

#include <map>

#include "host/model/scene.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/run/work.hpp"
#include "src/files/file_io.hpp"

namespace strew::output {

/// Each file's bytes, by its name.
using FileSizes = std::map<std::string, std::uint64_t, std::less<>>;

/// The files that blocks are added to.
class GrowingFiles {
 public:
  /// Goes on with the files in `kept`, cut to those sizes, and starts the others.
  GrowingFiles(const model::Scene& scene, std::filesystem::path folder, bool batch, const FileSizes& kept);

  void add(const RowBlock& block);
  FileSizes sizes() const;

  /// On resuming, feeds the files' contents to the digests in `stats`, and a single run's rows to `on_rows`.
  void replay(OutputStats& stats, const std::function<void(std::span<const Row>)>& on_rows) const;

  void close();

 private:
  files::OutputFile& file(std::string_view name, std::string_view header = {});
  void add_seating(std::span<const GuestSeat> seating, bool seated);
  std::string rows_header(std::uint64_t count) const;
  std::size_t row_size() const { return stored_row_size(attributes_.size(), batch_); }

  const model::Scene* scene_;
  std::filesystem::path folder_;
  bool batch_;
  std::vector<std::string> attributes_;
  std::map<std::string, files::OutputFile, std::less<>> files_;
};

}  // namespace strew::output
