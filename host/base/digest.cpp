#include "host/base/digest.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace strew {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

std::string in_hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string digest_of(std::string_view bytes) { return in_hexadecimal(XXH3_128bits(bytes.data(), bytes.size())); }

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

struct StreamDigest::State {
  XXH3_state_t hash{};
};

StreamDigest::StreamDigest() : state_(std::make_unique<State>()) { reset(); }

StreamDigest::~StreamDigest() = default;

void StreamDigest::reset() { XXH3_128bits_reset(&state_->hash); }

void StreamDigest::add(std::string_view bytes) { XXH3_128bits_update(&state_->hash, bytes.data(), bytes.size()); }

std::string StreamDigest::finish() const { return in_hexadecimal(XXH3_128bits_digest(&state_->hash)); }

void ChunkedDigest::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kChunkBytes - in_chunk_);
    chunk_.add(part);
    bytes.remove_prefix(part.size());
    in_chunk_ += part.size();
    if (in_chunk_ < kChunkBytes) continue;
    chunk_digests_ += chunk_.finish();
    chunk_.reset();
    in_chunk_ = 0;
  }
}

std::string ChunkedDigest::finish() const { return digest_of(chunk_digests_ + (in_chunk_ > 0 ? chunk_.finish() : "")); }

}  // namespace strew
