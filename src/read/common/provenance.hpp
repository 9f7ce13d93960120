#pragma once

#include <filesystem>

#include "host/base/digest.hpp"
#include "host/model/scene.hpp"

namespace strew::scene {

/// Notes a scene's inputs and warnings. Paths start from the scene's folder, so that the manifest is the same wherever
/// the scene is run from.
class Provenance {
 public:
  Provenance(model::Scene& scene, const std::filesystem::path& folder)
      : scene_(&scene), folder_(normal(folder / ".")) {}

  std::string name_of(const std::filesystem::path& path) const {
    return normal(path).lexically_proximate(folder_).string();
  }

  void note_input(const std::filesystem::path& path, std::string_view bytes) { note_digest(path, digest_of(bytes)); }

  void note_digest(const std::filesystem::path& path, const std::string& digest) {
    if (!has_input(path)) scene_->inputs.push_back({name_of(path), digest});
  }

  bool has_input(const std::filesystem::path& path) const {
    return std::ranges::count(scene_->inputs, name_of(path), &model::Input::path) > 0;
  }

  void warn(const Location& where, const std::string& text) {
    const bool is_file = !where.file.starts_with('<');  // Not such as <layers[0].zone>, which a program gave.
    const std::string warning = Location{is_file ? name_of(where.file) : where.file, where.line}.describe(text);
    if (std::ranges::count(scene_->warnings, warning) == 0) scene_->warnings.push_back(warning);
  }

 private:
  static std::filesystem::path normal(const std::filesystem::path& path) {
    return std::filesystem::absolute(path).lexically_normal();
  }

  model::Scene* scene_;
  std::filesystem::path folder_;
};

}  // namespace strew::scene
