#include "host/verify/placements.hpp"

#include "host/verify/checker.hpp"

namespace strew::verify {

void check_placements(const model::Scene& scene, std::span<const Row> rows, const Reading& reading, Findings& findings,
                      std::span<const float> attributes) {
  Checker(scene, reading).check_whole(RowSet::part_of(rows, attributes, 0, rows.size()), {}, findings);
}

}  // namespace strew::verify
