#include "src/include/strew/device_result.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <mutex>

#include "host/report/attribute_columns.hpp"
#include "host/run/job.hpp"
#include "kernels/cuda/resident/row_arrays.hpp"

namespace strew {
namespace {

static_assert(sizeof(Row) == kPackedRowBytes);

struct RowField {
  std::string_view name;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  ArrayLayout::Kind kind = ArrayLayout::Kind::kFloat;
};

template <typename T>
constexpr RowField row_field(std::string_view name, std::uint32_t offset) {
  using enum ArrayLayout::Kind;
  return {name, offset, sizeof(T), std::is_floating_point_v<T> ? kFloat : std::is_signed_v<T> ? kInt : kUnsigned};
}

#define STREW_FIELD(name) row_field<decltype(Row::name)>(#name, offsetof(Row, name))
constexpr std::array kFieldsOfRow{
    STREW_FIELD(id),    STREW_FIELD(layer),   STREW_FIELD(asset),   STREW_FIELD(x),       STREW_FIELD(y),
    STREW_FIELD(z),     STREW_FIELD(qx),      STREW_FIELD(qy),      STREW_FIELD(qz),      STREW_FIELD(qw),
    STREW_FIELD(scale), STREW_FIELD(attempt), STREW_FIELD(relaxed), STREW_FIELD(surface), STREW_FIELD(clearance),
    STREW_FIELD(tags),  STREW_FIELD(parent)};
#undef STREW_FIELD

const RowField& field_named(std::string_view name, std::span<const std::string> attributes) {
  const auto* found = std::ranges::find(kFieldsOfRow, name, &RowField::name);
  if (found != kFieldsOfRow.end()) return *found;
  std::string names;
  for (const RowField& field : kFieldsOfRow) names += fmt::format("{}, ", field.name);
  for (const std::string& attribute : attributes) names += attribute + ", ";
  throw InputError({},
                   fmt::format("'{}' is not an array; they are {}positions, quaternions and matrices", name, names));
}

std::vector<std::string_view> fields_in(std::string_view array, const ArrayOptions& options) {
  if (array == "positions") return {"x", "y", "z"};
  if (array == "matrices") return {"x", "y", "z", "qw", "qx", "qy", "qz", "scale"};
  if (array != "quaternions") return {array};
  if (options.scalar_first) return {"qw", "qx", "qy", "qz"};
  return {"qx", "qy", "qz", "qw"};
}

/// How to read the array, and the kind of its numbers.
std::pair<cuda::RowArray, ArrayLayout::Kind> array_named(std::string_view name, const ArrayOptions& options,
                                                         std::span<const std::string> attributes) {
  using enum cuda::RowArray::Form;
  using enum ArrayLayout::Kind;
  if (std::ranges::count(attributes, name) > 0) return {{.field_bytes = sizeof(float)}, kFloat};
  const std::vector<std::string_view> fields = fields_in(name, options);
  const RowField& first = field_named(fields[0], attributes);
  cuda::RowArray array{.field_bytes = first.bytes, .fields = static_cast<std::uint32_t>(fields.size())};
  for (std::uint32_t i = 0; i < array.fields; ++i) array.offsets[i] = field_named(fields[i], attributes).offset;
  if (name == "matrices") array.form = options.scaled ? kScaledMatrix : kMatrix;
  if (!options.signed_integers || first.kind == kFloat) return {array, first.kind};
  array.form = first.kind == kInt ? kSignedAsInt64 : kUnsignedAsInt64;
  return {array, kInt};
}

}  // namespace

class DeviceResult::State {
 public:
  State(const Scene& scene, const Options& options)
      : device(options.device), attribute_names(scene.attribute_names()), threads_(options.threads) {
    Job job(scene.model(), options);
    check_fits_in_memory(job);
    const RowSink on_host = [&](const RowBlock& block) {
      refusals.insert(refusals.end(), block.refusals.begin(), block.refusals.end());
      if (block.rows.empty()) return;
      if (runs_.empty() || runs_.back().on_device.memory) runs_.emplace_back();
      Run& run = runs_.back();
      run.on_host.insert(run.on_host.end(), block.rows.begin(), block.rows.end());
      run.attributes.insert(run.attributes.end(), block.attributes.begin(), block.attributes.end());
      size += block.rows.size();
    };
    bool digest_is_whole = true;
    const auto keep = [&](DeviceRows rows) {
      digest_is_whole = false;
      size += rows.size;
      runs_.push_back({std::move(rows), {}, {}});
    };
    const DeviceRowSink on_device{keep, [&] { move_to_host(); }};
    while (job.advance(on_host, on_device)) {
    }
    summary = job.summary();
    digest_ = std::exchange(summary.digest, {});
    if (!digest_is_whole) digest_.clear();
    refusals_digest_ = job.stats().refusal_lines.finish();
  }

  std::string digest() {
    const std::scoped_lock lock(mutex_);
    if (!digest_.empty()) return digest_;
    ChunkedDigest rows;
    std::vector<Row> block;
    for (const Run& run : runs_) {
      add_to(rows, run.on_host, run.attributes);
      for (std::size_t first = 0; run.on_host.empty() && first < run.on_device.size; first += block.size()) {
        block.resize(std::min(run.on_device.size - first, kRowsAtOnce));
        download(run.on_device, first, block);
        add_to(rows, block, download_attributes(run.on_device, first, block.size()));
      }
    }
    return digest_ = run_digest(rows.finish(), refusals_digest_);
  }

  /// With no room for any attributes, it leaves them out.
  void copy_rows(std::span<Row> rows, std::span<float> attributes) {
    if (rows.size() != size)
      throw InputError({}, fmt::format("the result has {} rows, and there is room for {}", size, rows.size()));
    const std::scoped_lock lock(mutex_);
    std::size_t first = 0;
    for (const Run& run : runs_) {
      const std::span<Row> own = rows.subspan(first, std::max(run.on_host.size(), run.on_device.size));
      std::ranges::copy(run.on_host, own.begin());
      if (run.on_host.empty()) download(run.on_device, 0, own);
      if (!attributes.empty()) {
        const std::span<float> values = attributes.subspan(first * attribute_names.size());
        std::ranges::copy(run.attributes, values.begin());
        if (run.on_host.empty()) std::ranges::copy(download_attributes(run.on_device, 0, own.size()), values.begin());
      }
      first += own.size();
    }
    if (!digest_.empty() || attributes.size() != size * attribute_names.size()) return;
    ChunkedDigest all;
    add_to(all, rows, attributes);
    digest_ = run_digest(all.finish(), refusals_digest_);
  }

  /// All the rows. Those that the CPU made go up at the first call.
  std::vector<DeviceRows> on_device() {
    const std::scoped_lock lock(mutex_);
    std::vector<DeviceRows> all;
    for (Run& run : runs_) {
      if (!run.on_device.memory) {
        check_device();
        run.on_device = cuda::upload_rows(device, std::as_bytes(std::span(run.on_host)), run.attributes);
      }
      all.push_back(run.on_device);
    }
    if (cuda::was_forked()) check_device();
    return all;
  }

  int device;
  std::vector<std::string> attribute_names;
  std::size_t size = 0;
  Summary summary;
  std::vector<Refusal> refusals;

 private:
  /// Rows that follow each other in the output. They are in one place or in both.
  struct Run {
    DeviceRows on_device;
    std::vector<Row> on_host;
    std::vector<float> attributes;  // Of the rows on the host.
  };

  static constexpr std::size_t kRowsAtOnce = 1 << 18;

  /// Adds the rows as placements.npy has them.
  static void add_to(ChunkedDigest& digest, std::span<const Row> rows, std::span<const float> attributes) {
    if (attributes.empty()) {
      digest.add(bytes_of(rows));
      return;
    }
    const std::size_t columns = attributes.size() / rows.size();
    for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
      const std::size_t count = std::min(rows.size() - first, kRowsAtOnce);
      std::string stored;
      append_stored_rows(stored, rows.subspan(first, count), attributes.subspan(first * columns, count * columns));
      digest.add(stored);
    }
  }

  void move_to_host() {
    for (Run& run : runs_) {
      if (!run.on_host.empty()) continue;
      run.on_host.resize(run.on_device.size);
      cuda::download_rows(device, run.on_device, 0, std::as_writable_bytes(std::span(run.on_host)));
      run.attributes = download_attributes(run.on_device, 0, run.on_host.size());
      run.on_device = {};
    }
  }

  void check_device() const {
    if (const cuda::DeviceInfo info = cuda::find_device(device); !info.device)
      throw cuda::DeviceError("there is no cuda device: " + info.why_none);
  }

  void download(const DeviceRows& from, std::size_t first, std::span<Row> to) const {
    if (cuda::was_forked()) check_device();
    Threads(threads_).run([&] { cuda::download_rows(device, from, first, std::as_writable_bytes(to)); });
  }

  /// The values are in the scene's columns.
  std::vector<float> download_attributes(const DeviceRows& from, std::size_t first, std::size_t count) const {
    std::vector<float> columns;
    append_attributes(columns, from.sources, cuda::download_attributes(device, from, first, count),
                      from.attribute_count, count);
    return columns;
  }

  int threads_;
  std::mutex mutex_;
  std::vector<Run> runs_;
  std::string digest_;  // Empty until it is known.
  std::string refusals_digest_;
};

std::size_t DeviceResult::size() const { return state_->size; }
int DeviceResult::device() const { return state_->device; }
const Summary& DeviceResult::summary() const { return state_->summary; }
const std::vector<Refusal>& DeviceResult::refusals() const { return state_->refusals; }
std::string DeviceResult::digest() const { return state_->digest(); }
void DeviceResult::copy_rows(std::span<Row> rows) const { state_->copy_rows(rows, {}); }
const std::vector<std::string>& DeviceResult::attribute_names() const { return state_->attribute_names; }

void DeviceResult::copy_rows(std::span<Row> rows, std::span<float> attributes) const {
  if (const std::size_t values = size() * attribute_names().size(); attributes.size() != values)
    throw InputError(
        {}, fmt::format("the result's attributes have {} values, and there is room for {}", values, attributes.size()));
  state_->copy_rows(rows, attributes);
}

Result DeviceResult::to_host() const {
  Result result{std::vector<Row>(size()), refusals(), summary(), std::vector<float>(size() * attribute_names().size())};
  copy_rows(result.rows, result.attributes);
  result.summary.digest = digest();
  return result;
}

ArrayLayout DeviceResult::layout_of(std::string_view name, const ArrayOptions& options) const {
  const auto [array, kind] = array_named(name, options, attribute_names());
  ArrayLayout layout{kind, array.item_bytes(), {size()}, size() * array.bytes_per_row()};
  if (array.is_matrix()) {
    layout.shape = {size(), 4, 4};
  } else if (array.fields > 1) {
    layout.shape = {size(), array.fields};
  }
  return layout;
}

void DeviceResult::write_array(std::string_view name, void* out, const ArrayOptions& options, void* stream) const {
  const cuda::RowArray array = array_named(name, options, attribute_names()).first;
  if (size() == 0) return;
  if (out == nullptr || reinterpret_cast<std::uintptr_t>(out) % array.item_bytes() != 0)
    throw InputError({},
                     fmt::format("the array '{}' needs memory on a multiple of {} bytes", name, array.item_bytes()));
  const std::vector<std::string>& names = attribute_names();
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    cuda::write_attribute_array(device(), state_->on_device(), static_cast<std::size_t>(found - names.begin()),
                                static_cast<float*>(out), stream);
  } else {
    cuda::write_row_array(device(), state_->on_device(), array, out, stream);
  }
}

DeviceResult solve_on_device(const Scene& scene, const Options& options) {
  return DeviceResult(std::make_shared<DeviceResult::State>(scene, options));
}

}  // namespace strew
