find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

nanobind_add_module(strew_python NB_SUPPRESS_WARNINGS NB_DOMAIN strew)
strew_folders(strew_python .)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(strew_python PRIVATE strew_api TBB::tbb)
target_link_options(strew_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(strew_python PROPERTIES OUTPUT_NAME _native)

set(readers strew_gdal strew_assimp)
foreach(reader IN LISTS readers)
  if(TARGET ${reader})
    add_dependencies(strew_python ${reader})
  else()
    list(REMOVE_ITEM readers ${reader})
  endif()
endforeach()

# In the build folder: python/strew, of links, on the shared CUDA runtime. Reader modules are found beside the file that
# a link leads to.
if(NOT SKBUILD)
  target_link_libraries(strew_python PRIVATE strew_shared_runtime)
  add_dependencies(strew_python strew_command)
  file(GLOB package CONFIGURE_DEPENDS strew/*.py)
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/python)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/strew)
  foreach(file IN LISTS package ITEMS ${PROJECT_BINARY_DIR}/_native${NB_SUFFIX} ${PROJECT_BINARY_DIR}/strew)
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/python/strew/${name} SYMBOLIC)
  endforeach()
  return()
endif()

# In a wheel: the module and the command, both on the static runtime.
add_executable(strew_wheel_command)
target_link_libraries(strew_wheel_command PRIVATE strew_cli strew_api strew_static_runtime)
set_target_properties(strew_wheel_command PROPERTIES
  OUTPUT_NAME strew RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/command)
target_link_libraries(strew_python PRIVATE strew_static_runtime)
add_dependencies(strew_python strew_wheel_command)
install(TARGETS strew_python strew_wheel_command ${readers} DESTINATION strew COMPONENT python)
install(PROGRAMS strew/__main__.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME strew COMPONENT python)
