#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace strew {

/// Maps zeroed memory, in huge pages where the system grants them. Throws std::bad_alloc. Mapping and unmapping are
/// defined in src/platform.
void* map_huge_pages(std::size_t bytes);
void unmap_pages(void* memory, std::size_t bytes) noexcept;

struct ReleasePages {
  std::size_t bytes = 0;
  void operator()(void* memory) const noexcept;
};

/// Zeroed memory on a cache line's boundary. Throws std::bad_alloc.
std::unique_ptr<void, ReleasePages> allocate_pages(std::size_t bytes);

/// A fixed array of zero bytes. A large one costs nothing until it is touched, and then comes in huge pages: on a
/// million objects, ordinary page faults would cost as much as the placing.
template <typename T>
class PageBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PageBuffer() = default;
  explicit PageBuffer(std::size_t size) : memory_(allocate_pages(size * sizeof(T))), size_(size) {}

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  std::span<T> span() { return {data(), size()}; }
  std::span<const T> span() const { return {data(), size()}; }

 private:
  std::unique_ptr<void, ReleasePages> memory_;
  std::size_t size_ = 0;
};

}  // namespace strew
