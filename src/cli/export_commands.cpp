#include "src/cli/export_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/cli/flags.hpp"
#include "src/cli/sudden_end.hpp"
#include "src/files/words.hpp"

namespace strew::cli {

std::string format_list() { return fmt::format("{}", fmt::join(formats(), ", ")); }

void ExportFlags::add_to(CLI::App& command) {
  command.add_option("--origin", origin_, "The point that 3D formats, Menge and Unreal are stored about")
      ->type_name("X,Y,Z");
  command.add_option("--tile", tile_, "Write a file for each square of this side, into tiles/, with an index")
      ->type_name("SIZE");
  command.add_option("--layers", layers_, "Export only these layers, split by commas")->allow_extra_args(false);
  command.add_flag("--ground", ground_, "Export the surfaces too");
}

ExportOptions ExportFlags::options() const {
  ExportOptions options{.layers = layers_, .ground = ground_};
  if (origin_) {
    const std::vector<std::string_view> parts = files::split(*origin_, ',');
    const auto part = [&](std::size_t i) {
      const std::optional<double> number = parts.size() == 3 ? files::parse_number(parts[i]) : std::nullopt;
      if (!number) throw InputError({}, "--origin must be three numbers, X,Y,Z, not '" + *origin_ + "'");
      return *number;
    };
    options.origin = {part(0), part(1), part(2)};
  }
  if (tile_) {
    options.tile = files::parse_number(*tile_);
    if (!options.tile) throw InputError({}, "--tile must be a number, in the scene's units, not '" + *tile_ + "'");
  }
  return options;
}

ExportCommands::ExportCommands(CLI::App& app)
    : export_(add_command(app, "export", "Write a finished run in other formats, into its folder")),
      view_(add_command(app, "view", "Write view.html, a map of a finished run for any browser, into its folder")) {
  export_->add_option("--format", formats_, "The formats, split by commas: " + format_list())
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false);
  flags_.add_to(*export_);
  export_->add_option("--scene", scene_, "Of a batch, export only the scene with this seed")->type_name("SEED");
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
  command->add_flag("--edited", edited_, "Take rows that you changed since the run");
  command->add_flag("-q,--quiet", quiet_, "Print only warnings and errors");
  command->add_option("--into", into_)->group("");  // The Python package gives it, for a Dask folder.
  return command;
}

bool ExportCommands::run_if_chosen() const {
  if (!export_->parsed() && !view_->parsed()) return false;
  tidy_on_sudden_end(Writing::kExport, into_.empty() ? folder_ : into_);
  export_->parsed() ? export_files() : write_view();
  return true;
}

void ExportCommands::export_files() const {
  ExportOptions options = flags_.options();
  options.edited = edited_;
  options.into = into_;
  if (scene_) options.scene = whole_number_in("--scene", *scene_);
  options.warn = [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); };
  for (const std::filesystem::path& path : export_folder(folder_, formats_, options)) {
    if (!quiet_) fmt::print("wrote {}\n", path.string());
  }
}

void ExportCommands::write_view() const {
  ViewOptions options{.edited = edited_, .into = into_};
  if (limit_) options.limit = whole_number_in("--limit", *limit_);
  if (window_) options.window = window_in(*window_);
  if (scene_) options.first_scene = whole_number_in("--scene", *scene_);
  const ViewFile view = view_folder(folder_, options);
  if (!view.notice.empty()) fmt::print(stderr, "warning: {}\n", view.notice);
  if (!quiet_) fmt::print("wrote {}\n", view.path.string());
}

}  // namespace strew::cli
