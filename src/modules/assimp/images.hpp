// A mesh's textures, in the formats that glTF allows.
#pragma once

#include <map>
#include <optional>

#include "src/modules/assimp/looks.hpp"
#include "src/modules/assimp/pixels.hpp"

namespace strew::assimp {

struct ImageSource {
  std::string name;             // Empty: no image.
  std::string_view embedded{};  // Its bytes, if the mesh file holds them.
};

/// Adds images to `Looks::images`, each once. What cannot be read gets a warning, and no index.
class Images {
 public:
  Images(const LookRequest& request, Looks& looks) : request_(&request), looks_(&looks) {}

  std::optional<std::size_t> add(const ImageSource& source);

  /// Nothing for a format that is passed on unread.
  std::optional<Pixels> pixels_of(std::size_t index);

  bool has_holes(std::size_t index);

  /// A channel beside 0 to 3: the alpha if the image uses that, and else its green.
  static constexpr std::size_t kCover = 4;

  /// One channel of an image, and the channel that it is to fill.
  struct Channel {
    std::optional<std::size_t> image;
    std::size_t from = 0;
    std::size_t into = 0;
  };

  /// A copy of `base`, or of white, with some channels replaced. It is as large as the largest of the images.
  std::size_t merge(std::optional<std::size_t> base, const std::vector<Channel>& channels);

 private:
  const LookRequest* request_;
  Looks* looks_;
  std::map<std::string, std::optional<std::size_t>> by_name_;
  std::map<std::string, std::size_t> merged_;  // By recipe.
  std::map<std::size_t, bool> holes_;
};

}  // namespace strew::assimp
