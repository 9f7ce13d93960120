# A simulator's environment: 20 objects on a table, 1 cm apart, clear of a robot's base.
strew: 1
surfaces:
  table: {plane: 0.75, zone: {rect: [-0.6, -0.4, 0.6, 0.4]}}
obstacles:
  robot: {circle: [0, -0.4, 0.15]}
assets:
  plate: {radius: 0.11, height: 0.02}
  mug: {radius: 0.045, z: [-0.05, 0.05]}
  carton: {size: [0.16, 0.06], height: 0.2}
  wedge: {polygon: [[-0.04, -0.03], [0.08, 0], [-0.04, 0.03]], height: 0.03}
layers:
  - {name: plates, assets: plate, count: 2, spacing: &apart {distance: 0.01, mode: footprint}}
  - {name: clutter, assets: [mug, carton, wedge], count: 18, scale: [0.9, 1.1], spacing: *apart, keep_away: {plates: 0.01}}
