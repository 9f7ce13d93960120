// Where on the ground people's destinations are.
#pragma once

#include "src/write/crowd/crowd.hpp"

namespace strew::crowd {

/// The ground under a row's pivot, or within `reach` of it.
Footing footing_of(const model::Scene& scene, const Crowd& crowd, const Row& row, double reach);

/// A row's footprint, without any room for chairs, from its bottom to its top.
Prism prism_of(const model::Scene& scene, const Crowd& crowd, const Row& row);

/// Sets the crowd's goals, and who has arrived, from its mesh. `targets` are the rows of the destinations' layers.
void find_goals(const model::Scene& scene, const std::vector<std::vector<Casting>>& castings,
                const std::vector<Member>& targets, Gait gait, Crowd& crowd);

}  // namespace strew::crowd
