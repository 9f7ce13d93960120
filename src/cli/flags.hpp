// Parsing the values of flags. A bad value throws InputError.
#pragma once

#include "host/results.hpp"

namespace strew::cli {

Backend backend_in(const std::string& text);
std::uint64_t whole_number_in(std::string_view flag, const std::string& text);
Seeds seeds_in(const std::string& text);
Window window_in(const std::string& text);

}  // namespace strew::cli
