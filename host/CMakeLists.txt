find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(strew_host STATIC)
strew_folders(strew_host base compile model report run seating solve verify world)
# Each group pays for its headers once, so small folders join a larger group. The groups `model`, `seating` and `verify`
# include none of the kernels' rules, so an edit to a rule does not rebuild them.
file(GLOB base CONFIGURE_DEPENDS base/*.cpp)
file(GLOB report_and_solve CONFIGURE_DEPENDS report/*.cpp solve/*.cpp)
file(GLOB reach CONFIGURE_DEPENDS compile/reach/*.cpp)
strew_unity_group(reach ${reach})
strew_unity_group(run ${report_and_solve} seating/guests.cpp seating/seat_bodies.cpp)
strew_unity_group(model ${base} report/attribute_columns.cpp report/manifest.cpp)
target_compile_definitions(strew_host PUBLIC STREW_VERSION="${PROJECT_VERSION}")
target_include_directories(strew_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(strew_host PUBLIC strew_kernels fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(strew_host PRIVATE ${rule_options})
