// The rows of a guest list, under the list's own names for its columns and its own words for a reply.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

struct GuestEntry {
  Location where;
  std::string id;
  std::string group;
  std::string link;
  std::string avoid;
  std::string table;
  std::string seat;
  std::string asset;
  bool declined = false;
  std::vector<std::string> extras;
};

/// `occupants` is a file's name, or a map. Sets the columns of `extras`.
std::vector<GuestEntry> read_guest_entries(const Value& occupants, const Reading& reading, model::Extras& extras);

}  // namespace strew::scene
