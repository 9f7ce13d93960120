#pragma once

#include "host/report/seed_index.hpp"
#include "src/files/file_io.hpp"

namespace strew::output {

/// Holds a batch's scenes.npy against its rows, as they pass.
class SceneStarts {
 public:
  /// Throws InputError unless the file has an offset for each seed, and one for the end.
  SceneStarts(const std::filesystem::path& path, const Seeds& seeds);

  void add_row(std::uint64_t scene);

  /// True if every offset was right.
  bool finish();

 private:
  void expect_starts(std::uint64_t count);

  files::InputFile file_;
  SeedIndex seeds_;
  std::uint64_t start_ = 0;  // Of the array, in the file.
  std::vector<std::uint64_t> part_;
  std::uint64_t compared_ = 0;
  std::uint64_t rows_ = 0;
  bool agrees_ = true;
};

}  // namespace strew::output
