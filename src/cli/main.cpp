#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "kernels/core/parallel.hpp"
#include "src/cli/export_commands.hpp"
#include "src/cli/field_command.hpp"
#include "src/cli/flags.hpp"
#include "src/cli/memory_cap.hpp"
#include "src/cli/report.hpp"
#include "src/cli/sudden_end.hpp"
#include "src/cli/watch.hpp"
#include "src/files/words.hpp"

namespace strew::cli {
namespace {

enum ExitCode : std::uint8_t { kDone = 0, kFailed = 1, kBadInput = 2, kRefused = 3 };

struct Arguments {
  std::string path;
  std::string folder;
  std::string placements;

  std::optional<std::string> seed;
  std::optional<std::string> seeds;
  std::optional<std::string> window;
  std::optional<std::string> memory;
  std::string backend = "auto";
  int device = 0;
  int threads = 0;
  std::vector<std::string> formats;
  ExportFlags exports;
  bool resume = false;
  bool strict = false;
  bool watch = false;
  bool no_preview = false;
  bool quiet = false;
  double x = 0;
  double y = 0;
  std::optional<double> radius;
  bool json = false;
};

/// Adds the flags that `run` and `batch` share.
CLI::App* add_placing(CLI::App* run, Arguments& arguments) {
  run->add_option("scene", arguments.path, "The scene file, YAML or JSON")->required();
  run->add_option("-o,--output", arguments.folder, "The folder to write; an earlier output there is replaced")
      ->type_name("DIR")
      ->required();
  run->add_option("--backend", arguments.backend, "auto (default), cuda, cpu or reference; all give the same bytes");
  run->add_option("--device", arguments.device, "The index of the GPU, among those that are visible (default: 0)")
      ->type_name("N")
      ->check(CLI::Range(0, 65536).description(""));
  run->add_option("--threads", arguments.threads, "The most threads to use (default: all)")
      ->check(CLI::Range(0, 65536).description(""));
  run->add_option("--format", arguments.formats, "Further formats to write, split by commas: " + format_list())
      ->delimiter(',')
      ->allow_extra_args(false);
  arguments.exports.add_to(*run);
  run->add_option("--window", arguments.window, "Only the whole run's rows whose pivots lie in this rectangle")
      ->type_name("XMIN,YMIN,XMAX,YMAX");
  run->add_option(
         "--memory", arguments.memory,
         "The most memory to use, on the host and on the GPU, such as 256M or 2G (default: most of what is free)")
      ->type_name("SIZE");
  run->add_flag("--resume", arguments.resume, "Go on from where a run into this folder was stopped");
  run->add_flag("--strict", arguments.strict, "Exit with 3 if anything is refused");
  run->add_flag("--watch", arguments.watch,
                "Place again whenever the scene or an input changes, and refresh view.html");
  run->add_flag("--no-preview", arguments.no_preview, "Do not draw preview.png");
  run->add_flag("-q,--quiet", arguments.quiet, "Print only warnings and errors");
  return run;
}

CLI::App* add_run(CLI::App& app, Arguments& arguments) {
  CLI::App* run = add_placing(app.add_subcommand("run", "Place a scene and write its output folder"), arguments);
  run->add_option("--seed", arguments.seed, "Use this seed in place of the scene's")->type_name("N");
  return run;
}

CLI::App* add_batch(CLI::App& app, Arguments& arguments) {
  CLI::App* batch =
      add_placing(app.add_subcommand("batch", "Place a scene with many seeds, into one folder"), arguments);
  batch->add_option("--seeds", arguments.seeds, "The seeds from A to B - 1")->type_name("A:B")->required();
  return batch;
}

CLI::App* add_verify(CLI::App& app, Arguments& arguments) {
  CLI::App* verify =
      app.add_subcommand("verify", "Recheck an output folder, or another tool's placements against a scene");
  verify->add_option("path", arguments.path, "An output folder, or a scene file with --placements")->required();
  verify->add_option("--placements", arguments.placements,
                     "A CSV with x and y, and optionally z, layer, asset, yaw, qx to qw, scale, relaxed and scene");
  verify->add_option("--seed", arguments.seed, "With --placements, the seed that the scene's noise follows")
      ->type_name("N")
      ->needs("--placements");
  verify->add_option("--memory", arguments.memory, "The most memory to check a folder in, such as 256M or 2G")
      ->type_name("SIZE")
      ->excludes("--placements");
  return verify;
}

CLI::App* add_probe(CLI::App& app, Arguments& arguments) {
  CLI::App* probe =
      app.add_subcommand("probe", "Show the ground, tags and fields at a point, and what would stop each layer there");
  probe->add_option("scene", arguments.path, "The scene file")->required();
  probe->add_option("x", arguments.x, "In the scene's coordinates")->required();
  probe->add_option("y", arguments.y, "Likewise")->required();
  probe->add_option("--radius", arguments.radius, "How far to look for tags, in the scene's units (default: 5 m)");
  probe->add_option("--seed", arguments.seed, "Use this seed in place of the scene's")->type_name("N");
  probe->add_flag("--json", arguments.json, "Print JSON");
  return probe;
}

Options options_from(const Arguments& arguments) {
  Options options{.backend = backend_in(arguments.backend), .threads = arguments.threads, .device = arguments.device};
  if (arguments.seed) options.seed = whole_number_in("--seed", *arguments.seed);
  if (arguments.window) options.window = window_in(*arguments.window);
  return options;
}

Scene load_scene(const Arguments& arguments, const PathObserver& on_path) {
  std::optional<Scene> scene;
  Threads(arguments.threads).run([&] { scene = Scene::load(arguments.path, on_path); });
  return *std::move(scene);  // NOLINT(bugprone-unchecked-optional-access): it is set, or that threw.
}

Summary run_with_progress(const Arguments& arguments, MemoryCap& cap, const Watching& watching) {
  Options options = options_from(arguments);
  ProgressLine line;
  if (!arguments.quiet && isatty(STDERR_FILENO) == 1)
    options.on_progress = [&](const Progress& progress) { line.show(progress); };
  const std::optional<Seeds> seeds = arguments.seeds ? std::optional(seeds_in(*arguments.seeds)) : std::nullopt;
  tidy_on_sudden_end(Writing::kRun, arguments.folder);
  const Scene scene = load_scene(arguments, watching.on_path);
  options.memory = cap.left();
  if (options.backend == Backend::kCuda) warn_if_gpu_compiles(options.device);
  const OutputOptions output{arguments.formats, !arguments.no_preview, arguments.resume, arguments.exports.options(),
                             watching.view};
  return seeds ? run_batch(scene, *seeds, arguments.folder, options, output)
               : run(scene, arguments.folder, options, output);
}

ExitCode run_command(const Arguments& arguments, const Watching& watching = {}) {
  MemoryCap cap(arguments.memory);
  const Summary summary = run_with_progress(arguments, cap, watching);
  print_warnings(summary);
  cap.warn_if_exceeded(
      arguments.formats.empty()
          ? "most likely for the indexes of the scene's zones, obstacles and meshes, which are held whole"
          : "most likely for the exports, or for the indexes of the scene's zones, obstacles and meshes, which are "
            "held whole");
  if (!arguments.quiet) print_table(summary, arguments.folder);
  if (!summary.dropped.empty()) {
    print_dropped(summary);
    return kRefused;
  }
  for (const LayerSummary& layer : summary.layers) {
    if (layer.refused == 0 || !(arguments.strict || layer.required)) continue;
    fmt::print(stderr, "strew: layer '{}' has refusals, and {}\n", layer.name,
               layer.required ? "it is required" : "--strict was given");
    return kRefused;
  }
  return kDone;
}

/// No edit to a file can mend a flag, so the flags are checked before the watch begins.
[[noreturn]] void watch_command(const Arguments& arguments) {
  if (arguments.resume)
    throw InputError({},
                     "--watch starts each run afresh, so it cannot --resume; finish that run without --watch first");
  options_from(arguments);
  arguments.exports.options();
  if (arguments.seeds) seeds_in(*arguments.seeds);
  const MemoryCap cap(arguments.memory);
  for (const std::string& name : arguments.formats) {
    if (std::ranges::count(formats(), name) == 0)
      throw InputError({}, files::describe_unknown("format", name, formats()));
  }
  watch({arguments.path, arguments.folder, arguments.quiet},
        [&](const Watching& watching) { run_command(arguments, watching); });
}

Verdict verify_csv(const Arguments& arguments) {
  const Scene scene = Scene::load(arguments.path);
  return arguments.seed ? verify_placements(scene, arguments.placements, whole_number_in("--seed", *arguments.seed))
                        : verify_placements(scene, arguments.placements);
}

ExitCode verify_command(const Arguments& arguments) {
  if (arguments.placements.empty() && std::filesystem::is_regular_file(arguments.path)) {
    throw InputError({arguments.path}, "is a file; give an output folder, or a scene with --placements FILE");
  }
  if (!arguments.placements.empty() && std::filesystem::is_directory(arguments.path)) {
    throw InputError({arguments.path}, "is a folder; --placements goes with a scene file");
  }
  MemoryCap cap(arguments.memory);
  const Verdict verdict =
      arguments.placements.empty() ? verify_folder(arguments.path, cap.left()) : verify_csv(arguments);
  cap.warn_if_exceeded(
      "most likely for the scene's zones, obstacles and meshes, which are held whole with their indexes");
  print_verdict(verdict);
  return verdict.ok() ? kDone : kFailed;
}

ExitCode probe_command(const Arguments& arguments) {
  const Probe found =
      probe(Scene::load(arguments.path), arguments.x, arguments.y, arguments.radius, options_from(arguments));
  if (arguments.json) {
    print_probe_as_json(found, arguments.x, arguments.y);
  } else {
    print_probe(found);
  }
  return kDone;
}

constexpr const char* kHelpFooter = R"(For example:
  strew run scene.yaml -o out --format csv
  strew view out

Exit codes: 0 done; 1 a failure or a violation; 2 bad input or usage; 3 refusals under --strict or `required`.
`strew SUBCOMMAND --help` gives its flags.)";

/// Names a mistyped command or flag first, since whatever CLI11 finds missing or left over follows from that slip.
std::string usage_fault(const CLI::App& command, const CLI::Error& error) {
  std::vector<std::string> allowed;
  for (const std::string& word : command.remaining()) {
    if (word.starts_with('-') && word != "--") {
      for (const CLI::Option* option : command.get_options())
        if (option->nonpositional()) allowed.push_back(option->get_name());
      return files::describe_unknown("flag", word, allowed);
    }
    for (const CLI::App* choice : command.get_subcommands({})) allowed.push_back(choice->get_name());
    if (!allowed.empty()) return files::describe_unknown("command", word, allowed);
  }
  return error.what();
}

std::string usage_failure(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  return fmt::format("strew: {}\nSee `strew {}--help`.\n", usage_fault(chosen.empty() ? *app : *chosen[0], error),
                     chosen.empty() ? "" : chosen[0]->get_name() + " ");
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("strew places millions of objects under rules.", "strew");
  app.set_version_flag("--version", "strew " + version());
  app.require_subcommand(0, 1);
  Arguments arguments;
  const CLI::App* run = add_run(app, arguments);
  const CLI::App* batch = add_batch(app, arguments);
  const CLI::App* verify = add_verify(app, arguments);
  const CLI::App* probe = add_probe(app, arguments);
  FieldCommand field(app);      // NOLINT(misc-const-correctness): parsing fills it in.
  ExportCommands exports(app);  // NOLINT(misc-const-correctness): parsing fills it in.
  const CLI::App* info = app.add_subcommand("info", "Show the version, devices, instruction set and formats");
  const CLI::App* schema = app.add_subcommand("schema", "Print the JSON schema of scene files");
  app.footer(kHelpFooter)->failure_message(usage_failure);  // After the commands, which would inherit the footer.
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (arguments.watch) watch_command(arguments);
  if (run->parsed() || batch->parsed()) return run_command(arguments);
  if (verify->parsed()) return verify_command(arguments);
  if (probe->parsed()) return probe_command(arguments);
  if (field.run_if_chosen() || exports.run_if_chosen()) return kDone;
  if (schema->parsed()) {
    fmt::print("{}", scene_schema());
    return kDone;
  }
  if (!info->parsed()) {
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  }
  print_info();
  return kDone;
}

}  // namespace
}  // namespace strew::cli

// In a wheel, the command is a library that a launcher loads.
[[gnu::visibility("default")]] int main(int argc, char** argv) {
  namespace cli = strew::cli;
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A limit on file size is then an error like a full disk.
  try {
    cli::tidy_if_restarted(argc, argv);
    const cli::ExitCode code = cli::dispatch(argc, argv);
    cli::flush_stdout();
    return code;
  } catch (const strew::InputError&) {
    cli::print_current_failure();
    return cli::kBadInput;
  } catch (const std::exception&) {
    cli::print_current_failure();
    return cli::kFailed;
  }
}
