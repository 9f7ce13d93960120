// Deep copy of a struct's arrays into one block of memory, for upload to the device. It needs no CUDA.
//
// The packer finds every `rules::Span` by reflection, so a new member of a rule's struct needs no edit here. A member
// that could hide a host pointer, such as a raw pointer or a std::vector, does not compile.
#pragma once

#include <cstring>
#include <functional>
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

/// Lays arrays end to end, and points each span at where its array will lie once the packer's bytes are copied to
/// `base`. An array that several spans share is stored once. With a null `base`, the packer only measures.
class SpanPacker {
 public:
  using Key = std::pair<const void*, std::size_t>;  // An array's address and its size in bytes.

  /// Where the device has an array already, or null.
  using Lookup = std::function<const void*(const void*, std::size_t)>;

  /// Bytes to copy to this offset from `base`.
  struct Piece {
    std::size_t offset = 0;
    std::span<const std::byte> bytes;
  };

  /// Gathers all arrays in `bytes()`.
  explicit SpanPacker(const std::byte* base) : base_(base) {}

  /// Leaves out what `lookup` finds, and leaves large arrays where they are. So copy the `pieces()`, not `bytes()`.
  SpanPacker(const std::byte* base, Lookup lookup) : base_(base), lookup_(std::move(lookup)), gathers_all_(false) {}

  std::size_t size() const { return size_; }
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// Where each array that was packed will lie.
  const std::map<Key, const void*>& placed() const { return placed_; }

  std::vector<Piece> pieces() const {
    std::vector<Piece> all;
    std::size_t offset = 0;
    std::span<const std::byte> gathered = bytes_;
    for (const Piece& large : large_) {
      all.push_back({offset, gathered.first(large.offset - offset)});
      all.push_back(large);
      gathered = gathered.subspan(large.offset - offset);
      offset = large.offset + padded(large.bytes.size());
    }
    all.push_back({offset, gathered});
    return all;
  }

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
    if (const void* found = lookup_ ? lookup_(span.data, span.size * sizeof(T)) : nullptr) {
      span.data = static_cast<const T*>(found);
      return;
    }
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
  static constexpr std::size_t kLargeBytes = 1 << 16;  // Gathering so many bytes takes as long as starting a copy.

  static std::size_t padded(std::size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

  template <typename T>
  const T* append(std::span<const T> items) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t offset = size_;
    size_ += padded(items.size_bytes());
    if (base_ == nullptr) return nullptr;
    if (!gathers_all_ && !HoldsSpan<T>::value && items.size_bytes() >= kLargeBytes) {
      large_.push_back({offset, std::as_bytes(items)});
    } else {
      const std::size_t start = bytes_.size();
      bytes_.resize(start + padded(items.size_bytes()));
      std::memcpy(&bytes_[start], items.data(), items.size_bytes());
    }
    return reinterpret_cast<const T*>(base_ + offset);
  }

  const std::byte* base_;
  Lookup lookup_;
  bool gathers_all_ = true;
  std::size_t size_ = 0;
  std::vector<std::byte> bytes_;
  std::vector<Piece> large_;
  std::map<Key, const void*> placed_;
};

}  // namespace strew::cuda
