// Parallel loops, behind one small header: oneTBB's own headers are slow to compile.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <functional>
#include <memory>

namespace strew {

/// Limits the parallel loops that run inside `run`.
class Threads {
 public:
  /// A `count` of 0, or of more than the machine has, takes all the machine's threads.
  explicit Threads(int count);
  ~Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  int count() const;
  void run(const std::function<void()>& work);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

/// The calling thread's number within its `Threads`, for choosing scratch memory. Below `thread_count()`.
std::size_t thread_index();
std::size_t thread_count();

/// Calls `work(i)` for each i below `count`, in any order. Obeys the calling thread's `CancelGate`.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

constexpr std::size_t chunk_count(std::size_t count, std::size_t chunk) { return (count + chunk - 1) / chunk; }

/// Calls `work(begin, end)` on [0, count) cut at every multiple of `chunk`.
template <typename Work>
void parallel_chunks(std::size_t count, std::size_t chunk, const Work& work) {
  assert(chunk > 0);
  if (count > chunk) {
    parallel_for(chunk_count(count, chunk), [&](std::size_t i) { work(i * chunk, std::min(count, (i + 1) * chunk)); });
  } else if (count > 0) {
    work(std::size_t{0}, count);
  }
}

}  // namespace strew
