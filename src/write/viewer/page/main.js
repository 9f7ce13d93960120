// Joins the parts. The address keeps the camera, as #x,y,width, so that a view can be reloaded or passed on.

const MOST_PIXELS_PER_METRE = 1e5;
const FOUND_SPAN_IN_METRES = 12; // Of the view about a guest who is found: their table and those next to it.

function cameraInAddress(width, height) {
  const [x, y, span] = location.hash.slice(1).split(",").map(Number);
  return Number.isFinite(x + y + span) && span > 0 ? new Camera(x, y, width / span, width, height) : null;
}

function noteInAddress(camera) {
  const decimals = Math.max(0, Math.ceil(Math.log10(camera.zoom))) + 2;
  const numbers = [camera.x, camera.y, camera.width / camera.zoom].map((number) => Number(number.toFixed(decimals)));
  try {
    history.replaceState(history.state, "", `#${numbers}`);
  } catch {
    // A sandboxed frame, as in a notebook, has no address to write to.
  }
}

function start(run) {
  run.reaches = reachesOf(run);
  const canvas = byId("map");
  const size = () => [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  const whole = () => Camera.fitting(run.bounds, ...size());
  const view = { camera: whole(), look: null, selected: -1 };
  let noting;
  const painter = new Painter(canvas, run, view, ({ count, shaded }) => {
    byId("in-view").textContent = `${withCommas(count)} in view${shaded ? "; the smallest are shaded by density" : ""}`;
    clearTimeout(noting);
    noting = setTimeout(() => noteInAddress(view.camera), 300); // Browsers limit how often the address may change.
  });

  const allowed = (zoom) => Math.min(Math.max(zoom, whole().zoom / 20), MOST_PIXELS_PER_METRE * run.metres);
  const move = (camera) => {
    view.camera = camera.zoomedTo(allowed(camera.zoom), camera.width / 2, camera.height / 2);
    showScale(view.camera, run.units);
    painter.request();
  };
  const actions = {
    pan: (right, down) => move(view.camera.panned(right, down)),
    zoom: (factor, x = view.camera.width / 2, y = view.camera.height / 2) =>
      move(view.camera.zoomedTo(allowed(view.camera.zoom * factor), x, y)),
    fit: () => move(whole()),
    hover: (x, y) => showCursor(view.camera, x, y),
    click: (x, y) => actions.select(pick(painter.context, view.camera, run, view.look, x, y)),
    select(row) {
      view.selected = row;
      showRecord(run, row);
      painter.request();
    },
  };
  const restyle = () => {
    const look = (view.look = lookOf(run, readSettings()));
    const stays = view.selected >= look.first && view.selected < look.end && look.kinds[view.selected] !== HIDDEN;
    showCounts(look);
    actions.select(stays ? view.selected : -1);
  };

  const goTo = (row) => {
    reveal(run, row);
    restyle();
    const span = Math.max(FOUND_SPAN_IN_METRES / run.metres, 4 * run.reaches[row]);
    move(new Camera(run.rows.x[row], run.rows.y[row], Math.min(...size()) / span, ...size()));
    actions.select(row);
  };

  buildPanel(run, restyle);
  buildFinder(run, goTo);
  dispatchEvent(new Event("panelbuilt")); // This and "leaving" are for live.js.
  addEventListener("leaving", () => noteInAddress(view.camera));
  restyle();
  move(cameraInAddress(...size()) ?? whole());
  followPointers(canvas, actions);
  followKeys(actions);
  byId("zoom-in").onclick = () => actions.zoom(2);
  byId("zoom-out").onclick = () => actions.zoom(0.5);
  byId("fit").onclick = actions.fit;
  byId("close").onclick = () => actions.select(-1);
  addEventListener("hashchange", () => move(cameraInAddress(...size()) ?? whole()));
  addEventListener("resize", () => move(view.camera.resized(...size())));
}

loadRun().then(start).catch((error) => {
  Object.assign(byId("notice"), { hidden: false, textContent: `This view cannot be shown: ${error.message}` });
  document.body.dataset.state = "failed";
});
