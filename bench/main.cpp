// strew_bench [--sizes=A,B,C] [Google Benchmark's flags]
// strew_bench --steps=SCENE
#include <functional>
#include <iostream>
#include <memory>
#include <sstream>
#include <utility>

#include "bench/measure.hpp"
#include "bench/stepping.hpp"
#include "bench/table.hpp"
#include "kernels/cuda/cuda_engine.hpp"
#include "src/files/words.hpp"

namespace strew::bench {
namespace {

/// Beyond these sizes a placer takes minutes and shows nothing new.
constexpr std::uint64_t kMaxForOneThread = 1'000'000;
constexpr std::uint64_t kMaxForTheCpu = 10'000'000;

/// A fill has this many slots for each placement.
constexpr double kSlotsPerFilled = 3.2;

/// Google Benchmark 1.9.5 moved this type out of its `internal` namespace.
using Registered = decltype(benchmark::RegisterBenchmark("", nullptr));

class Suite {
 public:
  void add(const Workload& workload) {
    if (workload.objects <= kMaxForOneThread) {
      add_placer(workload, "textbook", [=] { return measure_textbook(workload); });
      add_placer(workload, "reference", [=] { return measure(workload, Backend::kReference); });
    }
    if (workload.objects <= kMaxForTheCpu)
      add_placer(workload, "cpu", [=] { return measure(workload, Backend::kCpu); });
    if (!gpu_) return;
    const double slots = static_cast<double>(workload.objects) * (workload.work == Work::kFill ? kSlotsPerFilled : 1);
    if (slots * cuda::kBytesPerSlot > 0.9 * static_cast<double>(gpu_->memory)) {
      std::cout << "Left out, as too large for this GPU: " << name_of(workload) << '\n';
      return;
    }
    add_placer(workload, "cuda cold", [=] { return measure_cold(workload); })->Iterations(1);
    add_placer(workload, "cuda warm", [=, warm = std::make_shared<bool>(false)] {
      if (!std::exchange(*warm, true)) measure(workload, Backend::kCuda);
      return measure(workload, Backend::kCuda);
    });
  }

  bool failed() const { return failed_; }

 private:
  static std::string name_of(const Workload& workload) {
    return fmt::format("{}/{}", kWorkNames.at(static_cast<std::size_t>(workload.work)), workload.objects);
  }

  Registered add_placer(const Workload& workload, const std::string& placer, const std::function<Measurement()>& once) {
    const auto run = [=, this](benchmark::State& state) {
      Measurement last;
      double copy_seconds = 0;
      while (state.KeepRunning()) {
        try {
          last = once();
        } catch (const std::runtime_error& error) {
          failed_ = true;
          state.SetLabel(error.what());
          state.SkipWithError(error.what());
          return;
        }
        state.SetIterationTime(last.seconds);
        copy_seconds += last.copy_seconds;
      }
      state.counters = {{"placed", static_cast<double>(last.placed)},
                        {"cover", workload.cover(last.placed)},
                        {"copy_seconds", {copy_seconds, benchmark::Counter::kAvgIterations}},
                        {"peak_bytes", last.peak_bytes},
                        {"gpu_bytes", last.gpu_bytes}};
    };
    return benchmark::RegisterBenchmark((name_of(workload) + "/" + placer).c_str(), run)->UseManualTime();
  }

  std::optional<cuda::Device> gpu_ = cuda::find_device().device;
  bool failed_ = false;
};

int run_suite(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::string flag = argc > 1 ? argv[1] : "--sizes=1e4,1e5,1e6";
  if (argc == 2 && flag.starts_with("--steps=")) {
    time_steps(flag.substr(flag.find('=') + 1));
    return 0;
  }
  if (argc > 2 || !flag.starts_with("--sizes="))
    throw std::runtime_error("usage: strew_bench [--sizes=A,B,C] [--benchmark_...], or --steps=SCENE");
  Suite suite;
  for (std::size_t work = 0; work < kWorkNames.size(); ++work) {
    std::istringstream sizes(flag.substr(flag.find('=') + 1));
    for (std::string size; std::getline(sizes, size, ',');) {
      const std::uint64_t objects = files::parse_whole_number(size).value_or(0);
      if (objects < 2000) throw std::runtime_error("each size must be a whole number from 2000 up");
      suite.add({static_cast<Work>(work), objects});
    }
  }
  TableReporter table;
  return benchmark::RunSpecifiedBenchmarks(&table) == 0 || suite.failed() ? 1 : 0;
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  try {
    return strew::bench::serve_cold_measurement(argc, argv) ? 0 : strew::bench::run_suite(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
