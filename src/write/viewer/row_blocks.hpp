// The rows in a page: whole and exact, in about a quarter of their size. page/data.js reads them.
#pragma once

#include "src/write/export/text_file.hpp"

namespace strew::viewer {

/// The file's further float32 fields, which the page shows as attributes.
std::vector<files::AddedField> attribute_fields(const files::RowFile& rows);

/// The fields' names and NumPy types, in the order of a block's bytes. Attributes are named by their numbers.
std::vector<std::array<std::string, 2>> block_fields(const files::RowFile& rows);

class RowBlocks {
 public:
  RowBlocks(exports::TextFile& file, const files::RowFile& rows)
      : file_(&file), source_(&rows), attributes_(attribute_fields(rows)) {}

  void add(const files::RowChunk& chunk, std::size_t i, std::size_t level);

  /// Writes the rows that are still held.
  void flush();

 private:
  exports::TextFile* file_;
  const files::RowFile* source_;
  std::vector<files::AddedField> attributes_;
  std::string bytes_;  // Row after row, in the order of `block_fields`.
  std::size_t count_ = 0;
};

std::string base64(std::string_view bytes);

}  // namespace strew::viewer
