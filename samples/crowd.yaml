# An open-air concert: stalls round the edge, tables by the bar, stewards, and a crowd that is densest at the stage.
strew: 1
seed: 5
obstacles:
  stage: {rect: [42, 70, 78, 82], pad: 2}
  mixing_desk: {rect: [56, 34, 64, 39], pad: 1}
  bar: {line: [[6, 14], [6, 38]], width: 4, pad: 0.5}
  lamps: {points: [[30, 20], [90, 20], [30, 50], [90, 50]], radius: 0.4, pad: 0.3}
zones:
  square: {polygon: [[0, 0], [120, 0], [120, 60], [98, 82], [22, 82], [0, 60]]}
  pit: {circle: [60, 72, 27]}
  fire_lane: {line: [[60, -2], [60, 16], [112, 64]], width: 4}
  east_side: {rect: [98, 2, 119, 44]}
assets:
  stall: {size: [4, 2.5], height: 2.6}
  table: {semicircle: 1.2, height: 0.75}
  steward: {radius: 0.35, height: 1.8}
  fan: {radius: 0.22, height: 1.75}
  visitor: {radius: 0.22, height: 1.75}
layers:
  - name: stalls
    zone: east_side
    exclude: fire_lane
    assets: stall
    count: 14
    yaw: [80, 100]
    spacing: {distance: 2.5, mode: footprint}
    required: true
  - name: tables
    zone: square
    margin: 1
    assets: table
    count: 24
    spacing: {distance: 1.2, mode: footprint}
    within: {bar: 14}
    keep_away: {bar: 3}
  - {name: stewards, zone: square, assets: steward, count: 30, spacing: 12}
  - {name: front, zone: square, assets: fan, fill: true, spacing: 0.55, within: {pit: 0}, keep_away: {stewards: 1.2}}
  - name: crowd
    zone: square
    exclude: [pit, fire_lane]
    assets: visitor
    count: 5200
    spacing: 0.85
    keep_away: {stewards: 1.2}
    attempts: 100
    relax: 0.3
