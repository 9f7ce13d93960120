# A project of its own, since libFuzzer needs clang, and the readers need none of the placing. See `run`.
cmake_minimum_required(VERSION 3.22)
project(strew_fuzz LANGUAGES C CXX)

find_package(fmt CONFIG REQUIRED)
find_package(GEOS CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(YAML_CPP yaml-cpp REQUIRED)

get_filename_component(root ../.. ABSOLUTE)
file(GLOB readers CONFIGURE_DEPENDS ${root}/src/files/*.cpp ${root}/src/scene/*.cpp)
set(others
  src/modules/assimp/truncation.cpp src/write/folder/checkpoint.cpp src/geometry/placed_outline.cpp src/stored/refusal_file.cpp
  src/stored/stored_run.cpp host/compile/seats.cpp host/base/digest.cpp host/model/extents.cpp host/report/manifest.cpp host/model/raster.cpp
  src/stored/scene_checks.cpp src/stored/scene_json.cpp host/model/round_parts.cpp src/stored/stored_rasters.cpp src/stored/stored_shapes.cpp host/model/tags.cpp
  host/model/bounds_index.cpp host/verify/shapes.cpp kernels/core/cancel_gate.cpp kernels/core/parallel.cpp)
list(TRANSFORM others PREPEND ${root}/)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(strew_fuzz harness.cpp ${readers} ${others})
target_include_directories(strew_fuzz PRIVATE ${root})
target_compile_features(strew_fuzz PRIVATE cxx_std_20)
target_compile_definitions(strew_fuzz PRIVATE STREW_VERSION="fuzz" _GLIBCXX_ASSERTIONS)
target_compile_options(strew_fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only)
target_link_options(strew_fuzz PRIVATE ${sanitizers})
target_link_libraries(strew_fuzz PRIVATE fmt::fmt GEOS::geos_c TBB::tbb ZLIB::ZLIB ${YAML_CPP} ${CMAKE_DL_LIBS})
