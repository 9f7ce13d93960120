// Whether a card can run the GPU code that a build carries. It needs no CUDA.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace strew::cuda {

/// One entry of CMAKE_CUDA_ARCHITECTURES. Compute capabilities are written as CMake does: 86 is 8.6.
struct Architecture {
  int capability = 0;
  bool has_machine_code = true;
  bool has_ptx = true;
  char suffix = 0;  // 'a': for that capability alone. 'f': for its family.
};

/// Reads entries such as `75`, `90a-real` and `80-virtual`, split by commas. Skips those that name no capability.
inline std::vector<Architecture> architectures_in(std::string_view list) {
  std::vector<Architecture> found;
  while (!list.empty()) {
    std::string_view entry = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), entry.size() + 1));
    Architecture one{0, !entry.ends_with("-virtual"), !entry.ends_with("-real")};
    for (; !entry.empty() && std::isdigit(static_cast<unsigned char>(entry[0])) != 0; entry.remove_prefix(1))
      one.capability = one.capability * 10 + (entry[0] - '0');
    if (!entry.empty() && entry[0] != '-') one.suffix = entry[0];
    if (one.capability > 0) found.push_back(one);
  }
  return found;
}

/// Versions of CUDA as the runtime gives them: 12040 is 12.4.
struct Versions {
  int driver = 0;  // The newest that the driver supports. 0: there is no driver.
  int build = 0;
};

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// For a driver that the runtime has refused. Any driver of the build's major version would do.
inline std::string why_driver_is_refused(Versions versions) {
  if (versions.driver == 0) return "no NVIDIA driver was found";
  return "the NVIDIA driver is too old: it supports CUDA " + version_text(versions.driver) + ", and this build needs " +
         version_text(versions.build / 1000 * 1000);
}

/// Both are empty for a card that can start at once.
struct Fit {
  std::string why_none{};
  std::string why_compiles{};
};

/// Machine code runs on later minor versions of its own major one. PTX runs on all later cards, once the driver has
/// compiled it, and only a driver as new as the build can. An empty `build` is unknown, and taken to fit.
inline Fit fit_of(int capability, const std::vector<Architecture>& build, Versions versions) {
  const std::string card =
      "compute capability " + std::to_string(capability / 10) + "." + std::to_string(capability % 10);
  if (capability < 75) return {"its " + card + " is below 7.5"};
  bool has_ptx = false;
  for (const Architecture& one : build) {
    if (one.suffix == 'a' ? one.capability != capability : one.capability > capability) continue;
    const bool is_of_its_family = one.capability / 10 == capability / 10;
    if (one.has_machine_code && is_of_its_family) return {};
    has_ptx = has_ptx || (one.has_ptx && (one.suffix == 0 || is_of_its_family));
  }
  if (build.empty()) return {};
  if (!has_ptx) return {"this build has no code for " + card};
  const std::string lack = "this build has no machine code for " + card;
  if (versions.driver < versions.build) {
    return {lack + ", and the NVIDIA driver is too old to compile its PTX: it supports CUDA " +
            version_text(versions.driver) + ", not " + version_text(versions.build)};
  }
  return {"", lack + ", so the driver has to compile the kernels on their first use, which can take minutes"};
}

}  // namespace strew::cuda
