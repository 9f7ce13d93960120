// The kernels and the driver of the bucket fast path.
#include "kernels/backend/zone_squares.hpp"
#include "kernels/cuda/buckets/bucket_rounds.hpp"
#include "kernels/cuda/common/candidate_ops.hpp"
#include "kernels/cuda/common/conflict_resolver.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint32_t kLanes = 8;
constexpr int kBucketShift = 13;
constexpr std::uint32_t kBucketSteps = 1U << kBucketShift;

/// The grid's empty rim, in buckets. No reach is longer.
constexpr std::uint32_t kRim = 2;

/// A lane or a chain with nothing in it. As a position, it is eight buckets away.
constexpr std::uint32_t kEmpty = ~0U;

/// Objects to a bucket. More would often overflow its lanes; fewer would waste memory.
constexpr double kLightestLoad = 2.5;
constexpr double kHeaviestLoad = 4.5;

/// A batch with fewer draws leaves a large card idle.
constexpr std::uint32_t kDrawsThatFillACard = 1 << 19;

/// The placed objects. A bucket is a sector of positions, 16 bits to an axis, and then a sector of shapes unless all
/// objects are alike. The few objects that overflow a bucket are chained to it, and always go to the narrow phase.
struct Buckets {
  std::uint32_t columns;
  std::uint32_t words;  // The words in a bucket.
  std::uint32_t* lanes;
  std::uint32_t* owners;  // The slot in each lane.
  std::uint32_t* loads;
  std::uint32_t* first_spilled;
  std::uint32_t* next_spilled;  // By slot.

  __device__ const std::uint32_t* lanes_of(std::uint32_t bucket) const { return lanes + std::size_t{bucket} * words; }
};

/// Up to 2 x 2 buckets about a draw. Their 32 lanes are numbered bucket by bucket.
struct Square {
  std::uint32_t first_bucket;
  std::uint32_t stride;
  Steps size;
  rules::Vec<float> at;  // The draw, in steps from the corner.

  __device__ bool has(std::uint32_t i) const { return i % 2 < size.x && i / 2 < size.y; }
  __device__ std::uint32_t bucket(std::uint32_t i) const { return first_bucket + i / 2 * stride + i % 2; }

  /// From the draw to the position in a lane of the i-th bucket. Under the exponent of 2^23 a float counts in ones, and
  /// that is cheaper than a conversion.
  __device__ rules::Vec<float> offset_to(std::uint32_t position, std::uint32_t i) const {
    constexpr std::uint32_t kExponent = 0x4B000000;
    const rules::Vec<float> from = at - rules::convert<float>(Steps{i % 2, i / 2} * kBucketSteps);
    return {__uint_as_float(__byte_perm(position, kExponent, 0x7410)) - (0x1p23F + from.x),
            __uint_as_float(__byte_perm(position, kExponent, 0x7432)) - (0x1p23F + from.y)};
  }
};

/// What the positions alone say of a square.
struct SquareSummary {
  std::uint32_t near = 0;  // A bit for each lane in reach.
  std::uint32_t full = 0;  // A bit for each bucket that may have overflowed.
  bool in_conflict = false;
};

struct Placed {
  rules::Layer layer;
  Quantizer quantizer;
  Buckets buckets;

  /// All the square's loads are in flight at once.
  __device__ SquareSummary summarize(const Square& square) const {
    uint4 halves[4 * 2];  // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.
#pragma unroll
    for (std::uint32_t i = 0; i < 4 * 2; ++i) {
      const auto* lanes = reinterpret_cast<const uint4*>(buckets.lanes_of(square.bucket(i / 2)));
      halves[i] = square.has(i / 2) ? __ldg(lanes + i % 2) : uint4{kEmpty, kEmpty, kEmpty, kEmpty};
    }
    SquareSummary found;
    float nearest = quantizer.reach_squared;
#pragma unroll
    for (std::uint32_t lane = 0; lane < 4 * kLanes; ++lane) {
      const std::uint32_t position = (&halves[lane / 4].x)[lane % 4];
      const rules::Vec<float> steps = square.offset_to(position, lane / kLanes);
      const float distance_squared = rough_square(steps.x, steps.y);
      if (distance_squared <= quantizer.reach_squared) found.near |= 1U << lane;
      nearest = fminf(nearest, distance_squared);
      if (lane % kLanes == kLanes - 1 && position != kEmpty) found.full |= 1U << (lane / kLanes);
    }
    found.in_conflict = nearest < quantizer.core_squared;
    return found;
  }

  /// `conflicts_with(slot)` decides the close calls. It is given a pointer, so that it need not read the slot.
  template <typename ConflictsWith>
  __device__ bool square_conflicts(const Square& square, std::uint32_t shape, ConflictsWith conflicts_with) const {
    SquareSummary found = summarize(square);
    if (found.in_conflict) return true;
    const Quantizer::Shape own = quantizer.unpack(layer, shape);
    while (found.near != 0) {
      const std::uint32_t lane = pop_bit(found.near);
      const std::uint32_t bucket = square.bucket(lane / kLanes);
      const std::uint32_t* word = buckets.lanes_of(bucket) + lane % kLanes;
      const Call call = quantizer.judge(layer, square.offset_to(__ldg(word), lane / kLanes), own,
                                        [&] { return __ldg(word + kLanes); });
      if (call == Call::kConflict) return true;
      if (call == Call::kClose && conflicts_with(&buckets.owners[std::size_t{bucket} * kLanes + lane % kLanes]))
        return true;
    }
    while (found.full != 0) {
      const std::uint32_t* slot = &buckets.first_spilled[square.bucket(pop_bit(found.full))];
      for (; *slot != kEmpty; slot = &buckets.next_spilled[*slot]) {
        if (conflicts_with(slot)) return true;
      }
    }
    return false;
  }

  template <typename ConflictsWith>
  __device__ bool conflicts(const rules::Candidate& candidate, ConflictsWith conflicts_with) const {
    const Steps at = quantizer.locate(candidate.at) + Steps{kRim, kRim} * kBucketSteps;
    const std::uint32_t shape = quantizer.pack(candidate);
    const Steps last{(at.x + quantizer.reach) >> kBucketShift, (at.y + quantizer.reach) >> kBucketShift};
    for (std::uint32_t row = (at.y - quantizer.reach) >> kBucketShift; row <= last.y; row += 2) {
      for (std::uint32_t column = (at.x - quantizer.reach) >> kBucketShift; column <= last.x; column += 2) {
        const Steps corner{column, row};
        const Square square{row * buckets.columns + column, buckets.columns, last - corner + Steps{1, 1},
                            rules::convert<float>(rules::convert<std::int32_t>(at - corner * kBucketSteps))};
        if (square_conflicts(square, shape, conflicts_with)) return true;
      }
    }
    return false;
  }
};

struct DrawCandidates {
  Placed placed;
  CandidateListsView lists;
  std::uint32_t* marks;
  const std::uint32_t* open;  // The open slots. Null in the first round, when all slots are open.
  std::uint32_t first_attempt;
  std::uint32_t attempts;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id =
        open == nullptr ? CandidateId{i, 0} : CandidateId{open[i / attempts], first_attempt + i % attempts};
    const rules::Candidate candidate = rules::draw(placed.layer.slots, id.slot, id.attempt);
    QuickVerdict verdict =
        placed.quantizer.holds(candidate.at) ? quick_verdict(placed.layer, candidate) : QuickVerdict::kFails;
    const auto leave_in_doubt = [&](const std::uint32_t*) {
      verdict = QuickVerdict::kDoubtful;
      return false;
    };
    if (verdict == QuickVerdict::kFails) {
      mark_if_absent(placed.layer, id, marks);
    } else if (open != nullptr && placed.conflicts(candidate, leave_in_doubt)) {
      verdict = QuickVerdict::kFails;
    }
    append(lists, id, verdict);
  }
};

struct WithdrawConflicting {
  Placed placed;
  CandidateId* doubtful;
  const std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id = doubtful[i];
    const auto narrow_phase = [&](const std::uint32_t* slot) {
      return conflict_exactly(placed.layer, id, {*slot, marks[*slot] - 1});
    };
    if (placed.conflicts(rules::draw(placed.layer.slots, id.slot, id.attempt), narrow_phase))
      doubtful[i].slot = kWithdrawn;
  }
};

struct AddAccepted {
  ResultsView results;
  Buckets buckets;

  __device__ void operator()(std::uint32_t i) const {
    if (results.decisions[i] != Decision::kAccepted) return;
    const QuantizedCandidate accepted = results.candidates[i];
    const Steps at = accepted.head.at;
    const std::uint32_t bucket = ((at.y >> kBucketShift) + kRim) * buckets.columns + (at.x >> kBucketShift) + kRim;
    const std::uint32_t lane = atomicAdd(&buckets.loads[bucket], 1U);
    if (lane >= kLanes) {
      buckets.next_spilled[accepted.id.slot] = atomicExch(&buckets.first_spilled[bucket], accepted.id.slot);
      return;
    }
    std::uint32_t* word = buckets.lanes + std::size_t{bucket} * buckets.words + lane;
    word[0] = ((at.y % kBucketSteps) << 16) | (at.x % kBucketSteps);
    if (buckets.words > kLanes) word[kLanes] = accepted.shape;
    buckets.owners[std::size_t{bucket} * kLanes + lane] = accepted.id.slot;
  }
};

Steps grid_size(const Quantizer& quantizer) {
  return {(quantizer.extent.x >> kBucketShift) + 1 + 2 * kRim, (quantizer.extent.y >> kBucketShift) + 1 + 2 * kRim};
}

std::size_t bucket_count(const Quantizer& quantizer) {
  return std::size_t{grid_size(quantizer).x} * grid_size(quantizer).y;
}

/// Every draw of a batch may be listed, so the lists' capacity limits the batch's draws too.
std::uint32_t list_capacity(const rules::Layer& layer) {
  const std::uint64_t all_draws = std::uint64_t{layer.slots.count} * layer.strict_attempts;
  return std::max(layer.slots.count,
                  static_cast<std::uint32_t>(std::min<std::uint64_t>(all_draws, kDrawsThatFillACard)));
}

class BucketRounds final : public FastPath {
 public:
  BucketRounds(const LayerHandles& handles, const Quantizer& quantizer)
      : handles_(handles),
        quantizer_(quantizer),
        lanes_(bucket_count(quantizer) * (quantizer.alike ? kLanes : 2 * kLanes)),
        owners_(bucket_count(quantizer) * kLanes),
        loads_(bucket_count(quantizer)),
        first_spilled_(bucket_count(quantizer)),
        next_spilled_(handles.layer->slots.count),
        open_(handles.layer->slots.count),
        still_open_(handles.layer->slots.count),
        lists_(list_capacity(*handles.layer), *handles.stream),
        resolver_(handles, quantizer, lists_.capacity()),
        primitives_(handles.layer->slots.count, *handles.stream),
        progress_{.open = handles.layer->slots.count} {
    handles.stream->fill_bytes_async(lanes_.data(), lanes_.size(), 0xFF);
    handles.stream->fill_bytes_async(loads_.data(), loads_.size(), 0);
    handles.stream->fill_bytes_async(first_spilled_.data(), first_spilled_.size(), 0xFF);
  }

  std::string_view name() const override { return "cuda_buckets"; }

  Progress advance() override {
    const Stream& stream = *handles_.stream;
    const Buckets buckets{grid_size(quantizer_).x, quantizer_.alike ? kLanes : 2 * kLanes,
                          lanes_.data(),           owners_.data(),
                          loads_.data(),           first_spilled_.data(),
                          next_spilled_.data()};
    const CandidateListsView lists = lists_.view();
    const std::uint32_t first = progress_.attempts;
    const std::uint32_t attempts = attempts_in_next_batch();
    const std::uint32_t draws = progress_.open * attempts;
    assert(attempts > 0 && std::uint64_t{progress_.open} * attempts <= lists.capacity);
    const auto expected = static_cast<std::uint32_t>(passing_share_ * draws);
    const std::uint32_t* open = first == 0 ? nullptr : open_.data();

    lists_.clear_async();
    const Placed placed{*handles_.device_layer, quantizer_, buckets};
    for_each_async(stream, {draws}, DrawCandidates{placed, lists, handles_.marks, open, first, attempts});
    if (first > 0) {
      for_each_hard_case_async(stream, draws, &lists.counts->doubtful,
                               WithdrawConflicting{placed, lists.doubtful, handles_.marks});
    }
    lists_.check_static_async(*handles_.device_layer, handles_.marks, draws);
    const ResultsView results = resolver_.run_async(lists, {first, expected, attempts > 1});
    for_each_async(stream, {expected, &lists.counts->passed}, AddAccepted{results, buckets});
    primitives_.keep_open_async(handles_.marks, {open, progress_.open}, still_open_.data(), &lists.counts->open);
    std::swap(open_, still_open_);

    const BatchCounts counts = lists_.counts();
    passing_share_ = std::min((counts.passed + 1.0) / draws, 1.0);
    progress_ = {first + attempts, counts.placed, counts.open};
    return progress_;
  }

 private:
  /// A slot's draws after its winning one are wasted. That matters while the card is busy, and less once it is not.
  std::uint32_t attempts_in_next_batch() const {
    if (progress_.attempts == 0) return 1;
    const double tries_for_room = 1 / passing_share_;
    const double filling = static_cast<double>(kDrawsThatFillACard) / progress_.open;
    const double wanted = std::clamp(filling, 0.4 * tries_for_room, 2 * tries_for_room);
    const std::uint32_t max_attempts = std::min({handles_.layer->strict_attempts - progress_.attempts,
                                                 lists_.capacity() / progress_.open, ConflictResolver::kMaxRounds});
    return static_cast<std::uint32_t>(std::clamp<double>(wanted, 1, max_attempts));
  }

  LayerHandles handles_;
  Quantizer quantizer_;
  DeviceBuffer<std::uint32_t> lanes_;
  DeviceBuffer<std::uint32_t> owners_;
  DeviceBuffer<std::uint32_t> loads_;
  DeviceBuffer<std::uint32_t> first_spilled_;
  DeviceBuffer<std::uint32_t> next_spilled_;
  DeviceBuffer<std::uint32_t> open_;
  DeviceBuffer<std::uint32_t> still_open_;
  CandidateLists lists_;
  ConflictResolver resolver_;
  Primitives primitives_;
  Progress progress_;
  double passing_share_ = 1;  // The share of the last batch's draws that passed. It only falls.
};

}  // namespace

std::unique_ptr<FastPath> make_bucket_rounds(const LayerHandles& handles) {
  const rules::Layer& layer = *handles.layer;
  const std::optional<rules::Box> bounds = zone_bounds(layer.static_constraints);
  // With far more slots than there is room for, each candidate of the first round would meet hundreds.
  if (!layer.planar || !bounds || layer.slots.count > 16 * layer.expected_objects) return nullptr;
  // Twice the reach gives a window of 2 x 2 buckets; the load may call for more or less.
  const double side =
      std::clamp(4.01 * static_cast<double>(layer.hash.largest_radius),
                 std::sqrt(kLightestLoad / layer.expected_density), std::sqrt(kHeaviestLoad / layer.expected_density));
  const std::optional<Quantizer> quantizer = Quantizer::of(layer, *bounds, side * rules::kTicksPerUnit / kBucketSteps);
  if (!quantizer || quantizer->reach > kRim * kBucketSteps || bucket_count(*quantizer) > layer.slots.count + 4096)
    return nullptr;
  return std::make_unique<BucketRounds>(handles, *quantizer);
}

}  // namespace strew::cuda
