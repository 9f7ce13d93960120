#include "src/modules/gdal/library.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "src/platform/process.hpp"

namespace strew::gdal {
namespace {

namespace fs = std::filesystem;

// How the library's path may start, from this module's folder.
#ifdef STREW_SYSTEM_GDAL
constexpr std::array kPlaces{STREW_SYSTEM_GDAL "/libgdal.so"};
constexpr const char* kAdvice = "it is no longer in " STREW_SYSTEM_GDAL ", where strew was built to find it";
#else
constexpr std::array kPlaces{"../pyogrio.libs/libgdal-",
                             "../../../libgdal.so"};  // The second is a conda environment's.
constexpr const char* kAdvice = "install strew[maps], or run `pip install pyogrio` where strew is installed";
#endif

fs::path find_library() {
  for (const char* place : kPlaces) {
    const fs::path start = platform::own_folder() / place;
    std::set<fs::path> found;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(start.parent_path(), absent)) {
      if (file.native().starts_with(start.native())) found.insert(file);
    }
    if (!found.empty()) return *found.begin();
  }
  throw std::runtime_error(std::string("maps and rasters need GDAL: ") + kAdvice);
}

/// Says where the tables of GDAL and PROJ are, as pyogrio does when it is imported and conda when it is activated.
void name_data_folders(const fs::path& library) {
  const auto name = [](const fs::path& gdal_data, const fs::path& proj_data) {
    CPLSetConfigOption("GDAL_DATA", gdal_data.c_str());
    OSRSetPROJSearchPaths(std::array<const char*, 2>{proj_data.c_str(), nullptr}.data());
  };
  const fs::path folder = fs::canonical(library.parent_path());
  const fs::path prefix = folder.parent_path();
  if (folder.filename() == "pyogrio.libs") {
    name(prefix / "pyogrio/gdal_data", prefix / "pyogrio/proj_data");
  } else if (fs::exists(prefix / "conda-meta") && CPLGetConfigOption("PROJ_DATA", nullptr) == nullptr) {
    name(prefix / "share/gdal", prefix / "share/proj");
  }
}

}  // namespace

void load_library() {
  // A GDAL that the program links, as Debian's Blender does, would take over the inner calls of any other, and crash.
  const bool is_linked = dlsym(RTLD_DEFAULT, "GDALAllRegister") != nullptr;
  const fs::path path = is_linked ? fs::path() : find_library();
  const auto found = [](void* address) {
    if (address != nullptr) return address;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
    throw std::runtime_error(std::string("maps and rasters need GDAL 3.4 or later: ") + dlerror());
  };
  void* library = is_linked ? RTLD_DEFAULT : found(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL));
  const auto bind = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(found(dlsym(library, name)));
  };
#define STREW_BIND(name) bind(name, #name);
  STREW_GDAL_FUNCTIONS(STREW_BIND)
#undef STREW_BIND
  bind(set_from_user_input, "_ZN19OGRSpatialReference16SetFromUserInputEPKcPKS1_");
  if (!is_linked) name_data_folders(path);
}

}  // namespace strew::gdal
