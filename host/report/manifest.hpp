#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

constexpr std::string_view kManifestFile = "manifest.json";
constexpr std::string_view kPlacementsFile = "placements.npy";
constexpr std::string_view kRefusalsFile = "refusals.csv";
constexpr std::string_view kSceneCopyFile = "scene.yaml";
constexpr std::string_view kResolvedFile = "resolved.json";
constexpr std::string_view kArraysFile = "resolved.bin";
constexpr std::string_view kSeatingFile = "seating.csv";
constexpr std::string_view kUnseatedFile = "unseated.csv";
constexpr std::string_view kSceneStartsFile = "scenes.npy";
constexpr std::string_view kPreviewFile = "preview.png";

/// The digests of the files beside the rows and refusals.
struct FileDigests {
  std::string resolved;
  std::string seating;  // Empty if there is no seating.csv.
};

/// `origin` replaces the scene's.
std::string write_manifest(const model::Scene& scene, const Summary& summary, const FileDigests& digests,
                           const std::optional<model::Point3>& origin = {});

/// What checking a folder needs of its manifest.
struct Manifest {
  std::string digest;
  std::string scene_digest;
  std::string resolved_digest;
  std::vector<LayerSummary> layers;
  std::string seating_digest;
  std::optional<Window> window;
  std::optional<Seeds> seeds;
  std::vector<DroppedScene> dropped;
  std::uint64_t layout = 0;
  std::uint64_t seed = 0;  // A batch's first.

  /// Of a folder that was gathered from a cluster's Parquet files: each that was changed (`digest`) or could not be
  /// read (`record`).
  std::vector<Violation> part_faults{};
};

/// Throws InputError, naming `file`.
Manifest read_manifest(std::string_view text, const std::string& file);

/// True for the manifest of any release, later ones included.
bool is_manifest(std::string_view text);

}  // namespace strew
