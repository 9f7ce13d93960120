find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(strew_host STATIC
  advice.cpp digest.cpp job.cpp manifest.cpp reference.cpp resolver.cpp rows.cpp scene_json.cpp
  compile/footprints.cpp compile/hints.cpp compile/layer_plan.cpp compile/mix.cpp compile/regions.cpp
  compile/sizing.cpp compile/slots.cpp compile/trapezoids.cpp compile/trees.cpp
  verify/accounts.cpp verify/bounds_index.cpp verify/ground.cpp verify/placements.cpp verify/shapes.cpp)
target_compile_definitions(strew_host PUBLIC STREW_VERSION="${PROJECT_VERSION}")
target_include_directories(strew_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(strew_host PUBLIC strew_kernels fmt::fmt nlohmann_json::nlohmann_json)
