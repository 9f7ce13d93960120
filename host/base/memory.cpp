#include "host/base/memory.hpp"

#include <fmt/format.h>

namespace strew {

std::uint64_t memory_budget(std::uint64_t asked) { return asked > 0 ? asked : free_memory() / 20 * 17; }

std::string in_bytes(double bytes) {
  constexpr double kMegabyte = 1 << 20;
  return bytes < 1024 * kMegabyte ? fmt::format("{:.4g} MB", bytes / kMegabyte)
                                  : fmt::format("{:.1f} GB", bytes / kMegabyte / 1024);
}

}  // namespace strew
