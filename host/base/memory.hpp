// How much memory a job may use. The functions that ask the system are defined in src/platform.
#pragma once

#include <cstdint>
#include <string>

namespace strew {

/// What this process could still take: the least that the machine, its control groups and its limits leave.
std::uint64_t free_memory();

/// What this process holds now.
std::uint64_t resident_memory();

/// The most that this process has held at once.
std::uint64_t peak_resident_memory();

/// Returns to the system the freed memory that the allocator would otherwise keep.
void trim_heap();

/// The bytes to work in: `asked`, or for 0, most of the free memory.
std::uint64_t memory_budget(std::uint64_t asked);

/// A size as text, such as "256 MB" or "1.5 GB", in powers of 1024.
std::string in_bytes(double bytes);

}  // namespace strew
