find_package(CLI11 2 CONFIG REQUIRED)
find_package(GEOS 3.10 CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_path(STB_INCLUDE_DIR NAMES imstb_truetype.h stb/stb_truetype.h REQUIRED) # conda-forge has only Dear ImGui's copy.
find_path(UTFCPP_INCLUDE_DIR utf8/checked.h PATH_SUFFIXES utf8cpp REQUIRED)
find_file(STREW_FONT DejaVuSans.ttf PATHS ENV CMAKE_PREFIX_PATH /usr/share/fonts
  PATH_SUFFIXES fonts truetype/dejavu dejavu-sans-fonts TTF DOC "The preview's font, which is built in" REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # Its name before 0.8.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

add_compile_options(${cold_options})

add_library(strew_api OBJECT)
strew_folders(strew_api api)
add_library(strew_parts STATIC)
strew_folders(strew_parts document files geometry keys read stored write/crowd write/export write/folder write/menge
  write/preview write/viewer)
strew_unity_group(write_folder write/export/tile_folder.cpp) # The installed command needs it, and not the other exports.
# The files that include the kernels' headers are kept apart, so that an edit to a rule rebuilds less, and the installed
# command links no second engine.
strew_unity_group(on_rules write/folder/growing_files.cpp write/folder/run_writer.cpp write/viewer/row_blocks.cpp
  write/export/svg_shapes.cpp read/scene/guest_list.cpp
  geometry/chords.cpp geometry/mesh_edges.cpp geometry/mesh_solids.cpp geometry/resting_poses.cpp read/rasters/pixel_maps.cpp
  read/scene/ground_reader.cpp read/scene/request_reader.cpp read/scene/surface_reader.cpp)
strew_file_property(SKIP_UNITY_BUILD_INCLUSION ON stored/scene_json.cpp) # Its Json is another type than its neighbours'.
strew_file_property(COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;${cold_options}" stored/scene_json.cpp)
include(write/viewer/page.cmake)
target_compile_definitions(strew_parts PRIVATE STREW_FONT="${STREW_FONT}")
target_include_directories(strew_parts SYSTEM PRIVATE ${ISAL_INCLUDE_DIR} ${STB_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
target_link_libraries(strew_parts PUBLIC strew_host PRIVATE GEOS::geos_c Iconv::Iconv ${ISAL_LIBRARY} yaml-cpp::yaml-cpp
  ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_link_libraries(strew_api PUBLIC strew_parts)

add_library(strew_cli OBJECT)
strew_folders(strew_cli cli)
target_compile_options(strew_cli PRIVATE $<$<CONFIG:Release>:-O1>) # It does no heavy work, and CLI11 is slow to compile.
target_link_libraries(strew_cli PUBLIC strew_parts PRIVATE CLI11::CLI11)

# In the build folder: the command, on the shared CUDA runtime.
add_executable(strew_command)
target_link_libraries(strew_command PRIVATE strew_cli strew_api strew_shared_runtime)
set_target_properties(strew_command PROPERTIES OUTPUT_NAME strew)

# Installed: the library, on the static runtime, and the command over it.
add_library(strew SHARED)
add_library(strew::strew ALIAS strew)
target_link_libraries(strew PRIVATE strew_api strew_static_runtime)
target_link_options(strew PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
target_compile_features(strew INTERFACE cxx_std_20)
set_target_properties(strew PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(strew_installed_command)
target_link_libraries(strew_installed_command PRIVATE strew strew_cli)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(strew_installed_command PROPERTIES
  OUTPUT_NAME strew RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

function(add_reader_module name library)
  add_library(strew_${name} MODULE ${ARGN})
  strew_folders(strew_${name} modules/${name})
  target_link_libraries(strew_${name} PRIVATE ${library} strew_platform)
  add_dependencies(strew_command strew_${name})
  install(TARGETS strew_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

if(STREW_GDAL)
  find_package(GDAL 3.4 REQUIRED)
  add_reader_module(gdal "${CMAKE_DL_LIBS}") # It loads GDAL itself: see modules/gdal/library.hpp.
  target_include_directories(strew_gdal SYSTEM PRIVATE $<TARGET_PROPERTY:GDAL::GDAL,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(strew_gdal PRIVATE LINKER:--no-undefined)
  if(NOT STREW_PORTABLE)
    strew_file_property(COMPILE_DEFINITIONS STREW_SYSTEM_GDAL="$<TARGET_FILE_DIR:GDAL::GDAL>" modules/gdal/library.cpp)
  endif()
  strew_file_property(SKIP_UNITY_BUILD_INCLUSION ON modules/gdal/library.cpp)
endif()
if(STREW_ASSIMP)
  find_package(assimp CONFIG REQUIRED) # Asking for 5.2 here would refuse 6.
  if(assimp_VERSION VERSION_LESS 5.2)
    message(FATAL_ERROR "strew needs Assimp 5.2 or later, or -DSTREW_ASSIMP=OFF; found ${assimp_VERSION}")
  endif()
  find_package(draco CONFIG REQUIRED)
  find_package(fmt CONFIG REQUIRED)
  find_package(JPEG REQUIRED)
  find_package(PNG 1.6 REQUIRED)
  find_package(meshoptimizer CONFIG REQUIRED)
  find_path(TINYOBJLOADER_INCLUDE_DIR tiny_obj_loader.h REQUIRED)
  add_reader_module(assimp assimp::assimp files/nesting.cpp files/words.cpp geometry/triangulate.cpp)
  target_link_libraries(strew_assimp PRIVATE draco::draco fmt::fmt JPEG::JPEG meshoptimizer::meshoptimizer PNG::PNG
    yaml-cpp::yaml-cpp)
  target_include_directories(strew_assimp SYSTEM PRIVATE ${TINYOBJLOADER_INCLUDE_DIR})
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/strew)
write_basic_package_version_file(strewConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS strew_installed_command)
install(TARGETS strew EXPORT strew INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT strew NAMESPACE strew:: FILE strewConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/strewConfigVersion.cmake DESTINATION ${package_dir})
install(DIRECTORY include/strew DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../host/error.hpp ../host/results.hpp ../host/samples.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/strew/host)
