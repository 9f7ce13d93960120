#include <limits>
#include <numeric>

#include "kernels/cuda/resident/row_arrays.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

/// A launch counts its threads in 32 bits, and should be short.
constexpr std::size_t kRowsPerLaunch = 1 << 26;

struct RowReader {
  const std::byte* rows;
  RowArray array;

  /// No field of a packed row is aligned.
  template <typename T>
  __device__ T field(std::uint32_t row, std::uint32_t number) const {
    T value;
    memcpy(&value, rows + row * kPackedRowBytes + array.offsets[number], sizeof value);
    return value;
  }
};

/// One thread for each number of the array.
template <typename Stored, typename Written>
struct CopyFields {
  RowReader reader;
  Written* out;

  __device__ void operator()(std::uint32_t i) const {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): a signed byte is a number here.
    out[i] = static_cast<Written>(reader.field<Stored>(i / reader.array.fields, i % reader.array.fields));
  }
};

/// One thread for each of a matrix's four lines. Dividing by the quaternion's squared length takes out its rounding to
/// floats, so the axes are orthogonal to the last digits.
struct WriteMatrices {
  RowReader reader;
  double* out;

  __device__ void operator()(std::uint32_t i) const {
    const std::uint32_t line = i % 4;
    const auto part = [&](std::uint32_t number) { return static_cast<double>(reader.field<float>(i / 4, number)); };
    double* own = out + std::size_t{i} * 4;
    if (line == 3) {
      own[0] = own[1] = own[2] = 0;
      own[3] = 1;
      return;
    }
    const double w = part(3);
    const double x = part(4);
    const double y = part(5);
    const double z = part(6);
    const double scale = reader.array.form == RowArray::Form::kScaledMatrix ? part(7) : 1;
    const double factor = scale / (w * w + x * x + y * y + z * z);
    const auto pick = [&](double first, double second, double third) {
      return (line == 0 ? first : line == 1 ? second : third) * factor;
    };
    own[0] = pick(w * w + x * x - y * y - z * z, 2 * (x * y + w * z), 2 * (x * z - w * y));
    own[1] = pick(2 * (x * y - w * z), w * w - x * x + y * y - z * z, 2 * (y * z + w * x));
    own[2] = pick(2 * (x * z + w * y), 2 * (y * z - w * x), w * w - x * x - y * y + z * z);
    own[3] = reader.field<double>(i / 4, line);
  }
};

struct CopyAttribute {
  const float* values;  // Null if the rows have no such attribute.
  std::size_t stride;
  float absent;
  float* out;

  __device__ void operator()(std::uint32_t i) const { out[i] = values != nullptr ? values[i * stride] : absent; }
};

Stream callers_or_own(void* stream) { return stream != nullptr ? Stream(static_cast<cudaStream_t>(stream)) : Stream(); }

template <typename Unsigned>
void copy_fields_async(const RowReader& reader, std::uint32_t rows, void* out, const Stream& stream) {
  const ItemCount items{rows * reader.array.fields};
  if (reader.array.form == RowArray::Form::kAsStored) {
    for_each_async(stream, items, CopyFields<Unsigned, Unsigned>{reader, static_cast<Unsigned*>(out)});
  } else if (reader.array.form == RowArray::Form::kUnsignedAsInt64) {
    for_each_async(stream, items, CopyFields<Unsigned, std::int64_t>{reader, static_cast<std::int64_t*>(out)});
  } else {
    for_each_async(stream, items,
                   CopyFields<std::make_signed_t<Unsigned>, std::int64_t>{reader, static_cast<std::int64_t*>(out)});
  }
}

void write_async(const RowReader& reader, std::uint32_t rows, void* out, const Stream& stream) {
  if (reader.array.is_matrix()) {
    for_each_async(stream, {4 * rows}, WriteMatrices{reader, static_cast<double*>(out)});
    return;
  }
  const std::uint32_t bytes = reader.array.field_bytes;
  const auto copy = bytes == 1   ? copy_fields_async<std::uint8_t>
                    : bytes == 2 ? copy_fields_async<std::uint16_t>
                    : bytes == 4 ? copy_fields_async<std::uint32_t>
                                 : copy_fields_async<std::uint64_t>;
  copy(reader, rows, out, stream);
}

}  // namespace

DeviceRows upload_rows(int device, std::span<const std::byte> rows, std::span<const float> attributes) {
  const OnDevice on_device(device);
  const Stream stream;
  const auto memory = std::make_shared<DeviceBuffer<std::byte>>(rows.size());
  stream.upload_async(memory->data(), rows);
  const auto values = std::make_shared<DeviceBuffer<float>>(attributes.size());
  if (!attributes.empty()) stream.upload_async(values->data(), attributes);
  stream.wait();
  DeviceRows uploaded{{memory, memory->data()}, rows.size() / kPackedRowBytes, {values, values->data()}};
  uploaded.attribute_count = static_cast<std::uint32_t>(attributes.size() / std::max<std::size_t>(uploaded.size, 1));
  uploaded.sources.resize(uploaded.attribute_count);
  std::iota(uploaded.sources.begin(), uploaded.sources.end(), 0);
  return uploaded;
}

void download_rows(int device, const DeviceRows& rows, std::size_t first, std::span<std::byte> host) {
  assert(first * kPackedRowBytes + host.size() <= rows.size * kPackedRowBytes);
  const OnDevice on_device(device);
  Stream().download(host, rows.memory.get() + first * kPackedRowBytes);
}

std::vector<float> download_attributes(int device, const DeviceRows& rows, std::size_t first, std::size_t count) {
  assert(first + count <= rows.size);
  std::vector<float> values(count * rows.attribute_count);
  if (values.empty()) return values;
  const OnDevice on_device(device);
  Stream().download<float>(values, rows.attributes.get() + first * rows.attribute_count);
  return values;
}

void write_row_array(int device, std::span<const DeviceRows> runs, const RowArray& array, void* out, void* stream) {
  const OnDevice on_device(device);
  const Stream chosen = callers_or_own(stream);
  auto* next = static_cast<std::byte*>(out);
  for (const DeviceRows& run : runs) {
    for (std::size_t first = 0; first < run.size; first += kRowsPerLaunch) {
      const std::size_t rows = std::min(run.size - first, kRowsPerLaunch);
      write_async({run.memory.get() + first * kPackedRowBytes, array}, static_cast<std::uint32_t>(rows), next, chosen);
      next += rows * array.bytes_per_row();
    }
  }
  chosen.wait();
}

void write_attribute_array(int device, std::span<const DeviceRows> runs, std::size_t column, float* out, void* stream) {
  const OnDevice on_device(device);
  const Stream chosen = callers_or_own(stream);
  for (const DeviceRows& run : runs) {
    const std::int32_t source = run.sources[column];
    for (std::size_t first = 0; first < run.size; first += kRowsPerLaunch) {
      const auto rows = static_cast<std::uint32_t>(std::min(run.size - first, kRowsPerLaunch));
      const float* values = source < 0 ? nullptr : run.attributes.get() + first * run.attribute_count + source;
      for_each_async(chosen, {rows},
                     CopyAttribute{values, run.attribute_count, std::numeric_limits<float>::quiet_NaN(), out});
      out += rows;
    }
  }
  chosen.wait();
}

}  // namespace strew::cuda
