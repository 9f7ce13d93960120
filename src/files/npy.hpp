// placements.npy: NumPy's format 1.0, holding one structured array.
#pragma once

#include "host/error.hpp"
#include "host/results.hpp"

namespace strew::files {

/// Its length does not depend on the count, so it can be written first and put right last.
std::string npy_header(std::uint64_t rows);

struct NpyRows {
  std::vector<Row> rows;
  std::string_view stored;  // The array's bytes, within those given.
};

/// Fields are found by name, and unknown ones passed over. Throws InputError at `where`.
NpyRows parse_npy(std::string_view bytes, const Location& where);

}  // namespace strew::files
