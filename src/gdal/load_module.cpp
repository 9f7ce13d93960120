#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <stdexcept>

#include "src/gdal/vector_reader.hpp"

namespace strew::gdal {
namespace {

/// The folder of the program or shared library that this code is in.
std::filesystem::path own_folder() {
  Dl_info library{};
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &library, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const bool is_program = map == nullptr || *map->l_name == '\0';
  return std::filesystem::canonical(is_program ? "/proc/self/exe" : map->l_name).parent_path();
}

const VectorReader& load() {
  const std::filesystem::path path = own_folder() / STREW_GDAL_MODULE;
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "strew_gdal_reader");
  if (entry == nullptr) {
    const std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread.
    throw std::runtime_error("this scene needs GDAL, and strew's module for it did not load: " + why);
  }
  return *reinterpret_cast<decltype(&strew_gdal_reader)>(entry)();
}

}  // namespace

const VectorReader& vector_reader() {
  static const VectorReader& reader = load();
  return reader;
}

}  // namespace strew::gdal
