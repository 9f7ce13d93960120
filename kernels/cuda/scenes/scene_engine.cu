// The scene engine's kernel, and its launches for samplers and batches.
#include "kernels/core/cancel_gate.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"
#include "kernels/cuda/scenes/call_order.hpp"
#include "kernels/cuda/scenes/lattices.hpp"
#include "kernels/cuda/scenes/output.hpp"
#include "kernels/cuda/scenes/planning.hpp"
#include "kernels/cuda/scenes/rounds.hpp"
#include "kernels/cuda/scenes/seeded_launch.hpp"

namespace strew::scenes {
namespace {

/// With up to this much shared memory for each warp, a multiprocessor holds as many blocks as its registers allow.
constexpr std::uint32_t kSharedBytesPerWarp = 12 << 10;
constexpr std::uint32_t kMaxSharedBytes = 47 << 10;

/// A sampler whose workspaces are in global memory keeps up to so many, in up to so much. More scenes take turns.
constexpr std::size_t kMaxWorkspaces = 8192;
constexpr std::size_t kMaxWorkspaceBytes = std::size_t{256} << 20;

/// The stages that few scenes have. They get a copy of the scene, so that the others can keep theirs in registers.
__device__ __noinline__ bool run_rare_stage(Scene& scene, LatticeProgress& lattice, std::byte* step_memory,
                                            float* attributes, std::uint32_t max_attributes) {
  if (scene.progress.stage == Stage::kAttributes) return write_attributes(scene, attributes, max_attributes);
  if (scene.progress.stage == Stage::kLattices) return SiteChooser(scene, lattice).run();
  if (scene.progress.stage == Stage::kSweeps) return run_sweeps(scene, lattice);
  return Rounds(scene, step_memory).name_refusals();
}

__device__ Stage first_stage_of_output(const Scene& scene, bool is_batch) {
  return is_batch && !scene.layer().attributes.empty() ? Stage::kAttributes : Stage::kOutput;
}

/// Only a batch has refusals' reasons, and attributes.
__device__ Stage stage_after(const Scene& scene, bool is_batch) {
  const SlotSource source = scene.recipe().source;
  switch (scene.progress.stage) {
    case Stage::kPlanning:
      return source == SlotSource::kChosenPoints || source == SlotSource::kPacking ? Stage::kLattices : Stage::kRounds;
    case Stage::kLattices:
      return source == SlotSource::kPacking ? Stage::kSweeps : Stage::kRounds;
    case Stage::kSweeps:
      return Stage::kRounds;
    case Stage::kRounds:
      return is_batch && scene.progress.open > 0 && !scene.layer().slots.saturates
                 ? Stage::kReasons
                 : first_stage_of_output(scene, is_batch);
    case Stage::kReasons:
      return first_stage_of_output(scene, is_batch);
    case Stage::kAttributes:
      return Stage::kOutput;
    default:
      return Stage::kPlanning;
  }
}

/// A scene that has failed a required layer starts again, and writes over all that it has written.
__device__ void end_layer(const SceneProgram& program, Progress& progress) {
  ++progress.layer;
  if (progress.ok || progress.retry == program.retries) return;
  progress.drawn_seed = rules::seed_of_retry(progress.seed, ++progress.retry);
  progress.layer = 0;
  progress.ok = true;
}

/// One launch's share of the work on each scene.
struct PlaceScenes {
  SceneProgram program;
  SceneOutput out;
  std::byte* workspaces = nullptr;    // Null if each block has its own in shared memory.
  Suspension* suspensions = nullptr;  // By block. Null if this is the scenes' only launch.
  std::uint32_t* unfinished = nullptr;
  std::int64_t work = kWorkPerLaunch;
  bool resumes = false;

  __device__ __noinline__ void operator()(cuda::BlockSeed given) const {
    extern __shared__ rules::Body shared_memory[];  // NOLINT(*-avoid-c-arrays)
    auto* step_memory = reinterpret_cast<std::byte*>(shared_memory);
    Scene scene{&program,
                nullptr,
                workspaces != nullptr ? workspaces + std::size_t{blockIdx.x} * program.workspace_bytes
                                      : step_memory + StepMemory::bytes(blockDim.x),
                work,
                {.seed = given.seed, .drawn_seed = given.seed, .layer = given.is_picked ? 0 : program.layers.size}};
    LatticeProgress lattice;
    if (resumes) {
      scene.progress = suspensions[blockIdx.x].progress;
      if (scene.progress.layer == program.layers.size) return;
      lattice = suspensions[blockIdx.x].lattice;
    }
    const SceneOutput own = out.from(blockIdx.x, program);
    const bool finished = run(scene, lattice, step_memory, own);
    __syncthreads();
    if (threadIdx.x != 0) return;
    if (finished && (resumes || given.is_picked) && own.samples.ok != nullptr)
      *own.samples.ok = scene.progress.ok ? 1 : 0;
    if (suspensions != nullptr) suspensions[blockIdx.x] = {scene.progress, lattice};
    if (!finished && unfinished != nullptr) *unfinished = 1;
  }

  /// False if the launch ran out of work before the scene's end.
  __device__ __forceinline__ bool run(Scene& scene, LatticeProgress& lattice, std::byte* step_memory,
                                      const SceneOutput& own) const {
    Progress& progress = scene.progress;
    while (progress.layer < program.layers.size) {
      if (scene.work_left <= 0) return false;
      scene.current = &program.layers[progress.layer];
      if (progress.stage == Stage::kPlanning) {
        plan_layer(scene);
      } else if (progress.stage == Stage::kRounds) {
        if (!Rounds(scene, step_memory).place()) return false;
      } else if (progress.stage == Stage::kOutput) {
        if (!write_layer(scene, own)) return false;
      } else {
        Scene copy = scene;
        const bool done = run_rare_stage(copy, lattice, step_memory, own.attributes, own.max_attributes);
        scene = copy;
        if (!done) return false;
      }
      progress.stage = stage_after(scene, own.rows != nullptr);
      progress.begun = false;
      progress.attempt = 0;
      progress.cursor = 0;
      if (progress.stage == Stage::kPlanning) end_layer(program, progress);
      __syncthreads();
    }
    return true;
  }
};

/// The workspaces of some scenes in global memory, for a program that needs several launches or much room.
class Workspaces {
 public:
  Workspaces() = default;
  Workspaces(const SceneProgram& program, std::size_t scenes)
      : memory_(scenes * program.workspace_bytes), suspensions_(scenes) {}

  /// The most scenes in one launch.
  std::size_t capacity() const { return suspensions_.size() > 0 ? suspensions_.size() : ~std::size_t{0}; }

  PlaceScenes work_for(const SceneProgram& program) const {
    return {.program = program, .out = {}, .workspaces = memory_.data(), .suspensions = suspensions_.data()};
  }

 private:
  cuda::DeviceBuffer<std::byte> memory_;
  cuda::DeviceBuffer<Suspension> suspensions_;
};

cuda::BlockShape shape_of(const PlaceScenes& work) {
  const SceneProgram& program = work.program;
  return {program.threads,
          StepMemory::bytes(program.threads) + (work.workspaces != nullptr ? 0 : program.workspace_bytes)};
}

/// Gives another launch to scenes that have had their first.
void resume_async(const cuda::Stream& stream, PlaceScenes work, std::size_t scenes) {
  work.resumes = true;  // The suspensions have the seeds, so any device memory will do for those that are passed.
  cuda::launch_seeded_async(stream, shape_of(work), work, {work.suspensions, nullptr, scenes, 1, false, true}, 0,
                            scenes);
}

class ProgramSampler final : public cuda::DeviceSampler {
 public:
  ProgramSampler(const SceneProgram& program, const cuda::Stream& stream)
      : program_(program), arrays_(cuda::upload_arrays(program_, stream)) {
    const std::size_t shared_bytes = shape_of(workspaces_.work_for(program_)).shared_bytes;
    if (program.launches > 1 || shared_bytes > std::min(program.threads / kWarp * kSharedBytesPerWarp, kMaxSharedBytes))
      workspaces_ = {program, std::clamp<std::size_t>(kMaxWorkspaceBytes / program.workspace_bytes, 1, kMaxWorkspaces)};
    const PlaceScenes work = workspaces_.work_for(program_);
    cuda::warm_up(stream, shape_of(work), work);
  }

  /// Nothing tells the host when the scenes are done, so it makes all the launches that any seed could need. Those
  /// that find their scenes finished end at once. The last has no limit, in case an estimate of the work was low.
  void sample_async(const cuda::SceneSeeds& seeds, const rules::SampleView& out, void* callers) override {
    const cuda::Stream stream(static_cast<cudaStream_t>(callers));
    const auto work_of = [&](std::uint32_t launch) {
      return launch + 1 < program_.launches ? kWorkPerLaunch : std::numeric_limits<std::int64_t>::max();
    };
    order_.begin_call(stream);
    for (std::size_t first = 0; first < seeds.count;) {
      PlaceScenes work = workspaces_.work_for(program_);
      work.out = {out.from(first, program_.columns)};
      work.work = work_of(0);
      const std::size_t scenes =
          cuda::launch_seeded_async(stream, shape_of(work), work, seeds, first, workspaces_.capacity());
      for (std::uint32_t launch = 1; launch < program_.launches; ++launch) {
        work.work = work_of(launch);
        resume_async(stream, work, scenes);
      }
      first += scenes;
    }
    order_.end_call(stream);
  }

 private:
  SceneProgram program_;
  cuda::DeviceBuffer<std::byte> arrays_;
  Workspaces workspaces_;
  cuda::CallOrder order_;
};

class ProgramBatch final : public cuda::DeviceBatch {
 public:
  ProgramBatch(const SceneProgram& program, const cuda::Stream& stream)
      : program_(program), arrays_(cuda::upload_arrays(program_, stream)) {
    for (const LayerRecipe& recipe : program.layers)
      max_attributes_ = std::max(max_attributes_, recipe.layer.attributes.size);
  }

  cuda::PlacedScenes place(std::span<const std::uint64_t> seeds) override {
    const cuda::Stream stream;
    const std::size_t slots = seeds.size() * program_.slots;
    const cuda::DeviceBuffer<std::uint64_t> device_seeds(seeds.size());
    const cuda::DeviceBuffer<rules::Row> rows(std::max<std::size_t>(slots, 1));
    const cuda::DeviceBuffer<SceneRefusal> refusals(slots);
    const cuda::DeviceBuffer<LayerCounts> counts(seeds.size() * program_.layers.size);
    const cuda::DeviceBuffer<float> attributes(slots * max_attributes_);
    const cuda::DeviceBuffer<std::uint32_t> unfinished(1);
    const Workspaces workspaces(program_, seeds.size());
    PlaceScenes work = workspaces.work_for(program_);
    work.out = {{}, rows.data(), refusals.data(), counts.data(), attributes.data(), max_attributes_};
    work.unfinished = unfinished.data();
    stream.upload_async(device_seeds.data(), seeds);
    for (std::uint32_t more = 1; more != 0; work.resumes = true) {
      if (CancelGate* gate = CancelGate::current()) gate->wait();
      stream.fill_bytes_async(unfinished.data(), 1, 0);
      cuda::launch_seeded_async(stream, shape_of(work), work,
                                {device_seeds.data(), nullptr, seeds.size(), 8, false, true}, 0, seeds.size());
      stream.download(std::span(&more, 1), unfinished.data());
    }

    cuda::PlacedScenes placed{std::vector<rules::Row>(slots), {}, std::vector<LayerCounts>(counts.size())};
    stream.download(std::span(placed.counts), counts.data());
    stream.download(std::span(placed.rows), rows.data());
    if (std::ranges::any_of(placed.counts, [](LayerCounts own) { return own.refused > 0; }))
      placed.refusals.resize(slots);
    stream.download(std::span(placed.refusals), refusals.data());
    placed.max_attributes = max_attributes_;
    placed.attributes.resize(attributes.size());
    if (attributes.size() > 0) stream.download(std::span(placed.attributes), attributes.data());
    return placed;
  }

 private:
  SceneProgram program_;
  cuda::DeviceBuffer<std::byte> arrays_;
  std::uint32_t max_attributes_ = 0;  // Of any layer.
};

}  // namespace
}  // namespace strew::scenes

namespace strew::cuda {

std::unique_ptr<DeviceSampler> make_sampler(const scenes::SceneProgram& program) {
  return std::make_unique<scenes::ProgramSampler>(program, Stream());
}

std::unique_ptr<DeviceBatch> make_batch(const scenes::SceneProgram& program) {
  return std::make_unique<scenes::ProgramBatch>(program, Stream());
}

}  // namespace strew::cuda
