#include "src/cli/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <span>

#include "host/base/version.hpp"
#include "src/files/words.hpp"

namespace strew::cli {
namespace {

using files::with_commas;

constexpr const char* kClearLine = "\r\033[K";

std::string reasons_of(const LayerSummary& layer) {
  std::string text;
  for (const ReasonCount& reason : layer.reasons)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", with_commas(reason.count), reason.reason);
  return text;
}

void print_failure(const char* cause) {
  for (const char* part : {"strew: ", cause, "\n"}) static_cast<void>(std::fputs(part, stderr));
}

}  // namespace

ProgressLine::~ProgressLine() {
  if (shown_) static_cast<void>(std::fputs(kClearLine, stderr));
}

void ProgressLine::show(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (shown_ && now - last_shown_ < std::chrono::milliseconds(80)) return;
  shown_ = true;
  last_shown_ = now;
  fmt::print(stderr, "{}{:3.0f}% ", kClearLine, 100 * progress.done);
  if (progress.layer.empty()) {
    fmt::print(stderr, "of the scenes, {} placed", with_commas(progress.placed));
    return;
  }
  fmt::print(stderr, "[{}/{}] {:.20}: attempt {}, {} placed, {} open", progress.layer_index + 1, progress.layer_count,
             progress.layer, progress.attempt + 1, with_commas(progress.placed), with_commas(progress.open));
}

void print_table(const Summary& summary, const std::string& folder) {
  std::size_t width = 5;
  std::uint64_t placed = 0;
  for (const LayerSummary& layer : summary.layers) {
    width = std::max(width, layer.name.size());
    placed += layer.placed;
  }
  constexpr std::string_view kLine = "{:<{}}  {:>11}  {:>11}  {:>9}  {:>9}{}\n";
  fmt::print(kLine, "layer", width, "requested", "placed", "relaxed", "refused", "");
  for (const LayerSummary& layer : summary.layers) {
    fmt::print(kLine, layer.name, width, with_commas(layer.requested), with_commas(layer.placed),
               with_commas(layer.relaxed), with_commas(layer.refused),
               layer.refused > 0 ? "  " + reasons_of(layer) : "");
  }
  if (summary.seeds) {
    const std::uint64_t scenes = summary.seeds->size();
    fmt::print("{} scenes kept, {} dropped\n", with_commas(scenes - summary.dropped.size()),
               with_commas(summary.dropped.size()));
  }
  if (summary.resumed > 0) fmt::print("resumed after {} rows\n", with_commas(summary.resumed));
  const Seconds& seconds = summary.seconds;
  fmt::print("{} placed in {:.3f} s by {} ({}, {} thread{}); load {:.3f} s, write {:.3f} s\nwrote {}\n",
             with_commas(placed), seconds.solve, summary.backend, summary.device, summary.threads,
             summary.threads == 1 ? "" : "s", seconds.load, seconds.write, folder);
}

void warn_if_gpu_compiles(int device) {
  const std::string why = describe_machine(device).why_gpu_compiles;
  if (!why.empty()) fmt::print(stderr, "warning: {}\n", why);
}

void print_warnings(const Summary& summary) {
  if (!summary.why_no_gpu.empty()) fmt::print(stderr, "warning: `auto` took the CPU: {}\n", summary.why_no_gpu);
  for (const std::string& warning : summary.warnings) fmt::print(stderr, "warning: {}\n", warning);
  for (const LayerSummary& layer : summary.layers) {
    if (layer.refused > 0) {
      const bool is_trivial =
          !layer.required && layer.refused <= layer.requested / 100;  // The manifest has the advice.
      fmt::print(stderr, "warning: layer '{}' refused {} of {} ({}){}\n", layer.name, with_commas(layer.refused),
                 with_commas(layer.requested), reasons_of(layer), is_trivial ? "" : ": " + layer.advice);
    } else if (!layer.advice.empty()) {
      fmt::print(stderr, "warning: layer '{}' placed nothing: {}\n", layer.name, layer.advice);
    }
  }
}

void print_dropped(const Summary& summary) {
  constexpr std::size_t kShown = 5;
  for (const DroppedScene& one : std::span(summary.dropped).first(std::min(summary.dropped.size(), kShown))) {
    fmt::print(stderr, "warning: scene {} is dropped: required layer '{}' refused {} ({})\n", one.scene, one.layer,
               with_commas(one.refused), one.reason);
  }
  fmt::print(stderr, "strew: {} of the scenes missed a required layer; the manifest lists them as `dropped`\n",
             with_commas(summary.dropped.size()));
}

void print_verdict(const Verdict& verdict) {
  for (const std::string& note : verdict.notes) fmt::print(stderr, "note: {}\n", note);
  for (const Violation& violation : verdict.violations) fmt::print("{}: {}\n", violation.rule, violation.message);
  const auto counted = [](std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
  };
  if (verdict.ok()) {
    fmt::print("ok: every rule is kept by {}\n", counted(verdict.checked, "placement"));
  } else {
    fmt::print("failed: {} among {}{}\n", counted(verdict.violation_count, "violation"),
               counted(verdict.checked, "placement"),
               verdict.violation_count > verdict.violations.size() ? "; the first of each rule are shown" : "");
  }
}

void print_probe(const Probe& probe) {
  if (probe.surfaces.empty()) fmt::print("no ground\n");
  for (const ProbedSurface& surface : probe.surfaces) {
    fmt::print("level {}: {}, z {:.4f}, slope {:.1f}{}{}\n  tags within {:g}: {}\n  dominant: {}\n", surface.level,
               surface.name, surface.z, surface.slope, surface.class_name.empty() ? "" : ", class ", surface.class_name,
               probe.radius, surface.tags.empty() ? "none" : fmt::to_string(fmt::join(surface.tags, ", ")),
               surface.dominant.empty() ? "none" : surface.dominant);
  }
  for (const ProbedField& field : probe.fields) fmt::print("field {}: {:g}\n", field.name, field.value);
  for (const ProbedLayer& layer : probe.layers)
    fmt::print("layer {}: {}\n", layer.name,
               layer.reason.empty() ? "may stand on " + layer.surface : "stopped by " + layer.reason);
}

void print_probe_as_json(const Probe& probe, double x, double y) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const ProbedSurface highest = probe.surfaces.empty() ? ProbedSurface() : probe.surfaces[0];
  Json json{{"x", x},
            {"y", y},
            {"radius", probe.radius},
            {"tags", highest.tags},
            {"dominant", or_null(highest.dominant)},
            {"surfaces", Json::array()},
            {"layers", Json::array()},
            {"fields", Json::object()}};
  for (const ProbedField& field : probe.fields) json["fields"][field.name] = field.value;
  for (const ProbedSurface& surface : probe.surfaces) {
    json["surfaces"].push_back({{"name", surface.name},
                                {"level", surface.level},
                                {"z", surface.z},
                                {"slope", surface.slope},
                                {"class", or_null(surface.class_name)},
                                {"tags", surface.tags},
                                {"dominant", or_null(surface.dominant)}});
  }
  for (const ProbedLayer& layer : probe.layers)
    json["layers"].push_back(
        {{"name", layer.name}, {"reason", or_null(layer.reason)}, {"surface", or_null(layer.surface)}});
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_info() {
  const Machine machine = describe_machine();
  fmt::print("strew {} (format {}, layout {})\n", version(), kFormat, kLayout);
  fmt::print("instruction set: {}\nthreads: {}\n", machine.instruction_set, machine.threads);
  for (int device = 0; device < std::max(machine.gpu_count, 1); ++device) {
    const Machine own = device == 0 ? machine : describe_machine(device);
    fmt::print("cuda device{}: {}\n", device == 0 ? "" : fmt::format(" {}", device),
               own.gpu.empty() ? "none (" + own.why_no_gpu + ")" : own.gpu);
    if (!own.why_gpu_compiles.empty()) fmt::print("  `auto` does not use it: {}\n", own.why_gpu_compiles);
  }
  fmt::print("back ends: {}cpu, reference\n", machine.gpu.empty() ? "" : "cuda, ");
  fmt::print("formats: {}\n", fmt::join(formats(), ", "));
}

const char* current_failure() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown failure";
  }
}

void print_current_failure() { print_failure(current_failure()); }

void clear_progress_line() {
  if (isatty(STDERR_FILENO) == 1) static_cast<void>(std::fputs(kClearLine, stderr));
}

void print_interruption(const std::optional<std::filesystem::path>& kept) {
  clear_progress_line();
  const std::string rest =
      kept ? "; what was done is kept in " + kept->string() + ", and --resume goes on from it" : "";
  print_failure(("stopped" + rest).c_str());
}

void flush_stdout() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace strew::cli
