#pragma once

#include <CLI/CLI.hpp>

#include "src/include/strew/strew.hpp"

namespace strew::cli {

/// The flags that say how to export, which `export`, `run` and `batch` share.
class ExportFlags {
 public:
  /// The parser keeps pointers to this object's members.
  void add_to(CLI::App& command);

  /// Throws InputError for a value of the wrong form.
  ExportOptions options() const;

 private:
  std::optional<std::string> origin_;
  std::optional<std::string> tile_;
  std::vector<std::string> layers_;
  bool ground_ = false;
};

/// The commands that add files to a finished run's folder.
class ExportCommands {
 public:
  /// The parser keeps pointers to this object's members, so the object cannot move.
  explicit ExportCommands(CLI::App& app);
  ExportCommands(const ExportCommands&) = delete;
  ExportCommands& operator=(const ExportCommands&) = delete;
  ~ExportCommands() = default;

  /// False if the command line names another command.
  bool run_if_chosen() const;

 private:
  CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& description);
  void export_files() const;
  void write_view() const;

  std::string folder_;
  std::string into_;
  std::vector<std::string> formats_;
  ExportFlags flags_;
  std::optional<std::string> limit_;
  std::optional<std::string> window_;
  std::optional<std::string> scene_;
  bool edited_ = false;
  bool quiet_ = false;
  CLI::App* export_;
  CLI::App* view_;
};

/// The formats' names with commas between them, for help texts.
std::string format_list();

}  // namespace strew::cli
