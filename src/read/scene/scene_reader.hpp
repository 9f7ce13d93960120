#pragma once

#include <filesystem>

#include "host/model/scene.hpp"
#include "src/document/value.hpp"
#include "src/read/common/given_data.hpp"

namespace strew::scene {

/// The bytes of a scene's file. Throws InputError, before reading, if there are too many.
std::string read_scene_file(const std::filesystem::path& path, const Location& named_at = {});

/// All that a scene is made from.
struct SceneSource {
  std::optional<std::string_view> text;  // YAML, read as if it were the file at `path`.
  std::filesystem::path path;
  Value definitions;  // From a program's structs. They follow the text's entries.
  const GivenData* given = nullptr;
  PathObserver on_path{};  // If set, is told of each path that the text names, and of each file that one leads to.
};

/// Reads and checks a scene, with all that it names. Throws InputError.
model::Scene read_scene(const SceneSource& source);

}  // namespace strew::scene
