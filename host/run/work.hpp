// What a run and a batch have in common: they advance a step at a time, and hand over blocks of output.
#pragma once

#include "host/results.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew {

/// All that it takes to go on from a point between two blocks, in another process and under any memory cap.
struct Bookmark {
  std::uint64_t done = 0;  // The layers of a run, or the scenes of a batch.
  std::vector<Box> tiles;  // What is left of the next layer, if it is begun.
  std::vector<LayerSummary> layers;
  std::vector<DroppedScene> dropped;
  std::string digest;  // The digest of the output so far.
};

class OutputStats;

class Work {
 public:
  Work() = default;
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  virtual ~Work() = default;

  /// Solves some more, or hands the next finished block to the sink. False once there is nothing left.
  virtual bool advance(const RowSink& sink) = 0;

  /// The summary is whole once `advance` has returned false.
  virtual const Summary& summary() const = 0;

  /// Whether the work is at a point where it can give a bookmark.
  virtual bool at_rest() const = 0;
  virtual Bookmark bookmark() const = 0;

  /// Call in place of the first `advance`, after giving the earlier output to the digests of `stats()`.
  virtual void resume(const Bookmark& bookmark) = 0;
  virtual OutputStats& stats() = 0;

  void run_to_end(const RowSink& sink) {
    while (advance(sink)) {
    }
  }
};

}  // namespace strew
