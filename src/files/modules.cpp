#include "src/files/modules.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "src/platform/process.hpp"

namespace strew::files {

void* load_reader(const std::string& name) {
  const std::filesystem::path path = platform::own_folder() / ("libstrew_" + name + ".so");
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, ("strew_" + name + "_reader").c_str());
  if (entry == nullptr) {
    const std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread.
    throw std::runtime_error("this scene needs strew's " + name + " module, which did not load: " + why);
  }
  return entry;
}

}  // namespace strew::files
