#include "src/write/export/text_file.hpp"

#include <utility>

#include "kernels/core/parallel.hpp"

namespace strew::exports {

void TextFile::append(std::string_view bytes) {
  constexpr std::size_t kBuffer = 1 << 18;
  pending_ += bytes;
  if (pending_.size() < kBuffer) return;
  file_.append(pending_);
  pending_.clear();
}

void TextFile::print_each(std::size_t count, std::string_view separator,
                          const std::function<void(Text&, std::size_t)>& item) {
  constexpr std::size_t kTask = 1024;
  std::vector<Text> texts(chunk_count(count, kTask));
  const auto format = [&](std::size_t begin, std::size_t end) {
    Text& text = texts[begin / kTask];
    for (std::size_t i = begin; i < end; ++i) {
      if (i > 0) text.append(separator);
      item(text, i);
    }
  };
  if (texts.size() == 1) {
    format(0, count);  // A batch has thousands of short lists, which are not worth waking a thread for.
  } else {
    parallel_chunks(count, kTask, format);
  }
  for (const Text& text : texts) append({text.data(), text.size()});
}

void TextFile::print_rows(const RowSet& set, std::string_view separator,
                          const std::function<void(Text&, const Row&)>& item) {
  print_in_chunks(set, separator,
                  [&](Text& text, const files::RowChunk& chunk, std::size_t i) { item(text, chunk.rows[i]); });
}

void TextFile::print_in_chunks(const RowSet& set, std::string_view separator, const PrintInChunk& item) {
  std::string_view before;
  set.for_each_chunk([&](const files::RowChunk& chunk) {
    append(std::exchange(before, separator));
    print_each(chunk.rows.size(), separator, [&](Text& text, std::size_t i) { item(text, chunk, i); });
  });
}

void TextFile::close(std::string_view start) {
  file_.append(pending_);
  file_.overwrite_start(start);
  file_.close();
}

}  // namespace strew::exports
