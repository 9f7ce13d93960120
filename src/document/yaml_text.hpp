#pragma once

#include <string>

#include "host/error.hpp"

namespace strew::scene {

/// Decoded text, respelled where yaml-cpp would refuse or misread what was meant. Lines keep their numbers.
std::string for_yaml_parser(std::string text);

/// Throws InputError if a common slip, such as a tab indent, at or just before `where` explains the parser's error.
void explain_fault(std::string_view text, const Location& where);

}  // namespace strew::scene
