#pragma once

#include <string>
#include <string_view>

namespace strew::test {

/// Gives all but the first line of `input` to the reader that this line names. Returns the message of its InputError,
/// or nothing if it took the bytes. Any other exception is a fault.
std::string feed_reader(std::string_view input);

}  // namespace strew::test
