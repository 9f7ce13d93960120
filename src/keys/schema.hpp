#pragma once

#include <string>

namespace strew::keys {

/// The table of keys as a JSON schema (draft 7), with a line for each key.
std::string json_schema();

}  // namespace strew::keys
