#include "src/write/folder/growing_files.hpp"

#include <cassert>
#include <cstring>

#include "host/report/manifest.hpp"
#include "host/report/output_stats.hpp"
#include "src/files/npy.hpp"
#include "src/write/export/csv.hpp"

namespace strew::output {
namespace {

std::string starts_header(std::uint64_t count) { return files::plain_npy_header("<u8", count); }

}  // namespace

GrowingFiles::GrowingFiles(const model::Scene& scene, std::filesystem::path folder, bool batch, const FileSizes& kept)
    : scene_(&scene), folder_(std::move(folder)), batch_(batch), attributes_(attribute_names(scene)) {
  for (const auto& [name, size] : kept) files_.try_emplace(name, folder_ / name, size);
  // Until the end the header counts no rows, so that no reader takes a part for the whole.
  file(kPlacementsFile, rows_header(0));
  file(kRefusalsFile, refusals_header(batch));
  if (batch) file(kSceneStartsFile, starts_header(0) + std::string(sizeof(std::uint64_t), '\0'));
  if (std::ranges::any_of(scene.layers, &model::Layer::has_guests))
    file(kSeatingFile, exports::seating_csv(scene, {}, true, batch));
}

std::string GrowingFiles::rows_header(std::uint64_t count) const {
  return files::npy_header(files::row_fields(attributes_, batch_), count);
}

/// The open file of a name. A new file starts with `header`.
files::OutputFile& GrowingFiles::file(std::string_view name, std::string_view header) {
  if (const auto found = files_.find(name); found != files_.end()) return found->second;
  files::OutputFile& made = files_.try_emplace(std::string(name), folder_ / name).first->second;
  made.append(header);
  return made;
}

void GrowingFiles::add_seating(std::span<const GuestSeat> seating, bool seated) {
  const std::string header = exports::seating_csv(*scene_, {}, seated, batch_);
  const std::string lines = exports::seating_csv(*scene_, seating, seated, batch_).substr(header.size());
  if (!lines.empty()) file(seated ? kSeatingFile : kUnseatedFile, header).append(lines);
}

void GrowingFiles::add(const RowBlock& block) {
  assert(block.row_bytes.size() % row_size() == 0);
  file(kPlacementsFile).append(block.row_bytes);
  file(kRefusalsFile).append(block.refusal_lines);
  if (!block.seating.empty()) {
    add_seating(block.seating, true);
    add_seating(block.seating, false);
  }
  if (block.scene_ends.empty()) return;
  std::vector<std::uint64_t> starts(block.scene_ends.size());
  std::ranges::transform(block.scene_ends, starts.begin(), &SceneEnd::rows);
  file(kSceneStartsFile).append({reinterpret_cast<const char*>(starts.data()), starts.size() * sizeof starts[0]});
}

FileSizes GrowingFiles::sizes() const {
  FileSizes sizes;
  for (const auto& [name, file] : files_) sizes[name] = file.size();
  return sizes;
}

void GrowingFiles::replay(OutputStats& stats, const std::function<void(std::span<const Row>)>& on_rows) const {
  constexpr std::uint64_t kRows = 16384;
  const files::InputFile rows(folder_ / kPlacementsFile);
  for (std::uint64_t at = rows_header(0).size(); at < rows.size(); at += kRows * row_size()) {
    const std::string bytes = rows.text(at, kRows * row_size());
    stats.row_bytes.add(bytes);
    if (batch_) continue;
    std::vector<Row> plain(bytes.size() / row_size());
    for (std::size_t i = 0; i < plain.size(); ++i) std::memcpy(&plain[i], &bytes[i * row_size()], sizeof(Row));
    on_rows(plain);
  }
  files::InputFile(folder_ / kRefusalsFile).for_each_part(refusals_header(batch_).size(), [&](std::string_view bytes) {
    stats.refusal_lines.add(bytes);
  });
}

void GrowingFiles::close() {
  files::OutputFile& rows = file(kPlacementsFile);
  rows.overwrite_start(rows_header((rows.size() - rows_header(0).size()) / row_size()));
  if (batch_) {
    files::OutputFile& starts = file(kSceneStartsFile);
    starts.overwrite_start(starts_header((starts.size() - starts_header(0).size()) / sizeof(std::uint64_t)));
  }
  for (auto& [name, file] : files_) file.close();
}

}  // namespace strew::output
