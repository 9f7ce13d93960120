# A million points on the floors, walls and ceilings of the sample's car park, which keep their spacing in space.
surfaces:
  building: {mesh: ../../samples/data/carpark.obj}
layers:
  - {name: points, on_faces: building, count: 1000000, spacing: 0.08}
