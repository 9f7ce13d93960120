#include "src/read/scene/named_files.hpp"

#include <set>

#include "src/read/scene/species_reader.hpp"

namespace strew::scene {
namespace {

/// Looks only for files. Values of the wrong form are left for their readers to refuse.
class FileFinder {
 public:
  FileFinder(const FieldReader& fields, const Reading& reading) : fields_(&fields), reading_(&reading) {}

  void in_section(const Value& section) {
    if (section.key() == "layers" && section.is_list()) {
      for (const Value& item : section.items()) in_layer(item);
    } else if (section.key() == "fields") {
      for (const Value& entry : entries_of(section)) in_field(entry);
    } else {
      for (const Value& entry : entries_of(section)) in_shapes(entry);
    }
  }

  std::vector<NamedFile> found;

 private:
  static std::span<const Value> entries_of(const Value& value) {
    return value.is_map() ? value.entries() : std::span<const Value>();
  }

  /// A raster with an `extent` lies where that says, whatever system it names.
  void add_raster(const Value& options, const Value& file) {
    if (!options.option("extent")) found.push_back({options, file, true});
  }

  void in_shapes(const Value& value) {
    if (value.is_list()) {
      for (const Value& item : value.items()) in_shapes(item);
    }
    for (const Value& entry : entries_of(value)) {
      const std::string& key = entry.key();
      if (key == "heightmap" && !entry.is_map()) add_raster(value, entry);
      if (key == "file" && entry.is_scalar()) found.push_back({value, entry});
      if (key == "zone" || key == "shapes" || key == "of") in_shapes(entry);
      const std::optional<Value> classes = key == "classes" ? entry.option("file") : std::nullopt;
      if (classes && classes->is_scalar()) add_raster(entry, *classes);
    }
  }

  void in_field(const Value& value) {
    static const std::set<std::string> parts{"field", "product", "sum", "min", "max"};
    if (value.is_scalar() && fields_->names_a_file(value)) add_raster(value, value);
    if (value.is_list()) {
      for (const Value& item : value.items()) in_field(item);
    }
    for (const Value& entry : entries_of(value)) {
      if (entry.key() == "file" && entry.is_scalar()) add_raster(value, entry);
      if (entry.key() == "of" || entry.key() == "edge") in_shapes(entry);
      if (parts.contains(entry.key())) in_field(entry);
    }
  }

  /// A layer, or one of its species.
  void in_layer(const Value& item) {
    for (const Value& entry : entries_of(item)) {
      const std::string& key = entry.key();
      if (key == "zone" || key == "exclude" || key == "along" || key == "count") in_shapes(entry);
      if (key == "mask" || key == "density" || key == "weight") in_field(entry);
      if (key == "spacing") in_field(is_spacing_map(entry) ? entry.find("distance").value_or(entry) : entry);
      if (key == "scale" && entry.is_map()) in_field(entry.find("by").value_or(entry));
      if (key == "attributes" || key == "assets") in_named(entry);
      const std::optional<Value> points = key == "at" ? map_of_points(entry, *reading_) : std::nullopt;
      if (points) found.push_back({entry, *points});
    }
  }

  void in_named(const Value& map) {
    for (const Value& entry : entries_of(map)) {
      if (map.key() == "assets" && entry.is_map()) {
        in_layer(entry);
      } else {
        in_field(entry);
      }
    }
  }

  const FieldReader* fields_;
  const Reading* reading_;
};

}  // namespace

std::vector<NamedFile> files_named_in(const std::vector<Value>& sections, const FieldReader& fields,
                                      const Reading& reading) {
  FileFinder finder(fields, reading);
  for (const Value& section : sections) finder.in_section(section);
  return std::move(finder.found);
}

}  // namespace strew::scene
