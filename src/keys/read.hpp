// Reading a map of a scene by the table of keys.
#pragma once

#include <span>

#include "src/keys/table.hpp"
#include "src/keys/values.hpp"

namespace strew::keys {

template <typename Def>
std::vector<Key> keys_of() {
  std::vector<Key> all;
  for_each_key<Def>([&](const Key& key, auto... /*rest*/) { all.push_back(key); });
  return all;
}

/// Throws InputError for a key that the map may not have, and for two kinds. Returns the entry of its kind, if any.
std::optional<Value> check_keys(const Value& map, std::span<const Key> keys);

template <typename Def>
std::optional<Value> check_keys(const Value& map) {
  static const std::vector<Key> keys = keys_of<Def>();
  return check_keys(map, keys);
}

/// Reads every key that the table `sets`, if the map has it, into the one of `owners` that holds it.
template <typename Def, typename... Owners>
void read_keys(const Value& map, Owners&... owners) {
  const auto set = [&]<typename Owner, typename T, bool kIsReadByTable>(const Key& key, const auto& type,
                                                                        Holder<Owner, T, kIsReadByTable> holder) {
    if constexpr (kIsReadByTable) {
      // The cast is for whole numbers, whose limits fit the member.
      if (auto value = read_if_given(map, key.name, type))
        std::get<Owner&>(std::tie(owners...)).*holder.member = static_cast<T>(std::move(*value));
    }
  };
  for_each_key<Def>([&]([[maybe_unused]] const Key& key, [[maybe_unused]] const auto& type, auto /*member*/,
                        auto... holder) { (set(key, type, holder), ...); });
}

}  // namespace strew::keys
