// The bytes that have been copied to and from the GPU. The stand-in for the runtime in cuda_faults_test.cpp counts
// them.
#pragma once

#include <atomic>
#include <cstddef>

namespace strew::test {

inline std::atomic<std::size_t> bytes_uploaded = 0;
inline std::atomic<std::size_t> bytes_downloaded = 0;

}  // namespace strew::test
