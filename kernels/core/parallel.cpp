#include "kernels/core/parallel.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "kernels/core/cancel_gate.hpp"

#ifdef STREW_TELLS_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace strew {
namespace {

/// A loop that has failed is cancelled. oneTBB would cancel the loops inside it too, and they would return with their
/// work undone. So each loop is isolated, and ends early only by throwing.
template <typename Work>
void whole_loop(std::size_t count, const Work& work) {
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(std::size_t{0}, count, work, context);
}

/// ThreadSanitizer cannot see into oneTBB, so it is kept out of this file, and told where loops fork and join.
template <typename Work>
void fork_and_join(std::size_t count, const Work& work) {
#ifdef STREW_TELLS_TSAN
  std::uint64_t fork = 0;
  std::uint64_t join = 0;
  __tsan_release(&fork);
  const std::unique_ptr<void, void (*)(void*)> joins_at_the_end(&join, __tsan_acquire);
  whole_loop(count, [&](std::size_t i) {
    __tsan_acquire(&fork);
    const std::unique_ptr<void, void (*)(void*)> ends(&join, __tsan_release);
    work(i);
  });
#else
  whole_loop(count, work);
#endif
}

/// Under a hold the workers leave, so that they neither spin nor keep other programs' loops waiting.
void gated_for(CancelGate& gate, std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  while (next < count) {
    gate.wait();
    fork_and_join(std::min(thread_count(), count), [&](std::size_t /*thread*/) {
      for (std::size_t i = next++; i < count; i = next++) {
        work(i);
        if (!gate.may_go_on()) break;
      }
    });
  }
}

}  // namespace

struct Threads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Threads::Threads(int count) {
  const int available = tbb::info::default_concurrency();
  arena_ = std::make_unique<Arena>(count > 0 ? std::min(count, available) : available);
}

Threads::~Threads() = default;

int Threads::count() const { return arena_->max_concurrency(); }

void Threads::run(const std::function<void()>& work) { arena_->execute(work); }

std::size_t thread_index() {
  return static_cast<std::size_t>(std::max(tbb::this_task_arena::current_thread_index(), 0));
}

std::size_t thread_count() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) {
    work(0);  // Small scenes never wake a thread.
  } else if (CancelGate* gate = CancelGate::current()) {
    gated_for(*gate, count, work);
  } else {
    fork_and_join(count, work);
  }
}

}  // namespace strew
