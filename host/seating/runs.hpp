// The ways in which one party can sit at a table.
#pragma once

#include "host/seating/chart.hpp"
#include "host/seating/parties.hpp"

namespace strew::seating {

/// Some of the legal runs of the party whose first guest has this seat of the table, counted from the table's first.
/// They keep the party's seat pins. Two guests have a gap between them only where the own asset of one leaves the
/// other no room. The chart is left as it was.
std::vector<Run> runs_from(Chart& chart, const Party& party, Index table, Index first);

/// Some of the legal runs of a party that has a seat pin.
std::vector<Run> runs_at_pins(Chart& chart, const Party& party);

}  // namespace strew::seating
