# It stores a `max_sink`, and the cap that closes the post.
seed: 5
surfaces:
  yard: {mesh: post.obj}
assets:
  box: {size: [0.8, 0.3], height: 0.2}
layers:
  - {name: boxes, assets: box, count: 40, embed: true, max_sink: 0.05, hints: {level: all}}
