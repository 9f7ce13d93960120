#pragma once

#include "src/document/value.hpp"
#include "src/files/text_lines.hpp"
#include "src/geometry/polygon_tools.hpp"
#include "src/read/common/given_data.hpp"
#include "src/read/common/provenance.hpp"

namespace strew::scene {

/// What the readers of a scene's files work with. `scene` has its units and crs before any shape is read.
struct Reading {
  const model::Scene* scene;
  const PolygonTools* tools;
  Provenance* provenance;
  const GivenData* given;
  PathObserver on_path{};

  /// Bounds about all that the layers can reach; empty if nothing bounds them. It may read their files again.
  std::function<model::Bounds()> whereabouts{};

  /// Every column that the scene names as an `attribute`. A map keeps their cells, so that it is read only once.
  std::vector<std::string> columns{};

  /// Converts a length in metres to the scene's unit.
  double metres(double length) const;

  files::Warn warn() const;

  /// Passes on what a module said of a file.
  void warn_of(const Value& file, const std::vector<std::string>& warnings) const;

  /// Reads and decodes a file of geometry that is text, or the text given under that name, and notes it as an input.
  std::string text_of(const Value& file) const;

  /// Notes those of the files that exist as inputs. `on_path` is told of all of them.
  void note_inputs(const std::vector<std::string>& paths, const Location& named_at) const;

  /// Notes a raster's files as inputs. If they are too long to read for the sake of one window, their digests are of
  /// samples.
  void note_raster_inputs(const std::vector<std::string>& paths, const Location& named_at) const;
};

/// Puts the file and line in front of a module's failures.
template <typename Ask>
auto ask_about(const Location& where, const std::string& name, Ask ask) {
  try {
    return ask();
  } catch (const std::runtime_error& error) {
    throw InputError(where, name + " " + error.what());
  }
}

template <typename Ask>
auto ask_about(const Value& about, Ask ask) {
  return ask_about(about.where(), about.text(), ask);
}

/// The data in memory that `name` stands for. `what` is its kind, such as "a mesh", for the error.
template <typename T>
const T& given_as(const Value& name, const Given<T>& given, std::string_view what) {
  const T* found = given.find(name.text());
  if (found == nullptr) name.fail("was " + std::string(what) + " in the program that made this scene; name a file");
  return *found;
}

/// An array's bytes, for a digest.
template <std::ranges::contiguous_range Items>
std::string_view bytes_of(const Items& items) {
  return {reinterpret_cast<const char*>(std::data(items)), std::span(items).size_bytes()};
}

/// Absolute, so that no name is taken for one of GDAL's connection strings. Throws InputError if nothing is there.
std::string existing_path(const Value& file);

/// True if the value has a `*`, and no file has that very name.
bool is_pattern(const Value& file);

/// The absolute paths that a pattern matches, in order, but for those with these extensions. Only `*` is special.
std::vector<std::string> paths_matching(const Value& pattern, std::span<const std::string_view> left_out);

}  // namespace strew::scene
