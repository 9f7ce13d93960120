#include "src/keys/read.hpp"

#include "src/files/words.hpp"

namespace strew::keys {

std::optional<Value> check_keys(const Value& map, std::span<const Key> keys) {
  std::vector<std::string> kinds;
  for (const Key& key : keys) {
    if (key.presence.is_kind) kinds.emplace_back(key.name);
  }
  std::optional<Value> kind = map.one_of(kinds);
  // A map that lacks its kind may have any key, so that the error is about the kind.
  const bool lacks_kind = !kinds.empty() && !kind;
  const auto is_allowed = [&](const Key& key) {
    if (key.presence.is_kind) return lacks_kind || key.name == kind->key();
    if (lacks_kind || key.presence.with.empty() || key.presence.reader_explains) return true;
    return std::ranges::any_of(files::split(key.presence.with, ' '),
                               [&](std::string_view other) { return map.find(other).has_value(); });
  };
  std::vector<std::string> allowed;
  for (const Key& key : keys) {
    if (is_allowed(key)) allowed.emplace_back(key.name);
  }
  map.allow_keys(allowed);
  return kind;
}

}  // namespace strew::keys
