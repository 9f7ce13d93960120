#include "src/platform/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstdio>

namespace strew::platform {

bool exchange(const std::filesystem::path& a, const std::filesystem::path& b) {
  return ::renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
}

bool rename_no_replace(const std::filesystem::path& from, const std::filesystem::path& to) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

bool is_mount_point(const std::filesystem::path& folder) {
  constexpr unsigned kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, which the headers of older systems lack.
  struct statx own{};
  struct statx parent{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, 0, &own) != 0) return false;
  ::statx(AT_FDCWD, folder.parent_path().c_str(), 0, 0, &parent);
  // Before Linux 5.8 only the device tells of a mount.
  return (own.stx_attributes & kMountRoot) != 0 || own.stx_dev_major != parent.stx_dev_major ||
         own.stx_dev_minor != parent.stx_dev_minor;
}

std::ptrdiff_t extended_attribute_bytes(const std::filesystem::path& path) {
  return ::listxattr(path.c_str(), nullptr, 0);
}

}  // namespace strew::platform
