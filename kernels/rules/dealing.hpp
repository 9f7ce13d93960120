// What a seed decides before any dart is thrown: how many slots a zone has, and which of them get each asset.
#pragma once

#include "kernels/rules/slots.hpp"

namespace strew::rules {

/// How many bits the number has, without its leading zeros.
STREW_HOST_DEVICE int bit_width(std::uint64_t number) {
  int bits = 0;
  for (; number > 0; number >>= 1) ++bits;
  return bits;
}

struct CountRange {
  std::uint64_t min = 0;
  std::uint64_t max = 0;

  STREW_HOST_DEVICE std::uint64_t drawn_by(std::uint32_t word) const { return min + scaled(word, max - min + 1); }
};

STREW_HOST_DEVICE std::uint64_t count_in_zone(std::uint64_t key, std::uint32_t zone, CountRange each) {
  return each.min == each.max ? each.min : each.drawn_by(random_words(key, Stream::kCount, zone, 0).a);
}

/// An asset's part of a layer's weights.
struct Portion {
  double fraction = 0;
  std::uint32_t footprint = 0;

  STREW_HOST_DEVICE double share_of(std::uint32_t count) const { return fraction * count; }

  /// The slots that the asset is sure of. Three times a third may fall short of 1.
  STREW_HOST_DEVICE std::uint32_t whole_share_of(std::uint32_t count) const {
    return static_cast<std::uint32_t>(share_of(count) * (1 + 1e-12));
  }
};

/// What is left of an asset's share once it has its whole slots.
struct Remainder {
  double part = 0;
  std::uint32_t portion = 0;
};

/// Gives one more ticket each to `left` of the assets, by one draw along their shuffled remainders (Madow's systematic
/// sampling, 1949), so that an asset's chance of one more is its remainder.
STREW_HOST_DEVICE void deal_remainders(std::uint64_t key, std::uint32_t left, std::uint32_t assets,
                                       Remainder* remainders, Share* tickets) {
  const auto random = [&](std::uint64_t i) { return random_words(key, Stream::kRemainders, i, 0).a; };
  for (std::uint32_t i = 0; i < assets; ++i) {
    Remainder& other = remainders[scaled(random(i + 1), i + 1)];
    const Remainder own = remainders[i];
    remainders[i] = other;
    other = own;
  }
  double until_next = (random(0) + 0.5) / 4294967296.0;
  for (std::uint32_t i = 0; i < assets && left > 0; ++i) {
    until_next -= remainders[i].part;
    if (until_next < 0 || assets - i <= left) {
      ++tickets[remainders[i].portion].last_ticket;
      --left;
      until_next += 1;
    }
  }
  assert(left == 0);
}

/// Shares `count` tickets out exactly, and returns how many assets got any. `remainders` is scratch; it and `shares`
/// have room for every portion.
STREW_HOST_DEVICE std::uint32_t deal_tickets(std::uint64_t key, std::uint32_t count, Span<Portion> portions,
                                             Remainder* remainders, Share* shares) {
  std::uint32_t left = count;
  for (std::uint32_t i = 0; i < portions.size; ++i) {
    const std::uint32_t whole = min(left, portions[i].whole_share_of(count));
    shares[i] = {whole, portions[i].footprint};  // Until the last loop, `last_ticket` holds a number of tickets.
    remainders[i] = {portions[i].share_of(count) - whole, i};
    left -= whole;
  }
  if (left > 0) deal_remainders(key, left, portions.size, remainders, shares);
  std::uint32_t kept = 0;
  std::uint32_t dealt = 0;
  for (std::uint32_t i = 0; i < portions.size; ++i) {
    const Share own = shares[i];
    dealt += own.last_ticket;
    if (own.last_ticket > 0) shares[kept++] = {dealt - 1, own.footprint};
  }
  return kept;
}

/// The first half of a Fisher and Yates shuffle, which any thread can do for any index: where item `index` goes.
STREW_HOST_DEVICE std::uint16_t shuffle_choice(std::uint64_t key, std::uint32_t index) {
  return static_cast<std::uint16_t>(scaled(random_words(key, Stream::kRemainders, index, 1).a, index + 1));
}

/// A random permutation of the numbers below `count`, which is not 0. If it is small enough to be listed, `listed`
/// holds each index's `shuffle_choice`, and becomes the list.
STREW_HOST_DEVICE Permutation shuffled(std::uint64_t key, std::uint32_t count, std::uint16_t* listed) {
  assert(count > 0);
  if (count > Permutation::kMaxListed) {
    const Words words = random_words(key, Stream::kRemainders, 0, 1);
    return {count, static_cast<std::uint32_t>(bit_width(count) + 1) / 2, (std::uint64_t{words.a} << 32) | words.b, {}};
  }
  for (std::uint32_t i = 1; i < count; ++i) {
    std::uint16_t& other = listed[listed[i]];
    listed[i] = other;
    other = static_cast<std::uint16_t>(i);
  }
  return {.count = count, .listed = {listed, count}};
}

}  // namespace strew::rules
