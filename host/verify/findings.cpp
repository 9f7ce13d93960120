#include "host/verify/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace strew::verify {
namespace {

constexpr std::size_t kShownPerRule = 10;

/// Far more neighbours than an object of a sound layout has.
constexpr std::uint64_t kMaxMetOnceFailed = 256;

}  // namespace

bool Findings::is_shown(const std::string& rule, const Subject& subject) const {
  const auto shown = shown_.find(rule);
  return shown == shown_.end() || shown->second.size() < kShownPerRule || subject < shown->second.back();
}

void Findings::show(Violation violation, const Subject& subject) {
  std::vector<Violation>& violations = verdict_.violations;
  std::vector<Subject>& of_rule = shown_[violation.rule];
  if (of_rule.size() == kShownPerRule) {
    const auto last = std::ranges::find(violations.rbegin(), violations.rend(), violation.rule, &Violation::rule);
    const std::ptrdiff_t index = violations.rend() - last - 1;
    violations.erase(violations.begin() + index);
    subjects_.erase(subjects_.begin() + index);
    of_rule.pop_back();
  }
  of_rule.insert(std::ranges::upper_bound(of_rule, subject), subject);
  const auto place = subjects_.insert(std::ranges::upper_bound(subjects_, subject), subject);
  violations.insert(violations.begin() + (place - subjects_.begin()), std::move(violation));
}

void Findings::add(const Findings& other) {
  for (std::size_t i = 0; i < other.subjects_.size(); ++i) {
    const Violation& violation = other.verdict_.violations[i];
    if (is_shown(violation.rule, other.subjects_[i])) show(violation, other.subjects_[i]);
  }
  for (const std::string& text : other.verdict_.notes) note(text);
  std::ranges::transform(waived_, other.waived_, waived_.begin(), std::plus());
  verdict_.violation_count += other.verdict_.violation_count;
  verdict_.checked += other.verdict_.checked;
}

void Findings::note(const std::string& text) {
  if (std::ranges::count(verdict_.notes, text) == 0) verdict_.notes.push_back(text);
}

bool Findings::tires_of(std::uint64_t met) {
  if (met <= kMaxMetOnceFailed || !has_failed()) return false;
  note("some rows lie in piles, and were not compared with all their neighbours; there may be more violations");
  return true;
}

void Findings::note_waivers() {
  constexpr std::array kWhat{"the parent, and what depends on it,", "what meets `within`", "what `face` turns to",
                             "the rest of the link", "what a field's `distance` is measured to"};
  for (std::size_t i = 0; i < waived_.size(); ++i) {
    if (waived_.at(i) == 0) continue;
    note(fmt::format("in {} case{} {} may lie outside the window, and went unchecked", waived_.at(i),
                     waived_.at(i) == 1 ? "" : "s", kWhat.at(i)));
  }
}

}  // namespace strew::verify
