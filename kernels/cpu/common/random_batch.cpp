#include "kernels/cpu/common/random_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/common/random_batch.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

void run_philox(RandomBatch& batch, std::uint64_t key, std::uint32_t stream, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    batch.set(i, rules::philox({batch.a[i], batch.b[i], batch.c[i], stream}, key));
}

#else

using Narrow = hn::CappedTag<std::uint32_t, 16>;
using Wide = hn::Repartition<std::uint64_t, Narrow>;
using Lanes = hn::Vec<Narrow>;

HWY_INLINE Lanes odd_to_even(Lanes v) { return hn::BitCast(Narrow(), hn::ShiftRight<32>(hn::BitCast(Wide(), v))); }

HWY_INLINE Lanes zip(Lanes even, Lanes odd) {
  return hn::OddEven(hn::BitCast(Narrow(), hn::ShiftLeft<32>(hn::BitCast(Wide(), odd))), even);
}

/// One Philox round on the even lanes. Multiplying ignores the odd lanes, so they are left holding whatever falls
/// there.
HWY_INLINE void philox_round(Lanes& a, Lanes& b, Lanes& c, Lanes& d, Lanes key0, Lanes key1) {
  const Lanes product0 = hn::BitCast(Narrow(), hn::MulEven(a, hn::Set(Narrow(), rules::kPhiloxMultiplier0)));
  const Lanes product1 = hn::BitCast(Narrow(), hn::MulEven(c, hn::Set(Narrow(), rules::kPhiloxMultiplier1)));
  a = hn::Xor3(odd_to_even(product1), b, key0);
  c = hn::Xor3(odd_to_even(product0), d, key1);
  b = product1;
  d = product0;
}

void run_philox(RandomBatch& batch, std::uint64_t key, std::uint32_t stream, std::size_t count) {
  const Narrow tag;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    Lanes a = hn::Load(tag, &batch.a[i]);
    Lanes b = hn::Load(tag, &batch.b[i]);
    Lanes c = hn::Load(tag, &batch.c[i]);
    Lanes d = hn::Set(tag, stream);
    Lanes odd_a = odd_to_even(a);
    Lanes odd_b = odd_to_even(b);
    Lanes odd_c = odd_to_even(c);
    Lanes odd_d = d;
#pragma GCC unroll 7
    for (std::uint32_t round = 0; round < rules::kPhiloxRounds; ++round) {
      const Lanes key0 = hn::Set(tag, rules::low_word(key) + round * rules::kPhiloxKeyStep0);
      const Lanes key1 = hn::Set(tag, rules::high_word(key) + round * rules::kPhiloxKeyStep1);
      philox_round(a, b, c, d, key0, key1);
      philox_round(odd_a, odd_b, odd_c, odd_d, key0, key1);
    }
    hn::Store(zip(a, odd_a), tag, &batch.a[i]);
    hn::Store(zip(b, odd_b), tag, &batch.b[i]);
    hn::Store(zip(c, odd_c), tag, &batch.c[i]);
    hn::Store(zip(d, odd_d), tag, &batch.d[i]);
  }
}

#endif

/// The compiler puts the first loop on vectors, and few results are left for the second.
void run_permutation(RandomBatch& batch, rules::Permutation permutation, std::span<const std::uint32_t> indices) {
  const bool is_listed = !permutation.listed.empty();
  for (std::size_t i = 0; !is_listed && i < indices.size(); ++i) batch.a[i] = permutation.enciphered(indices[i]);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (is_listed || rules::max(indices[i], batch.a[i]) >= permutation.count) batch.a[i] = permutation(indices[i]);
  }
}

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(run_philox);
HWY_EXPORT(run_permutation);

void RandomBatch::run(std::uint64_t key, rules::Stream stream, std::size_t count) {
  assert(count <= kSize);
  HWY_DYNAMIC_DISPATCH(run_philox)(*this, key, static_cast<std::uint32_t>(stream), count);
}

void RandomBatch::permute(const rules::Permutation& permutation, std::span<const std::uint32_t> indices) {
  assert(indices.size() <= kSize);
  HWY_DYNAMIC_DISPATCH(run_permutation)(*this, permutation, indices);
}

}  // namespace strew::cpu
#endif
