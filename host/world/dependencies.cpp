#include "host/world/dependencies.hpp"

#include <ranges>

#include "host/compile/species.hpp"
#include "host/model/solids.hpp"

namespace strew::world {
namespace {

/// With more attempts, one slot can hang on a chain of others that is too long to follow by recursion.
constexpr std::uint32_t kMaxTracedAttempts = 256;

/// Each layer that is passed through deepens the recursion too.
constexpr std::size_t kMaxTracedLayers = 512;

}  // namespace

const std::vector<Link>& Dependencies::links(std::size_t index) const {
  std::optional<std::vector<Link>>& known = links_[index];
  if (known) return *known;
  std::vector<Link>& found = known.emplace();
  for (std::size_t i = 0; i < index; ++i) {
    if (const auto reach = compile::reach_between(plan_->scene(), plan_->localities(), index, i))
      found.push_back({i, *reach});
  }
  return found;
}

bool Dependencies::is_traceable(std::size_t index) const {
  std::optional<bool>& known = traceable_[index];
  if (known) return *known;
  const model::Layer& layer = plan_->scene().layers[index];
  const bool can_be = index < kMaxTracedLayers && layer.in_cells() && plan_->localities()[index].local &&
                      !model::is_posed(plan_->scene(), layer) &&
                      layer.attempts * (layer.relax > 0 ? 2 : 1) <= kMaxTracedAttempts &&
                      !compile::draws_read_earlier_layers(plan_->scene(), layer);
  return known.emplace(can_be && std::ranges::all_of(links(index), [&](const Link& link) {
                         return earlier_->is_lasting(link.layer) || !plan_->localities()[link.layer].local ||
                                is_traceable(link.layer);
                       }));
}

bool Dependencies::is_ancestor(std::size_t earlier, std::size_t index) const {
  return std::ranges::any_of(plan_->scene().layers[index].parents(),
                             [&](std::size_t parent) { return parent == earlier || is_ancestor(earlier, parent); });
}

std::vector<Link> Dependencies::traced_links(std::size_t index) const {
  std::vector<Link> traced;
  if (compile::draws_read_earlier_layers(plan_->scene(), plan_->scene().layers[index])) return traced;
  std::ranges::copy_if(links(index), std::back_inserter(traced), [&](const Link& link) {
    return !earlier_->is_lasting(link.layer) && is_traceable(link.layer) && !is_ancestor(link.layer, index);
  });
  return traced;
}

std::vector<std::size_t> Dependencies::globals_behind(std::size_t index) const {
  const auto is_pending = [&](std::size_t i) { return !plan_->localities()[i].local && !earlier_->is_lasting(i); };
  std::vector<std::size_t> globals;
  if (std::ranges::none_of(std::views::iota(std::size_t{0}, index), is_pending)) return globals;
  std::vector<bool> met(index);
  for (const Link& link : traced_links(index)) met[link.layer] = true;
  for (std::size_t i = index; i-- > 0;) {
    if (!met[i] || earlier_->is_lasting(i)) continue;
    if (is_pending(i)) {
      globals.push_back(i);
    } else {
      for (const Link& link : links(i)) met[link.layer] = true;
    }
  }
  return globals;
}

}  // namespace strew::world
