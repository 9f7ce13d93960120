# The harness feeds one input to one reader. strew_tests replays the kept inputs through it, and libFuzzer makes new ones.
target_sources(strew_tests PRIVATE replay_test.cpp)
set_source_files_properties(replay_test.cpp TARGET_DIRECTORY strew_tests PROPERTIES
  COMPILE_DEFINITIONS STREW_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

add_library(strew_fuzz_harness OBJECT harness.cpp ${PROJECT_SOURCE_DIR}/src/modules/assimp/truncation.cpp)
target_compile_options(strew_fuzz_harness PRIVATE -O0) # The work is in the libraries.
target_link_libraries(strew_fuzz_harness PRIVATE strew_parts)

if(STREW_SANITIZE STREQUAL fuzzer)
  add_executable(strew_fuzz)
  target_link_libraries(strew_fuzz PRIVATE strew_fuzz_harness strew_api strew_shared_runtime)
  target_link_options(strew_fuzz PRIVATE -fsanitize=fuzzer)
endif()
