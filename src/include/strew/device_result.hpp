// Results whose rows stay on the GPU. Installed as <strew/device_result.hpp>.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "strew.hpp"

namespace strew {

struct ArrayOptions {
  bool signed_integers = false;  // Every column of integers becomes int64, which PyTorch can index with.
  bool scalar_first = true;      // Quaternions are w x y z. If false, they are x y z w.
  bool scaled = true;            // Matrices include the scale.
};

/// The type and shape of a dense array in C order.
struct ArrayLayout {
  enum class Kind : std::uint8_t { kInt, kUnsigned, kFloat };

  Kind kind = Kind::kFloat;
  std::size_t item_bytes = 0;      // Of one number.
  std::vector<std::size_t> shape;  // The first is the number of rows.
  std::size_t bytes = 0;           // Of the whole array.
};

/// A finished run. The rows of the layers that a GPU placed were made there, and reach the host only when they are
/// asked for. Copies are cheap, and threads may share one. It does not depend on the scene.
class STREW_API DeviceResult {
 public:
  /// The number of rows.
  std::size_t size() const;

  /// The index of the CUDA device, as in `Options::device`.
  int device() const;

  /// The summary that `solve` gives, but with an empty `digest`.
  const Summary& summary() const;
  const std::vector<Refusal>& refusals() const;

  /// As `Scene::attribute_names`.
  const std::vector<std::string>& attribute_names() const;

  /// The summary's digest. The first call reads all rows through the host, unless a copy of all their values has.
  std::string digest() const;

  /// Copies all rows to the host. `rows` has `size()` items.
  void copy_rows(std::span<Row> rows) const;

  /// Also copies their attributes, as `Result` has them: `attributes` has a value for each row and name.
  void copy_rows(std::span<Row> rows, std::span<float> attributes) const;

  /// The result that `solve` gives.
  Result to_host() const;

  /// An array's name is that of a field of `Row` or of an attribute, or `positions` (n x 3 doubles), `quaternions` (n x
  /// 4 floats) or `matrices` (n x 4 x 4 doubles, for column vectors). Any other name is an InputError.
  ArrayLayout layout_of(std::string_view name, const ArrayOptions& options = {}) const;

  /// Has a kernel write an array to `out`, which is `layout_of(name, options).bytes` of memory on `device()`. The
  /// kernel runs on `stream`, a `cudaStream_t`, or on strew's own if that is null, and has ended when the call returns.
  /// Rows that the CPU made go to the device at the first call.
  void write_array(std::string_view name, void* out, const ArrayOptions& options = {}, void* stream = nullptr) const;

  /// For strew's own use.
  class State;
  explicit DeviceResult(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

/// As `solve`, but leaves the rows where they were made. It takes any back end, and needs no GPU unless
/// `options.backend` or `DeviceResult::write_array` asks for one.
STREW_API DeviceResult solve_on_device(const Scene& scene, const Options& options = {});

}  // namespace strew
