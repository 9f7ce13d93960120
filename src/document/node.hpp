#pragma once

#include "src/document/value.hpp"

namespace strew::scene {

struct DocumentNode {
  enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  std::size_t weight = 1;  // The node's part of `DocumentSize::values`.
  std::size_t depth = 0;   // Of lists and maps, itself included and aliases written out.
  std::string text;
  std::vector<std::shared_ptr<const DocumentNode>> items;
  std::vector<Value> entries;
  std::vector<std::array<double, 2>> points;  // In place of `items`, for a list of pairs that a program gave.
};

}  // namespace strew::scene
