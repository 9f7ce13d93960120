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

std::string add_side_file(const Source& source, const std::string& name, std::string_view bytes) {
  if (source.workspace->side_files.insert(name).second) {
    const std::filesystem::path unfinished = source.written_in / kScratchFolder / "side-file";
    files::write_file(unfinished, bytes);
    std::filesystem::create_directory(source.written_in / kSideFolder);
    std::filesystem::rename(unfinished, source.written_in / kSideFolder / name);
  }
  return (source.tile ? "../" : "") + std::string(kSideFolder) + "/" + name;
}

}  // namespace strew::exports
