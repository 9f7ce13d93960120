#include "src/modules/assimp/images.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_LINEAR
#define STB_IMAGE_STATIC  // Assimp has a copy of its own.
#define STB_IMAGE_WRITE_STATIC
#include <fmt/format.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cstring>
#include <memory>

#include "src/modules/assimp/limits.hpp"

namespace strew::assimp {
namespace {

const stbi_uc* start_of(std::string_view bytes) { return reinterpret_cast<const stbi_uc*>(bytes.data()); }

/// 0 for a format that is not read.
int channels_in(std::string_view bytes) {
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(start_of(bytes), static_cast<int>(bytes.size()), &width, &height, &channels) == 0) return 0;
  check_limit(1.0 * width * height, kMaxTexturePixels, "pixels");
  return channels;
}

Pixels decode_image(std::string_view bytes) {
  if (channels_in(bytes) == 0) throw std::runtime_error("is no PNG, JPEG, TGA, BMP or GIF image; save it as PNG");
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(start_of(bytes), static_cast<int>(bytes.size()), &width, &height, nullptr, 4),
      stbi_image_free);
  if (!decoded || width < 1 || height < 1) throw std::runtime_error("is truncated or damaged");
  Pixels pixels{static_cast<std::size_t>(width), static_cast<std::size_t>(height), {}};
  pixels.values.resize(pixels.width * pixels.height);
  std::memcpy(pixels.values.data(), decoded.get(), 4 * pixels.values.size());
  return pixels;
}

std::string as_png(const Pixels& pixels) {
  std::string bytes;
  const auto append = [](void* onto, void* part, int size) {
    static_cast<std::string*>(onto)->append(static_cast<const char*>(part), static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, static_cast<int>(pixels.width), static_cast<int>(pixels.height), 4,
                             pixels.values.data(), 0) == 0)
    throw std::bad_alloc();
  return bytes;
}

/// An image goes by its bytes, since its name often lies.
Image image_of(std::string name, std::string bytes) {
  check_limit(static_cast<double>(bytes.size()), kMaxTextureBytes, "bytes");
  const bool is_png = bytes.starts_with("\x89PNG");
  const bool is_jpeg = bytes.starts_with("\xFF\xD8\xFF");
  if ((is_png && channels_in(bytes) == 0) ||
      ((is_png || is_jpeg) && bytes.rfind(is_png ? "IEND" : "\xFF\xD9") == std::string::npos))
    throw std::runtime_error("is truncated or damaged");
  if (is_png || is_jpeg) return {std::move(name), is_png ? "png" : "jpeg", std::move(bytes)};
  if (bytes.starts_with("RIFF") && bytes.find("WEBP") == 8) return {std::move(name), "webp", std::move(bytes)};
  if (bytes.starts_with("\xABKTX 20")) return {std::move(name), "ktx2", std::move(bytes)};
  return {std::move(name), "png", as_png(decode_image(bytes))};
}

/// Copies a channel, from the nearest pixel where the sizes differ.
void copy_channel(const Pixels& source, std::size_t from, Pixels& target, std::size_t into) {
  for (std::size_t row = 0; row < target.height; ++row) {
    const std::size_t first = row * source.height / target.height * source.width;
    for (std::size_t column = 0; column < target.width; ++column) {
      target.values[row * target.width + column].at(into) =
          source.values[first + column * source.width / target.width].at(from);
    }
  }
}

}  // namespace

std::optional<std::size_t> Images::add(const ImageSource& source) {
  if (source.name.empty()) return std::nullopt;
  const auto [entry, is_new] = by_name_.try_emplace(source.name);
  if (!is_new) return entry->second;
  try {
    std::string bytes = source.embedded.empty() ? request_->fetch(source.name) : std::string(source.embedded);
    looks_->images.push_back(image_of(source.name, std::move(bytes)));
    entry->second = looks_->images.size() - 1;
  } catch (const std::runtime_error& error) {
    looks_->warnings.push_back(fmt::format("is exported without its texture {}, which {}", source.name, error.what()));
  }
  return entry->second;
}

std::optional<Pixels> Images::pixels_of(std::size_t index) {
  const Image& image = looks_->images[index];
  try {
    return decode_image(image.bytes);
  } catch (const std::runtime_error& error) {
    looks_->warnings.push_back(fmt::format("may look wrong, since its texture {} {}", image.name, error.what()));
    return std::nullopt;
  }
}

bool Images::has_holes(std::size_t index) {
  const auto [entry, is_new] = holes_.try_emplace(index);
  const Image& image = looks_->images[index];
  // A PNG with no alpha channel may still name a colour as clear.
  if (is_new && image.type == "png" &&
      (channels_in(image.bytes) % 2 == 0 || image.bytes.find("tRNS") != std::string::npos))
    entry->second = pixels_of(index).value_or(Pixels()).has_holes();
  return entry->second;
}

std::size_t Images::merge(std::optional<std::size_t> base, const std::vector<Channel>& channels) {
  std::string recipe = base ? std::to_string(*base) : "";
  for (const Channel& one : channels) recipe += one.image ? fmt::format(" {} {}", *one.image, one.into) : "";
  const auto [entry, is_new] = merged_.try_emplace(recipe, looks_->images.size());
  if (!is_new) return entry->second;
  std::string name;
  Pixels merged;
  const auto read = [&](std::optional<std::size_t> index) {
    Pixels pixels = index ? pixels_of(*index).value_or(Pixels()) : Pixels();
    if (index && name.empty()) name = looks_->images[*index].name;
    if (pixels.values.size() > merged.values.size()) merged = pixels;
    return pixels;
  };
  const Pixels under = read(base);
  std::vector<Pixels> sources(channels.size());
  std::ranges::transform(channels, sources.begin(), read, &Channel::image);
  for (std::size_t channel = 0; channel < 4; ++channel) copy_channel(under, channel, merged, channel);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const std::size_t from = channels[i].from != Pixels::kCover ? channels[i].from : sources[i].has_holes() ? 3 : 1;
    copy_channel(sources[i], from, merged, channels[i].into);
  }
  looks_->images.push_back({name, "png", as_png(merged)});
  return entry->second;
}

}  // namespace strew::assimp
