find_package(TBB CONFIG REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)

add_library(strew_kernels STATIC
  pace.cpp page_buffer.cpp parallel.cpp zone_squares.cpp
  cpu/binned_rounds.cpp cpu/clearance_map.cpp cpu/contest.cpp cpu/cover_masks.cpp cpu/cpu_engine.cpp
  cpu/disc_engine.cpp cpu/disc_rounds.cpp cpu/disc_tile.cpp cpu/few.cpp cpu/fill_rounds.cpp cpu/layer_state.cpp
  cpu/placed_set.cpp cpu/placements.cpp cpu/posed_engine.cpp cpu/probe.cpp cpu/random_batch.cpp cpu/shake.cpp
  cpu/sift.cpp cpu/spot_batch.cpp cpu/tiling.cpp)
set_source_files_properties(cpu/spot_batch.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math) # Else no clamp goes on vectors.
target_compile_options(strew_kernels PRIVATE ${rule_options})
if(STREW_SANITIZE STREQUAL thread)
  set_source_files_properties(parallel.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-DSTREW_TELLS_TSAN")
endif()
target_link_libraries(strew_kernels PUBLIC hwy::hwy PRIVATE TBB::tbb)

# Whatever is linked from these libraries adds one of the two runtimes. A simulator can stand in for the shared one.
add_library(strew_shared_runtime INTERFACE)
add_library(strew_static_runtime INTERFACE)

if(NOT with_cuda)
  message(STATUS "strew: building without the CUDA back end")
  target_sources(strew_kernels PRIVATE cuda/absent.cpp)
  return()
endif()

include(cuda/sources.cmake)
