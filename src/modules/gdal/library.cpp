#include "src/modules/gdal/library.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <stdexcept>

#include "src/platform/process.hpp"

namespace strew::gdal {
namespace {

namespace fs = std::filesystem;

/// The build names the folders, in order. Relative ones start from this module's.
fs::path find_library() {
  for (const char* named : std::array{STREW_GDAL_FOLDERS}) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(platform::own_folder() / named, absent)) {
      const std::string name = file.filename();
      const bool is_gdal = name.starts_with("libgdal.so") || name.starts_with("libgdal-");
      if (is_gdal && name.find(".so") != std::string::npos) return file;
    }
  }
  throw std::runtime_error("needs GDAL, which is not installed; " STREW_GDAL_ADVICE);
}

/// pyogrio keeps the tables of GDAL and PROJ in its package, and names them in the same way when it is imported.
void name_data_folders(const fs::path& library) {
  if (library.parent_path().filename() != "pyogrio.libs") return;
  const fs::path package = fs::canonical(library.parent_path()).replace_extension();
  CPLSetConfigOption("GDAL_DATA", (package / "gdal_data").c_str());
  const fs::path proj_data = package / "proj_data";
  OSRSetPROJSearchPaths(std::array<const char*, 2>{proj_data.c_str(), nullptr}.data());
}

}  // namespace

void load_library() {
  const fs::path path = find_library();
  const auto found = [](void* address) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
    if (address == nullptr) throw std::runtime_error(std::string("needs GDAL 3.4 or later: ") + dlerror());
    return address;
  };
  void* library = found(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL));
  const auto bind = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(found(dlsym(library, name)));
  };
#define STREW_BIND(name) bind(name, #name);
  STREW_GDAL_FUNCTIONS(STREW_BIND)
#undef STREW_BIND
  bind(set_from_user_input, "_ZN19OGRSpatialReference16SetFromUserInputEPKcPKS1_");
  name_data_folders(path);
}

}  // namespace strew::gdal
