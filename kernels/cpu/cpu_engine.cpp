#include "kernels/cpu/cpu_engine.hpp"

#include "kernels/cpu/buckets/bucket_engine.hpp"
#include "kernels/cpu/discs/disc_engine.hpp"
#include "kernels/cpu/discs/disc_tile.hpp"
#include "kernels/cpu/free/free_engine.hpp"

namespace strew::cpu {

std::unique_ptr<Engine> make_engine(const rules::Layer& layer, const Tuning& tuning) {
  if (layer.pair_constraint.is_free) return make_free_engine(layer);
  return fills_with_discs(layer) ? make_disc_engine(layer, tuning) : make_bucket_engine(layer, tuning);
}

}  // namespace strew::cpu
