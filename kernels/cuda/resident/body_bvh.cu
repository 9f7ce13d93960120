// A packed Hilbert tree (Kamel and Faloutsos, "On packing R-trees", 1993), made binary. The bodies are sorted along a
// Hilbert curve and cut into leaves of equal size, and each node joins an aligned pair of nodes below it. The tree's
// shape thus follows from the number of bodies alone, and every node knows its place in the depth-first order at once.
// No search's answer depends on a tree's shape, so this need not be the tree that the host would build.
#include <bit>

#include "kernels/cuda/resident/body_bvh.hpp"
#include "kernels/cuda/resident/reduce.hpp"
#include "kernels/cuda/resident/sort.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint32_t kLeafBodies = 4;
constexpr int kCurveBits = 16;  // Along each axis.
constexpr int kLevelsPerLaunch = 5;

constexpr double kEntrancesPerNode = 4;
constexpr std::int64_t kMaxEntrancesAcrossBody = 8;  // One thread marks all of a body's entrances.

struct BodyList {
  rules::Footprints footprints;
  const rules::Body* bodies;

  __device__ rules::Box box(std::uint32_t i) const {
    return rules::box_about(bodies[i].at, rules::ticks_beyond(rules::outer_radius(footprints, bodies[i])));
  }
};

struct MeasureBodies {
  BodyList list;

  __device__ void operator()(std::uint32_t i, Totals& totals) const { totals.add(list.box(i)); }
};

/// The distance along the Hilbert curve to a point of its grid.
__device__ std::uint32_t hilbert_code(std::uint32_t x, std::uint32_t y) {
  std::uint32_t code = 0;
  for (int bit = kCurveBits - 1; bit >= 0; --bit) {
    const std::uint32_t right = (x >> bit) & 1U;
    const std::uint32_t up = (y >> bit) & 1U;
    code = 4 * code + ((3 * right) ^ up);
    // In a low quadrant the curve is mirrored in a diagonal.
    const std::uint32_t change = up != 0 ? 0 : x ^ y ^ (0 - right);
    x ^= change;
    y ^= change;
  }
  return code;
}

struct CodeBodies {
  const rules::Body* bodies;
  rules::Position origin;
  int shift;
  std::uint32_t* codes;
  std::uint32_t* indices;

  __device__ void operator()(std::uint32_t i) const {
    const rules::Position at = bodies[i].at - origin;
    codes[i] = hilbert_code(static_cast<std::uint32_t>(at.x >> shift), static_cast<std::uint32_t>(at.y >> shift));
    indices[i] = i;
  }
};

/// A thread moves 16 bytes, so that a warp reads whole sectors and writes one run.
struct GatherBodies {
  static constexpr std::uint32_t kPieces = sizeof(rules::Body) / sizeof(uint4);

  const uint4* from;
  const std::uint32_t* indices;
  uint4* to;

  __device__ void operator()(std::uint32_t i) const {
    to[i] = from[std::size_t{indices[i / kPieces]} * kPieces + i % kPieces];
  }
};

/// A node of level k is over the 2^k leaves from a multiple of that, or as many of them as there are. It exists only if
/// it has two children, or is a leaf.
struct TreeShape {
  std::uint32_t leaves;

  STREW_HOST_DEVICE std::uint32_t nodes() const { return 2 * leaves - 1; }

  __device__ bool has_node(std::uint32_t first, int level) const {
    return first + (level == 0 ? 0 : 1U << (level - 1)) < leaves;
  }

  /// The depth-first index of the node from this leaf, or if there is none, of the highest one below it. Before it come
  /// a whole tree for each set bit of `first`, and its ancestors.
  __device__ std::uint32_t index_of(std::uint32_t first, int level) const {
    // An ancestor is missing wherever its second child would start beyond the last leaf.
    const std::uint32_t differing = first ^ (leaves - 1);
    const std::uint32_t forks = (leaves - 1) | (differing == 0 ? 0 : ~0U >> __clz(static_cast<int>(differing)));
    return 2 * first - static_cast<std::uint32_t>(__popc(first)) + static_cast<std::uint32_t>(__popc(forks >> level));
  }

  __device__ std::uint32_t size_of(std::uint32_t first, int level) const {
    return 2 * rules::min(1U << level, leaves - first) - 1;
  }
};

struct WriteLeaves {
  BodyList list;
  std::uint32_t count;
  TreeShape shape;
  rules::Box root;
  rules::Entrances entrances;
  rules::BvhNode* nodes;
  rules::NodeRun* runs;

  __device__ void operator()(std::uint32_t leaf) const {
    const std::uint32_t index = shape.index_of(leaf, 0);
    const std::uint32_t first = leaf * kLeafBodies;
    rules::BvhNode node{list.box(first), index + 1, first, rules::min(kLeafBodies, count - first)};
    for (std::uint32_t i = 0; i < node.count; ++i) {
      const rules::Box box = list.box(first + i);
      node.box = rules::merged(node.box, box);
      mark(entrances.squares_of(box, root), index);
    }
    nodes[index] = node;
  }

  __device__ void mark(const rules::Box& squares, std::uint32_t index) const {
    const auto low = rules::convert<std::uint32_t>(squares.low);
    const auto high = rules::convert<std::uint32_t>(squares.high);
    for (std::uint32_t row = low.y; row <= high.y; ++row) {
      for (std::uint32_t column = low.x; column <= high.x; ++column) {
        rules::NodeRun& run = runs[row * entrances.columns + column];
        atomicMin(&run.first, index);
        atomicMax(&run.end, index + 1);
      }
    }
  }
};

struct ClearRuns {
  rules::NodeRun* runs;

  __device__ void operator()(std::uint32_t i) const { runs[i] = {}; }
};

/// Each warp reads the boxes of 32 nodes of level `base`, and writes the five levels above them.
__global__ void __launch_bounds__(kItemThreads) join_nodes(TreeShape shape, int base, rules::BvhNode* nodes) {
  const std::uint32_t item = blockIdx.x * kItemThreads + threadIdx.x;
  const std::uint32_t last_item = (shape.leaves - 1) >> base;
  const std::uint32_t first = rules::min(item, last_item) << base;
  rules::Box box = nodes[shape.index_of(first, base)].box;
  for (int step = 0; step < kLevelsPerLaunch; ++step) {
    const auto beside = [&](std::int64_t side) { return __shfl_xor_sync(kAllLanes, side, 1 << step); };
    box = rules::merged(box, {{beside(box.low.x), beside(box.low.y)}, {beside(box.high.x), beside(box.high.y)}});
    const int level = base + step + 1;
    if (item > last_item || item % (2U << step) != 0 || !shape.has_node(first, level)) continue;
    const std::uint32_t index = shape.index_of(first, level);
    nodes[index] = {box, index + shape.size_of(first, level), first * kLeafBodies, 0};
  }
}

/// The finest grid that has few squares for each node, and few across any body. Its `squares` have only their size.
rules::Entrances entrances_for(const Totals& totals, std::uint32_t nodes) {
  const rules::Box root = totals.bounds();
  for (rules::Entrances grid;; ++grid.shift) {
    const auto size = rules::convert<double>(grid.squares_of(root, root).high + rules::Position{1, 1});
    if (size.x * size.y > std::min(kEntrancesPerNode * nodes, 0x1p31) ||
        (totals.widest >> grid.shift) >= kMaxEntrancesAcrossBody)
      continue;
    grid.columns = static_cast<std::uint32_t>(size.x);
    grid.squares.size = static_cast<std::uint32_t>(size.x * size.y);
    return grid;
  }
}

void copy_along_curve(rules::Span<rules::Body> bodies, const rules::Box& bounds, rules::Body* sorted,
                      const Stream& stream) {
  const auto extent = static_cast<std::uint64_t>(std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y));
  const int shift = std::max(static_cast<int>(std::bit_width(extent)) - kCurveBits, 0);
  DeviceBuffer<std::uint32_t> codes(bodies.size);
  DeviceBuffer<std::uint32_t> indices(bodies.size);
  for_each_async(stream, {bodies.size}, CodeBodies{bodies.data, bounds.low, shift, codes.data(), indices.data()});
  sort_by_key_async(codes, indices, stream);
  constexpr std::uint32_t kBodiesPerLaunch = 1 << 26;  // A launch counts its pieces in 32 bits.
  for (std::uint32_t first = 0; first < bodies.size; first += kBodiesPerLaunch) {
    for_each_async(stream, {std::min(bodies.size - first, kBodiesPerLaunch) * GatherBodies::kPieces},
                   GatherBodies{reinterpret_cast<const uint4*>(bodies.data), indices.data() + first,
                                reinterpret_cast<uint4*>(sorted + first)});
  }
}

}  // namespace

Resident<rules::Bvh<rules::Body>> build_body_bvh(Store& store, const rules::Footprints& footprints,
                                                 rules::Span<rules::Body> bodies, const Stream& stream) {
  assert(!bodies.empty());
  const Totals totals = reduce(stream, bodies.size, MeasureBodies{{footprints, bodies.data}});
  Resident<rules::Bvh<rules::Body>> bvh;
  const std::span<rules::Body> items = store.make_array<rules::Body>(bvh, bodies.size);
  copy_along_curve(bodies, totals.bounds(), items.data(), stream);

  const TreeShape shape{(bodies.size - 1) / kLeafBodies + 1};
  rules::Entrances entrances = entrances_for(totals, shape.nodes());
  const std::span<rules::BvhNode> nodes = store.make_array<rules::BvhNode>(bvh, shape.nodes());
  const std::span<rules::NodeRun> runs = store.make_array<rules::NodeRun>(bvh, entrances.squares.size);
  entrances.squares = span_of(runs);
  for_each_async(stream, {entrances.squares.size}, ClearRuns{runs.data()});
  for_each_async(
      stream, {shape.leaves},
      WriteLeaves{
          {footprints, items.data()}, bodies.size, shape, totals.bounds(), entrances, nodes.data(), runs.data()});
  for (int base = 0; (shape.leaves - 1) >> base > 0; base += kLevelsPerLaunch) {
    join_nodes<<<((shape.leaves - 1) >> base) / kItemThreads + 1, kItemThreads, 0, stream.get()>>>(shape, base,
                                                                                                   nodes.data());
    check_launch();
  }
  bvh.view = {span_of(nodes), span_of(items), entrances};
  return bvh;
}

}  // namespace strew::cuda
