seed: 4
surfaces:
  bank: {plane: [[0, 0, 0], [12, 0, 1], [0, 12, 0.5]], zone: {rect: [0, 0, 12, 12]}}
obstacles:
  path: {arc: [0, 0, 7, 0, 90], width: 0.5}
zones:
  beds: {file: beds.csv, radius: {attribute: size}}
  plot: {polygon: [[8, 0.5], [11.5, 1], [11, 4], [8, 3.5]]}
fields:
  glades: {noise: 6, seed: 2, ramp: {0.1: 0, 0.4: 1}}
  verge: {distance: path, ramp: {0: 0.3, 2: 1}}
  lawn: {file: lawn.r16, smooth: true, range: [0, 65535]}
  soil: {attribute: soil, of: beds, values: {loam: 2}, default: 1}
  rim: {min: [{edge: beds, ramp: {0: 0, 3: 3}}, {terrain: altitude}]}
assets:
  post: {radius: 0.1, height: 0.5}
  bench: {size: [0.3, 0.6], height: 0.4}
  oak: {radius: 0.25, height: 0.6}
  ash: {radius: 0.15, height: 0.5}
layers:
  - {name: relics, assets: bench, at: [[5, 5], [1, 2]], pinned: true, face: path}
  - {name: posts, assets: post, along: {of: path, every: 2, offset: 0.2, turn: toward}}
  - {name: nursery, zone: plot, assets: ash, grid: {step: [1, 1.5], rotation: longest_edge}}
  - {name: seats, assets: bench, count: {attribute: seats, of: beds}, yaw: {step: 90}}
  - name: trees
    assets:
      oak: {weight: soil, spacing: 1.2, within: {posts: 4}}
      ash: {mask: verge, sink: [0, 0.05]}
    density: [0.3, soil]
    mask: glades
    spacing: {distance: {field: verge, times: 0.8}}
    scale: {range: [0.8, 1.2], by: verge}
    lean: [0, 4]
    attributes: {tint: [0, 1], green: lawn, rim: rim}
