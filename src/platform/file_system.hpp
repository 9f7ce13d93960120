// What replacing a folder needs beyond POSIX. A call that the file system does not support returns false.
#pragma once

#include <filesystem>

namespace strew::platform {

/// Gives each of two paths the other's name, in one atomic step.
bool exchange(const std::filesystem::path& a, const std::filesystem::path& b);

/// Renames `from`, unless `to` exists.
bool rename_no_replace(const std::filesystem::path& from, const std::filesystem::path& to);

bool is_mount_point(const std::filesystem::path& folder);

/// The total length of the names of a file's extended attributes, an access list among them. -1 on failure.
std::ptrdiff_t extended_attribute_bytes(const std::filesystem::path& path);

}  // namespace strew::platform
