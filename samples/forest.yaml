# A wooded valley that looks grown: stands of beech and spruce, alders by the lake, clearings, soft verges, and a tree
# line where the trees thin out and shrink.
strew: 1
seed: 12
surfaces:
  ground: {heightmap: data/valley.png, extent: [0, 0, 600, 420], z: [0, 100]}
obstacles:
  lake: {file: data/lake.wkt, tags: [water]}
  roads: {file: data/roads.wkt, width: 6}
  lodge: {rect: [268, 186, 290, 200], pad: 6, tags: [building]}
fields:
  tree_line: {terrain: altitude, ramp: {38: 1, 62: 0}}
  clearings: {noise: 90, ramp: {0.1: 0, 0.2: 1}}
  verges: [{distance: roads, ramp: {2: 0, 14: 1}}, {distance: lodge, ramp: {12: 0, 36: 1}}]
  stands: {noise: 120, seed: 1}
assets:    # The meshes are for the exports. Crowns may overlap, so each asset states a smaller footprint.
  boulder:
    mesh: data/forest/boulder.obj
    polygon: [[-2.4, -1], [0.4, -1.9], [2.5, -0.3], [1.2, 1.7], [-1.5, 1.4]]
    z: [-0.6, 1.6]
  spruce: {mesh: data/forest/spruce.obj, radius: 1.5, z: [0, 24]}
  beech: {mesh: data/forest/beech.obj, radius: 1.9, z: [0, 22]}
  alder: {mesh: data/forest/alder.obj, radius: 1.3, z: [0, 12]}
  shrub: {mesh: data/forest/shrub.obj, radius: 0.6, z: [0, 1.5]}
layers:
  - {name: rocks, assets: boulder, count: 120, scale: [0.6, 1.6], spacing: 8, slope: [19, 60], align: 1, sink: [0, 0.4]}
  - name: trees
    assets:
      spruce: {weight: {sum: [{field: stands, ramp: {0.5: 0.02, 0.6: 1}}, {terrain: altitude, ramp: {32: 0, 45: 2}}]}}
      beech: {weight: {field: stands, ramp: {0.5: 1, 0.6: 0.02}}, altitude: [0, 45]}
      alder: {weight: {distance: lake, ramp: {6: 20, 22: 0}}}
    density: 300/ha
    mask: [tree_line, clearings, verges]
    spacing: 3
    scale: {range: [0.8, 1.2], by: {field: tree_line, ramp: {0: 0.35, 1: 1}}}
    slope: [0, 38]
    lean: [0, 2]
    embed: true
    attributes: {tint: [0, 1]}
    attempts: 300
  - name: undergrowth
    assets: shrub
    density: {field: clearings, ramp: {0: 0.004, 0.3: 0.08, 1: 0.004}}    # Thickest at the edges of clearings.
    mask: data/lowland.png
    scale: [0.7, 1.3]
    context: {radius: 2, avoid: [near_road]}
    attempts: 200
