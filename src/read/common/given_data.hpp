// Data that a program hands over in memory, for its scene to name in place of files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "src/files/words.hpp"
#include "src/include/strew/views.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::scene {

struct GivenFeatures {
  std::string geojson;
  std::string crs;  // Empty: the scene's.
};

/// A column has numbers or texts, one for each row of its list.
struct ListColumn {
  std::string name;
  std::vector<double> numbers{};
  std::vector<std::string> texts{};
};

struct GivenList {
  std::vector<ListColumn> columns;
  std::size_t rows = 0;
};

/// The data of one kind. Its items are named "<NOUN 1>", "<NOUN 2>" and so on.
template <typename T>
class Given {
 public:
  explicit Given(const std::string& noun) : prefix_("<" + noun + " ") {}

  std::string next_name() const { return prefix_ + std::to_string(items_.size() + 1) + ">"; }

  std::string add(T item) {
    std::string name = next_name();
    items_.push_back(std::make_shared<const T>(std::move(item)));
    return name;
  }

  /// True for any name of this form, since the scene copied into an output folder has them without their data.
  bool is_named_by(std::string_view text) const { return text.starts_with(prefix_) && text.ends_with('>'); }

  /// Null if there is no such item.
  const T* find(std::string_view name) const {
    if (!is_named_by(name)) return nullptr;
    const std::string_view digits = name.substr(prefix_.size(), name.size() - prefix_.size() - 1);
    const std::uint64_t index = files::parse_whole_number(digits).value_or(0) - 1;
    return index < items_.size() ? items_[index].get() : nullptr;
  }

 private:
  std::string prefix_;
  std::vector<std::shared_ptr<const T>> items_;
};

struct GivenData {
  Given<def::RasterView> rasters{"array"};  // Each has an owner.
  Given<assimp::MeshData> meshes{"mesh"};
  Given<GivenFeatures> features{"table"};
  Given<GivenList> lists{"list"};
  Given<std::string> texts{"text"};

  /// Each `add_` checks what a file's format would guarantee, copies the data and returns its name, or throws
  /// InputError.
  std::string add_raster(def::RasterView raster);
  std::string add_mesh(const def::MeshView& mesh);
  std::string add_list(std::span<const def::ColumnView> columns);
};

}  // namespace strew::scene
