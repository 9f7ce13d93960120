#pragma once

#include "host/base/execution_context.hpp"
#include "host/report/output_stats.hpp"
#include "host/run/work.hpp"
#include "host/world/budget.hpp"
#include "host/world/part.hpp"
#include "host/world/tiles.hpp"

namespace strew {

/// Throws InputError if the window holds nothing.
void check_window(const std::optional<Window>& window);

struct DeviceRowSink {
  /// Takes rows that stay on the GPU, in their turn among the blocks of a `RowSink`.
  std::function<void(DeviceRows)> keep;
  /// Gives up the device memory of all the rows that were kept.
  std::function<void()> move_to_host;
};

/// One scene with one seed, a layer at a time, and a local layer a tile at a time. `scene` must outlive the job.
class Job final : public Work {
 public:
  /// Throws InputError at once for a global layer that cannot fit in memory. A batch gives the plan that it compiled.
  /// With no `retry`, the job first looks for the one that stands.
  Job(const model::Scene& scene, Options options, Tuning tuning = {}, std::shared_ptr<compile::ScenePlan> shared = {},
      std::optional<std::uint32_t> retry = {});

  bool advance(const RowSink& sink) override { return advance(sink, {}); }

  /// With `on_device`, rows that a GPU makes stay there for as long as it has room, and are left out of the digest.
  bool advance(const RowSink& sink, const DeviceRowSink& on_device);

  const Summary& summary() const override { return summary_; }
  bool at_rest() const override { return !part_; }
  Bookmark bookmark() const override;
  void resume(const Bookmark& bookmark) override;
  OutputStats& stats() override { return stats_; }

  const compile::ScenePlan& plan() const { return *plan_; }
  std::size_t layers_done() const { return layer_; }
  const std::vector<Effort>& efforts() const { return efforts_; }

  /// Solves the whole job and drops the rows, for timing. Returns the number placed.
  std::uint64_t solve_only();

 private:
  /// A block and the memory behind it.
  struct Expanded {
    std::vector<Row> rows;
    std::vector<float> attributes;
    std::string stored;  // The rows with their attributes, if the scene has any.
    std::vector<Refusal> refusals;
    std::string refusal_lines;

    std::string_view row_bytes() const { return attributes.empty() ? bytes_of(rows) : stored; }
  };

  bool is_local() const { return plan_->localities()[layer_].local; }
  Box window_box() const { return world::box_of(options_.window); }
  void begin_tiles();
  Box core_of(const Box& tile) const;
  std::optional<Box> next_tile();
  bool is_all_halo(const Box& tile) const;
  RoundListener reporter() const;
  void solve_global_layer();
  void solve_tile(const Box& tile);
  void solve_part();
  void clear_device(const DeviceRowSink& sink);
  void solve_more(const DeviceRowSink& sink);
  std::size_t rows_per_block() const;
  void expand_next_block(Expanded& block);
  void hand_over_block(const RowSink& sink);
  bool leave_rows_on_device(const DeviceRowSink& sink);
  void end_part();
  void end_layer();

  Options options_;
  Tuning tuning_;
  std::size_t attribute_columns_;
  ExecutionContext context_;
  Summary summary_;
  std::uint32_t retry_ = 0;
  bool owns_plan_;
  std::shared_ptr<compile::ScenePlan> plan_;
  std::unique_ptr<Placer> placer_;
  std::unique_ptr<world::Solver> solver_;
  std::unique_ptr<world::Budget> budget_;
  OutputStats stats_;
  std::vector<Effort> efforts_;  // By layer.
  std::size_t layer_ = 0;
  std::unique_ptr<world::Tiles> tiles_;  // The tiles of a local layer, once it is begun.
  std::unique_ptr<world::Part> part_;
  bool part_is_begun_ = false;
  Expanded ready_;  // The sink takes `ready_` while `next_` is made.
  Expanded next_;
  double bytes_left_on_device_ = 0;
  std::optional<std::size_t> cleared_for_;  // The last layer for which the GPU had to give up all that it held.
};

/// Runs the job to its end, and keeps all of it in memory.
Result collect(Job& job);

/// Throws InputError unless the job's rows can be kept in memory.
void check_fits_in_memory(const Job& job);

}  // namespace strew
