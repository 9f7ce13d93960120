#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "kernels/core/page_buffer.hpp"
#include "kernels/core/portable.hpp"

namespace strew::compile {

/// The array must outlive the view.
template <typename Array>
rules::Span<typename Array::value_type> view_of(const Array& array) {
  return {array.data(), static_cast<std::uint32_t>(array.size())};
}

/// Owns the arrays that the rules' views point at.
class Arena {
 public:
  template <typename T>
  rules::Span<T> keep(std::vector<T> items) {
    const std::span<T> kept = keep_writable(std::move(items));
    return {kept.data(), static_cast<std::uint32_t>(kept.size())};
  }

  template <typename T>
  std::span<T> keep_writable(std::vector<T> items) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(items));
    arrays_.emplace_back(kept, kept->data());
    bytes_ += kept->capacity() * sizeof(T);
    return *kept;
  }

  template <typename T>
  rules::Span<T> keep(PageBuffer<T> items) {
    const auto kept = std::make_shared<PageBuffer<T>>(std::move(items));
    arrays_.emplace_back(kept, kept->data());
    bytes_ += kept->size() * sizeof(T);
    return {kept->data(), static_cast<std::uint32_t>(kept->size())};
  }

  /// Keeps the other's arrays alive too.
  void share(const Arena& other) { arrays_.insert(arrays_.end(), other.arrays_.begin(), other.arrays_.end()); }

  /// Keeps any memory alive, such as a device's.
  void hold(std::shared_ptr<const void> memory) { arrays_.push_back(std::move(memory)); }

  /// The owner of the array that starts at this address, if the arena keeps or shares one.
  std::weak_ptr<const void> owner_of(const void* array) const {
    const auto found = std::ranges::find_if(arrays_, [&](const auto& kept) { return kept.get() == array; });
    return found == arrays_.end() ? nullptr : *found;
  }

  /// The memory of this arena's own arrays, without those that it shares.
  std::size_t bytes() const { return bytes_; }

 private:
  std::vector<std::shared_ptr<const void>> arrays_;
  std::size_t bytes_ = 0;
};

}  // namespace strew::compile
