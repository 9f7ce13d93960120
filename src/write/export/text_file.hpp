#pragma once

#include <fmt/format.h>

#include "src/write/export/row_sets.hpp"

namespace strew::exports {

using Text = fmt::memory_buffer;

template <typename... Arguments>
void print(Text& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(fmt::appender(text), format, std::forward<Arguments>(arguments)...);
}

/// A value as it lies in memory, which is little-endian.
template <typename Plain>
void print_bytes(Text& text, const Plain& value) {
  const auto* bytes = reinterpret_cast<const char*>(&value);
  text.append(bytes, bytes + sizeof(Plain));
}

using PrintInChunk = std::function<void(Text&, const files::RowChunk&, std::size_t)>;

/// A new file that is written through a buffer. Long lists are formatted on all threads.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path) : file_(path) {}

  std::uint64_t size() const { return file_.size() + pending_.size(); }

  void append(std::string_view bytes);

  template <typename... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    append(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// Prints items 0 to `count` - 1 in order. `item` may be called on several threads at once.
  void print_each(std::size_t count, std::string_view separator, const std::function<void(Text&, std::size_t)>& item);
  void print_rows(const RowSet& set, std::string_view separator, const std::function<void(Text&, const Row&)>& item);
  /// As `print_rows`, for items that need a row's added fields.
  void print_in_chunks(const RowSet& set, std::string_view separator, const PrintInChunk& item);

  /// `start` replaces the first bytes, for a header that counts what follows it.
  void close(std::string_view start = {});

 private:
  files::OutputFile file_;
  std::string pending_;
};

}  // namespace strew::exports
