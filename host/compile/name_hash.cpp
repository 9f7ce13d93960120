#include "host/compile/name_hash.hpp"

#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace strew::compile {
namespace {

std::string_view hash_secret() { return {reinterpret_cast<const char*>(&XXH3_kSecret[0]), sizeof XXH3_kSecret}; }

/// A little-endian number of so many bytes.
std::uint64_t number_at(std::string_view text, std::size_t at, std::size_t bytes = 8) {
  std::uint64_t number = 0;
  std::memcpy(&number, text.substr(at).data(), bytes);
  return number;
}

rules::NameTerm only_term(std::string_view name) {
  const std::size_t size = name.size();
  const auto secret = [](std::size_t at, std::size_t bytes) {
    return number_at(hash_secret(), at, bytes) ^ number_at(hash_secret(), at + bytes, bytes);
  };
  if (size > 8) return {number_at(name, 0), number_at(name, size - 8), secret(24, 8), secret(40, 8)};
  if (size > 3)
    return {.first = (number_at(name, 0, 4) << 32) | number_at(name, size - 4, 4), .first_secret = secret(8, 8)};
  return {.first = (number_at(name, size / 2, 1) << 24) | (number_at(name, 0, 1) << 16) | (size << 8) |
                   number_at(name, size - 1, 1),
          .first_secret = secret(0, 4)};
}

}  // namespace

rules::NameHash name_hash_of(Arena& arena, std::string_view name) {
  const std::size_t size = name.size();
  assert(size > 0 && size <= rules::NameHash::kMaxBytes);
  std::vector<rules::NameTerm> terms;
  const auto add = [&](std::size_t at, std::size_t secret_at) {
    terms.push_back({number_at(name, at), number_at(name, at + 8), number_at(hash_secret(), secret_at),
                     number_at(hash_secret(), secret_at + 8)});
  };
  if (size <= 16) {
    terms.push_back(only_term(name));
  } else if (size <= 128) {  // From both ends inwards.
    for (std::size_t at = 0; 2 * at < size; at += 16) {
      add(at, 2 * at);
      add(size - 16 - at, 2 * at + 16);
    }
  } else {
    for (std::size_t at = 0; at + 16 <= size; at += 16) add(at, at < 128 ? at : at - 125);
    add(size - 16, 119);
  }
  return {static_cast<std::uint32_t>(size), arena.keep(std::move(terms))};
}

}  // namespace strew::compile
