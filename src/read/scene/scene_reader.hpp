#pragma once

#include <filesystem>

#include "host/model/scene.hpp"
#include "src/read/common/given_data.hpp"

namespace strew::scene {

/// The bytes of a scene's file. Throws InputError, before reading, if there are too many.
std::string read_scene_file(const std::filesystem::path& path, const Location& named_at = {});

/// Reads a scene as if `text` were the file at `path`, with all that it names. Throws InputError.
model::Scene read_scene(std::string text, const std::filesystem::path& path, const GivenData& given = {});

}  // namespace strew::scene
