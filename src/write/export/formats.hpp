// The formats that are made from placements.npy, at the end of a run or at any later time.
#pragma once

#include "host/model/scene.hpp"
#include "src/files/npy.hpp"

namespace strew::exports {

/// The file that `strew view` writes, and the name of any view or export until it is whole.
constexpr std::string_view kViewFile = "view.html";
constexpr std::string_view kUnfinishedFile = ".strew-unfinished";

struct Source {
  const model::Scene* scene;
  const files::RowFile* rows;
  std::filesystem::path folder;  // Holds all else that a run writes, except the manifest and the preview.
};

/// A format of two files has an entry for each.
struct Format {
  std::string_view name;
  std::string_view file;
  void (*write)(const Source& source, const std::filesystem::path& path);
};

/// The named formats, each once. `npy` is always written, so it adds none. Throws InputError for an unknown name.
std::vector<Format> formats_named(const std::vector<std::string>& names);

std::vector<std::string> format_names();

}  // namespace strew::exports
