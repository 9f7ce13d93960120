#include "src/stored/scene_starts.hpp"

#include <fmt/format.h>

#include "src/files/npy.hpp"

namespace strew::output {
namespace {

constexpr std::uint64_t kPart = 8192;

}  // namespace

SceneStarts::SceneStarts(const std::filesystem::path& path, const Seeds& seeds) : file_(path), seeds_(seeds) {
  const auto [header, start] = files::read_npy_header(file_, {path.string()});
  start_ = start;
  const std::uint64_t bytes = file_.size() - start_;
  const std::uint64_t count = bytes / sizeof(std::uint64_t);
  if (header.find("'descr': '<u8'") == std::string::npos ||
      header.find(fmt::format("'shape': ({},)", count)) == std::string::npos || bytes % sizeof(std::uint64_t) != 0 ||
      seeds.end < seeds.first || count == 0 || count - 1 != seeds.size())
    throw InputError({path.string()},
                     "does not hold an offset of type <u8 for each of the manifest's seeds, and one more");
}

void SceneStarts::expect_starts(std::uint64_t count) {
  for (; compared_ < count; ++compared_) {
    if (compared_ % kPart == 0) {
      part_.resize(std::min(kPart, seeds_.size() + 1 - compared_));
      file_.read(start_ + compared_ * sizeof(std::uint64_t), std::as_writable_bytes(std::span(part_)));
    }
    agrees_ = agrees_ && part_[compared_ % kPart] == rows_;
  }
}

void SceneStarts::add_row(std::uint64_t scene) {
  if (const std::uint64_t position = seeds_.position_of(scene); position < seeds_.size()) expect_starts(position + 1);
  ++rows_;
}

bool SceneStarts::finish() {
  expect_starts(seeds_.size() + 1);
  return agrees_;
}

}  // namespace strew::output
