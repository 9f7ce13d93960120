// What a run and a batch have in common: they advance a step at a time, and hand over blocks of output.
#pragma once

#include <span>

#include "host/results.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew {

/// How many rows and refusals a batch has, up to the end of one of its scenes.
struct SceneEnd {
  std::uint64_t rows = 0;
  std::uint64_t refusals = 0;
};

/// A finished piece of the output.
struct Block {
  std::span<const Row> rows;
  std::span<const Refusal> refusals;
  std::string_view row_bytes;      // As in placements.npy.
  std::string_view refusal_lines;  // As in refusals.csv.
  std::span<const GuestSeat> seating{};
  std::span<const SceneEnd> scene_ends{};  // Of the scenes of a batch that end with this block, dropped ones too.
};

/// Takes blocks in the order of the output. It may be called on any of the work's threads, one call at a time, and a
/// block's memory is reused after it.
using Sink = std::function<void(const Block&)>;

/// All that it takes to go on from a point between two blocks, in another process and under any memory cap.
struct Bookmark {
  std::uint64_t done = 0;  // The layers of a run, or the scenes of a batch.
  std::vector<Box> tiles;  // What is left of the next layer, if it is begun.
  std::vector<LayerSummary> layers;
  std::vector<DroppedScene> dropped;
  std::string digest;  // Of the output so far.
};

class OutputStats;

class Work {
 public:
  Work() = default;
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  virtual ~Work() = default;

  /// Solves some more, or hands the next finished block to the sink. False once there is nothing left.
  virtual bool advance(const Sink& sink) = 0;

  /// Whole once `advance` has returned false.
  virtual const Summary& summary() const = 0;

  /// Whether it is at a point where it can give a bookmark.
  virtual bool at_rest() const = 0;
  virtual Bookmark bookmark() const = 0;

  /// In place of the first `advance`. The ledger's digests have to be given the earlier output first.
  virtual void resume(const Bookmark& bookmark) = 0;
  virtual OutputStats& stats() = 0;

  void run_to_end(const Sink& sink) {
    while (advance(sink)) {
    }
  }
};

}  // namespace strew
