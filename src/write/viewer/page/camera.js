// What part of the scene is shown, and how the mouse, fingers and keys change that.

/** Never changes, so that a picture can remember the one that it was drawn with. Pixels are CSS pixels. */
class Camera {
  constructor(x, y, zoom, width, height) {
    Object.assign(this, { x, y, zoom, width, height });
  }

  static fitting([left, bottom, right, top], width, height) {
    const zoom = 0.92 * Math.min(width / (right - left || 1e-9), height / (top - bottom || 1e-9));
    return new Camera((left + right) / 2, (bottom + top) / 2, zoom, width, height);
  }

  pixelX(x) { return (x - this.x) * this.zoom + this.width / 2; }
  pixelY(y) { return (this.y - y) * this.zoom + this.height / 2; }
  sceneX(pixel) { return this.x + (pixel - this.width / 2) / this.zoom; }
  sceneY(pixel) { return this.y - (pixel - this.height / 2) / this.zoom; }

  sees([left, bottom, right, top]) {
    return this.pixelX(right) > -4 && this.pixelX(left) < this.width + 4 &&
           this.pixelY(bottom) > -4 && this.pixelY(top) < this.height + 4;
  }

  resized(width, height) { return new Camera(this.x, this.y, this.zoom, width, height); }

  panned(right, down) {
    return new Camera(this.x - right / this.zoom, this.y + down / this.zoom, this.zoom, this.width, this.height);
  }

  /** The point under the pixel stays there. */
  zoomedTo(zoom, pixelX, pixelY) {
    const x = this.sceneX(pixelX) - (pixelX - this.width / 2) / zoom;
    const y = this.sceneY(pixelY) + (pixelY - this.height / 2) / zoom;
    return new Camera(x, y, zoom, this.width, this.height);
  }
}

const CLICK_SLACK = 4; // A press that moves fewer pixels than this is a click.

/** Calls `pan(right, down)`, `zoom(factor, x, y)`, `click(x, y)` and `hover(x, y)` of `actions`. */
function followPointers(canvas, actions) {
  const pressed = new Map();
  let travel = 0;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    travel = pressed.size > 0 ? Infinity : 0;
    pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pressed.get(pointerId);
    if (last) {
      const other = [...pressed.values()].find((point) => point !== last);
      const apart = (point) => Math.max(1, Math.hypot(point[0] - other[0], point[1] - other[1]));
      travel += Math.hypot(x - last[0], y - last[1]);
      pressed.set(pointerId, [x, y]);
      actions.pan((x - last[0]) / pressed.size, (y - last[1]) / pressed.size);
      if (other) actions.zoom(apart([x, y]) / apart(last), (x + other[0]) / 2, (y + other[1]) / 2);
    }
    actions.hover(x, y);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travel < CLICK_SLACK) actions.click(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
    // A pinch on a touchpad comes as a wheel with Ctrl held, in far smaller steps.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.002;
    actions.zoom(Math.exp(-pixels * rate), event.offsetX, event.offsetY);
    actions.hover(event.offsetX, event.offsetY);
  }, { passive: false });
}

function followKeys(actions) {
  const keys = {
    ArrowLeft: () => actions.pan(80, 0),
    ArrowRight: () => actions.pan(-80, 0),
    ArrowUp: () => actions.pan(0, 80),
    ArrowDown: () => actions.pan(0, -80),
    "+": () => actions.zoom(1.5),
    "=": () => actions.zoom(1.5),
    "-": () => actions.zoom(1 / 1.5),
    0: () => actions.fit(),
    Escape: () => actions.select(-1),
  };
  document.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("select, input[type=search]")) return;
    event.preventDefault();
    keys[event.key]();
  });
}
