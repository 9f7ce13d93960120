// The command `field`.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

namespace strew::cli {

class FieldCommand {
 public:
  explicit FieldCommand(CLI::App& app);

  /// False if another command was chosen.
  bool run_if_chosen() const;

 private:
  std::string scene_;
  std::string name_;
  std::string file_;
  std::optional<std::string> window_;
  std::optional<double> pixel_;
  std::optional<std::string> seed_;
  bool quiet_ = false;
  CLI::App* command_;
};

}  // namespace strew::cli
