// What a row of the table of keys is made of.
#pragma once

#include <string_view>

#include "src/keys/types.hpp"

namespace strew::keys {

/// When a key may or must be given.
struct Presence {
  bool is_needed = false;
  bool is_kind = false;          // A map has exactly one of its kinds, as a shape is a `rect` or a `circle`.
  std::string_view with{};       // The keys of which one must be there too, split by spaces.
  bool reader_explains = false;  // Without one of `with`, the key's reader words the error. Else the key is unknown.
};

constexpr Presence kNeeded{.is_needed = true};
constexpr Presence kKind{.is_kind = true};
constexpr Presence option_of(std::string_view keys) { return {.with = keys}; }
constexpr Presence goes_with(std::string_view keys) { return {.with = keys, .reader_explains = true}; }

struct Key {
  std::string_view name;
  std::string_view help;
  Presence presence{};
};

/// The member of the scene's model that holds a key's value, and that an output folder stores.
template <typename Owner, typename T, bool kIsReadByTable>
struct Holder {
  T Owner::* member;
  std::string_view stored_name;  // Empty: the key's. Old folders have it, so it can never change.
};

/// `read_keys` reads the value by its type, straight into the member. The key needs no reader of its own.
template <typename Owner, typename T>
constexpr Holder<Owner, T, true> sets(T Owner::* member, std::string_view stored_name = {}) {
  return {member, stored_name};
}

/// A reader in src/read works the value out, and leaves it in the member.
template <typename Owner, typename T>
constexpr Holder<Owner, T, false> held_in(T Owner::* member, std::string_view stored_name = {}) {
  return {member, stored_name};
}

/// Stands for the member of a definition, where a key has one for each of its two forms.
template <typename Def, typename First, typename Second>
struct TwoForms {
  First Def::* first;
  Second Def::* second;
};

template <typename Def, typename First, typename Second>
constexpr TwoForms<Def, First, Second> forms(First Def::* first, Second Def::* second) {
  return {first, second};
}

/// Stands for a member that has no empty value, and the flag that leaves its key out.
template <typename Def, typename T>
struct Omissible {
  T Def::* member;
  bool Def::* is_left_out;
};

template <typename Def, typename T>
constexpr Omissible<Def, T> unless(bool Def::* is_left_out, T Def::* member) {
  return {member, is_left_out};
}

/// Stands for the member of a definition, where a key has none.
struct OnlyInFiles {};

/// `Table<Def>::rows(row)` calls `row(key, type, &Def::member)` for each key, with its Holder last if it has one.
template <typename Def>
struct Table;

}  // namespace strew::keys
