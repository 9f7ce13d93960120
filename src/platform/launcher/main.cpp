// Starts a wheel's command, which is a library beside this program.
//
// Whatever a program links is seen by every library that it loads later. pyogrio's GDAL holds another version of GEOS
// than ours, and would call parts of both. Loaded from here, our libraries stay private, as they do in Python.
#include <dlfcn.h>
#include <sys/auxv.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int argc, char** argv) {
  constexpr std::array kLibrary = std::to_array("/libstrew_command.so");
  std::array<char, PATH_MAX + kLibrary.size()> path{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the path that started this program. /proc need not be mounted.
  if (realpath(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), path.data()) == nullptr) {
    std::perror("strew: the command cannot find its own folder");
    return 1;
  }
  std::memcpy(std::strrchr(path.data(), '/'), kLibrary.data(), kLibrary.size());
  void* library = dlopen(path.data(), RTLD_LAZY | RTLD_LOCAL);
  void* command = library == nullptr ? nullptr : dlsym(library, "main");
  if (command == nullptr) {
    static_cast<void>(std::fprintf(stderr, "strew: %s\n", dlerror()));  // NOLINT(concurrency-mt-unsafe): one thread.
    return 1;
  }
  return reinterpret_cast<int (*)(int, char**)>(command)(argc, argv);
}
