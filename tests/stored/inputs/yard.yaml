strew: 1
seed: 5
crs: EPSG:25832
level_gap: 1
surfaces:
  yard: {mesh: yard.obj, nogo: [pond]}
obstacles:
  wall: {polygon: [[0, 9], [8, 9], [8, 10], [0, 10]], z: [0, 2]}
assets:
  stone: {mesh: stone.obj, class: rock}
  post: {radius: 0.2, height: 1}
layers:
  - {name: posts, at: posts.csv, assets: post}
  - name: stones
    assets: stone
    density: 0.3
    mask: {file: lawn.r16, extent: [0, 0, 12, 12]}
    scale: [0.8, 1.2]
    align: 1
    keep_away: {posts: 1}
    context: {radius: 2}
