// Compile-time reflection over the members of a plain struct, by structured binding, as in Boost.PFR.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace strew {

/// Converts to any type, so it can initialise any one member of an aggregate.
struct AnyMember {
  template <typename T>
  operator T() const;  // NOLINT(*-explicit-constructor): the conversion must be implicit.
};

/// The number of members of an aggregate: the largest number of initialisers that it accepts.
template <typename Struct, typename... Initialisers>
constexpr std::size_t member_count() {
  if constexpr (requires { Struct{Initialisers()..., AnyMember()}; }) {
    return member_count<Struct, Initialisers..., AnyMember>();
  } else {
    return sizeof...(Initialisers);
  }
}

// A structured binding has a fixed number of names, so each number of members needs a case of its own.
// clang-format off
#define STREW_TIE_CASE(count, ...) \
  if constexpr (kCount == (count)) { auto& [__VA_ARGS__] = value; return std::tie(__VA_ARGS__); }
#define STREW_TEN_NAMES(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define STREW_TEN_TIE_CASES(base, p, ...) \
  STREW_TIE_CASE((base) + 1, __VA_ARGS__ __VA_OPT__(,) p##0) \
  STREW_TIE_CASE((base) + 2, __VA_ARGS__ __VA_OPT__(,) p##0, p##1) \
  STREW_TIE_CASE((base) + 3, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2) \
  STREW_TIE_CASE((base) + 4, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3) \
  STREW_TIE_CASE((base) + 5, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3, p##4) \
  STREW_TIE_CASE((base) + 6, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3, p##4, p##5) \
  STREW_TIE_CASE((base) + 7, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3, p##4, p##5, p##6) \
  STREW_TIE_CASE((base) + 8, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7) \
  STREW_TIE_CASE((base) + 9, __VA_ARGS__ __VA_OPT__(,) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8) \
  STREW_TIE_CASE((base) + 10, __VA_ARGS__ __VA_OPT__(,) STREW_TEN_NAMES(p))

/// A tuple of references to every member of an aggregate. No member can be missed: a structured binding with the wrong
/// number of names does not compile.
template <typename Struct>
auto tie_members(Struct& value) {
  constexpr std::size_t kCount = member_count<std::remove_const_t<Struct>>();
  static_assert(kCount >= 1 && kCount <= 50, "add a line of cases below for a struct with more members");
  STREW_TEN_TIE_CASES(0, a)
  STREW_TEN_TIE_CASES(10, b, STREW_TEN_NAMES(a))
  STREW_TEN_TIE_CASES(20, c, STREW_TEN_NAMES(a), STREW_TEN_NAMES(b))
  STREW_TEN_TIE_CASES(30, d, STREW_TEN_NAMES(a), STREW_TEN_NAMES(b), STREW_TEN_NAMES(c))
  STREW_TEN_TIE_CASES(40, e, STREW_TEN_NAMES(a), STREW_TEN_NAMES(b), STREW_TEN_NAMES(c), STREW_TEN_NAMES(d))
}
// clang-format on

#undef STREW_TIE_CASE
#undef STREW_TEN_NAMES
#undef STREW_TEN_TIE_CASES

}  // namespace strew
