// Deep copy of a struct's arrays into one block of memory, for upload to the device. It needs no CUDA.
//
// The packer finds every `rules::Span` by reflection, so a new member of a rule's struct needs no edit here. A member
// that could hide a host pointer, such as a raw pointer or a std::vector, does not compile.
#pragma once

#include <cstring>
#include <map>
#include <span>
#include <vector>

#include "kernels/core/members.hpp"
#include "kernels/core/portable.hpp"

namespace strew::cuda {

/// `value` is true if a `T` has a `rules::Span` at any depth.
template <typename T>
struct HoldsSpan;

template <typename T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
struct HoldsSpan<T> : std::false_type {};

template <typename T>
struct HoldsSpan<rules::Span<T>> : std::true_type {};

template <typename T, std::uint32_t N>
struct HoldsSpan<rules::Array<T, N>> : HoldsSpan<T> {};

template <typename... Members>
struct HoldsSpan<std::tuple<Members&...>> : std::bool_constant<(HoldsSpan<Members>::value || ...)> {};

template <typename T>
struct HoldsSpan {
  static_assert(std::is_class_v<T> && std::is_aggregate_v<T>,
                "what goes to the device may hold only numbers, enums, rules::Span, rules::Array and structs of those");
  static constexpr bool value = HoldsSpan<decltype(tie_members(std::declval<T&>()))>::value;
};

/// Lays arrays end to end, and points each span at where its array will lie once `bytes()` is copied to `base`. An
/// array that several spans share is stored once. With a null `base`, the packer only measures.
class SpanPacker {
 public:
  explicit SpanPacker(const std::byte* base) : base_(base) {}

  std::size_t size() const { return size_; }
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  std::span<const std::byte> bytes() const { return bytes_; }

  template <typename T>
  void pack(T& value) {
    if constexpr (HoldsSpan<T>::value)
      std::apply([this](auto&... members) { (this->pack(members), ...); }, tie_members(value));
  }

  template <typename T, std::uint32_t N>
  void pack(rules::Array<T, N>& array) {
    for (T& item : array.items) pack(item);
  }

  template <typename T>
  void pack(rules::Span<T>& span) {
    if (span.empty()) return;
    const auto [known, is_new] = placed_.try_emplace({span.data, span.size * sizeof(T)});
    if (is_new) {
      if constexpr (HoldsSpan<T>::value) {
        std::vector<T> items(span.begin(), span.end());
        for (T& item : items) pack(item);
        known->second = append<T>(items);
      } else {
        known->second = append<T>({span.data, span.size});
      }
    }
    span.data = static_cast<const T*>(known->second);
  }

 private:
  static constexpr std::size_t kAlignment = 32;

  template <typename T>
  const T* append(std::span<const T> items) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t offset = size_;
    size_ += (items.size_bytes() + kAlignment - 1) / kAlignment * kAlignment;
    if (base_ == nullptr) return nullptr;
    bytes_.resize(size_);
    std::memcpy(&bytes_[offset], items.data(), items.size_bytes());
    return reinterpret_cast<const T*>(base_ + offset);
  }

  const std::byte* base_;
  std::size_t size_ = 0;
  std::vector<std::byte> bytes_;
  std::map<std::pair<const void*, std::size_t>, const void*> placed_;  // By host address and size in bytes.
};

}  // namespace strew::cuda
