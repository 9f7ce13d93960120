#pragma once

#include "host/verify/surroundings.hpp"

namespace strew::verify {

/// Indexes a scene once, and then checks any number of sets of rows against it, on any threads.
class Checker {
 public:
  Checker(const model::Scene& scene, const Reading& reading) : empty_(scene, reading), surroundings_(empty_) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() = default;

  const model::Scene& scene() const { return *empty_.scene; }

  /// Only such rows can be indexed.
  bool is_readable(const Row& row) const;

  /// Counts the rows as checked, reports what is wrong with each by itself, and drops those that are not readable.
  void static_constraints(std::vector<Row>& rows, const Scope& scope, Findings& findings) const;

  /// The world points at the rows. Another tool's are completed first.
  World index(std::span<Row> rows, const Scope& scope) const;

  /// The rows of its core. Where it has one, their gazes are left to the caller.
  void check(const World& world, Findings& findings) const;

  /// All three steps, on all the rows of one scene.
  void check_whole(std::vector<Row> rows, const Scope& scope, Findings& findings) const;

  /// Each stretch of rows with the same number in `scenes` by itself. `name_of(number)` labels its findings.
  void check_scenes(std::span<const Row> rows, std::span<const std::uint64_t> scenes,
                    const std::function<std::string(std::uint64_t)>& name_of, Findings& findings) const;

 private:
  World empty_;
  Surroundings surroundings_;
};

}  // namespace strew::verify
