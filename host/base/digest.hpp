#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace strew {

/// XXH3, 128 bits, in hexadecimal. The digest finds accidents, not forgeries.
std::string digest_of(std::string_view bytes);

/// XXH3, 64 bits.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed);

/// What `digest_of` gives, for bytes that come in parts.
class StreamDigest {
 public:
  StreamDigest();
  ~StreamDigest();
  StreamDigest(const StreamDigest&) = delete;
  StreamDigest& operator=(const StreamDigest&) = delete;

  void add(std::string_view bytes);
  std::string finish() const;
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The digest of the digests of a stream's 1 MiB chunks, however the stream arrives.
class ChunkedDigest {
 public:
  void add(std::string_view bytes);

  /// The digest of all the bytes added so far.
  std::string finish() const;

 private:
  StreamDigest chunk_;
  std::size_t in_chunk_ = 0;
  std::string chunk_digests_;
};

/// A run's digest, from those of its rows' bytes and of refusals.csv.
inline std::string run_digest(const std::string& rows, const std::string& refusals) {
  return digest_of(rows + refusals);
}

inline std::string run_digest(const ChunkedDigest& rows, const ChunkedDigest& refusals) {
  return run_digest(rows.finish(), refusals.finish());
}

}  // namespace strew
