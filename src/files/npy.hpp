// placements.npy: NumPy's format 1.0, holding one structured array.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "host/results.hpp"
#include "src/files/file_io.hpp"

namespace strew::files {

struct RowField {
  std::string_view name;
  std::string_view type;  // As NumPy writes it.
  std::size_t offset;
};

constexpr std::array<RowField, 17> kRowFields{{{"id", "<u8", offsetof(Row, id)},
                                               {"layer", "<u2", offsetof(Row, layer)},
                                               {"asset", "<i4", offsetof(Row, asset)},
                                               {"x", "<f8", offsetof(Row, x)},
                                               {"y", "<f8", offsetof(Row, y)},
                                               {"z", "<f8", offsetof(Row, z)},
                                               {"qx", "<f4", offsetof(Row, qx)},
                                               {"qy", "<f4", offsetof(Row, qy)},
                                               {"qz", "<f4", offsetof(Row, qz)},
                                               {"qw", "<f4", offsetof(Row, qw)},
                                               {"scale", "<f4", offsetof(Row, scale)},
                                               {"attempt", "<u4", offsetof(Row, attempt)},
                                               {"relaxed", "<f4", offsetof(Row, relaxed)},
                                               {"surface", "<i4", offsetof(Row, surface)},
                                               {"clearance", "<f4", offsetof(Row, clearance)},
                                               {"tags", "|u1", offsetof(Row, tags)},
                                               {"parent", "<i8", offsetof(Row, parent)}}};

/// The header of a structured array. `fields` are as NumPy writes them: `('id', '<u8'), ...`. The header's length does
/// not depend on the count, so it can be written first and corrected last.
std::string npy_header(std::string_view fields, std::uint64_t count);

/// The header of an array of plain numbers, such as `<u8`.
std::string plain_npy_header(std::string_view type, std::uint64_t count);

/// A row's fields, for `npy_header`. The attributes follow `Row`, and a batch's rows end with their scene.
std::string row_fields(std::span<const std::string> attributes, bool with_scene);

struct NpyHeader {
  std::string text;
  std::uint64_t array_start = 0;
};

/// Throws InputError unless the file is of format 1.0.
NpyHeader read_npy_header(const InputFile& file, const Location& where);

/// Consecutive rows of the file.
struct RowChunk {
  std::vector<Row> rows;
  std::vector<std::uint64_t> scenes;  // Each row's seed, in a batch. Else empty.
  std::string added{};                // Row after row, the bytes of the added fields.
};

/// A field beyond those of `Row` and `scene`: one of the scene's attributes, or one that a user has added.
struct AddedField {
  std::string name;
  std::string type;
  std::size_t offset = 0;  // Among a row's added bytes.
  std::size_t size = 0;
  std::size_t offset_in_file = 0;  // In a stored row.

  bool is_float32() const { return type == "<f4"; }
};

/// Reads placements.npy in chunks. Fields are found by name. Faults throw InputError.
class RowFile {
 public:
  explicit RowFile(const std::filesystem::path& path, const Location& named_at = {});

  const std::filesystem::path& path() const { return file_->path(); }
  std::uint64_t size() const { return size_; }
  bool has_scenes() const { return scene_offset_.has_value(); }

  const std::vector<AddedField>& added_fields() const { return added_; }

  /// The bytes of all the added fields of a row.
  std::size_t added_size() const { return added_size_; }

  std::string_view bytes_of(const AddedField& field, const RowChunk& chunk, std::size_t row) const {
    return std::string_view(chunk.added).substr(row * added_size_ + field.offset, field.size);
  }

  /// Row after row, the values of the named fields. Throws InputError unless the file has each as float32.
  std::vector<float> attributes_in(const RowChunk& chunk, std::span<const std::string> names) const;

  /// Up to `max` rows from row `first`: fewer where the file ends first.
  RowChunk read(std::uint64_t first, std::uint64_t max) const;

  /// Goes through all rows, a megabyte or so at a time.
  void for_each_chunk(const std::function<void(const RowChunk&)>& visit) const;

  /// Visits the file's bytes as they are stored, from the first row to the end of the file.
  void for_each_part(const std::function<void(std::string_view)>& visit) const { file_->for_each_part(start_, visit); }

  /// The bytes that `pack` gives for a row.
  std::size_t packed_size(bool with_scene) const {
    return sizeof(Row) + added_size_ + (with_scene ? sizeof(std::uint64_t) : 0);
  }

  /// Appends a row of one of this file's chunks, with its added fields.
  void pack(const RowChunk& chunk, std::size_t row, bool with_scene, std::string& onto) const;

  /// `count` rows from row `first` of a file that holds only what `pack` gave.
  RowFile packed_in(std::shared_ptr<const InputFile> file, std::uint64_t first, std::uint64_t count,
                    bool with_scene) const;

 private:
  std::shared_ptr<const InputFile> file_;
  std::uint64_t start_ = 0;
  std::uint64_t size_ = 0;
  std::size_t row_size_ = 0;
  std::vector<std::size_t> offsets_;  // Where each of kRowFields lies in a stored row.
  std::optional<std::size_t> scene_offset_;
  std::vector<AddedField> added_;
  std::size_t added_size_ = 0;
};

}  // namespace strew::files
