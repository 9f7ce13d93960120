// Checking a scene's rows in bounded memory, a patch of ground at a time.
#pragma once

#include "host/verify/row_index.hpp"

namespace strew::verify {

/// How many rows to check at once in so many bytes. However few those are, it is enough rows to make headway.
std::uint64_t rows_at_once(const model::Scene& scene, std::uint64_t memory);

/// Finds what `Checker::check_whole` would, whatever the order of the rows. Where the rules need more rows at once than
/// `memory` holds it takes more, and leaves a note.
void check_stored_rows(const Checker& checker, const StoredRows& rows, const Scope& scope, std::uint64_t memory,
                       Findings& findings);

}  // namespace strew::verify
