find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(strew_host STATIC)
strew_folders(strew_host . compile seating verify world)
# These know nothing of the rules, so an edit to one leaves them alone.
strew_unity_group(model digest.cpp extents.cpp manifest.cpp memory.cpp raster.cpp scene_checks.cpp
  round_parts.cpp stored_rasters.cpp stored_shapes.cpp tags.cpp)
strew_unity_group(top seating/guests.cpp) # The one file of its folder that knows them.
set_source_files_properties(scene_json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # It has another kind of Json.
set_source_files_properties(scene_json.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;${cold_options}")
target_compile_definitions(strew_host PUBLIC STREW_VERSION="${PROJECT_VERSION}")
target_include_directories(strew_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(strew_host PUBLIC strew_kernels fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(strew_host PRIVATE ${rule_options})
