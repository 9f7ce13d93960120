// What the command and the reader modules need of their process beyond POSIX.
#pragma once

#include <cstdint>
#include <filesystem>

namespace strew::platform {

/// A path that names the running program, even after its file has been replaced.
constexpr const char* kOwnProgram = "/proc/self/exe";

/// The folder of the program or shared library that the caller is linked into.
std::filesystem::path own_folder();

/// The bytes of address space that this process has mapped.
std::uint64_t mapped_memory();

/// Has the system kill this child process when its parent ends.
void die_with_parent();

/// Makes opening a socket and starting a program fail with EACCES, on the calling thread and on any that it starts.
/// Does nothing on a kernel without seccomp.
void forbid_sockets_and_programs();

}  // namespace strew::platform
