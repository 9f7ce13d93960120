origin: [6, 6, 1.5]
assets:
  cairn: {radius: 0.4, height: 1}
layers:
  - {name: cairns, zone: {rect: [0, 0, 12, 12]}, assets: cairn, count: 8}
