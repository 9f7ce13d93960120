#pragma once

#include <benchmark/benchmark.h>

#include <map>

namespace strew::bench {

/// Prints a line for each run named "scene/size/placer", with its speed against the textbook's on the same scene.
class TableReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;

 private:
  std::map<std::string, double> textbook_rates_;
};

}  // namespace strew::bench
