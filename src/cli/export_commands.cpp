#include "src/cli/export_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/cli/flags.hpp"
#include "src/cli/sudden_end.hpp"
#include "src/files/words.hpp"

namespace strew::cli {

std::string format_list() { return fmt::format("{}", fmt::join(formats(), ", ")); }

ExportCommands::ExportCommands(CLI::App& app)
    : export_(add_command(app, "export", "Write a finished run in other formats, into its folder")),
      view_(add_command(app, "view", "Write view.html, a map of a finished run for any browser, into its folder")) {
  export_->add_option("--format", formats_, "The formats, split by commas: " + format_list())
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false);
  view_
      ->add_option("--limit", limit_,
                   "The most objects in the page; more are thinned out (default: " +
                       files::with_commas(ViewOptions().limit) + ")")
      ->type_name("N");
  view_->add_option("--window", window_, "Only the objects in this part")->type_name("XMIN,YMIN,XMAX,YMAX");
  view_->add_option("--scene", scene_, "Of a batch, the first seed to show")->type_name("N");
}

CLI::App* ExportCommands::add_command(CLI::App& app, const std::string& name, const std::string& description) {
  CLI::App* command = app.add_subcommand(name, description);
  command->add_option("folder", folder_, "An output folder")->required();
  command->add_flag("--edited", edited_, "Take a placements.npy that you changed since the run");
  command->add_flag("-q,--quiet", quiet_, "Print only warnings and errors");
  return command;
}

bool ExportCommands::run_if_chosen() const {
  if (!export_->parsed() && !view_->parsed()) return false;
  tidy_on_sudden_end(Writing::kExport, folder_);
  export_->parsed() ? export_files() : write_view();
  return true;
}

void ExportCommands::export_files() const {
  const auto warn = [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); };
  for (const std::filesystem::path& path : export_folder(folder_, formats_, {.edited = edited_, .warn = warn})) {
    if (!quiet_) fmt::print("wrote {}\n", path.string());
  }
}

void ExportCommands::write_view() const {
  ViewOptions options{.edited = edited_};
  if (limit_) options.limit = whole_number_in("--limit", *limit_);
  if (window_) options.window = window_in(*window_);
  if (scene_) options.first_scene = whole_number_in("--scene", *scene_);
  const ViewFile view = view_folder(folder_, options);
  if (!view.notice.empty()) fmt::print(stderr, "warning: {}\n", view.notice);
  if (!quiet_) fmt::print("wrote {}\n", view.path.string());
}

}  // namespace strew::cli
