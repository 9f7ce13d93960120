target_sources(strew_kernels PRIVATE
  cuda/bucket_rounds.cu cuda/cell_rounds.cpp cuda/contest.cu cuda/cuda_engine.cpp cuda/device.cpp cuda/device_layer.cpp
  cuda/device_memory.cpp cuda/entries.cu cuda/few.cu cuda/first_round.cu cuda/kernels.cu cuda/later_rounds.cu
  cuda/lent_memory.cpp cuda/primitives.cu cuda/probe.cpp)
target_include_directories(strew_kernels SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(strew_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo;-Xfatbin=-compress-all;-Xcompiler=-ffp-contract=off,-fvisibility=hidden>")
target_link_libraries(strew_shared_runtime INTERFACE CUDA::cudart)
target_link_libraries(strew_static_runtime INTERFACE CUDA::cudart_static)
