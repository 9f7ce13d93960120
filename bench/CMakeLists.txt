find_package(benchmark CONFIG REQUIRED)

add_executable(strew_bench)
strew_folders(strew_bench .)
target_link_libraries(strew_bench PRIVATE strew_api strew_shared_runtime benchmark::benchmark)
