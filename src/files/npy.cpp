#include "src/files/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <map>

#include "src/files/words.hpp"

namespace strew::files {
namespace {

constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
constexpr std::size_t kPreamble = kMagic.size() + 2;
constexpr std::size_t kMinHeaderBytes = 448;
constexpr std::size_t kHeaderAlignment = 64;

constexpr std::size_t bytes_in_fields() {
  std::size_t bytes = 0;
  for (const RowField& field : kRowFields) bytes += static_cast<std::size_t>(field.type[2] - '0');
  return bytes;
}
static_assert(bytes_in_fields() == sizeof(Row), "kRowFields must list all of a Row's fields");

/// Returns the text between `open` and the next `close`, and moves `text` past `close`.
std::string_view take_between(std::string_view& text, std::string_view open, char close) {
  const std::size_t start = text.find(open);
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, start + open.size());
  if (end == std::string_view::npos) return text = {};
  const std::string_view found = text.substr(start + open.size(), end - start - open.size());
  text.remove_prefix(end + 1);
  return found;
}

std::size_t size_of(std::string_view type) {
  if (type.size() < 3) return 0;
  const std::size_t count = parse_whole_number(type.substr(2, type.find('[') - 2)).value_or(0) % (1 << 20);
  return type[1] == 'U' ? 4 * count : count;
}

std::string header_with(const std::string& description, std::uint64_t count) {
  const auto text_for = [&](std::uint64_t rows) {
    return fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}", description, rows);
  };
  const std::size_t longest = kPreamble + text_for(UINT64_MAX).size();
  const std::size_t bytes = std::max(kMinHeaderBytes, (longest / kHeaderAlignment + 1) * kHeaderAlignment);
  const std::size_t length = bytes - kPreamble;
  assert(length <= UINT16_MAX);
  std::string header =
      std::string(kMagic) + static_cast<char>(length % 256) + static_cast<char>(length / 256) + text_for(count);
  header.resize(bytes - 1, ' ');
  return header + '\n';
}

}  // namespace

std::string row_fields(std::span<const std::string> attributes, bool with_scene) {
  std::string fields;
  for (const RowField& field : kRowFields)
    fields += fmt::format("{}('{}', '{}')", fields.empty() ? "" : ", ", field.name, field.type);
  for (const std::string& name : attributes) fields += fmt::format(", ('{}', '<f4')", name);
  return fields + (with_scene ? ", ('scene', '<u8')" : "");
}

std::string npy_header(std::string_view fields, std::uint64_t count) {
  return header_with(fmt::format("[{}]", fields), count);
}

std::string plain_npy_header(std::string_view type, std::uint64_t count) {
  return header_with(fmt::format("'{}'", type), count);
}

NpyHeader read_npy_header(const InputFile& file, const Location& where) {
  const std::string start = file.text(0, kPreamble);
  if (!start.starts_with(kMagic) || start.size() < kPreamble)
    throw InputError(where, "is not a NumPy file of format 1.0");
  const std::string text = file.text(
      kPreamble, static_cast<std::uint8_t>(start[8]) + (std::size_t{static_cast<std::uint8_t>(start[9])} << 8));
  return {text, kPreamble + text.size()};
}

RowFile::RowFile(const std::filesystem::path& path, const Location& named_at)
    : file_(std::make_shared<const InputFile>(path, named_at)) {
  const Location where{path.string()};
  const NpyHeader stored_header = read_npy_header(*file_, where);
  start_ = stored_header.array_start;
  std::string_view header = stored_header.text;
  std::string_view list = header.substr(0, header.rfind(")]") + 2);
  header.remove_prefix(list.size());
  const std::optional<std::uint64_t> count = parse_whole_number(take_between(header, "'shape': (", ','));

  std::map<std::string_view, RowField> found;
  while (!list.empty()) {
    const std::string_view name = take_between(list, "('", '\'');
    const std::string_view type = take_between(list, ", '", '\'');
    if (list.starts_with(','))
      throw InputError(where, fmt::format("has several values to a row in its field '{}'; give each a field", name));
    found[name] = {name, type, row_size_};
    const bool is_own = std::ranges::count(kRowFields, name, &RowField::name) > 0 || (name == "scene" && type == "<u8");
    if (!is_own && !name.empty()) {
      added_.push_back({std::string(name), std::string(type), added_size_, size_of(type), row_size_});
      added_size_ += size_of(type);
    }
    row_size_ += size_of(type);
  }
  for (const RowField& field : kRowFields) {
    if (found[field.name].type != field.type)
      throw InputError(where, fmt::format("has no field '{}' of type {}", field.name, field.type));
    offsets_.push_back(found[field.name].offset);
  }
  if (found["scene"].type == "<u8") scene_offset_ = found["scene"].offset;
  const std::uint64_t stored = file_->size() - start_;
  if (!count || row_size_ == 0 || stored % row_size_ != 0 || stored / row_size_ != *count)
    throw InputError(where, "is not as long as its header says");
  size_ = *count;
}

RowChunk RowFile::read(std::uint64_t first, std::uint64_t max) const {
  const std::size_t count = std::min(max, size_ - std::min(first, size_));
  RowChunk chunk{std::vector<Row>(count), std::vector<std::uint64_t>(has_scenes() ? count : 0)};
  if (row_size_ == sizeof(Row) && std::ranges::equal(offsets_, kRowFields, {}, {}, &RowField::offset)) {
    file_->read(start_ + first * row_size_, std::as_writable_bytes(std::span(chunk.rows)));
    return chunk;
  }
  const std::string stored = file_->text(start_ + first * row_size_, count * row_size_);
  for (std::size_t field = 0; field < kRowFields.size(); ++field) {
    const std::size_t size = size_of(kRowFields.at(field).type);
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(reinterpret_cast<char*>(&chunk.rows[i]) + kRowFields.at(field).offset,
                  &stored[i * row_size_ + offsets_[field]], size);
    }
  }
  for (std::size_t i = 0; i < chunk.scenes.size(); ++i)
    std::memcpy(&chunk.scenes[i], &stored[i * row_size_ + scene_offset_.value_or(0)], sizeof(std::uint64_t));
  chunk.added.resize(count * added_size_);
  for (const AddedField& field : added_) {
    for (std::size_t i = 0; i < count; ++i)
      stored.copy(&chunk.added[i * added_size_ + field.offset], field.size, i * row_size_ + field.offset_in_file);
  }
  return chunk;
}

std::vector<float> RowFile::attributes_in(const RowChunk& chunk, std::span<const std::string> names) const {
  std::vector<float> values(chunk.rows.size() * names.size());
  for (std::size_t column = 0; column < names.size(); ++column) {
    const auto field = std::ranges::find(added_, names[column], &AddedField::name);
    if (field == added_.end() || !field->is_float32())
      throw InputError({path().string()}, fmt::format("has no field '{}' of type <f4", names[column]));
    for (std::size_t i = 0; i < chunk.rows.size(); ++i)
      std::memcpy(&values[i * names.size() + column], bytes_of(*field, chunk, i).data(), sizeof(float));
  }
  return values;
}

void RowFile::for_each_chunk(const std::function<void(const RowChunk&)>& visit) const {
  constexpr std::uint64_t kRows = 16384;
  for (std::uint64_t first = 0; first < size_; first += kRows) visit(read(first, kRows));
}

void RowFile::pack(const RowChunk& chunk, std::size_t row, bool with_scene, std::string& onto) const {
  onto.append(reinterpret_cast<const char*>(&chunk.rows[row]), sizeof(Row));
  onto.append(chunk.added, row * added_size_, added_size_);
  if (with_scene) onto.append(reinterpret_cast<const char*>(&chunk.scenes[row]), sizeof(std::uint64_t));
}

RowFile RowFile::packed_in(std::shared_ptr<const InputFile> file, std::uint64_t first, std::uint64_t count,
                           bool with_scene) const {
  RowFile packed = *this;
  packed.file_ = std::move(file);
  packed.row_size_ = packed_size(with_scene);
  packed.start_ = first * packed.row_size_;
  packed.size_ = count;
  std::ranges::transform(kRowFields, packed.offsets_.begin(), &RowField::offset);
  for (AddedField& field : packed.added_) field.offset_in_file = sizeof(Row) + field.offset;
  packed.scene_offset_ = with_scene ? std::optional(packed_size(false)) : std::nullopt;
  return packed;
}

}  // namespace strew::files
