// Thread-local scratch memory for parallel loops.
#pragma once

#include <cassert>
#include <vector>

#include "kernels/core/parallel.hpp"

namespace strew::cpu {

/// One value for each thread, made when that thread first asks.
template <typename T>
class PerThread {
 public:
  template <typename... Arguments>
  T& local(Arguments&... arguments) {
    assert(thread_index() < values_.size());
    std::unique_ptr<T>& value = values_[thread_index()];
    if (!value) value = std::make_unique<T>(arguments...);
    return *value;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (const std::unique_ptr<T>& value : values_) {
      if (value) visit(*value);
    }
  }

 private:
  std::vector<std::unique_ptr<T>> values_{thread_count()};
};

}  // namespace strew::cpu
