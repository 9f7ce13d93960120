#include "kernels/core/page_buffer.hpp"

#include <cstring>
#include <new>

namespace strew {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

// AddressSanitizer guards the heap but not mappings.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kSmallestMapping = 64 * kHugePage;
#else
constexpr std::size_t kSmallestMapping = kHugePage / 2;
#endif

}  // namespace

void ReleasePages::operator()(void* memory) const noexcept {
  if (bytes < kSmallestMapping) {
    ::operator delete(memory, kCacheLine);
  } else {
    unmap_pages(memory, bytes);
  }
}

std::unique_ptr<void, ReleasePages> allocate_pages(std::size_t bytes) {
  if (bytes < kSmallestMapping) return {std::memset(::operator new(bytes, kCacheLine), 0, bytes), {bytes}};
  const std::size_t mapped = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  return {map_huge_pages(mapped), {mapped}};
}

}  // namespace strew
