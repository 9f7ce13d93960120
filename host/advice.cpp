#include "host/advice.hpp"

#include <fmt/core.h>

#include <map>

#include "host/compile/sizing.hpp"
#include "host/rows.hpp"

namespace strew {
namespace {

constexpr std::uint32_t kTrials = 4096;

/// Random packing has all but stopped by this cover, and no arrangement of unlike shapes gets far past the next.
constexpr double kSaturatingCover = 0.42;
constexpr double kOrderlyCover = 0.9;

const std::map<std::string_view, std::string_view>& ground_takers() {
  static const std::map<std::string_view, std::string_view> takers{{"excluded", "`exclude`"},
                                                                   {"obstacle", "solid obstacles and their `pad`"},
                                                                   {"within", "`within`"},
                                                                   {"keep_away", "`keep_away`"},
                                                                   {"collision", "earlier layers"}};
  return takers;
}

std::string advise_on_ground(std::string_view reason, double legal_share) {
  if (reason == "zone") {
    return "zone too small: the footprint and `margin` seldom or never fit inside it; widen it, or use `contain: "
           "pivot`";
  }
  const std::string_view taker = ground_takers().at(reason);
  if (legal_share == 0) return fmt::format("exclusions leave nothing: no legal ground was found; ease {}", taker);
  return fmt::format("exclusions leave little: about {:.2g}% of the zone is legal; ease {}, or raise `attempts`",
                     100 * legal_share, taker);
}

/// The ground that the layer's requested objects, or its placed ones, claim.
double claimed_ground(const model::Scene& scene, const model::Layer& layer, const rules::Crowding& crowding,
                      const LayerSummary& summary, bool placed) {
  if (layer.assets.empty()) {
    return static_cast<double>(placed ? summary.placed : summary.requested) *
           compile::claimed_area(layer, crowding, {});
  }
  double claimed = 0;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    claimed += static_cast<double>(placed ? summary.assets[i].placed : summary.assets[i].requested) *
               compile::claimed_area(layer, crowding, scene.assets[layer.assets[i].asset]);
  }
  return claimed;
}

std::string advise_on_crowd(double requested_cover, double placed_cover, const LayerSummary& summary) {
  if (requested_cover > kOrderlyCover) {
    return fmt::format(
        "zone too small: the request needs about {:.2g} times the legal ground in any arrangement; "
        "enlarge the zone, or lower the request, the spacing or the size",
        requested_cover / kOrderlyCover);
  }
  if (placed_cover > kSaturatingCover) {
    return fmt::format(
        "random packing saturated with room left: it stops near 55% cover, this layer reached {:.0f}% and "
        "asks for {:.0f}%; ask for about {}, or give more `attempts` or some `relax`",
        100 * placed_cover, 100 * requested_cover, summary.placed);
  }
  return fmt::format(
      "attempts ran out in tight spots, at {:.0f}% cover; raise `attempts`, or place large assets in an "
      "earlier layer",
      100 * placed_cover);
}

}  // namespace

std::string advise(const model::Scene& scene, const model::Layer& layer, const compile::LayerPlan& plan,
                   const LayerSummary& summary) {
  const bool asks_for_none = layer.request == model::Request::kCount
                                 ? summary.requested == 0
                                 : layer.request == model::Request::kDensity && layer.density == 0;
  if (asks_for_none || (summary.refused == 0 && summary.placed > 0)) return {};
  if (plan.zone_area == 0) return "zone too small: it has no area; give lines a `width` and points a `radius`";

  const compile::GroundSurvey survey = compile::survey_ground(plan.rules, kTrials);
  if (summary.refused == 0) {
    return survey.legal_share > 0 ? "zone too small: its legal ground is less than one object's share"
                                  : advise_on_ground(name_of(survey.furthest), 0);
  }
  const std::string& reason = std::ranges::max_element(summary.reasons, {}, &ReasonCount::count)->reason;
  const bool crowded = reason == "spacing" || (reason == "collision" && plan.rules.collides && summary.placed > 0);
  if (!crowded) return advise_on_ground(reason, survey.legal_share);

  // Footprints may reach past the legal pivots up to the zone's edge, so that edge takes no ground from them.
  const double ground = plan.zone_area * std::max(survey.unexcluded_share, 1.0 / kTrials);
  return advise_on_crowd(claimed_ground(scene, layer, plan.rules.crowding, summary, false) / ground,
                         claimed_ground(scene, layer, plan.rules.crowding, summary, true) / ground, summary);
}

}  // namespace strew
