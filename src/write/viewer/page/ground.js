// Draws what lies under the objects: zones, relief, walls and obstacles.

/** A shape is polygons' `rings`, or a `line` with a `radius`; both are flat lists of x and y, from the origin. */
function traceShape(context, camera, origin, shape) {
  context.beginPath();
  for (const points of shape.rings ?? [shape.line]) {
    for (let i = 0; i < points.length; i += 2) {
      context[i === 0 ? "moveTo" : "lineTo"](camera.pixelX(origin[0] + points[i]), camera.pixelY(origin[1] + points[i + 1]));
    }
    if (shape.rings) context.closePath();
  }
}

function boundsOfShape(origin, shape) {
  const points = shape.rings?.[0] ?? shape.line;
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i++) {
    const axis = i % 2;
    bounds[axis] = Math.min(bounds[axis], origin[axis] + points[i] - (shape.radius ?? 0));
    bounds[axis + 2] = Math.max(bounds[axis + 2], origin[axis] + points[i] + (shape.radius ?? 0));
  }
  return bounds;
}

function* drawShapes(context, camera, origin, { shapes, fill, edge }) {
  context.fillStyle = fill;
  let drawn = 0;
  for (const shape of shapes) {
    shape.bounds ??= boundsOfShape(origin, shape);
    if (!camera.sees(shape.bounds)) continue;
    traceShape(context, camera, origin, shape);
    const [x, y, toX, toY] = shape.line ?? [];
    if (shape.line && x === toX && y === toY) {
      const radius = Math.max(shape.radius * camera.zoom, 1.5);
      context.arc(camera.pixelX(origin[0] + x), camera.pixelY(origin[1] + y), radius, 0, 2 * Math.PI);
      context.fill();
    } else {
      if (shape.rings) context.fill("evenodd");
      context.strokeStyle = edge ?? fill;
      context.lineWidth = Math.max(2 * (shape.radius ?? 0) * camera.zoom, 1);
      if (edge || shape.line) context.stroke();
    }
    if (++drawn % 200 === 0) yield;
  }
}

/** Yields often, so that the page stays alive. */
function* drawGround(context, camera, run, panelIndex) {
  const panel = run.panels[panelIndex];
  context.fillStyle = run.background;
  context.fillRect(0, 0, camera.width, camera.height);
  context.lineCap = context.lineJoin = "round";
  for (const region of run.zones) yield* drawShapes(context, camera, run.origin, region);
  if (panel.image) {
    const [left, bottom, right, top] = panel.bounds;
    context.globalCompositeOperation = "multiply";
    context.drawImage(panel.image, camera.pixelX(left), camera.pixelY(top), (right - left) * camera.zoom, (top - bottom) * camera.zoom);
    context.globalCompositeOperation = "source-over";
    yield;
  }
  yield* drawShapes(context, camera, run.origin, panel.walls);
  for (const obstacle of run.obstacles) {
    if (obstacle.panels.includes(panelIndex)) yield* drawShapes(context, camera, run.origin, obstacle);
  }
}
