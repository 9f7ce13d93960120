// A run's rows as a crowd simulator sees them: people, their goals, and the ground between. Lengths are in metres.
#pragma once

#include "src/write/crowd/roles.hpp"
#include "src/write/crowd/walk_mesh.hpp"
#include "src/write/export/formats.hpp"

namespace strew::crowd {

/// No setting that a simulator takes is larger.
constexpr double kMaxValue = 1e9;

/// A row, with the texts of its further columns.
struct Member {
  Row row;
  std::vector<std::string> cells;
};

struct Person : Member {
  std::optional<std::uint64_t> scene;
  double radius = 0;
  Footing footing;
  bool has_arrived = false;  // It starts in the region that it is to walk to.
};

struct Goal : Member {
  Footing footing;
  bool is_on_outline = false;  // It is one of many about a prop or a region, and its `row` and `cells` are unset.
};

struct Crowd {
  Frame frame;
  std::vector<model::SurfaceRecord> surfaces;

  std::vector<std::string> columns;  // The names of the members' `cells`.
  std::vector<Person> people;        // In the order of the rows.
  double widest = 0;                 // The largest diameter among them.
  WalkMesh mesh;                     // Only the ground that somebody can walk to.
  bool is_stacked = false;           // Some of that ground lies over some other.
  std::vector<Goal> goals;
  std::vector<Destination> destinations;
  std::vector<std::vector<std::size_t>> goals_by_destination;
  std::vector<std::size_t> destination_by_layer;

  /// Empty if there is no column of this name, in any case.
  std::string_view cell(const Member& member, std::string_view name) const;
};

/// Made once for all the files of an export, whose warnings it adds to. Throws InputError if the scene is too large.
const Crowd& crowd_of(const exports::Source& source);

/// "layer 'a'", or "layers 'a', 'b' and 'c'". A long list is cut short.
std::string listed(std::string_view noun, const std::vector<std::string>& names);

/// Counts people by layer, for a warning.
class Headcount {
 public:
  void add(const Person& person) { ++counts_[person.row.layer]; }
  bool empty() const { return counts_.empty(); }

  /// "3 of layer 'a'"
  std::string text(const model::Scene& scene) const;

 private:
  std::map<std::size_t, std::uint64_t> counts_;
};

}  // namespace strew::crowd
