// Device memory that other libraries' streams use. A build without nvcc has these functions too, and finds no device.
//
// A stream here is a `cudaStream_t`. Nothing is ordered with a stream while it captures a graph: the capture would
// fail, and the graph's work comes only when it is launched.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace strew::cuda {

/// How many devices CUDA_VISIBLE_DEVICES shows. Starts the driver.
int device_count();

bool is_capturing(int device, void* stream) noexcept;

/// Copies memory of the device on the stream, and waits for that stream alone.
void download_on(int device, void* stream, std::span<std::byte> host, const void* from);

/// Marks the last write to some memory, so that other streams can wait for it while the host goes on.
class LastWrite {
 public:
  explicit LastWrite(int device) : device_(device) {}

  int device() const { return device_; }

  /// The work that `stream` has been given so far holds the last write.
  void mark(void* stream);

  /// The work that `stream` is given from now on waits for the last write.
  void hold_back(void* stream) const;

 private:
  int device_;
  std::shared_ptr<void> event_;  // Null before the first write.
};

/// Memory from the pool. It goes back once the device has passed its last write and the end of every loan, and neither
/// the host nor any stream of the program waits for that.
class LentMemory {
 public:
  /// Holds zeros, or a copy of `host`. Any stream may use it at once. Throws DeviceError.
  LentMemory(int device, std::size_t bytes, const void* host = nullptr);
  ~LentMemory();
  LentMemory(const LentMemory&) = delete;
  LentMemory& operator=(const LentMemory&) = delete;

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  int device() const { return last_write_.device(); }
  LastWrite& last_write() { return last_write_; }

  /// A borrower has let go. The memory outlasts the work that its stream has been given so far.
  void end_loan(void* stream) const noexcept;

 private:
  LastWrite last_write_;
  void* freeing_stream_ = nullptr;
  std::shared_ptr<void> memory_;
};

}  // namespace strew::cuda
