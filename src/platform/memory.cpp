// Defines the functions of host/base/memory.hpp and kernels/core/page_buffer.hpp that ask the system.
#include "host/base/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <new>
#include <optional>

#include "kernels/core/page_buffer.hpp"

namespace strew {
namespace {

constexpr std::uint64_t kKilobyte = 1024;

/// The number after `key`, in a file of keys and numbers. With no key, the file's first word.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

/// Leaves the file cache out of a control group's usage, since the system gives that up before it kills anything.
std::uint64_t left_in_group(const std::filesystem::path& folder, bool unified) {
  const auto limit = number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit) return ~std::uint64_t{0};
  return left_of(*limit, number_in(folder / "memory.stat", unified ? "anon" : "total_rss").value_or(0));
}

std::uint64_t left_in_control_groups() {
  std::uint64_t min = ~std::uint64_t{0};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    min = std::min(min, left_in_group(folder, unified));
    for (const auto& name : std::filesystem::path(line.substr(line.rfind(':') + 1)).relative_path())
      min = std::min(min, left_in_group(folder /= name, unified));
  }
  return min;
}

std::uint64_t left_under_limit(decltype(RLIMIT_AS) resource, const std::string& used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return ~std::uint64_t{0};
  // Threads' stacks and heaps take address space that they never touch.
  return left_of(limit.rlim_cur, number_in("/proc/self/status", used).value_or(0) * kKilobyte) / 2;
}

}  // namespace

std::uint64_t free_memory() {
  const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min({number_in("/proc/meminfo", "MemAvailable:").value_or(installed / 2 / kKilobyte) * kKilobyte,
                   left_in_control_groups(), left_under_limit(RLIMIT_AS, "VmSize:"),
                   left_under_limit(RLIMIT_DATA, "VmData:")});
}

std::uint64_t resident_memory() { return number_in("/proc/self/status", "VmRSS:").value_or(0) * kKilobyte; }

std::uint64_t peak_resident_memory() { return number_in("/proc/self/status", "VmHWM:").value_or(0) * kKilobyte; }

void trim_heap() { malloc_trim(0); }

void* map_huge_pages(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice: ordinary pages serve where it is declined.
  return memory;
}

void unmap_pages(void* memory, std::size_t bytes) noexcept { munmap(memory, bytes); }

}  // namespace strew
