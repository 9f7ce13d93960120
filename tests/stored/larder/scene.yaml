seed: 4
gap: 0.01
retries: 2
surfaces:
  floor: {plane: 0}
  post: {mesh: post.obj, yaw: 20, offset: [9, 9, 0]}
assets:
  stones: {mesh: ston*.obj, class: rock, fit: 0.4, pivot: base, front: y}
  chest: {size: [1.2, 0.8], height: 0.5, class: wood}
  pin: {radius: 0.02, height: 0.1}
layers:
  - {name: chests, zone: {rect: [1, 1, 7, 7]}, assets: chest, count: 3, rest: stable, required: true}
  - {name: stones, on_top_of: chests, assets: stones, count: 1, rest: stable, collision: mesh}
  - {name: pins, on_faces: post, assets: pin, count: 5}
  - {name: flying, around: {layer: chests, radius: [1, 2], angle: [0, 90]}, assets: [stones, chest], total: 2, unique: true,
     balance: class, lift: [1, 2], tumble: true}
