// The bucket fast path (`cuda_buckets` in the manifest): parallel dart throwing in batches of rounds, with a broad
// phase on a dense uniform grid of quantized objects.
//
// Invariant: the grid holds exactly the objects placed before the batch. A candidate that conflicts with none of them
// goes to the conflict resolver, which orders the batch as the reference loop would. Close calls go to
// `rules::conflicts`.
//
// It exists because the hash engine chases pointers and waits for the host several times a round. Here a candidate
// meets its neighbours in a few loads, and a batch takes more rounds as fewer candidates find room.
#pragma once

#include "kernels/cuda/common/fast_path.hpp"

namespace strew::cuda {

/// For objects of like size that are spread over much of their zone's bounds. Null for any other layer.
std::unique_ptr<FastPath> make_bucket_rounds(const LayerHandles& handles);

}  // namespace strew::cuda
