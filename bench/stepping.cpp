#include "bench/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "host/base/stopwatch.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::bench {

void time_steps(const std::filesystem::path& scene_file) {
  constexpr std::chrono::milliseconds kBudget(2);
  constexpr std::chrono::milliseconds kRestOfTheFrame(6);
  constexpr int kRuns = 5;
  const Scene scene = Scene::load(scene_file);
  std::vector<double> milliseconds;
  std::size_t rows = 0;
  for (int run = 0; run < kRuns; ++run) {
    Stepper stepper(scene);
    for (bool more = true; more;) {
      const Stopwatch watch;
      more = stepper.step(kBudget);
      milliseconds.push_back(1000 * watch.seconds());
      rows += stepper.take().rows.size();
      std::this_thread::sleep_for(kRestOfTheFrame);
    }
  }
  std::ranges::sort(milliseconds);
  const std::size_t steps = milliseconds.size();
  fmt::print("{} rows in {} steps of {} ms: median {:.2f} ms, 99th percentile {:.2f} ms, longest {:.2f} ms\n",
             rows / kRuns, steps / kRuns, kBudget.count(), milliseconds[steps / 2], milliseconds[steps * 99 / 100],
             milliseconds.back());
}

}  // namespace strew::bench
