#include "bench/table.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "src/files/words.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::bench {
namespace {

constexpr std::string_view kLine = "{:<6} {:>12}  {:<10} {:>14} {:>15} {:>10} {:>6} {:>8} {:>8}\n";

}  // namespace

bool TableReporter::ReportContext(const Context& /*context*/) {
  const Machine machine = describe_machine();
  fmt::print("CPU: {} threads, {}. GPU: {}\n", machine.threads, machine.instruction_set,
             machine.gpu.empty() ? "none" : machine.gpu);
  if (machine.gpu.starts_with("cudasim")) fmt::print("The GPU is simulated, so its rows say nothing about speed.\n");
  fmt::print(
      "Every rate is of solving only. It leaves out reading the scene, making rows, digests and writing files.\n");
  if (!machine.gpu.empty()) {
    fmt::print(
        "`cuda warm` also leaves out starting the driver and loading the kernels, which `cuda cold` has.\n"
        "`without copy` also leaves out bringing results to the host.\n");
  }
  fmt::print(kLine, "scene", "placed", "back end", "placements/s", "without copy/s", "x textbook", "cover", "peak MB",
             "GPU MB");
  return true;
}

void TableReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const std::string& name = run.run_name.function_name;
    const std::string workload = name.substr(0, name.rfind('/'));
    const std::string placer = name.substr(workload.size() + 1);
    const auto counter = [&](const char* key) { return run.counters.contains(key) ? run.counters.at(key).value : 0; };
    const auto whole = [](double value) {
      return value >= 1 ? files::with_commas(static_cast<std::uint64_t>(value)) : "-";
    };
    if (counter("placed") == 0) {
      fmt::print("{}: {}\n", name, run.report_label);
      continue;
    }
    const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
    const double rate = counter("placed") / seconds;
    if (placer == "textbook") textbook_rates_[workload] = rate;
    const bool on_gpu = placer.starts_with("cuda");
    fmt::print(kLine, name.substr(0, name.find('/')), whole(counter("placed")), placer, whole(rate),
               whole(on_gpu ? counter("placed") / (seconds - counter("copy_seconds")) : 0),
               textbook_rates_.contains(workload) ? fmt::format("{:.1f}", rate / textbook_rates_[workload]) : "-",
               fmt::format("{:.3f}", counter("cover")), whole(counter("peak_bytes") / 1e6),
               whole(counter("gpu_bytes") / 1e6));
    static_cast<void>(std::fflush(stdout));
  }
}

}  // namespace strew::bench
