#include "src/modules/assimp/images.hpp"

#include <fmt/format.h>

#include "src/modules/assimp/limits.hpp"

namespace strew::assimp {
namespace {

/// An image goes by its bytes, since its name often lies.
Image image_of(std::string name, std::string bytes) {
  check_limit(static_cast<double>(bytes.size()), kMaxTextureBytes, "bytes");
  if (is_png(bytes) || is_jpeg(bytes)) {
    if (bytes.rfind(is_png(bytes) ? "IEND" : "\xFF\xD9") == std::string::npos) throw std::runtime_error("is truncated");
    if (is_png(bytes)) png_has_alpha(bytes);  // It checks the header.
    return {std::move(name), is_png(bytes) ? "png" : "jpeg", std::move(bytes)};
  }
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
  if (is_new && is_png(image.bytes) && png_has_alpha(image.bytes))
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
    const std::size_t from = channels[i].from != kCover ? channels[i].from : sources[i].has_holes() ? 3 : 1;
    copy_channel(sources[i], from, merged, channels[i].into);
  }
  looks_->images.push_back({name, "png", as_png(merged)});
  return entry->second;
}

}  // namespace strew::assimp
