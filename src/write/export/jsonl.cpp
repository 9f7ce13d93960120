// JSON Lines: an object for each row.
#include "src/write/export/records.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {

void write_jsonl(const Source& source, const std::filesystem::path& path) {
  const Records records(source);
  TextFile file(path);
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    file.print_each(chunk.rows.size(), "", [&](Text& text, std::size_t i) {
      records.print_json(text, chunk, i);
      text.push_back('\n');
    });
  });
  file.close();
}

}  // namespace strew::exports
