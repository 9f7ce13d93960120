# Every call that only Linux or glibc has. `kernels` and `host` declare what they need of it in their own headers.
find_package(Threads REQUIRED) # A library of its own before glibc 2.34.
add_library(strew_platform STATIC)
strew_folders(strew_platform .)
target_link_libraries(strew_platform PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
