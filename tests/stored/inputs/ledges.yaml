# Under layout 2, some boxes cut the bank, are sunk through the step's wall, or stand inside the inside-out slab.
seed: 3
surfaces:
  yard: {mesh: ledges.obj}
assets:
  box: {size: [0.8, 0.5], height: 0.2}
layers:
  - {name: boxes, assets: box, count: 60, embed: true, hints: {level: all}}
