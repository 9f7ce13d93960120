#include "host/compile/bvh_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <mutex>
#include <numeric>

#include "kernels/geometry/boxes.hpp"

namespace strew::compile {
namespace {

using Stop = MortonOrder::Stop;

constexpr std::size_t kLeafItems = 4;

/// Up to this many stops are sorted by comparison, and more by radix.
constexpr std::size_t kFewStops = 40;

/// Moves bit i of the low 32 to bit 2i.
std::uint64_t spread(std::uint64_t bits) {
  bits = (bits | (bits << 16)) & 0x0000FFFF0000FFFF;
  bits = (bits | (bits << 8)) & 0x00FF00FF00FF00FF;
  bits = (bits | (bits << 4)) & 0x0F0F0F0F0F0F0F0F;
  bits = (bits | (bits << 2)) & 0x3333333333333333;
  return (bits | (bits << 1)) & 0x5555555555555555;
}

/// Most-significant-digit radix sort, from the highest eight bits in which the codes differ. Equal codes stay in order
/// of index.
void sort_stops(std::span<Stop> stops, std::span<Stop> spare) {
  if (stops.size() <= kFewStops) {
    std::ranges::sort(stops, {}, [](const Stop& stop) { return std::pair(stop.code, stop.index); });
    return;
  }
  std::uint64_t differing = 0;
  for (const Stop& stop : stops) differing |= stop.code ^ stops[0].code;
  if (differing == 0) return;
  const int shift = std::max(static_cast<int>(std::bit_width(differing)) - 8, 0);
  std::array<std::size_t, 256> ends{};
  for (const Stop& stop : stops) ++ends[(stop.code >> shift) % 256];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  for (const Stop& stop : stops) spare[ends[(stop.code >> shift) % 256]++] = stop;
  parallel_chunks(ends.size(), stops.size() > MortonOrder::kTask ? 1 : ends.size(),
                  [&](std::size_t bin, std::size_t end) {
                    for (; bin < end; ++bin) {
                      const std::size_t first = bin == 0 ? 0 : ends[bin - 1];
                      std::ranges::copy(spare.subspan(first, ends[bin] - first), stops.subspan(first).begin());
                      sort_stops(stops.subspan(first, ends[bin] - first), spare.subspan(first, ends[bin] - first));
                    }
                  });
}

/// How many of the stops go to the first child.
std::size_t split_of(std::span<const Stop> stops) {
  const std::uint64_t bit = std::bit_floor(stops.front().code ^ stops.back().code);
  if (bit == 0) return stops.size() / 2;
  return static_cast<std::size_t>(
      std::ranges::partition_point(stops, [&](const Stop& stop) { return (stop.code & bit) == 0; }) - stops.begin());
}

/// Calls `visit(0, first half)` and `visit(1, second half)`, side by side if they are large.
template <typename Visit>
void for_both_halves(std::span<const Stop> stops, std::size_t split, Visit visit) {
  const auto half = [&](std::size_t i) { visit(i, i == 0 ? stops.first(split) : stops.subspan(split)); };
  if (stops.size() > MortonOrder::kTask) {
    parallel_for(2, half);
  } else {
    half(0);
    half(1);
  }
}

/// A BVH is laid out twice: first its shape, and then its boxes, once each subtree knows where its nodes go.
class BvhWriter {
 public:
  BvhWriter(std::span<const Stop> stops, const MortonOrder::BoxAt& box_along)
      : all_(stops), box_along_(&box_along), forks_(stops.size() > kLeafItems ? stops.size() : 0) {}

  /// Returns the number of nodes. `fork` is the place of the subtree's record: that of its last stop for a first
  /// child, else of its first, so that no two share one (Karras, "Maximizing parallelism in the construction of BVHs").
  std::uint32_t shape(std::span<const Stop> stops, std::size_t fork) {
    if (stops.size() <= kLeafItems) return 1;
    const std::size_t split = split_of(stops);
    assert(split > 0 && split < stops.size());
    std::array<std::uint32_t, 2> nodes{};
    for_both_halves(stops, split, [&](std::size_t i, std::span<const Stop> half) {
      nodes[i] = shape(half, first_of(stops) + split - 1 + i);
    });
    forks_[fork] = {static_cast<std::uint32_t>(split), nodes[0]};
    return 1 + nodes[0] + nodes[1];
  }

  void write(std::span<const Stop> stops, std::size_t fork, rules::BvhNode* nodes, std::uint32_t at) const {
    rules::BvhNode node{.box = kNoBox, .skip = at + 1, .first = first_of(stops)};
    if (stops.size() <= kLeafItems) {
      for (; node.count < stops.size(); ++node.count)
        node.box = rules::merged(node.box, (*box_along_)(node.first + node.count));
    } else {
      const Fork own = forks_[fork];
      const std::array<std::uint32_t, 2> children{at + 1, at + 1 + own.first_nodes};
      for_both_halves(stops, own.split, [&](std::size_t i, std::span<const Stop> half) {
        write(half, node.first + own.split - 1 + i, nodes, children[i]);
      });
      node.box = rules::merged(nodes[children[0]].box, nodes[children[1]].box);
      node.skip = nodes[children[1]].skip;
    }
    nodes[at] = node;
  }

 private:
  struct Fork {
    std::uint32_t split = 0;
    std::uint32_t first_nodes = 0;  // The size of the first child's subtree.
  };

  std::uint32_t first_of(std::span<const Stop> stops) const {
    return static_cast<std::uint32_t>(stops.data() - all_.data());
  }

  std::span<const Stop> all_;
  const MortonOrder::BoxAt* box_along_;
  std::vector<Fork> forks_;
};

}  // namespace

MortonOrder::MortonOrder(std::size_t count, const BoxAt& box_at) : stops_(count) {
  rules::Box all = kNoBox;
  std::mutex all_mutex;
  parallel_chunks(count, kTask, [&](std::size_t begin, std::size_t end) {
    rules::Box own = kNoBox;
    for (std::size_t i = begin; i < end; ++i) own = rules::merged(own, box_at(i));
    const std::scoped_lock lock(all_mutex);
    all = rules::merged(all, own);
  });
  const auto extent = static_cast<std::uint64_t>(std::max(all.high.x - all.low.x, all.high.y - all.low.y));
  const int shift = std::max(static_cast<int>(std::bit_width(2 * extent)) - 32, 0);
  parallel_chunks(count, kTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const rules::Box box = box_at(i);
      const auto twice_middle = rules::convert<std::uint64_t>((box.low - all.low) + (box.high - all.low));
      stops_[i] = {spread(twice_middle.x >> shift) | (spread(twice_middle.y >> shift) << 1),
                   static_cast<std::uint32_t>(i)};
    }
  });
  sort_stops(stops_.span(), (count > kFewStops ? PageBuffer<Stop>(count) : PageBuffer<Stop>()).span());
}

PageBuffer<rules::BvhNode> MortonOrder::nodes(const BoxAt& box_along) const {
  assert(std::ranges::is_sorted(stops_.span(), {}, &Stop::code));
  BvhWriter writer(stops_.span(), box_along);
  PageBuffer<rules::BvhNode> nodes(writer.shape(stops_.span(), 0));
  writer.write(stops_.span(), 0, nodes.data(), 0);
  return nodes;
}

}  // namespace strew::compile
