// Keeps the map fluid at any number of objects, with no GPU: each frame only moves the last whole picture into place,
// and spends a few milliseconds on the next one.

const MILLISECONDS_PER_FRAME = 9;

/** A canvas off the page, and the drawing on it that is yet to be done. */
class Picture {
  constructor(camera, run, look) {
    Object.assign(this, { camera, look, canvas: document.createElement("canvas") });
    this.canvas.width = Math.max(1, Math.round(camera.width * devicePixelRatio));
    this.canvas.height = Math.max(1, Math.round(camera.height * devicePixelRatio));
    // This keeps it in memory: on a GPU, thousands of small paths are slower, and reading back stalls.
    const context = (this.context = this.canvas.getContext("2d", { willReadFrequently: true }));
    context.scale(devicePixelRatio, devicePixelRatio);
    this.steps = (function* () {
      yield* drawGround(context, camera, run, look.ground);
      return yield* drawObjects(context, camera, run, look);
    })();
  }

  /** True once it is whole. */
  advance(deadline) {
    let step;
    do {
      step = this.steps.next();
      this.context.getImageData(0, 0, 1, 1); // Browsers put off drawing, and would do it all in one long frame.
    } while (!step.done && performance.now() < deadline);
    this.inView = step.value;
    return step.done;
  }

  drawOn(context, camera) {
    const ratio = camera.zoom / this.camera.zoom;
    const [left, top] = [camera.pixelX(this.camera.sceneX(0)), camera.pixelY(this.camera.sceneY(0))];
    context.imageSmoothingEnabled = ratio !== 1;
    context.drawImage(this.canvas, left, top, this.camera.width * ratio, this.camera.height * ratio);
  }
}

class Painter {
  /** `view` has the `camera`, the `look` and the `selected` row. `onSettled` is told what is in view. */
  constructor(canvas, run, view, onSettled) {
    Object.assign(this, { canvas, run, view, onSettled, context: canvas.getContext("2d", { alpha: false }) });
    this.shown = this.widest = this.next = null;
    this.waiting = false;
  }

  /** Call it after any change to the view. */
  request() {
    document.body.dataset.state = "drawing";
    if (!this.waiting) requestAnimationFrame(() => this.frame());
    this.waiting = true;
  }

  isCurrent() {
    return this.shown?.camera === this.view.camera && this.shown.look === this.view.look;
  }

  frame() {
    this.waiting = false;
    const { camera, look } = this.view;
    // A picture is finished even if the camera has moved on, or a long drag would never see a new one.
    if (!this.isCurrent() && this.next?.look !== look) this.next = new Picture(camera, this.run, look);
    if (this.next?.advance(performance.now() + MILLISECONDS_PER_FRAME)) {
      [this.shown, this.next] = [this.next, null];
      if (this.widest?.look !== look || this.shown.camera.zoom < this.widest.camera.zoom) this.widest = this.shown;
    }
    this.compose();
    if (this.isCurrent()) {
      document.body.dataset.state = "ready";
      this.onSettled(this.shown.inView);
    } else {
      this.request();
    }
  }

  compose() {
    const { canvas, context, run } = this;
    const { camera, selected } = this.view;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = run.background;
    context.fillRect(0, 0, camera.width, camera.height);
    // The widest picture so far fills the edges that a move lays bare, unless it would be a blur.
    const fillsIn = !this.isCurrent() && this.widest !== this.shown && camera.zoom < 8 * this.widest.camera.zoom;
    if (fillsIn) this.widest.drawOn(context, camera);
    this.shown?.drawOn(context, camera);
    if (selected < 0) return;
    if (run.reaches[selected] * camera.zoom > PICK_SLACK) {
      traceFootprint(context, camera, run, selected, prismOf(run, selected).plan);
    } else {
      context.beginPath();
      context.arc(camera.pixelX(run.rows.x[selected]), camera.pixelY(run.rows.y[selected]), PICK_SLACK, 0, 2 * Math.PI);
    }
    for (const [strokeStyle, lineWidth] of [["#fff", 5], ["#111", 2]]) Object.assign(context, { strokeStyle, lineWidth }).stroke();
  }
}
