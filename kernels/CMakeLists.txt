find_package(TBB CONFIG REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)

add_library(strew_kernels STATIC)
strew_folders(strew_kernels backend core cpu geometry rules)
strew_unity_group(backend geometry/raster_bounds.cpp)
strew_unity_group(rules geometry/pairs_in_space.cpp)
# Highway has each of these files include itself once for each instruction set.
strew_file_property(SKIP_UNITY_BUILD_INCLUSION ON
  cpu/buckets/broad_phase.cpp cpu/buckets/quantized_batch.cpp cpu/common/random_batch.cpp cpu/common/vector_rules.cpp
  cpu/discs/disc_rounds.cpp)
strew_file_property(COMPILE_OPTIONS -fno-trapping-math # Else no clamp is vectorised.
  cpu/buckets/quantized_batch.cpp cpu/common/vector_rules.cpp)
target_compile_options(strew_kernels PRIVATE ${rule_options})
# Hardly a processor stops at SSSE3. The bits below HWY_AVX3 are AVX-512's extensions, each one more copy to compile.
set(disabled_targets "HWY_SSSE3|(HWY_AVX3-1)")
if(STREW_SANITIZE) # Each copy is slow to compile under a sanitizer, so only AVX2 and the portable code stay.
  set(disabled_targets "HWY_SSSE3|HWY_SSE4|(HWY_AVX2-1)")
endif()
target_compile_definitions(strew_kernels PUBLIC "HWY_DISABLED_TARGETS=(${disabled_targets})")
# `./dev check` optimises nothing else, and compiles for one instruction set.
target_compile_options(strew_kernels PRIVATE $<$<CONFIG:Check>:-O1> PUBLIC $<$<CONFIG:Check>:-DHWY_COMPILE_ONLY_STATIC>)
if(STREW_SANITIZE STREQUAL thread)
  strew_file_property(COMPILE_OPTIONS "-fno-sanitize=thread;-DSTREW_TELLS_TSAN" core/parallel.cpp)
endif()
target_link_libraries(strew_kernels PUBLIC hwy::hwy strew_platform PRIVATE TBB::tbb)

# Whatever is linked from these libraries adds one of the two runtimes. A simulator can stand in for the shared one.
add_library(strew_shared_runtime INTERFACE)
add_library(strew_static_runtime INTERFACE)

if(NOT with_cuda)
  message(STATUS "strew: building without the CUDA back end")
  target_sources(strew_kernels PRIVATE cuda/absent.cpp)
  return()
endif()

file(GLOB_RECURSE host_files CONFIGURE_DEPENDS cuda/*.cpp)
file(GLOB_RECURSE device_files CONFIGURE_DEPENDS cuda/*.cu)
list(FILTER host_files EXCLUDE REGEX absent)
add_library(strew_cuda OBJECT ${host_files} ${device_files})
set_target_properties(strew_cuda PROPERTIES UNITY_BUILD ${STREW_UNITY} UNITY_BUILD_MODE GROUP)
strew_unity_group(cuda ${host_files})
target_include_directories(strew_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
if(STREW_LINE_INFO)
  set(size_option -lineinfo)
elseif(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13) # Drivers for CUDA 12 may not unpack this.
  set(size_option --compress-mode=size)
endif()
set(cuda_options --fmad=false ${size_option} -Xfatbin=-compress-all -Xcompiler=-ffp-contract=off,-fvisibility=hidden)
# Else ptxas gives each kernel its own copy of every rule that it calls, and takes over seven times as long.
list(APPEND cuda_options -Xptxas=--cloning=no)
target_compile_options(strew_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
# The runtime compares a card with this list. CMake has a variable for each of `native`, `all` and `all-major`.
string(MAKE_C_IDENTIFIER "${CMAKE_CUDA_ARCHITECTURES}" keyword)
string(TOUPPER "${keyword}" keyword)
string(REPLACE ";" "," built_for "${CMAKE_CUDA_ARCHITECTURES};${CMAKE_CUDA_ARCHITECTURES_${keyword}}")
target_compile_definitions(strew_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:STREW_ARCHITECTURES=\"${built_for}\">")
target_sources(strew_kernels PRIVATE $<TARGET_OBJECTS:strew_cuda>)
target_link_libraries(strew_shared_runtime INTERFACE CUDA::cudart)
target_link_libraries(strew_static_runtime INTERFACE CUDA::cudart_static)
