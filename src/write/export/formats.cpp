#include "src/write/export/formats.hpp"

#include "src/files/words.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {

std::vector<std::string> format_names() {
  std::vector<std::string> names{"npy"};
  for (const Format& format : kFormats) {
    if (names.back() != format.name) names.emplace_back(format.name);
  }
  return names;
}

std::vector<Format> formats_named(const std::vector<std::string>& names) {
  const std::vector<std::string> known = format_names();
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) throw InputError({}, files::describe_unknown("format", name, known));
  }
  std::vector<Format> formats;
  std::ranges::copy_if(kFormats, std::back_inserter(formats),
                       [&](const Format& format) { return std::ranges::count(names, format.name) > 0; });
  return formats;
}

}  // namespace strew::exports
