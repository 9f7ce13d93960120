# Floors that meet, `reach`, a packed crowd under a mask, parties in sight, and an asset's settings.
seed: 6
surfaces:
  hall: {plane: 0, zone: {rect: [0, 0, 6, 5]}}
  porch: {plane: 0.005, zone: {rect: [6.004, 0, 12, 5]}}
obstacles:
  store: {line: [[10, 0], [10, 2], [12, 2]], width: 0.1}
assets:
  person: {radius: 0.2, height: 1.8, settings: {speed: 1.2}}
layers:
  - {name: exits, at: [[11.5, 4]], collision: disabled}
  - {name: hosts, surface: porch, assets: person, count: 4, spacing: 1.5, reach: {to: exits, step: 0}}
  - {name: friends, around: {layer: hosts, radius: 0.9, in_sight: true}, assets: person, count: [1, 3], total: 9}
  - name: queue
    assets: person
    scale: [0.9, 1.25]
    count: 20
    arrange: packed
    mask: {distance: store, ramp: {0: 1, 10: 0.3}}
    reach: {to: {rect: [0, 0, 1, 1]}}
