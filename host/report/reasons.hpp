// The reasons as output names them. The verifier shares these names with the rules, and nothing else.
#pragma once

#include "kernels/rules/reason.hpp"

namespace strew {

using rules::Reason;
using rules::reason_named;

}  // namespace strew
