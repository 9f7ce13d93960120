// Draws the objects: footprints where they are large enough to see, and else dots or density.

// In pixels, from a pivot to the furthest part of its footprint.
const SMALLEST_FOOTPRINT = 2;
const SMALLEST_OUTLINED = 4;
const SMALLEST_DETAILED = 12;

const DOT = 2; // Its radius.
const CELL = 2; // The side of a square of density shading.
const MOST_DOTS = 8000;
const MOST_FOOTPRINTS = 120000;
const ROWS_PER_STEP = 1 << 16;

/** Sums of weight, red, green and blue for each square. */
class Density {
  constructor(camera) {
    this.columns = Math.ceil(camera.width / CELL);
    this.lines = Math.ceil(camera.height / CELL);
    this.sums = new Float32Array(4 * this.columns * this.lines);
  }

  add(x, y, rgb, weight) {
    if (x < 0 || y < 0 || x >= this.columns * CELL || y >= this.lines * CELL) return;
    const at = 4 * (Math.floor(y / CELL) * this.columns + Math.floor(x / CELL));
    this.sums[at] += weight * (rgb >> 16);
    this.sums[at + 1] += weight * ((rgb >> 8) & 255);
    this.sums[at + 2] += weight * (rgb & 255);
    this.sums[at + 3] += weight;
  }

  /** Two deviations above the mean, so that one dense spot does not wash out the rest. */
  fullWeight() {
    let [count, sum, squares] = [0, 0, 0];
    for (let at = 3; at < this.sums.length; at += 4) {
      if (this.sums[at] === 0) continue;
      count++;
      sum += this.sums[at];
      squares += this.sums[at] ** 2;
    }
    return sum / count + 2 * Math.sqrt(Math.max(squares / count - (sum / count) ** 2, 0));
  }

  draw(context) {
    const { sums } = this;
    const image = new ImageData(this.columns, this.lines);
    const full = this.fullWeight();
    for (let at = 0; at < sums.length; at += 4) {
      const weight = sums[at + 3];
      if (weight === 0) continue;
      for (let part = at; part < at + 3; part++) image.data[part] = sums[part] / weight;
      image.data[at + 3] = 70 + (185 * weight) / full;
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: this.columns, height: this.lines });
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(canvas, 0, 0, this.columns * CELL, this.lines * CELL);
  }
}

/** Sorts the rows in view into `large` and `small`. Going through them all takes a few milliseconds a million. */
function sift(camera, run, look, first, end, found) {
  const { x, y, layer } = run.rows;
  for (let i = first; i < end; i++) {
    const reach = run.reaches[i] * camera.zoom;
    const pixelX = camera.pixelX(x[i]);
    const pixelY = camera.pixelY(y[i]);
    if (pixelX < -reach || pixelX > camera.width + reach || pixelY < -reach || pixelY > camera.height + reach) continue;
    if (look.kinds[i] === HIDDEN) continue;
    if (reach >= found.smallest) {
      if (found.largeCount++ <= MOST_FOOTPRINTS) found.large.push(i);
    } else {
      if (found.smallCount++ < MOST_DOTS) found.small.push(i);
      found.density.add(pixelX, pixelY, look.legend[look.kinds[i]].rgb, run.layers[layer[i]].weight);
    }
  }
}

function* findInView(camera, run, look) {
  // Where footprints overlap there may be more than can be drawn, and then only the larger ones are.
  for (let smallest = SMALLEST_FOOTPRINT; ; smallest *= 4) {
    const found = { smallest, large: [], small: [], largeCount: 0, smallCount: 0, density: new Density(camera) };
    for (let first = look.first; first < look.end; first += ROWS_PER_STEP) {
      sift(camera, run, look, first, Math.min(first + ROWS_PER_STEP, look.end), found);
      yield;
    }
    if (found.largeCount <= MOST_FOOTPRINTS) return found;
  }
}

function drawFootprint(context, camera, run, i, { fill, edge }) {
  const prism = prismOf(run, i);
  const reach = run.reaches[i] * camera.zoom;
  context.fillStyle = fill;
  if (prism.table) { // The room for its chairs is paler.
    traceFootprint(context, camera, run, i, prism.plan);
    context.globalAlpha = 0.2;
    context.fill();
    context.globalAlpha = 1;
  }
  traceFootprint(context, camera, run, i, prism.table ?? prism.plan);
  context.fill();
  if (reach < SMALLEST_OUTLINED) return;
  if (reach >= SMALLEST_DETAILED) { // A line from the pivot shows its front.
    const [x, y, yaw] = [camera.pixelX(run.rows.x[i]), camera.pixelY(run.rows.y[i]), yawOf(run, i)];
    const length = 0.5 * prism.reach * run.rows.scale[i] * camera.zoom;
    context.moveTo(x, y);
    context.lineTo(x + length * Math.cos(yaw), y - length * Math.sin(yaw));
  }
  context.strokeStyle = edge;
  context.stroke();
}

/** Yields often. Returns how many objects are in view, and whether some are shown as density. */
function* drawObjects(context, camera, run, look) {
  const found = yield* findInView(camera, run, look);
  const shaded = found.smallCount > MOST_DOTS;
  if (shaded) found.density.draw(context);
  context.lineWidth = 1;
  let drawn = 0;
  for (const i of found.large) {
    drawFootprint(context, camera, run, i, look.legend[look.kinds[i]]);
    if (++drawn % 200 === 0) yield;
  }
  for (const i of shaded ? [] : found.small) {
    const radius = Math.max(run.reaches[i] * camera.zoom || DOT, DOT / 2);
    context.fillStyle = look.legend[look.kinds[i]].fill;
    context.beginPath();
    context.arc(camera.pixelX(run.rows.x[i]), camera.pixelY(run.rows.y[i]), radius, 0, 2 * Math.PI);
    context.fill();
    if (++drawn % 200 === 0) yield;
  }
  return { count: found.largeCount + found.smallCount, shaded };
}
