#pragma once

#include <map>

#include "host/results.hpp"

namespace strew::verify {

/// Counts every violation, and words the first few of each rule.
class Findings {
 public:
  /// `describe()` gives the message.
  template <typename Describe>
  void add(const std::string& rule, Describe describe) {
    ++verdict_.violation_count;
    if (counts_[rule]++ < kShownPerRule) verdict_.violations.push_back({rule, describe()});
  }

  void add(const Findings& other) {
    std::map<std::string, std::uint64_t> shown = counts_;
    for (const Violation& violation : other.verdict_.violations) {
      if (shown[violation.rule]++ < kShownPerRule) verdict_.violations.push_back(violation);
    }
    for (const auto& [rule, count] : other.counts_) counts_[rule] += count;
    verdict_.violation_count += other.verdict_.violation_count;
  }

  Verdict& verdict() { return verdict_; }

 private:
  static constexpr std::uint64_t kShownPerRule = 10;

  Verdict verdict_;
  std::map<std::string, std::uint64_t> counts_;
};

}  // namespace strew::verify
