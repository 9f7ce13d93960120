#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace strew::test {

/// Draws that are the same with every standard library. Each must be a statement of its own or an item of a braced
/// list: arguments are evaluated in no fixed order.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t word() { return static_cast<std::uint32_t>(engine_()); }
  double between(double min, double max) { return min + (max - min) * static_cast<double>(word() % 4096) / 4096; }
  bool chance(double probability) { return between(0, 1) < probability; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[word() % choices.size()];
  }

  static std::string join(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
  }

  static std::string number(double value) { return fmt::format("{}", value); }

 private:
  std::mt19937 engine_;
};

}  // namespace strew::test
