// Failures of the CUDA runtime. The functions at the end stand between the back end and the runtime, and fail on cue.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <atomic>
#include <utility>

#include "kernels/cuda/cuda_engine.hpp"
#include "src/include/strew/device_result.hpp"
#include "tests/cuda_traffic.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

enum Status : std::uint16_t { kSuccess = 0, kOutOfMemory = 2, kOldDriver = 35, kIllegalAddress = 700, kUnknown = 999 };

std::atomic<std::int64_t> calls = 0;
std::atomic<std::int64_t> failing_call = -1;
std::atomic<Status> failure = kSuccess;
std::atomic<int> calls_on_another_device = 0;
thread_local int last_error = kSuccess;
thread_local int chosen_device = 0;
std::atomic<int> wanted_device = 0;
std::atomic<int> old_driver = 0;  // If not 0, the version of a driver that the runtime refuses.

/// While it lasts, the call of this number fails. After an illegal address all later ones do too, as on a card.
class Fault {
 public:
  Fault(std::int64_t call, Status status) {
    calls = 0;
    failing_call = call;
    failure = status;
  }
  ~Fault() { failure = kSuccess; }
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
};

template <typename... Arguments>
int call_runtime(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename... Arguments>
int call_or_fail(const char* name, Arguments... arguments) {
  const std::int64_t call = calls++;
  if (chosen_device != wanted_device) ++calls_on_another_device;
  const bool fails = failure == kIllegalAddress ? call >= failing_call : failure != kSuccess && call == failing_call;
  return fails ? last_error = failure : call_runtime(name, arguments...);
}

/// Each of the back end's paths, with relaxed rounds and refusals.
const Scene& busy_scene() {
  static const Scene scene = Scene::parse(R"(
layers:
- {name: cells, zone: {rect: [0, 0, 6, 6]}, fill: true, spacing: 1, attempts: 3}
- {name: buckets, zone: {rect: [10, 0, 14, 4]}, count: 20, spacing: 1, attempts: 2, relax: 0.1}
- {name: general, zone: {rect: [20, 0, 24, 4]}, count: 20})");
  return scene;
}

/// Empty if it throws DeviceError.
template <typename Place>
std::string digest_unless_failed(Place place) {
  try {
    return place();
  } catch (const cuda::DeviceError& error) {
    EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("the GPU failed while"), HasSubstr("an earlier failure")));
    return "";
  }
}

template <typename Place>
void expect_an_error_or_the_same_bytes_at_each_call(Place place) {
  const std::string expected = place(Backend::kCpu);
  place(Backend::kCuda);  // A process's first job makes calls that no other does.
  calls = 0;
  ASSERT_EQ(place(Backend::kCuda), expected);
  const std::int64_t count = calls;
  std::int64_t failed = 0;
  for (std::int64_t call = 0; call < count; ++call) {
    const Fault fault(call, std::array{kUnknown, kOutOfMemory, kIllegalAddress}.at(static_cast<std::size_t>(call % 3)));
    const std::string digest = digest_unless_failed([&] { return place(Backend::kCuda); });
    EXPECT_THAT(digest, testing::AnyOf("", expected)) << "at call " << call;
    failed += digest.empty() ? 1 : 0;
  }
  EXPECT_GT(failed, count / 3);
  EXPECT_EQ(place(Backend::kCuda), expected);
}

using CudaFaults = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, CudaFaults, testing::Values(Backend::kCuda), name_of_backend);

TEST_P(CudaFaults, AnyCallMayFailInARun) {
  expect_an_error_or_the_same_bytes_at_each_call(
      [](Backend backend) { return solve(busy_scene(), {.backend = backend}).summary.digest; });
}

TEST_P(CudaFaults, AnyCallMayFailWhileEarlierLayersAndRowsStayOnTheDevice) {
  const Scene scene = Scene::parse(R"(
layers:
- {name: hubs, zone: {rect: [0, 0, 9, 9]}, count: 2, attributes: {tint: [0, 1]}}
- {name: spokes, around: {layer: hubs, radius: 3}, count: 2, keep_away: {hubs: 0.1}})");
  expect_an_error_or_the_same_bytes_at_each_call(
      [&](Backend backend) { return solve_on_device(scene, {.backend = backend}).digest(); });
}

TEST_P(CudaFaults, AnyCallMayFailInABatch) {
  const Scene scene = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 4, 4]}, count: 5, spacing: 1}]");
  expect_an_error_or_the_same_bytes_at_each_call(
      [&](Backend backend) { return solve_batch(scene, {0, 3}, {.backend = backend}).summary.digest; });
}

TEST_P(CudaFaults, AFailedRunLeavesTheEarlierOutput) {
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch.path() / "out";
  const Scene scene = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 9, 9]}, count: 7}]");
  run(scene, folder, {.backend = Backend::kCpu});
  const Fault fault(9, kIllegalAddress);
  EXPECT_THROW(run(busy_scene(), folder, {.backend = Backend::kCuda}), cuda::DeviceError);
  const Verdict verdict = verify_folder(folder);
  EXPECT_TRUE(verdict.ok() && verdict.checked == 7);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch.path())), 1);
}

TEST_P(CudaFaults, AfterALastingFailureCudaSaysWhyAndAutoTakesTheCpu) {
  const Scene large = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 900, 900]}, count: 4200000}]");
  const auto place = [&](Backend backend) { return solve(large, {.backend = backend, .window = Window{0, 0, 9, 9}}); };
  const Result expected = place(Backend::kCpu);
  ASSERT_TRUE(cuda::find_device().device);
  for (const Status status : {kOutOfMemory, kIllegalAddress}) {
    const Fault fault(0, status);
    const std::string digest = digest_unless_failed([&] { return place(Backend::kAuto).summary.digest; });
    EXPECT_TRUE(calls > 0 && (digest == expected.summary.digest || (status == kIllegalAddress && digest.empty())));
  }
  const Fault fault(0, kIllegalAddress);
  EXPECT_THAT([&] { place(Backend::kCuda); }, ThrowsMessage<cuda::DeviceError>(HasSubstr("start a new process")));
  EXPECT_TRUE(same_bytes(place(Backend::kAuto), expected));
}

TEST_P(CudaFaults, AllWorkIsOnTheDeviceAskedForAndTheThreadKeepsItsOwnChoice) {
  const Scene few = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 4, 4]}, count: 5, spacing: 1}]");
  const Result expected = solve(busy_scene(), {.backend = Backend::kCpu});
  for (const int device : {1, 0}) {
    wanted_device = device;
    chosen_device = 1 - device;
    calls = calls_on_another_device = 0;
    EXPECT_TRUE(same_bytes(solve(busy_scene(), {.backend = Backend::kCuda, .device = device}), expected));
    solve_batch(few, {0, 3}, {.backend = Backend::kCuda, .device = device});
    EXPECT_EQ(std::exchange(chosen_device, 0), 1 - device);
    EXPECT_TRUE(calls > 0 && calls_on_another_device == 0);
  }
}

TEST_P(CudaFaults, ADeviceThatIsNotThereIsAnErrorUnlessTheCpuWasAskedFor) {
  const auto place = [](Backend backend) { solve(busy_scene(), {.backend = backend, .device = 999}); };
  for (const Backend backend : {Backend::kCuda, Backend::kAuto})
    EXPECT_THAT([&] { place(backend); }, ThrowsMessage<cuda::DeviceError>(HasSubstr("device 999 was asked for")));
  EXPECT_NO_THROW(place(Backend::kCpu));
}

TEST_P(CudaFaults, WithAnOldDriverAutoTakesTheCpuAndSaysWhy) {
  const Scene large = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 900, 900]}, count: 4200000}]");
  old_driver = 11040;
  const Summary summary = solve(large, {.window = Window{0, 0, 9, 9}}).summary;
  const Summary of_a_small_scene = solve(busy_scene()).summary;
  old_driver = 0;
  EXPECT_EQ(summary.backend, "cpu");
  EXPECT_THAT(summary.why_no_gpu, HasSubstr("too old: it supports CUDA 11.4"));
  EXPECT_THAT(manifest_of(large, summary), HasSubstr(summary.why_no_gpu));
  EXPECT_EQ(of_a_small_scene.why_no_gpu, "");
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the runtime's names.
extern "C" {

struct Dim3 {
  unsigned x, y, z;
};

int cudaGetLastError() { return std::max(std::exchange(last_error, kSuccess), call_runtime(__func__)); }
int cudaPeekAtLastError() { return std::max(last_error, call_runtime(__func__)); }
int cudaStreamSynchronize(void* stream) { return call_or_fail(__func__, stream); }
int cudaFreeAsync(void* memory, void* stream) {
  const int status = call_or_fail(__func__, memory, stream);
  if (status != kSuccess) call_runtime(__func__, memory, stream);  // Later tests need the memory.
  return status;
}

int cudaGetDevice(int* device) {
  *device = chosen_device;
  return kSuccess;
}

int cudaSetDevice(int device) {
  chosen_device = device;
  return kSuccess;
}

/// There seem to be two devices, both of which are the machine's first. That holds for every test, since CUB asks once.
int cudaGetDeviceCount(int* count) {
  if (old_driver != 0) return kOldDriver;
  const int status = call_runtime(__func__, count);
  if (status == kSuccess) *count = 2;
  return status;
}

int cudaDriverGetVersion(int* version) {
  *version = old_driver;
  return old_driver != 0 ? kSuccess : call_runtime(__func__, version);
}

int cudaGetDeviceProperties(void* properties, int /*device*/) { return call_runtime(__func__, properties, 0); }
int cudaGetDeviceProperties_v2(void* properties, int /*device*/) { return call_runtime(__func__, properties, 0); }
int cudaMemPoolCreate(void** pool, const void* properties) {
  return chosen_device != 0 ? kUnknown : call_runtime(__func__, pool, properties);
}
int cudaDeviceGetAttribute(int* value, int which, int /*device*/) { return call_runtime(__func__, value, which, 0); }

int cudaMallocFromPoolAsync(void** memory, std::size_t bytes, void* pool, void* stream) {
  return call_or_fail(__func__, memory, bytes, pool, stream);
}

int cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, int kind, void* stream) {
  constexpr int kHostToDevice = 1;
  constexpr int kDeviceToHost = 2;
  bytes_uploaded += kind == kHostToDevice ? bytes : 0;
  bytes_downloaded += kind == kDeviceToHost ? bytes : 0;
  return call_or_fail(__func__, to, from, bytes, kind, stream);
}

int cudaMemsetAsync(void* memory, int byte, std::size_t bytes, void* stream) {
  return call_or_fail(__func__, memory, byte, bytes, stream);
}

int __cudaLaunchKernel(void* kernel, Dim3 grid, Dim3 block, void** arguments, std::size_t shared, void* stream) {
  return call_or_fail(__func__, kernel, grid, block, arguments, shared, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

}  // namespace strew::test
