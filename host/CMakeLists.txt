find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(strew_host STATIC
  advice.cpp batch.cpp digest.cpp extents.cpp job.cpp manifest.cpp memory.cpp placer.cpp probe.cpp raster.cpp
  reference.cpp resolver.cpp rows.cpp scene_checks.cpp scene_json.cpp stored_rasters.cpp tags.cpp
  compile/children.cpp compile/earlier_layers.cpp compile/entrances.cpp compile/footing.cpp compile/footprints.cpp
  compile/ground.cpp compile/hints.cpp compile/in_the_way.cpp compile/landmarks.cpp compile/lattices.cpp
  compile/layer_plan.cpp compile/locality.cpp compile/mix.cpp compile/packing.cpp compile/proximities.cpp
  compile/rasters.cpp compile/regions.cpp compile/scene_plan.cpp compile/seats.cpp compile/sizing.cpp compile/slots.cpp
  compile/survey.cpp compile/trapezoids.cpp compile/trees.cpp
  seating/affinity.cpp seating/assign.cpp seating/greedy.cpp seating/guests.cpp seating/hall.cpp seating/line_up.cpp
  seating/mover.cpp seating/parties.cpp seating/plan.cpp seating/score.cpp seating/search.cpp
  verify/accounts.cpp verify/arrangement.cpp verify/bounds_index.cpp verify/checker.cpp verify/distances.cpp
  verify/families.cpp verify/findings.cpp verify/floors.cpp verify/gaze.cpp verify/margins.cpp verify/patches.cpp
  verify/pixels.cpp verify/placements.cpp verify/regions.cpp verify/room.cpp verify/seats.cpp verify/shapes.cpp
  verify/standing.cpp verify/stored_rows.cpp verify/surroundings.cpp verify/survey.cpp verify/terrain.cpp
  verify/world.cpp
  world/budget.cpp world/costs.cpp world/halo_proof.cpp world/outlook.cpp world/part.cpp world/solver.cpp
  world/tiles.cpp)
target_compile_definitions(strew_host PUBLIC STREW_VERSION="${PROJECT_VERSION}")
target_include_directories(strew_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(strew_host PUBLIC strew_kernels fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(strew_host PRIVATE ${rule_options})
