#pragma once

#include <memory>
#include <vector>

#include "kernels/rules/portable.hpp"

namespace strew::compile {

/// Owns the arrays that the rules' views point at.
class Arena {
 public:
  template <typename T>
  rules::Span<T> keep(std::vector<T> items) {
    const auto kept = std::make_shared<const std::vector<T>>(std::move(items));
    arrays_.push_back(kept);
    return {kept->data(), static_cast<std::uint32_t>(kept->size())};
  }

  /// Keeps the other's arrays alive too.
  void share(const Arena& other) { arrays_.insert(arrays_.end(), other.arrays_.begin(), other.arrays_.end()); }

 private:
  std::vector<std::shared_ptr<const void>> arrays_;
};

}  // namespace strew::compile
