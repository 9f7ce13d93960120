# A training set of meshes: a table, stools and a shelf, laid anew for each seed with things as they would come to rest.
#
#   strew batch samples/kitchen.yaml --seeds 0:100000 -o out/kitchen
#   strew run samples/kitchen.yaml --seed 7 -o out/kitchen7 --format mjcf
strew: 1
retries: 10
gap: 0.005
assets:
  table: {mesh: data/kitchen/table.obj}
  stool: {mesh: data/kitchen/stool.obj}
  shelf: {mesh: data/kitchen/shelf.obj}
  crate: {mesh: data/kitchen/crate.obj}
  bowl: {mesh: data/kitchen/bowl.obj}
  props: {mesh: data/kitchen/props/*/*.obj, class: folder, pivot: base}
layers:
  - {name: table, at: [[0, 0]], assets: table, yaw: 0}
  - {name: shelf, at: [[-1.3, 0.9]], assets: shelf, yaw: -60}
  - {name: stools, around: {layer: table, radius: [0.4, 0.6], angle: [215, 325]}, assets: stool, count: 2, collision: mesh}
  - {name: crate, on_top_of: table, assets: crate, count: 1, margin: 0.02, required: true}
  - {name: bowl, on_top_of: table, assets: bowl, count: 1, margin: 0.02, required: true}
  - {name: packed, on_top_of: crate, assets: [props/soup, props/tuna, props/sauce], count: 3, rest: stable, hints: {level: lowest}}
  - {name: fruit, on_top_of: bowl, assets: [props/apple, props/lemon], count: 1, rest: stable, hints: {level: lowest}}
  - name: clutter
    on_top_of: table
    assets: props
    count: [4, 7]
    balance: class
    unique: true
    rest: stable
    attributes: {mass: [0.1, 0.5]}
  - name: stores
    on_top_of: shelf
    assets: [props/oil, props/sauce, props/cereal, props/tea, props/soup]
    count: [8, 12]
    hints: {level: all}
