// How a finished folder takes the place of an earlier output, with nothing of the user's lost.
#pragma once

#include <filesystem>

namespace strew::model {
struct Scene;
}  // namespace strew::model

namespace strew::output {

/// Part of every staging folder's name.
constexpr std::string_view kStagingMark = ".strew-partial";

/// Throws InputError unless the destination is absent, empty or an earlier strew output, and std::system_error if it
/// cannot be written.
void check_replaceable(const std::filesystem::path& destination);

/// Throws InputError if a run into the destination would remove a file that the scene reads. Building on the earlier
/// run as a whole, and replacing it, is allowed.
void check_inputs_survive(const model::Scene& scene, const std::filesystem::path& destination);

/// Whether a folder must not be swapped. A mount point cannot be renamed, nor a folder whose parent is read-only, and
/// swapping the working folder would leave the user's shell in a deleted one.
bool must_stay(const std::filesystem::path& folder);

/// Exchanges the two folders in one step, which leaves the earlier output under the staging folder's name. Returns
/// false where that is not possible, as on a network file system.
bool swap_in(const std::filesystem::path& staging, const std::filesystem::path& destination);

/// Moves a run's files up from a staging folder inside the destination. The destination has no manifest from the first
/// step to the last, so it never looks whole meanwhile. A second call finishes a move that was cut short.
void move_in(const std::filesystem::path& staging, const std::filesystem::path& destination);

/// Removes all that `export` and `view` may have written into a folder.
void remove_exports(const std::filesystem::path& folder);

bool has_manifest(const std::filesystem::path& folder);

}  // namespace strew::output
