#pragma once

#include <optional>
#include <string>
#include <vector>

namespace strew::keys {

/// The names of a scene's `attributes`, which become columns of its rows and of every export.
class AttributeNames {
 public:
  /// Says what is wrong with the name, if anything is. Several layers may have one name.
  std::optional<std::string> add(const std::string& name);

 private:
  std::vector<std::string> names_;
};

}  // namespace strew::keys
