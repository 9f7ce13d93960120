#include "src/read/common/reading.hpp"

#include "host/base/digest.hpp"
#include "host/model/units.hpp"
#include "src/files/file_io.hpp"
#include "src/files/wildcards.hpp"
#include "src/files/words.hpp"

namespace strew::scene {
namespace {

constexpr std::uint64_t kMaxTextBytes = 256 << 20;
constexpr std::uint64_t kMaxDigestedBytes = 64 << 20;
constexpr std::uint64_t kSamples = 256;
constexpr std::uint64_t kSampleBytes = 16 << 10;

std::string digest_of_all(const files::InputFile& file) {
  StreamDigest digest;
  file.for_each_part(0, [&](std::string_view bytes) { digest.add(bytes); });
  return digest.finish();
}

/// A digest of the file's length, and of samples spread evenly from its start to its end.
std::string digest_of_samples(const files::InputFile& file, std::uint64_t samples) {
  if (file.size() <= samples * kSampleBytes) return digest_of_all(file);
  StreamDigest digest;
  digest.add(std::to_string(file.size()));
  for (std::uint64_t i = 0; i < samples; ++i)
    digest.add(file.text((file.size() - kSampleBytes) * i / (samples - 1), kSampleBytes));
  return "sampled:" + digest.finish();
}

}  // namespace

double Reading::metres(double length) const { return length / model::metres_per_unit(scene->units); }

files::Warn Reading::warn() const { return std::bind_front(&Provenance::warn, provenance); }

void Reading::warn_of(const Value& file, const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) provenance->warn(file.where(), file.text() + ": " + warning);
}

std::string Reading::text_of(const Value& file) const {
  const std::string bytes = given->texts.is_named_by(file.text())
                                ? given_as(file, given->texts, "a text")
                                : files::read_file(file.path(), file.where(), kMaxTextBytes);
  provenance->note_input(file.path(), bytes);
  return files::decoded(bytes, file.path().string(), warn());
}

void Reading::note_inputs(const std::vector<std::string>& paths, const Location& named_at) const {
  for (const std::string& path : paths) {
    if (on_path) on_path(path);
    if (std::filesystem::is_regular_file(path) && !provenance->has_input(path))
      provenance->note_digest(path, digest_of_all(files::InputFile(path, named_at)));
  }
}

void Reading::note_raster_inputs(const std::vector<std::string>& paths, const Location& named_at) const {
  std::uint64_t bytes = 0;
  for (const std::string& path : paths)
    bytes += std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
  if (bytes <= kMaxDigestedBytes) {
    note_inputs(paths, named_at);
    return;
  }
  const std::uint64_t samples = std::max<std::uint64_t>(kSamples / paths.size(), 2);
  for (const std::string& path : paths) {
    if (on_path) on_path(path);
    if (std::filesystem::is_regular_file(path))
      provenance->note_digest(path, digest_of_samples(files::InputFile(path, named_at), samples));
  }
}

std::string existing_path(const Value& file) {
  std::error_code error;
  if (std::filesystem::exists(file.path(), error)) return std::filesystem::absolute(file.path()).string();
  throw InputError(file.where(), "cannot read " + file.path().string() + ": " +
                                     (error ? error.message() : "No such file or directory"));
}

bool is_pattern(const Value& file) {
  std::error_code ignored;
  return file.text().find('*') != std::string::npos && !std::filesystem::exists(file.path(), ignored);
}

std::vector<std::string> paths_matching(const Value& pattern, std::span<const std::string_view> left_out) {
  std::vector<std::string> paths = files::paths_matching(pattern.path());
  std::erase_if(paths, [&](const std::filesystem::path& path) {
    return std::ranges::count(left_out, files::lower_case(path.extension().string())) > 0;
  });
  return paths;
}

}  // namespace strew::scene
