#include "src/include/strew/device_result.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <mutex>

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

const RowField& field_named(std::string_view name) {
  const auto* found = std::ranges::find(kFieldsOfRow, name, &RowField::name);
  if (found != kFieldsOfRow.end()) return *found;
  std::string names;
  for (const RowField& field : kFieldsOfRow) names += fmt::format("{}, ", field.name);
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
std::pair<cuda::RowArray, ArrayLayout::Kind> array_named(std::string_view name, const ArrayOptions& options) {
  using enum cuda::RowArray::Form;
  using enum ArrayLayout::Kind;
  const std::vector<std::string_view> fields = fields_in(name, options);
  const RowField& first = field_named(fields[0]);
  cuda::RowArray array{.field_bytes = first.bytes, .fields = static_cast<std::uint32_t>(fields.size())};
  for (std::uint32_t i = 0; i < array.fields; ++i) array.offsets[i] = field_named(fields[i]).offset;
  if (name == "matrices") array.form = options.scaled ? kScaledMatrix : kMatrix;
  if (!options.signed_integers || first.kind == kFloat) return {array, first.kind};
  array.form = first.kind == kInt ? kSignedAsInt64 : kUnsignedAsInt64;
  return {array, kInt};
}

}  // namespace

class DeviceResult::State {
 public:
  State(const Scene& scene, const Options& options) : device(options.device), threads_(options.threads) {
    Job job(scene.model(), options);
    check_fits_in_memory(job);
    const RowSink on_host = [&](const RowBlock& block) {
      refusals.insert(refusals.end(), block.refusals.begin(), block.refusals.end());
      if (block.rows.empty()) return;
      if (runs_.empty() || runs_.back().on_device.memory) runs_.emplace_back();
      runs_.back().on_host.insert(runs_.back().on_host.end(), block.rows.begin(), block.rows.end());
      size += block.rows.size();
    };
    const DeviceRowSink on_device = [&](DeviceRows rows) {
      size += rows.size;
      runs_.push_back({std::move(rows), {}});
    };
    while (job.advance(on_host, on_device)) {
    }
    summary = job.summary();
    digest_ = std::exchange(summary.digest, {});
    if (std::ranges::any_of(runs_, [](const Run& run) { return run.on_host.empty(); })) digest_.clear();
    refusals_digest_ = job.stats().refusal_lines.finish();
  }

  std::string digest() {
    const std::scoped_lock lock(mutex_);
    if (!digest_.empty()) return digest_;
    constexpr std::size_t kRowsAtOnce = 1 << 18;
    ChunkedDigest rows;
    std::vector<Row> block;
    for (const Run& run : runs_) {
      rows.add(bytes_of(run.on_host));
      for (std::size_t first = 0; run.on_host.empty() && first < run.on_device.size; first += block.size()) {
        block.resize(std::min(run.on_device.size - first, kRowsAtOnce));
        download(run.on_device, first, block);
        rows.add(bytes_of(block));
      }
    }
    return digest_ = run_digest(rows.finish(), refusals_digest_);
  }

  void copy_rows(std::span<Row> rows) {
    if (rows.size() != size)
      throw InputError({}, fmt::format("the result has {} rows, and there is room for {}", size, rows.size()));
    const std::scoped_lock lock(mutex_);
    std::span<Row> left = rows;
    for (const Run& run : runs_) {
      std::ranges::copy(run.on_host, left.begin());
      if (run.on_host.empty()) download(run.on_device, 0, left.first(run.on_device.size));
      left = left.subspan(std::max(run.on_host.size(), run.on_device.size));
    }
    if (!digest_.empty()) return;
    ChunkedDigest all;
    all.add(bytes_of(rows));
    digest_ = run_digest(all.finish(), refusals_digest_);
  }

  /// All the rows. Those that the CPU made go up at the first call.
  std::vector<DeviceRows> on_device() {
    const std::scoped_lock lock(mutex_);
    std::vector<DeviceRows> all;
    for (Run& run : runs_) {
      if (!run.on_device.memory) {
        check_device();
        run.on_device = cuda::upload_rows(device, std::as_bytes(std::span(run.on_host)));
      }
      all.push_back(run.on_device);
    }
    if (cuda::was_forked()) check_device();
    return all;
  }

  int device;
  std::size_t size = 0;
  Summary summary;
  std::vector<Refusal> refusals;

 private:
  /// Rows that follow each other in the output. They are in one place or in both.
  struct Run {
    DeviceRows on_device;
    std::vector<Row> on_host;
  };

  void check_device() const {
    if (const cuda::DeviceInfo info = cuda::find_device(device); !info.device)
      throw cuda::DeviceError("there is no cuda device: " + info.why_none);
  }

  void download(const DeviceRows& from, std::size_t first, std::span<Row> to) const {
    if (cuda::was_forked()) check_device();
    Threads(threads_).run([&] { cuda::download_rows(device, from, first, std::as_writable_bytes(to)); });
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
void DeviceResult::copy_rows(std::span<Row> rows) const { state_->copy_rows(rows); }

Result DeviceResult::to_host() const {
  Result result{std::vector<Row>(size()), refusals(), summary()};
  copy_rows(result.rows);
  result.summary.digest = digest();
  return result;
}

ArrayLayout DeviceResult::layout_of(std::string_view name, const ArrayOptions& options) const {
  const auto [array, kind] = array_named(name, options);
  ArrayLayout layout{kind, array.item_bytes(), {size()}, size() * array.bytes_per_row()};
  if (array.is_matrix()) {
    layout.shape = {size(), 4, 4};
  } else if (array.fields > 1) {
    layout.shape = {size(), array.fields};
  }
  return layout;
}

void DeviceResult::write_array(std::string_view name, void* out, const ArrayOptions& options, void* stream) const {
  const cuda::RowArray array = array_named(name, options).first;
  if (size() == 0) return;
  if (out == nullptr || reinterpret_cast<std::uintptr_t>(out) % array.item_bytes() != 0)
    throw InputError({},
                     fmt::format("the array '{}' needs memory on a multiple of {} bytes", name, array.item_bytes()));
  cuda::write_row_array(device(), state_->on_device(), array, out, stream);
}

DeviceResult solve_on_device(const Scene& scene, const Options& options) {
  return DeviceResult(std::make_shared<DeviceResult::State>(scene, options));
}

}  // namespace strew
