// The plan of an object where its row puts it, as the placer saw it.

/** A row's asset, or under `rest: stable` the way in which that lies: the one that the row leaves most level. */
function prismOf(run, i) {
  const asset = run.assets[run.rows.asset[i] + 1];
  if (!asset.stances || !run.layers[run.rows.layer[i]].rests) return asset;
  const tilts = asset.stances.map((stance) => Math.hypot(...attitudeOf(run, i, stance).slice(0, 2)));
  return asset.stances[tilts.indexOf(Math.min(...tilts))];
}

/** A row's rotation without `rotate` and its way of lying, as x, y, z and w: a footprint is already turned by those. */
function attitudeOf(run, i, prism = prismOf(run, i)) {
  const { qx, qy, qz, qw } = run.rows;
  const [x, y, z, w] = prism.unrotate;
  return [
    qw[i] * x + qx[i] * w + qy[i] * z - qz[i] * y,
    qw[i] * y - qx[i] * z + qy[i] * w + qz[i] * x,
    qw[i] * z + qx[i] * y - qy[i] * x + qz[i] * w,
    qw[i] * w - qx[i] * x - qy[i] * y - qz[i] * z,
  ];
}

function yawOf(run, i) {
  const [, , z, w] = attitudeOf(run, i);
  return 2 * Math.atan2(z, w);
}

/** Andrew's monotone chain. */
function convexHull(points) {
  points.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const half = (sorted) => {
    const chain = [];
    for (const c of sorted) {
      while (chain.length > 1) {
        const [a, b] = chain.slice(-2);
        if ((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])) break;
        chain.pop();
      }
      chain.push(c);
    }
    return chain.slice(0, -1);
  };
  return [...half(points), ...half(points.reverse())];
}

function cornersOf(plan) {
  const sides = plan.half ? 24 : 48;
  plan.corners ??= Array.from({ length: sides + (plan.half ? 1 : 0) }, (_, i) =>
    [plan.radius * Math.cos((i * Math.PI) / 24), plan.radius * Math.sin((i * Math.PI) / 24)]);
  return plan.corners;
}

/** Starts a path of the outline of `plan`, which is the asset's or its table's. */
function traceFootprint(context, camera, run, i, plan) {
  const atX = camera.pixelX(run.rows.x[i]);
  const atY = camera.pixelY(run.rows.y[i]);
  const size = run.rows.scale[i] * camera.zoom;
  const [x, y, z, w] = attitudeOf(run, i);
  const tilted = Math.abs(x) + Math.abs(y) > 1e-6;
  context.beginPath();
  if (!tilted && plan.radius !== undefined) {
    const yaw = 2 * Math.atan2(z, w);
    // The screen's y runs down, so its angles run the other way.
    context.arc(atX, atY, plan.radius * size, -yaw - (plan.half ? 1 : 2) * Math.PI, -yaw);
  } else {
    const section = (height) => cornersOf(plan).map(([u, v]) => [
      atX + size * ((1 - 2 * (y * y + z * z)) * u + 2 * (x * y - z * w) * v + 2 * (x * z + y * w) * height),
      atY - size * (2 * (x * y + z * w) * u + (1 - 2 * (x * x + z * z)) * v + 2 * (y * z - x * w) * height),
    ]);
    const heights = prismOf(run, i).z;
    for (const corner of tilted ? convexHull(heights.flatMap(section)) : section(0)) context.lineTo(...corner);
  }
  context.closePath();
}

/** For each row, a distance from its pivot that its footprint stays within. */
function reachesOf(run) {
  const reaches = new Float32Array(run.shown);
  for (let i = 0; i < run.shown; i++) {
    const prism = prismOf(run, i);
    const [x, y] = attitudeOf(run, i, prism);
    const lean = Math.min(1, 2 * Math.sqrt(x * x + y * y)); // No less than the sine of the tilt.
    reaches[i] = run.rows.scale[i] * (prism.reach + lean * Math.max(-prism.z[0], prism.z[1]));
  }
  return reaches;
}

const PICK_SLACK = 6; // Pixels.

/** The row under a pixel, or -1: the smallest footprint that holds it, or else the nearest pivot close by. */
function pick(context, camera, run, look, pixelX, pixelY) {
  let best = -1;
  let bestRank = Infinity;
  const [x, y, slack] = [camera.sceneX(pixelX), camera.sceneY(pixelY), PICK_SLACK / camera.zoom];
  context.resetTransform();
  for (let i = look.first; i < look.end; i++) {
    const reach = run.reaches[i];
    if (Math.abs(run.rows.x[i] - x) > reach + slack || look.kinds[i] === HIDDEN) continue;
    const distance = Math.hypot(run.rows.x[i] - x, run.rows.y[i] - y);
    if (distance > reach + slack) continue;
    traceFootprint(context, camera, run, i, prismOf(run, i).plan);
    const inside = context.isPointInPath(pixelX, pixelY);
    if (!inside && distance > slack) continue;
    const rank = inside && reach > slack ? reach : distance;
    if (rank <= bestRank) [best, bestRank] = [i, rank];
  }
  return best;
}
