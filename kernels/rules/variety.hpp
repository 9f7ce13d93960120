// Dealing assets under `balance: class` and `unique`, and the seeds of a scene's retries.
#pragma once

#include "kernels/rules/dealing.hpp"

namespace strew::rules {

/// What a scene's layers take for their seed once it has been drawn again so often.
STREW_HOST_DEVICE std::uint64_t seed_of_retry(std::uint64_t seed, std::uint32_t retry) {
  if (retry == 0) return seed;
  const Words words = random_words(seed, Stream::kRetry, retry, 0);
  return (std::uint64_t{words.a} << 32) | words.b;
}

/// A layer's assets by class. Without `balance`, all are of one class.
struct Deck {
  Span<Portion> portions;  // Class by class. Those of each sum to 1.
  Span<Portion> classes;   // All alike. Each has the end of its portions for its footprint.
  std::uint64_t name_hash = 0;
  std::uint32_t max_count = 0;  // Under `unique`, the most objects that the layer can have.
};

/// The layer's own deck comes last. Under `unique`, those of the earlier such layers come before it.
struct Variety {
  Span<Deck> decks;
  bool unique = false;

  STREW_HOST_DEVICE const Deck& own() const { return decks[decks.size - 1]; }

  /// How many shares and remainders dealing needs room for.
  STREW_HOST_DEVICE std::uint32_t room() const { return decks.empty() ? 0 : own().portions.size + own().classes.size; }

  /// And how many marks.
  STREW_HOST_DEVICE std::uint32_t marks() const {
    std::uint32_t count = 0;
    for (std::uint32_t i = 0; unique && i < decks.size; ++i) {
      for (const Portion& portion : decks[i].portions) count = max(count, portion.footprint + 1);
    }
    return count;
  }
};

/// As `deal_tickets`: first among the classes, and then within each.
STREW_HOST_DEVICE std::uint32_t deal_by_class(std::uint64_t key, std::uint32_t count, const Deck& deck,
                                              Remainder* remainders, Share* shares) {
  Share* of_classes = shares + deck.portions.size;
  const std::uint32_t dealt_classes = deal_tickets(key, count, deck.classes, remainders, of_classes);
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0, index = 0, first_ticket = 0; i < dealt_classes;
       first_ticket = of_classes[i++].last_ticket + 1) {
    const std::uint32_t end = of_classes[i].footprint;
    while (deck.classes[index].footprint != end) ++index;
    const std::uint32_t first = index > 0 ? deck.classes[index - 1].footprint : 0;
    const std::uint32_t own = deal_tickets(key + end, of_classes[i].last_ticket + 1 - first_ticket,
                                           {deck.portions.data + first, end - first}, remainders, shares + kept);
    for (std::uint32_t j = 0; j < own; ++j) shares[kept++].last_ticket += first_ticket;
  }
  return kept;
}

/// The footprint of one more asset that has no mark: by weight, from the class that has given the fewest with this
/// `mark` and has any left. Classes that are level go by lot.
STREW_HOST_DEVICE std::uint32_t draw_unmarked(const Deck& deck, Words words, const std::uint16_t* marks,
                                              std::uint16_t mark) {
  std::uint64_t best = ~std::uint64_t{0};
  std::uint32_t next = 0;
  double lot = 0;
  for (std::uint32_t i = 0, first = 0; i < deck.classes.size; first = deck.classes[i++].footprint) {
    std::uint64_t given = 0;
    double left = 0;
    for (std::uint32_t j = first; j < deck.classes[i].footprint; ++j) {
      given += marks[deck.portions[j].footprint] == mark ? 1U : 0U;
      left += marks[deck.portions[j].footprint] == 0 ? deck.portions[j].fraction : 0;
    }
    const std::uint64_t order = (given << 32) | hashed(words.a + i * kPhiloxKeyStep0);
    if (left == 0 || order > best) continue;
    best = order;
    next = first;
    lot = fraction_of(words.b) * left;
  }
  assert(best != ~std::uint64_t{0});
  // The sum is made as `left` was, so it passes the lot within the class.
  for (double sum = 0;; ++next) {
    sum += marks[deck.portions[next].footprint] == 0 ? deck.portions[next].fraction : 0;
    if (sum > lot) return deck.portions[next].footprint;
  }
}

/// Gives each of `count` tickets another asset. Each earlier deck first sets aside the most that its layer can have,
/// as that layer drew them, so nothing needs to be known of what it placed. `marks` has one for each footprint.
STREW_HOST_DEVICE std::uint32_t deal_unique(std::uint64_t seed, std::uint32_t count, Span<Deck> decks,
                                            std::uint16_t* marks, Share* shares) {
  for (const Deck& deck : decks) {
    for (const Portion& portion : deck.portions) marks[portion.footprint] = 0;
  }
  for (std::uint32_t i = 0; i < decks.size; ++i) {
    const bool is_own = i + 1 == decks.size;
    const auto mark = static_cast<std::uint16_t>(i + 1);
    for (std::uint32_t n = 0; n < (is_own ? count : decks[i].max_count); ++n) {
      const std::uint32_t footprint =
          draw_unmarked(decks[i], random_words(seed, Stream::kUnique, decks[i].name_hash, n), marks, mark);
      marks[footprint] = mark;
      if (is_own) shares[n] = {n, footprint};
    }
  }
  return count;
}

/// `deal_tickets` for a layer with decks. `seed` is the scene's, after any retries, and `key` the layer's.
STREW_OUT_OF_LINE std::uint32_t deal_with_variety(std::uint64_t seed, std::uint64_t key, std::uint32_t count,
                                                  const Variety& variety, Remainder* remainders, std::uint16_t* marks,
                                                  Share* shares) {
  return variety.unique ? deal_unique(seed, count, variety.decks, marks, shares)
                        : deal_by_class(key, count, variety.own(), remainders, shares);
}

}  // namespace strew::rules
