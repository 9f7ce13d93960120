// The one table of reasons for a refusal. The enum, the names in output and in the verifier's findings, and the advice
// all follow from it. docs/output.md lists the same reasons in the same order.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

/// REASON(enumerator, name, remedy), in the order in which a candidate meets the rules. The remedy is what the advice
/// tells the user to do.
#define STREW_REASONS(REASON)                                                                                 \
  REASON(kZone, "zone", "widen it, or use `contain: pivot`")                                                  \
  REASON(kExcluded, "excluded", "ease `exclude`")                                                             \
  REASON(kNoGround, "no_ground", "ease the zone, so that it lies on the ground of its `surface` and `hints`") \
  REASON(kNogo, "nogo", "ease `nogo`")                                                                        \
  REASON(kSlope, "slope", "ease `slope`")                                                                     \
  REASON(kAltitude, "altitude", "ease `altitude`")                                                            \
  REASON(kMask, "mask", "ease `mask`")                                                                        \
  REASON(kGrounding, "grounding", "ease `embed` or `align`, since the bases come out under thin ground")      \
  REASON(kHeadroom, "headroom", "ease `headroom` or the assets' heights")                                     \
  REASON(kContext, "context", "ease `context`")                                                               \
  REASON(kObstacle, "obstacle", "ease solid obstacles, their `pad` and walls")                                \
  REASON(kUnreachable, "unreachable", "open a way to its target, or ease `reach`")                            \
  REASON(kWithin, "within", "ease `within`")                                                                  \
  REASON(kKeepAway, "keep_away", "ease `keep_away`")                                                          \
  REASON(kCollision, "collision", "ease earlier layers")                                                      \
  REASON(kSpacing, "spacing", "enlarge the zone, or lower the request, the spacing or the size")              \
  REASON(kNoSeat, "no_seat", "add tables, or ease links, avoids and pins")

namespace strew::rules {

#define STREW_ENUMERATOR(enumerator, name, remedy) enumerator,
enum class Reason : std::uint8_t { kNone, STREW_REASONS(STREW_ENUMERATOR) };
#undef STREW_ENUMERATOR

struct ReasonText {
  std::string_view name;
  std::string_view remedy;
};

/// By `Reason`, with empty texts for `kNone`. For host code only.
#define STREW_TEXT(enumerator, name, remedy) ReasonText{(name), (remedy)},
inline constexpr std::array kReasonTexts{ReasonText{}, STREW_REASONS(STREW_TEXT)};
#undef STREW_TEXT

constexpr int kReasonCount = static_cast<int>(kReasonTexts.size());

constexpr std::string_view name_of(Reason reason) { return kReasonTexts.at(static_cast<std::size_t>(reason)).name; }
constexpr std::string_view remedy_for(Reason reason) {
  return kReasonTexts.at(static_cast<std::size_t>(reason)).remedy;
}

constexpr std::optional<Reason> reason_named(std::string_view name) {
  for (std::size_t i = 1; i < kReasonTexts.size(); ++i) {
    if (kReasonTexts.at(i).name == name) return static_cast<Reason>(i);
  }
  return std::nullopt;
}

static_assert(
    [] {
      for (std::size_t i = 1; i < kReasonTexts.size(); ++i) {
        const ReasonText text = kReasonTexts.at(i);
        if (text.name.empty() || text.remedy.empty() || reason_named(text.name) != static_cast<Reason>(i)) return false;
      }
      return true;
    }(),
    "each reason needs a name of its own and a remedy");

}  // namespace strew::rules
