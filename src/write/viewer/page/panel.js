// The page's text and controls. Users' text only ever becomes text nodes, never markup.

const MOST_LEGEND_ENTRIES = 200;

const byId = (id) => document.getElementById(id);
const withCommas = (number) => number.toLocaleString("en-US");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function listToggles(list, names, startsOn, onChange) {
  const boxes = names.map((_, i) =>
    Object.assign(element("input"), { type: "checkbox", checked: startsOn(i), onchange: onChange }));
  names.forEach((name, i) => {
    const only = element("button", "", "only");
    only.onclick = () => {
      for (const box of boxes) box.checked = box === boxes[i];
      onChange();
    };
    list.append(element("li", "", element("label", "name", boxes[i], name), only, element("span", "count")));
  });
}

function showRefusals(run) {
  if (run.batch) byId("refusals-title").append(", over all scenes");
  const layers = run.layers.filter(({ refused, advice }) => refused > 0 || advice);
  if (layers.length === 0) byId("refusals").append(element("p", "aside", "Nothing was refused."));
  for (const { name, refused, requested, reasons, advice } of layers) {
    const bars = Object.entries(reasons).sort((a, b) => b[1] - a[1]).map(([reason, count]) => {
      const bar = element("li", "", element("span", "name", reason), element("span", "count", withCommas(count)));
      bar.style.setProperty("--share", `${(100 * count) / refused}%`);
      return bar;
    });
    const title = element("h3", "", `${name}: ${withCommas(refused)} of ${withCommas(requested)}`);
    byId("refusals").append(title, element("ul", "", ...bars), element("p", "aside", advice));
  }
}

function buildPanel(run, onChange) {
  document.title = `${run.title} · strew`;
  byId("title").textContent = run.title;
  byId("subtitle").textContent = [`${withCommas(run.total)} objects`, !run.batch && `seed ${run.seed}`, run.crs]
    .filter(Boolean).join(", ");
  byId("notice").textContent = run.notice;
  byId("notice").hidden = !run.notice;
  byId("scenes").hidden = !run.batch;
  for (const { seed } of run.scenes) byId("scene").append(element("option", "", seed));
  byId("scene").onchange = byId("colour").onchange = onChange;
  listToggles(byId("layers"), run.layers.map(({ name }) => name), () => true, onChange);
  byId("storeys").hidden = run.levels.length < 2;
  // One panel's at first: drawn over each other, floors look like collisions.
  const lowest = run.rows.level.reduce((a, b) => Math.min(a, b), run.levels.length - 1);
  const names = run.levels.map(({ z }, i) => `${i + 1}: at ${Number(z.toPrecision(4))} ${run.units}`);
  listToggles(byId("levels"), names, (i) => run.levels[i].panel === run.levels[lowest].panel, onChange);
  showRefusals(run);
  byId("warnings").hidden = run.warnings.length === 0;
  for (const warning of run.warnings) byId("warnings").append(element("p", "aside", warning));
}

/** Ticks the row's layer. If its level is hidden, shows that in place of any that lie over or under it. */
function reveal(run, row) {
  const [layers, levels] = ["layers", "levels"].map((id) => byId(id).querySelectorAll("input"));
  const level = run.rows.level[row];
  layers[run.rows.layer[row]].checked = true;
  if (levels[level].checked) return;
  levels.forEach((box, i) => (box.checked = run.levels[i].panel === run.levels[level].panel));
}

function readSettings() {
  const ticks = (id) => [...byId(id).querySelectorAll("input")].map((box) => box.checked);
  return { scene: byId("scene").selectedIndex, scheme: byId("colour").value, layers: ticks("layers"), levels: ticks("levels") };
}

function showCounts(look) {
  for (const [id, counts] of [["layers", look.layerCounts], ["levels", look.levelCounts]]) {
    byId(id).querySelectorAll(".count").forEach((cell, i) => (cell.textContent = withCommas(counts[i])));
  }
  const used = look.legend.filter(({ count }) => count > 0);
  byId("legend").replaceChildren(...used.slice(0, MOST_LEGEND_ENTRIES).map(({ name, fill, count }) => {
    const swatch = element("span", "swatch");
    swatch.style.background = fill;
    return element("li", "", swatch, element("span", "name", name), element("span", "count", withCommas(count)));
  }));
  const rest = used.length - MOST_LEGEND_ENTRIES;
  if (rest > 0) byId("legend").append(element("li", "aside", `and ${withCommas(rest)} more`));
}

/** Names and values. Those that are empty say nothing, and are left out. */
function recordOf(run, i) {
  const { rows } = run;
  const [layer, asset] = [run.layers[rows.layer[i]], run.assets[rows.asset[i] + 1]];
  const single = (value) => Number(value.toPrecision(7));
  const extras = layer.extras[rows.id[i]] ?? [];
  const [table, seat] = seatOf(run, i) ?? ["", ""];
  return [
    ...extras.map((text, column) => [run.columns[column], text]),
    ["table", table],
    ["seat", seat],
    ["layer", layer.name],
    ["id", rows.id[i]],
    ["asset", asset.name],
    ["model", asset.model],
    ["class", asset.class],
    ...["x", "y", "z"].map((axis) => [axis, rows[axis][i]]),
    ["yaw", Number((((yawOf(run, i) * 180) / Math.PI + 720) % 360).toFixed(4))],
    ["qx qy qz qw", ["qx", "qy", "qz", "qw"].map((part) => Number(rows[part][i].toFixed(5))).join(" ")],
    ["scale", single(rows.scale[i])],
    ["attempt", rows.attempt[i]],
    ["relaxed", single(rows.relaxed[i])],
    ["surface", run.surfaces[rows.surface[i]]],
    ["clearance", single(rows.clearance[i])],
    ["tags", TAGS.filter(({ bit }) => rows.tags[i] & bit).map(({ name }) => name).join(", ")],
    ["parent", rows.parent[i] < 0 ? "" : rows.parent[i]],
    ...run.attributes.map((name, column) => [name, Number.isNaN(rows[column][i]) ? "" : single(rows[column][i])]),
  ].filter(([, value]) => value !== "");
}

function showRecord(run, i) {
  byId("record").hidden = i < 0;
  const lines = i < 0 ? [] : recordOf(run, i);
  byId("record").querySelector("table").replaceChildren(
    ...lines.map(([name, value]) => element("tr", "", element("th", "", name), element("td", "", String(value)))));
}

function showScale(camera, units) {
  const most = 140 / camera.zoom;
  const power = 10 ** Math.floor(Math.log10(most));
  const length = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  byId("scale-bar").style.width = `${length * camera.zoom}px`;
  byId("scale").textContent = `${Number(length.toPrecision(1))} ${units}`;
}

function showCursor(camera, x, y) {
  const decimals = Math.max(0, Math.ceil(Math.log10(camera.zoom)));
  byId("cursor").textContent = `${camera.sceneX(x).toFixed(decimals)}, ${camera.sceneY(y).toFixed(decimals)}`;
}
