# A wood beside a lake: boulders first, then mixed trees, alders on the banks, and shrubs in the gaps.
strew: 1
seed: 12
obstacles:
  lake:
    tags: [water]
    shapes:
      - {circle: [395, 150, 52]}
      - {circle: [440, 185, 38]}
      - {line: [[440, 185], [480, 260], [470, 330], [520, 430]], width: 7}
  road:
    line: [[-20, 120], [110, 150], [230, 230], [330, 262], [450, 280], [620, 250]]
    width: 6
  lodge: {rect: [196, 262, 218, 276], pad: 6}
zones:
  wood:
    polygon: [[20, 40], [150, 0], [330, 25], [520, 10], [600, 110], [570, 300], [590, 390], [400, 410], [210, 380],
              [60, 400], [0, 260]]
  glade: {circle: [195, 285, 42]}
assets:
  boulder: {polygon: [[-2.4, -1], [0.4, -1.9], [2.5, -0.3], [1.2, 1.7], [-1.5, 1.4]], z: [-0.6, 1.6]}
  spruce: {radius: 1.6, height: 28}
  beech: {radius: 2.6, height: 32}
  alder: {radius: 1.3, height: 12}
  shrub: {radius: 0.6, height: 1.5}
layers:
  - {name: rocks, zone: wood, assets: boulder, count: 150, scale: [0.6, 1.8], spacing: 12}
  - name: trees
    zone: wood
    exclude: glade
    assets: {spruce: 7, beech: 3}
    count: 2900
    scale: [0.8, 1.2]
    spacing: 4
    keep_away: {road: 5, lake: 14}
  - {name: banks, zone: wood, assets: alder, fill: true, spacing: 3.4, within: {lake: 11}}
  - {name: undergrowth, zone: wood, assets: shrub, density: 0.05, scale: [0.7, 1.3], within: {trees: 4}, attempts: 200}
