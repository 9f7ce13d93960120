// The verifier: an independent check of finished rows against every rule of their scene.
//
// Invariant: the verifier shares the scene model with the placer, and none of its rules, indexes or arithmetic. It
// works in doubles from the rows as written, and a doubtful case counts in the row's favour. All the engines use one
// copy of the rules, so their agreement cannot show a mistake in a rule; only a second opinion can.
#pragma once

#include "host/verify/reach_check.hpp"
#include "host/verify/surroundings.hpp"

namespace strew::verify {

/// Indexes a scene once, and then checks any number of sets of rows against it, on any threads.
class Checker {
 public:
  Checker(const model::Scene& scene, const Reading& reading)
      : empty_(scene, reading), surroundings_(empty_), reach_(empty_) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() = default;

  const model::Scene& scene() const { return *empty_.scene; }

  /// True if the row names a known layer, asset and surface, and has a sound pose. Only such rows can be indexed.
  bool is_readable(const Row& row) const;

  /// Counts the rows as checked, reports what is wrong with each by itself, and drops those that are not readable.
  void check_each_alone(RowSet& rows, const Scope& scope, Findings& findings) const;

  /// The world points at the rows. Another tool's rows are completed first.
  World index(RowSet& row_set, const Scope& scope) const;

  World without_rows(const Scope& scope) const { return empty_.with(scope); }

  /// Checks the rows of the world's core. If the world has a core, the facing checks are left to the caller.
  void check(const World& world, Findings& findings) const;

  /// Runs `check_each_alone`, `index` and `check` on all the rows of one scene.
  void check_whole(RowSet rows, const Scope& scope, Findings& findings) const;

  /// Checks each stretch of rows with the same number in `scenes` by itself. `name_of(number)` labels its findings.
  void check_scenes(std::span<const Row> rows, std::span<const float> attributes, std::span<const std::uint64_t> scenes,
                    const std::function<std::string(std::uint64_t)>& name_of, Findings& findings) const;

 private:
  World empty_;
  Surroundings surroundings_;
  ReachCheck reach_;
};

}  // namespace strew::verify
