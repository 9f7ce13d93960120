# So many circles that resolved.bin holds them.
obstacles:
  stakes: {file: stakes.csv, radius: 0.4}
assets:
  pot: {radius: 0.5, height: 0.4}
layers:
  - {name: pots, zone: {rect: [0, 0, 12, 12]}, assets: pot, count: 12}
