#include "src/cli/field_command.hpp"

#include <fmt/format.h>

#include "src/cli/flags.hpp"
#include "src/files/words.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::cli {

FieldCommand::FieldCommand(CLI::App& app)
    : command_(app.add_subcommand("field", "Write one of a scene's named fields as a picture or a GeoTIFF")) {
  command_->add_option("scene", scene_, "The scene file")->required();
  command_->add_option("name", name_, "A name from the scene's `fields`")->required();
  command_->add_option("-o,--output", file_, "A .png in greys, or a .tif of the true values")
      ->type_name("FILE")
      ->required();
  command_->add_option("--window", window_, "The part to show (default: the ground, or else the layers' zones)")
      ->type_name("XMIN,YMIN,XMAX,YMAX");
  command_->add_option("--pixel", pixel_, "A pixel's side, in the scene's units (default: about 1,000 fit across)")
      ->type_name("SIZE");
  command_->add_option("--seed", seed_, "Use this seed in place of the scene's")->type_name("N");
  command_->add_flag("-q,--quiet", quiet_, "Print only warnings and errors");
}

bool FieldCommand::run_if_chosen() const {
  if (!command_->parsed()) return false;
  Options options;
  if (seed_) options.seed = whole_number_in("--seed", *seed_);
  if (window_) options.window = window_in(*window_);
  const FieldFile field = write_field(Scene::load(scene_), name_, file_, pixel_, options);
  if (quiet_) return true;
  const bool has_greys = files::lower_case(file_).ends_with(".png") && field.min < field.max;
  fmt::print(
      "wrote {}: {} x {} pixels of {:g}, over {:.10g},{:.10g},{:.10g},{:.10g}\nvalues from {:.4g}{} to {:.4g}{}\n",
      file_, field.columns, field.rows, field.pixel, field.bounds.xmin, field.bounds.ymin, field.bounds.xmax,
      field.bounds.ymax, field.min, has_greys ? " (black)" : "", field.max, has_greys ? " (white)" : "");
  return true;
}

}  // namespace strew::cli
