// The fence is a sandboxed thread. A map file can name other files, servers and programs, and GDAL's drivers would
// fetch or run them, so maps are read only on a thread that can open no socket and start no program. The program that
// calls strew may use GDAL too, and its threads are left as they are.
#pragma once

#include <functional>
#include <future>
#include <memory>

namespace strew::gdal {

/// Waits until the fenced thread has done `work`, which must not throw. The thread does one job at a time, as datasets
/// and transformations need.
void run_fenced(const std::function<void()>& work);

/// Runs `work` on the fenced thread, and returns or throws its outcome.
template <typename Work>
auto fenced(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  run_fenced(std::ref(task));
  return task.get_future().get();
}

/// Owns what was made behind the fence, and destroys it there.
template <typename T, typename Destroy>
std::shared_ptr<T> kept_fenced(std::unique_ptr<T, Destroy> made) {
  return {made.release(), [](T* owned) { run_fenced([&] { Destroy()(owned); }); }};
}

}  // namespace strew::gdal
