#include "tests/fuzz/harness.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "host/base/digest.hpp"
#include "src/api/foreign_placements.hpp"
#include "src/document/value.hpp"
#include "src/files/npy.hpp"
#include "src/files/words.hpp"
#include "src/keys/to_document.hpp"
#include "src/modules/assimp/truncation.hpp"
#include "src/read/scene/scene_reader.hpp"
#include "src/stored/refusal_file.hpp"
#include "src/stored/stored_run.hpp"
#include "src/write/folder/checkpoint.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() { fs::create_directories(path_); }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  fs::path operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_ = fs::temp_directory_path() / ("strew-fuzz-" + std::to_string(::getpid()));
};

fs::path path_of(std::string_view name) {
  static const Folder folder;
  return folder / name;
}

fs::path saved(std::string_view name, std::string_view bytes) {
  fs::remove(path_of(name));
  files::write_file(path_of(name), bytes);
  return path_of(name);
}

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

std::string decoded(std::string_view bytes) {
  return files::decoded(bytes, "text", [](const Location& /*where*/, const std::string& /*text*/) {});
}

model::Scene scene_from(std::string_view text) {
  const scene::GivenData none;
  return scene::read_scene({text, path_of("scene.yaml"), keys::to_document({}, {}), &none});
}

model::Scene scene_with(const std::string& more) {
  return scene_from(R"(
assets: {table: {radius: 1, seats: round}, fir: {radius: 0.5}}
layers:
- {name: tables, assets: table, at: [[0, 0], [5, 0]]}
)" + more);
}

const model::Scene& fixed_scene() {
  static const model::Scene scene = scene_with("- {name: firs, assets: [fir, table], at: [[9, 9]]}");
  return scene;
}

void read_text(std::string_view bytes) {
  const std::string text = decoded(bytes);
  require(files::is_utf8(text) && text.find('\r') == std::string::npos, "decoded text is UTF-8, with LF alone");
  require(decoded("\n" + text) == "\n" + text, "decoded text decodes to itself");
}

void read_yaml(std::string_view bytes) {
  scene::DocumentSize size;
  scene::Value::parse(decoded(bytes), {"scene.yaml", ""}, size);
}

void read_scene(std::string_view bytes) {
  // So that no scene names a file outside the folder. `yaml` takes these too.
  if (const std::string text = decoded(bytes);
      text.find_first_of("/\\") != std::string::npos || text.find("..") != std::string::npos)
    throw InputError({}, "may name a file elsewhere");
  try {
    scene_from(bytes);
  } catch (const std::runtime_error& error) {
    // The fuzzer is built without GDAL and Assimp.
    if (std::string_view(error.what()).starts_with("this scene needs strew's")) throw InputError({}, error.what());
    throw;
  }
}

/// Of the file `name`, which `more` adds to a scene.
auto reader_of(const char* name, const char* more) {
  return [=](std::string_view bytes) {
    saved(name, bytes);
    scene_with(more);
  };
}

void read_placements(std::string_view bytes) {
  const files::ForeignPlacements read = files::read_foreign_placements(fixed_scene(), saved("rows.csv", bytes));
  require(read.rows.size() == read.scenes.size(), "each row has its scene");
}

void read_refusals(std::string_view bytes) {
  output::RefusalFile file(saved("refusals.csv", bytes), fixed_scene(), bytes.starts_with("scene"));
  while (const auto next = file.next()) {
  }
}

void read_rows(std::string_view bytes) {
  const files::RowFile file(saved("placements.npy", bytes));
  std::uint64_t rows = 0;
  file.for_each_chunk([&](const files::RowChunk& chunk) { rows += chunk.rows.size(); });
  require(rows == file.size(), "all rows are read");
}

void read_manifest(std::string_view bytes) {
  is_manifest(bytes);
  output::read_stored_manifest(saved(kManifestFile, bytes).parent_path());
}

/// With its digest, which the fuzzer would never find.
void read_checkpoint(std::string_view bytes) {
  if (!output::read_checkpoint(saved("checkpoint", digest_of(bytes) + std::string(bytes))))
    throw InputError({}, "is damaged");
}

auto mesh_reader_of(std::string_view extension) {
  return [=](std::string_view bytes) {
    try {
      assimp::check_not_truncated(extension, bytes);
    } catch (const std::runtime_error& error) {
      throw InputError({}, error.what());
    }
  };
}

}  // namespace

std::string feed_reader(std::string_view input) {
  static const std::map<std::string_view, std::function<void(std::string_view)>> readers{
      {"text", read_text},
      {"yaml", read_yaml},
      {"scene", read_scene},
      {"points", reader_of("points.csv", "- {name: it, at: points.csv}")},
      {"guests", reader_of("guests.csv", "- {name: it, on_seats_of: tables, occupants: guests.csv}")},
      {"wkt", reader_of("shapes.wkt", "obstacles: {it: {file: shapes.wkt}}")},
      {"nav", reader_of("floor.nav", "surfaces: {it: {navmesh: floor.nav}}")},
      {"placements", read_placements},
      {"refusals", read_refusals},
      {"npy", read_rows},
      {"manifest", read_manifest},
      {"checkpoint", read_checkpoint},
      {"stl", mesh_reader_of(".stl")},
      {"off", mesh_reader_of(".off")},
      {"ply", mesh_reader_of(".ply")}};
  const std::size_t end = input.find('\n');
  const auto reader = readers.find(input.substr(0, end));
  if (reader == readers.end() || end == std::string_view::npos) return "names no reader";
  try {
    reader->second(input.substr(end + 1));
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace strew::test

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  strew::test::feed_reader({bytes, size});
  return 0;
}
