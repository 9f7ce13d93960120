find_package(GTest CONFIG REQUIRED)

add_executable(strew_tests)
strew_folders(strew_tests .)
# The tests that include the kernels' rules are kept apart, so that an edit to a rule rebuilds only this group.
strew_unity_group(on_rules batch_test.cpp cases_test.cpp cuda_faults_test.cpp cuda_resident_test.cpp cuda_test.cpp
  rules_test.cpp sampler_test.cpp scene_test.cpp span_packer_test.cpp support.cpp trapezoids_test.cpp world_test.cpp)
# The CUDA runtime must come after all that uses the kernels.
target_link_libraries(strew_tests PRIVATE strew_fuzz_harness strew_api strew_shared_runtime GTest::gmock_main)
# They compile in half the time, and the work is in the libraries.
target_compile_options(strew_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0> ${checks_as_calls})
if(STREW_SANITIZE) # The linker keeps the first copy of each inline rule, which should be an optimised one.
  target_link_options(strew_tests PRIVATE
    LINKER:--whole-archive,$<TARGET_FILE:strew_kernels>,$<TARGET_FILE:strew_host>,--no-whole-archive)
endif()
add_subdirectory(fuzz)

add_test(NAME cpu COMMAND strew_tests --gtest_brief=1 --gtest_filter=-*/cuda)
add_test(NAME cuda COMMAND sh -c "exec $STREW_GPU_RUNNER \"$0\" --gtest_filter='*/cuda'" $<TARGET_FILE:strew_tests>)
set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION "STREW_GPU_RUNNER can name a simulator")

if(NOT STREW_PYTHON)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
add_test(NAME command_line COMMAND ${Python_EXECUTABLE} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(command_line PROPERTIES ENVIRONMENT STREW_BUILD=${PROJECT_BINARY_DIR} COST 300) # It starts first.

if(STREW_PYTHON)
  set(pytest ${Python_EXECUTABLE} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/python)
  add_test(NAME python COMMAND ${pytest} -m "not cuda")
  add_test(NAME python_cuda COMMAND sh -c "exec $STREW_GPU_RUNNER \"$@\"" sh ${pytest} -m cuda)
  set_tests_properties(python python_cuda PROPERTIES
    ENVIRONMENT "STREW_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
