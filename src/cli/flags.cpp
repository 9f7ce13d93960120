#include "src/cli/flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/error.hpp"
#include "src/files/words.hpp"

namespace strew::cli {

Backend backend_in(const std::string& text) {
  // The nearest spelling, 'cpu', is the opposite of what is meant.
  if (files::lower_case(text) == "gpu") throw InputError({}, "unknown back end '" + text + "'; did you mean 'cuda'?");
  const std::vector<std::string> names(kBackendNames.begin(), kBackendNames.end());
  const auto backend = std::ranges::find(names, text);
  if (backend == names.end()) throw InputError({}, files::describe_unknown("back end", text, names));
  return static_cast<Backend>(backend - names.begin());
}

std::uint64_t whole_number_in(std::string_view flag, const std::string& text) {
  const std::optional<std::uint64_t> number = files::parse_whole_number(text);
  if (!number) throw InputError({}, fmt::format("{} must be a whole number from 0 to 2^64 - 1, not '{}'", flag, text));
  return *number;
}

Seeds seeds_in(const std::string& text) {
  const std::vector<std::string_view> parts = files::split(text, ':');
  const auto part = [&](std::size_t i) {
    return parts.size() == 2 ? files::parse_whole_number(parts[i]) : std::nullopt;
  };
  const std::optional<std::uint64_t> first = part(0);
  const std::optional<std::uint64_t> end = part(1);
  if (!first || !end || *end <= *first)
    throw InputError({},
                     "--seeds must be A:B, whole numbers with A below B, for the seeds A to B - 1; not '" + text + "'");
  return {*first, *end};
}

Window window_in(const std::string& text) {
  const std::vector<std::string_view> parts = files::split(text, ',');
  const auto part = [&](std::size_t i) {
    const std::optional<double> number = parts.size() == 4 ? files::parse_number(parts[i]) : std::nullopt;
    if (!number) throw InputError({}, "--window must be four numbers, XMIN,YMIN,XMAX,YMAX, not '" + text + "'");
    return *number;
  };
  const Window window{part(0), part(1), part(2), part(3)};
  if (window.xmin >= window.xmax || window.ymin >= window.ymax)
    throw InputError({}, "--window needs XMIN below XMAX, and YMIN below YMAX, not '" + text + "'");
  return window;
}

}  // namespace strew::cli
