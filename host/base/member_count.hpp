#pragma once

#include <cstddef>

namespace strew {

/// Converts to any member's type. It is never evaluated.
struct AnyMember {
  template <typename T>
  operator T() const;  // NOLINT(misc-explicit-constructor): aggregate initialization needs the implicit conversion.
};

/// The number of members of an aggregate, for checking at compile time that a list has an entry for each.
template <typename Aggregate, typename... Counted>
constexpr std::size_t member_count() {
  if constexpr (requires { Aggregate{Counted{}..., AnyMember{}}; }) {
    return member_count<Aggregate, Counted..., AnyMember>();
  } else {
    return sizeof...(Counted);
  }
}

}  // namespace strew
