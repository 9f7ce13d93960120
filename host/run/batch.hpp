#pragma once

#include "host/run/job.hpp"
#include "host/run/scenes_on_gpu.hpp"

namespace strew {

/// Batch: one scene under many seeds, compiled once and solved in parallel over seeds.
///
/// Invariant: each seed's rows and refusals are exactly those of a `Job` with that seed, and are handed over in the
/// order of the seeds. A batch exists because a small scene costs as much to compile as to place, and cannot keep many
/// threads or a GPU busy alone. Small scenes go in groups; scenes that need tiles or a window go one after another.
///
/// `scene` must outlive the batch.
class Batch final : public Work {
 public:
  Batch(const model::Scene& scene, Seeds seeds, Options options, Tuning tuning = {});

  bool advance(const RowSink& sink) override;
  const Summary& summary() const override { return summary_; }
  bool at_rest() const override { return !job_; }
  Bookmark bookmark() const override;
  void resume(const Bookmark& bookmark) override;
  OutputStats& stats() override { return stats_; }
  const compile::ScenePlan& plan() const { return *plan_; }

 private:
  /// A scene of a group.
  struct Member {
    std::uint64_t seed = 0;
    std::vector<Row> rows;
    std::vector<float> attributes;
    std::vector<Refusal> refusals;
    std::vector<GuestSeat> seating;
    std::optional<DroppedScene> dropped;
    std::vector<Effort> efforts;             // By layer.
    std::vector<std::uint32_t> displaced{};  // By layer: `Slots::displaced`.
  };

  std::uint64_t next_seed() const { return seeds_[done_]; }
  void look_for_gpu();
  std::size_t group_size();
  Options options_for(std::uint64_t seed) const;
  void finish_layer(std::size_t index, const Solved& solved, compile::EarlierLayers& earlier, Member& member) const;
  void drop_if_short(std::size_t index, std::size_t refused, Member& member) const;
  bool solve_on_gpu(std::span<Member> members);
  void solve_member(Member& member);
  std::vector<Member> solve_group(std::uint64_t first);
  void hand_over_group(std::span<const Member> members, const RowSink& sink);
  void advance_in_groups(const RowSink& sink);
  void advance_alone(const RowSink& sink);
  void begin_alone(const RowSink& sink);
  void add(std::uint64_t seed, const RowBlock& block);
  void end_scene();
  void flush(const RowSink& sink);
  void note_refusal(std::size_t layer, std::uint64_t seed);
  Summary run_dry(std::uint64_t seed);

  Seeds seeds_;
  Options options_;
  Tuning tuning_;
  ExecutionContext context_;
  Summary summary_;
  std::shared_ptr<compile::ScenePlan> plan_;
  Placer placer_;
  std::unique_ptr<ScenesOnGpu> on_gpu_;  // Null: the groups are planned on the host, and go to `placer_`.
  OutputStats stats_;
  std::vector<std::vector<std::int32_t>> sources_;  // By layer, its `attribute_sources`.
  std::vector<Effort> efforts_;                     // By layer.
  std::size_t group_size_ = 0;                      // 0: each scene goes alone.
  std::size_t next_group_ =
      0;                    // The size grows while groups are quick, so that slow scenes still report and rest often.
  std::uint64_t done_ = 0;  // The scenes that have been handed over.
  std::vector<Member> solved_;  // From scene `done_` on.
  double seconds_in_groups_ = 0;
  std::unique_ptr<Job> job_;
  SceneEnd so_far_;

  /// The block that is being gathered.
  std::vector<Row> rows_;
  std::vector<float> attributes_;
  std::vector<Refusal> refusals_;
  std::string row_bytes_;
  std::string refusal_lines_;
  std::vector<GuestSeat> seating_;
  std::vector<SceneEnd> ends_;
};

/// Runs the batch to its end, and keeps all of it in memory.
BatchResult collect(Batch& batch);

}  // namespace strew
