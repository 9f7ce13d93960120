#include "src/modules/assimp/pixels.hpp"

#include <png.h>

#include <cstdio>
#include <memory>
// It needs FILE and size_t first.
#include <jpeglib.h>

#include "src/modules/assimp/limits.hpp"

namespace strew::assimp {
namespace {

[[noreturn]] void fail_as_damaged() { throw std::runtime_error("is truncated or damaged"); }

[[noreturn]] void fail_as_unknown() {
  throw std::runtime_error("is no PNG, JPEG, TGA or BMP image of a kind that strew reads; save it as PNG");
}

Pixels blank_pixels(std::size_t width, std::size_t height) {
  if (width == 0 || height == 0) fail_as_damaged();
  check_limit(static_cast<double>(width) * static_cast<double>(height), kMaxTexturePixels, "pixels");
  return {width, height, std::vector<Pixel>(width * height)};
}

using PngReader = std::unique_ptr<png_image, void (*)(png_imagep)>;

PngReader begin_png(png_image& image, std::string_view bytes) {
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) fail_as_damaged();
  return {&image, png_image_free};
}

Pixels decode_png(std::string_view bytes) {
  png_image image{};
  const PngReader reader = begin_png(image, bytes);
  Pixels pixels = blank_pixels(image.width, image.height);
  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // So that 16 bits are only cut to 8.
  if (png_image_finish_read(&image, nullptr, pixels.values.data(), 0, nullptr) == 0) fail_as_damaged();
  return pixels;
}

Pixels decode_jpeg(std::string_view bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  errors.error_exit = [](j_common_ptr) { fail_as_damaged(); };
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> reader(&jpeg, jpeg_destroy_decompress);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  Pixels pixels = blank_pixels(jpeg.image_width, jpeg.image_height);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  for (std::size_t row = 0; row < pixels.height; ++row) {
    JSAMPROW line = pixels.values[row * pixels.width].data();
    jpeg_read_scanlines(&jpeg, &line, 1);
  }
  return pixels;
}

/// The bytes of a TGA or BMP file, which have the same numbers and pixels.
struct Bitmap {
  std::string_view bytes;
  std::size_t depth = 0;    // Bytes for a pixel.
  std::size_t palette = 0;  // Where it starts, or 0 for none.
  std::size_t palette_depth = 4;

  std::uint32_t number(std::size_t at, std::size_t size) const {
    if (at + size > bytes.size()) fail_as_damaged();
    std::uint32_t value = 0;
    while (size-- > 0) value = value << 8 | static_cast<std::uint8_t>(bytes[at + size]);
    return value;
  }

  Pixel pixel(std::size_t at) const {
    const std::size_t size = palette > 0 ? palette_depth : depth;
    if (palette > 0) at = palette + palette_depth * number(at, 1);
    const auto part = [&](std::size_t i) { return static_cast<std::uint8_t>(number(at + (size < 3 ? 0 : i), 1)); };
    return {part(2), part(1), part(0), size == 4 ? part(3) : std::uint8_t{255}};
  }
};

/// Many programs leave an alpha that they do not use at 0.
Pixels opaque_if_all_clear(Pixels pixels) {
  if (std::ranges::any_of(pixels.values, [](const auto& pixel) { return pixel[3] > 0; })) return pixels;
  for (auto& pixel : pixels.values) pixel[3] = 255;
  return pixels;
}

Pixels decode_bmp(std::string_view bytes) {
  Bitmap file{bytes};
  file.depth = file.number(28, 2) / 8;
  file.palette = file.depth == 1 ? 14 + std::size_t{file.number(14, 4)} : 0;
  const bool is_plain = file.number(30, 4) == 0 || (file.number(30, 4) == 3 && file.number(54, 4) == 0xFF0000);
  if (file.number(14, 4) < 40 || !is_plain || (file.depth != 1 && file.depth != 3 && file.depth != 4))
    fail_as_unknown();
  const std::int64_t rows = static_cast<std::int32_t>(file.number(22, 4));  // Negative: from the top down.
  Pixels pixels = blank_pixels(file.number(18, 4), static_cast<std::size_t>(std::abs(rows)));
  const std::size_t stride = (pixels.width * file.depth + 3) / 4 * 4;
  for (std::size_t row = 0; row < pixels.height; ++row) {
    const std::size_t first = file.number(10, 4) + stride * (rows < 0 ? row : pixels.height - 1 - row);
    for (std::size_t column = 0; column < pixels.width; ++column)
      pixels.values[row * pixels.width + column] = file.pixel(first + column * file.depth);
  }
  return opaque_if_all_clear(std::move(pixels));
}

/// TGA has no signature, so any other file fails the tests of its header.
Pixels decode_tga(std::string_view bytes) {
  constexpr std::size_t kHeader = 18;
  if (bytes.size() < kHeader) fail_as_unknown();
  Bitmap file{bytes};
  const std::uint32_t kind = file.number(2, 1) & ~8U;  // 1: with a palette, 2: colour, 3: grey.
  const bool has_runs = (file.number(2, 1) & 8) != 0;
  file.depth = file.number(16, 1) / 8;
  file.palette_depth = file.number(7, 1) / 8;
  const std::size_t colour_depth = kind == 1 ? file.palette_depth : file.depth;
  if (kind < 1 || kind > 3 || file.number(1, 1) > 1 || (kind != 2 && file.depth != 1) ||
      (kind != 3 && colour_depth != 3 && colour_depth != 4))
    fail_as_unknown();
  std::size_t at = kHeader + file.number(0, 1);
  file.palette = kind == 1 ? at : 0;
  at += file.palette_depth * file.number(5, 2) * file.number(1, 1);
  Pixels pixels = blank_pixels(file.number(12, 2), file.number(14, 2));
  const bool is_top_down = (file.number(17, 1) & 32) != 0;
  for (std::size_t i = 0; i < pixels.values.size();) {
    const std::uint32_t packet = has_runs ? file.number(at++, 1) : 0;
    for (std::uint32_t left = packet % 128 + 1; left-- > 0 && i < pixels.values.size(); ++i) {
      const std::size_t row = is_top_down ? i / pixels.width : pixels.height - 1 - i / pixels.width;
      pixels.values[row * pixels.width + i % pixels.width] = file.pixel(at);
      if (packet < 128 || left == 0) at += file.depth;
    }
  }
  return opaque_if_all_clear(std::move(pixels));
}

}  // namespace

bool png_has_alpha(std::string_view bytes) {
  png_image image{};
  return (begin_png(image, bytes)->format & PNG_FORMAT_FLAG_ALPHA) != 0;
}

Pixels decode_image(std::string_view bytes) {
  if (is_png(bytes)) return decode_png(bytes);
  if (is_jpeg(bytes)) return decode_jpeg(bytes);
  return bytes.starts_with("BM") ? decode_bmp(bytes) : decode_tga(bytes);
}

std::string as_png(const Pixels& pixels) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(pixels.width),
                  .height = static_cast<png_uint_32>(pixels.height),
                  .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.values.data(), 0, nullptr) == 0)
    throw std::bad_alloc();
  bytes.resize(size);
  bytes.shrink_to_fit();
  return bytes;
}

}  // namespace strew::assimp
