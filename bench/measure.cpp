#include "bench/measure.hpp"

#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "bench/textbook.hpp"
#include "host/base/stopwatch.hpp"
#include "host/run/job.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::bench {
namespace {

constexpr std::string_view kColdFlag = "--cold-child";

/// Linux's high-water mark of resident memory, from this object's making on.
class PeakMemory {
 public:
  PeakMemory() {
    malloc_trim(0);
    was_reset_ = static_cast<bool>(std::ofstream("/proc/self/clear_refs") << 5 << std::flush);
  }

  double bytes() const {
    std::ifstream status("/proc/self/status");
    for (std::string line; was_reset_ && std::getline(status, line);) {
      if (line.starts_with("VmHWM:")) return std::stod(line.substr(6)) * 1024;
    }
    return 0;
  }

 private:
  bool was_reset_ = false;
};

}  // namespace

Measurement measure_textbook(const Workload& workload) {
  const PeakMemory peak;
  const Stopwatch watch;
  const std::uint64_t placed = place_by_textbook(workload);
  return {.placed = placed, .seconds = watch.seconds(), .peak_bytes = peak.bytes()};
}

Measurement measure(const Workload& workload, Backend backend, bool watch_gpu_memory) {
  const Scene scene = Scene::parse(workload.yaml());
  const PeakMemory peak;
  Measurement result;
  Options options{.backend = backend};
  if (watch_gpu_memory) {
    options.on_progress = [&, placed = ~std::uint64_t{0}](const Progress& progress) mutable {
      if (std::exchange(placed, progress.placed) != progress.placed)
        result.gpu_bytes = std::max(result.gpu_bytes, static_cast<double>(cuda::memory_in_use()));
    };
  }
  Job job(scene.model(), options);
  result.placed = job.solve_only();
  result.seconds = job.summary().seconds.solve;
  result.copy_seconds = job.summary().seconds.copy;
  result.peak_bytes = peak.bytes();
  return result;
}

Measurement measure_cold(const Workload& workload) {
  std::array<int, 2> channel{};
  if (pipe(channel.data()) != 0) throw std::runtime_error("cannot make a pipe");
  std::array<std::string, 5> words{"strew_bench", std::string(kColdFlag),
                                   std::to_string(static_cast<int>(workload.work)), std::to_string(workload.objects),
                                   std::to_string(channel[1])};
  std::array<char*, 6> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const std::string program = std::filesystem::canonical("/proc/self/exe");
  const bool started = posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0;
  close(channel[1]);
  Measurement result;
  const bool answered = started && read(channel[0], &result, sizeof result) == sizeof result;
  close(channel[0]);
  if (started) waitpid(child, nullptr, 0);
  if (!answered) throw std::runtime_error("the cold run failed");
  return result;
}

bool serve_cold_measurement(int argc, char** argv) {
  if (argc != 5 || argv[1] != kColdFlag) return false;
  const Measurement result =
      measure({static_cast<Work>(std::stoi(argv[2])), std::stoull(argv[3])}, Backend::kCuda, true);
  if (write(std::stoi(argv[4]), &result, sizeof result) != sizeof result) throw std::runtime_error("cannot answer");
  return true;
}

}  // namespace strew::bench
