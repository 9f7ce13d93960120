#pragma once

#include <string_view>

#include "host/compile/arena.hpp"
#include "kernels/rules/name_hash.hpp"

namespace strew::compile {

/// Prepares a name of 1 to `NameHash::kMaxBytes` bytes, so that `key_for(seed)` is `hash_of(name, seed)`.
rules::NameHash name_hash_of(Arena& arena, std::string_view name);

}  // namespace strew::compile
