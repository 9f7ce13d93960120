// The bucket engine (`cuda_buckets` in the manifest): parallel dart throwing in batches of rounds, with a broad phase
// on quantized objects. It takes every layer that the disc engine does not.
//
// Invariant: the placed set holds exactly the objects placed before the batch. A candidate that conflicts with none of
// them, and passes the static constraints, goes to the conflict resolver, which orders the batch as the reference loop
// would. Bounds decide most candidates, and the shared rules decide the rest.
//
// A batch takes more rounds as fewer candidates find room, so the host waits some tens of times for a layer, however
// many attempts it has.
#pragma once

#include "kernels/cuda/common/fast_path.hpp"

namespace strew::cuda {

std::unique_ptr<FastPath> make_bucket_rounds(const LayerHandles& handles);

}  // namespace strew::cuda
