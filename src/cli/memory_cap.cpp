#include "src/cli/memory_cap.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/memory.hpp"
#include "host/error.hpp"
#include "src/files/words.hpp"

namespace strew::cli {

MemoryCap::MemoryCap(const std::optional<std::string>& text) : text_(text.value_or("")) {
  if (!text) return;
  const std::optional<std::uint64_t> cap = files::parse_size(*text);
  if (!cap) throw InputError({}, "--memory must be a size such as 256M or 2G, not '" + *text + "'");
  bytes_ = *cap;
}

std::uint64_t MemoryCap::left() {
  if (bytes_ == 0) return 0;
  warn_if_exceeded("the program and its inputs took that before any work began, since maps and meshes are read whole");
  trim_heap();  // The allocator would keep what reading the inputs has freed.
  return std::max(bytes_ - std::min(bytes_, resident_memory()), (bytes_ + 3) / 4);
}

void MemoryCap::warn_if_exceeded(const char* cause) {
  if (bytes_ == 0) return;
  const std::uint64_t peak = peak_resident_memory();
  if (peak <= std::max(bytes_, reported_ + reported_ / 10)) return;  // A little more is not worth a second warning.
  reported_ = peak;
  fmt::print(stderr, "warning: --memory {} was exceeded, with a peak of {}: {}\n", text_,
             in_bytes(static_cast<double>(peak)), cause);
}

}  // namespace strew::cli
