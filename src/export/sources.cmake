set(STREW_EXPORT_SOURCES csv.cpp extra_columns.cpp finished_run.cpp formats.cpp glb.cpp godot.cpp jsonl.cpp
  maps.cpp menge.cpp models.cpp parts.cpp ply.cpp quoting.cpp records.cpp svg.cpp svg_shapes.cpp text_file.cpp
  unreal.cpp usda.cpp)
list(TRANSFORM STREW_EXPORT_SOURCES PREPEND export/)
