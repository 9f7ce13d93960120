#include "src/platform/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <vector>

namespace strew::platform {

std::filesystem::path own_folder() {
  Dl_info library{};
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &library, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const bool is_program = map == nullptr || *map->l_name == '\0';
  return std::filesystem::canonical(is_program ? kOwnProgram : map->l_name).parent_path();
}

std::uint64_t mapped_memory() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::uint64_t>(::getpagesize());
}

void die_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGKILL); }

void forbid_sockets_and_programs() {
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const int call : {SYS_socket, SYS_connect, SYS_execve, SYS_execveat}) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint32_t>(call), 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<std::uint16_t>(steps.size()), steps.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);
  prctl(PR_SET_SECCOMP, std::uintptr_t{SECCOMP_MODE_FILTER}, &filter);
}

}  // namespace strew::platform
