#pragma once

#include <array>
#include <map>

#include "host/report/reasons.hpp"
#include "host/results.hpp"

namespace strew::verify {

/// What a finding is about. The first few by this order are shown, in whatever order they were found.
struct Subject {
  enum Kind : std::uint8_t { kFile, kRow, kAccount };

  Kind kind = kFile;
  std::uint64_t scene = 0;
  std::uint64_t layer = 0;
  std::uint64_t id = 0;

  auto operator<=>(const Subject&) const = default;
};

/// A check that a window leaves open, since what it needs may lie outside.
enum class Waiver : std::uint8_t { kParent, kWithin, kFace, kLink, kDistance };

/// Counts every violation, and words the first few of each rule.
class Findings {
 public:
  /// `describe()` gives the message.
  template <typename Describe>
  void add(const std::string& rule, const Subject& subject, Describe describe) {
    ++verdict_.violation_count;
    if (is_shown(rule, subject)) show({rule, describe()}, subject);
  }

  void add(const Findings& other);

  /// The same text is kept once.
  void note(const std::string& text);

  void waive(Waiver waiver) { ++waived_.at(static_cast<std::size_t>(waiver)); }
  void note_waivers();

  bool has_failed() const { return failed_elsewhere_ || verdict_.violation_count > 0; }
  void take_as_failed() { failed_elsewhere_ = true; }

  /// True if a search that has met so many objects may stop, which is noted. A search may stop only once the verdict is
  /// sure.
  bool tires_of(std::uint64_t met);

  Verdict& verdict() { return verdict_; }

 private:
  bool is_shown(const std::string& rule, const Subject& subject) const;
  void show(Violation violation, const Subject& subject);

  Verdict verdict_;
  std::vector<Subject> subjects_;                      // The subjects of the verdict's violations, ascending.
  std::map<std::string, std::vector<Subject>> shown_;  // The subjects by rule, ascending.
  std::array<std::uint64_t, 5> waived_{};
  bool failed_elsewhere_ = false;
};

}  // namespace strew::verify
