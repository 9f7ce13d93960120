// The rows in a page: whole and exact, in about a quarter of their size. page/data.js reads them.
#pragma once

#include "src/write/export/text_file.hpp"

namespace strew::viewer {

/// The fields' names and NumPy types, in the order of a block's bytes.
std::vector<std::array<std::string_view, 2>> block_fields();

class RowBlocks {
 public:
  explicit RowBlocks(exports::TextFile& file) : file_(&file) {}

  void add(const Row& row, std::size_t level);

  /// Writes the rows that are still held.
  void flush();

 private:
  exports::TextFile* file_;
  std::vector<Row> rows_;
  std::string levels_;
};

std::string base64(std::string_view bytes);

}  // namespace strew::viewer
