// Follows a line along which a floor may end, and finds the parts where it really does.
#pragma once

#include <atomic>

#include "host/compile/line_parts.hpp"
#include "host/compile/reach/walkable_ground.hpp"

namespace strew::compile {

/// A line at the height of a floor that may end there.
struct PossibleEdge {
  enum class Kind : std::uint8_t {
    kLedge,    // A floor ends unless another carries it on.
    kNavWall,  // The same, but a floor of `surface` does not count.
    kWall,     // Something stands in the way, over a floor of `surface`.
  };

  model::Rim line;
  Kind kind = Kind::kLedge;
  std::uint32_t surface = 0;
};

/// How far the triangles of a heightmap may be from its ground, in skins.
constexpr double kSkinsOfATriangle = 10;

/// What the tracers of one layer share.
struct Tracing {
  const WalkableGround* ground;
  rules::Gait gait;
  double interval = 0;  // Between samples. No walker fits through a gap this short.
  const model::Layer* layer;
  std::atomic<std::uint64_t> samples = 0;
};

[[noreturn]] void reject_as_too_intricate(const model::Layer& layer);

class EdgeTracer {
 public:
  explicit EdgeTracer(Tracing& tracing) : tracing_(&tracing) {}

  /// Throws InputError once all tracers together have taken too many samples.
  void trace(const PossibleEdge& edge);

  std::vector<rules::Blocker> take_blockers() { return std::move(blockers_); }

 private:
  /// The heights of the floors that end at a point of the line, on its left and on its right.
  using Ends = std::array<std::optional<double>, 2>;

  struct Mark {
    double share = 0;
    double z = 0;
  };

  void trace_whole(const PossibleEdge& edge);
  Ends ends_at(const PossibleEdge& edge, double share);
  bool goes_on(const PossibleEdge& edge, const GroundHit& floor, rules::Vec<double> at, rules::Vec<double> across,
               const Column& beyond);
  void add_blockers(const PossibleEdge& edge, std::size_t side, std::span<const Mark> marks);

  Tracing* tracing_;
  std::array<Column, 2> beside_;
  Column further_;
  std::array<std::vector<Mark>, 2> marks_;
  std::vector<rules::Blocker> blockers_;
};

}  // namespace strew::compile
