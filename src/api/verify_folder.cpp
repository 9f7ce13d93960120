#include "host/base/digest.hpp"
#include "host/base/memory.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/verify/pixels.hpp"
#include "host/verify/stored_rows.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/core/parallel.hpp"
#include "src/files/npy.hpp"
#include "src/include/strew/strew.hpp"
#include "src/stored/one_run.hpp"
#include "src/stored/refusal_file.hpp"
#include "src/stored/scene_starts.hpp"
#include "src/stored/stored_run.hpp"

namespace strew {
namespace {

using verify::Findings;

/// With a manifest, the folder claims to be whole: a missing or unreadable part is a finding.
void noting_damage(Findings& findings, const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    findings.add("record", {}, [&] { return std::string(error.what()); });
  }
}

void check_digest(const std::string& found, const std::string& stated, std::string_view what, Findings& findings) {
  if (found != stated)
    findings.add("digest", {}, [&] { return "the manifest's digest is not that of " + std::string(what); });
}

void check_lesser_digests(const std::filesystem::path& folder, const Manifest& manifest, Findings& findings) {
  const auto check_file = [&](std::string_view name, const std::string& stated) {
    StreamDigest digest;
    files::InputFile(folder / name).for_each_part(0, [&](std::string_view bytes) { digest.add(bytes); });
    check_digest(digest.finish(), stated, name, findings);
  };
  check_file(kSceneCopyFile, manifest.scene_digest);
  check_file(kResolvedFile, manifest.resolved_digest);
  if (!manifest.seating_digest.empty()) check_file(kSeatingFile, manifest.seating_digest);
}

void check_books(const std::filesystem::path& folder, const files::RowFile& rows, const model::Scene& scene,
                 const Manifest& manifest, Findings& findings) {
  std::optional<output::SceneStarts> starts;
  if (manifest.seeds) starts.emplace(folder / kSceneStartsFile, *manifest.seeds);
  output::RefusalFile refusals(folder / kRefusalsFile, scene, starts.has_value());
  verify::Accounts accounts(scene, manifest, [&] { return refusals.next(); }, findings);
  rows.for_each_chunk([&](const files::RowChunk& chunk) {
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      accounts.add(chunk.rows[i], starts ? chunk.scenes[i] : 0);
      if (starts) starts->add_row(chunk.scenes[i]);
    }
  });
  accounts.finish();
  if (starts && !starts->finish())
    findings.add("record", {}, [] { return "scenes.npy does not say where each scene's rows start"; });
}

verify::StoredRows stretch_of(const model::Scene& scene, const files::RowFile& rows, std::uint64_t start,
                              std::uint64_t end) {
  return {end - start, [&rows, start, names = attribute_names(scene)](std::uint64_t first, std::uint64_t count) {
            files::RowChunk chunk = rows.read(start + first, count);
            std::vector<float> attributes = rows.attributes_in(chunk, names);
            return verify::RowSet{std::move(chunk.rows), std::move(attributes)};
          }};
}

/// Where the scene that the row at `first` belongs to ends.
std::uint64_t end_of_scene(const files::RowFile& rows, std::uint64_t first, std::uint64_t scene, std::uint64_t step) {
  for (; first < rows.size(); first += step) {
    const std::vector<std::uint64_t> scenes = rows.read(first, step).scenes;
    const auto other = std::ranges::find_if(scenes, [&](std::uint64_t one) { return one != scene; });
    if (other != scenes.end()) return first + static_cast<std::uint64_t>(other - scenes.begin());
  }
  return rows.size();
}

/// Small scenes go many at once. One whose rows are not together is checked in parts, and fails for their order.
void check_batch(const verify::Checker& checker, const files::RowFile& rows, std::uint64_t memory, Findings& findings) {
  const auto name_of = [](std::uint64_t seed) { return std::to_string(seed); };
  const std::vector<std::string> names = attribute_names(checker.scene());
  const std::uint64_t step = std::min<std::uint64_t>(verify::rows_at_once(checker.scene(), memory) / 2, 65536);
  for (std::uint64_t first = 0; first < rows.size();) {
    files::RowChunk chunk = rows.read(first, step);
    const std::uint64_t last = chunk.scenes.back();
    std::size_t whole = chunk.rows.size();
    while (whole > 0 && chunk.scenes[whole - 1] == last) --whole;
    if (whole > 0) {
      const std::vector<float> attributes = rows.attributes_in(chunk, names);
      checker.check_scenes(std::span(chunk.rows).first(whole), std::span(attributes).first(whole * names.size()),
                           std::span(chunk.scenes).first(whole), name_of, findings);
      first += whole;
    } else {
      chunk = {};
      const std::uint64_t end = end_of_scene(rows, first, last, step);
      verify::check_stored_rows(checker, stretch_of(checker.scene(), rows, first, end), {last, name_of(last)}, memory,
                                findings);
      first = end;
    }
  }
}

/// What is left for rows, now that the scene is read and indexed.
std::uint64_t memory_for_rows(std::uint64_t budget, std::uint64_t resident_before) {
  constexpr std::uint64_t kBuffers = 16 << 20;  // For the passes that run side by side, and the row index.
  constexpr std::uint64_t kPerThread = verify::kPixelBytesPerThread + (1 << 20);
  const std::uint64_t resident = resident_memory();
  const std::uint64_t used = resident - std::min(resident, resident_before) + kBuffers + thread_count() * kPerThread;
  return budget - std::min(budget, used);
}

void check_contents(const std::filesystem::path& folder, const Manifest& manifest, std::uint64_t budget,
                    std::uint64_t resident_before, Findings& findings) {
  check_lesser_digests(folder, manifest, findings);
  const model::Scene scene = output::read_stored_scene(folder);
  const files::RowFile rows(folder / kPlacementsFile);
  const files::InputFile refusals(folder / kRefusalsFile);
  if (manifest.seeds && !rows.has_scenes())
    throw InputError({(folder / kPlacementsFile).string()}, "has no field 'scene' of type <u8, which a batch needs");
  const verify::Checker checker(scene, {.window = manifest.window,
                                        .seed = manifest.seed,
                                        .early_mesh_rules = manifest.layout < 3,
                                        .joins_floors = manifest.layout >= 6});
  const std::uint64_t memory = memory_for_rows(budget, resident_before);

  const auto check_rules = [&](Findings& found) {
    manifest.seeds ? check_batch(checker, rows, memory, found)
                   : verify::check_stored_rows(checker, stretch_of(scene, rows, 0, rows.size()), {}, memory, found);
  };
  const std::array<std::function<void(Findings&)>, 3> passes{
      [&](Findings& found) {
        check_digest(output::digest_of_run(rows, refusals), manifest.digest, "placements.npy and refusals.csv", found);
      },
      check_rules, [&](Findings& found) { check_books(folder, rows, scene, manifest, found); }};
  std::array<Findings, 3> parts;
  CancelGate* gate = CancelGate::current();
  parallel_for(passes.size(), [&](std::size_t i) {
    const CancelGate::Scope scope(gate);  // A caller's stop reaches the loops inside a pass, whichever thread has it.
    noting_damage(parts.at(i), [&] { passes.at(i)(parts.at(i)); });
  });
  for (const Findings& part : parts) findings.add(part);
}

}  // namespace

Verdict verify_folder(const std::filesystem::path& folder) { return verify_folder(folder, 0); }

Verdict verify_folder(const std::filesystem::path& folder, std::uint64_t memory) {
  const std::uint64_t budget = memory_budget(memory);
  const std::uint64_t resident = resident_memory();
  return output::reading_one_run(folder, [&] {
    const Manifest manifest = output::read_stored_manifest(folder);
    Findings findings;
    if (manifest.window) findings.note("this is a window, so it may hold fewer than the scene asks for");
    for (const Violation& fault : manifest.part_faults) findings.add(fault.rule, {}, [&] { return fault.message; });
    noting_damage(findings, [&] { check_contents(folder, manifest, budget, resident, findings); });
    findings.note_waivers();
    return findings.verdict();
  });
}

}  // namespace strew
