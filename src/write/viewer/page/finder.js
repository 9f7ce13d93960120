// Finds a guest or a listed point by any text of its list, or by its table.

const MOST_FOUND = 50;

/** Without case and accents. */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The row's table and seat, or nothing. */
function seatOf(run, i) {
  const { seats } = run.scenes.find(({ end }) => i < end);
  return seats?.[run.rows.layer[i]]?.[run.rows.id[i]];
}

/** Each has a `name`, a `note` and the `text` to search; and a `row`, unless it is a guest with no seat. */
function findablesOf(run, { first, end, unseated = [] }) {
  const all = [];
  for (let row = first; row < end; row++) {
    const [layer, id] = [run.layers[run.rows.layer[row]], run.rows.id[row]];
    if (!layer.extras[id]) continue;
    const texts = layer.extras[id].filter(Boolean);
    const seat = seatOf(run, row);
    const note = seat ? `table ${seat[0]}, seat ${seat[1]}` : layer.name;
    all.push({ row, name: layer.names[id] ?? texts[0] ?? "", note, text: [...texts, seat?.[0] ?? ""].join("\n") });
  }
  for (const { name, id, reason } of unseated) all.push({ name, note: `not seated: ${reason}`, text: `${name}\n${id}` });
  return all.map((one) => ({ ...one, key: folded(one.name), text: folded(one.text) }));
}

/** Those that hold every word: the very name first, and then names that hold them, before other columns. */
function matchesOf(findables, query) {
  const wanted = folded(query).trim();
  const words = wanted.split(/[\s,]+/).filter(Boolean);
  const holds = (text) => words.every((word) => text.includes(word));
  const rank = ({ key }) => (key === wanted ? 0 : holds(key) ? 1 : 2);
  return words.length === 0 ? [] : findables.filter(({ text }) => holds(text)).sort((a, b) => rank(a) - rank(b));
}

/** `goTo(row)` shows a row. */
function buildFinder(run, goTo) {
  const box = byId("find");
  byId("finder").hidden = run.columns.length === 0;
  const update = () => {
    const scene = run.scenes[byId("scene").selectedIndex];
    const matches = box.value ? matchesOf((scene.findables ??= findablesOf(run, scene)), box.value) : [];
    byId("found").replaceChildren(...matches.slice(0, MOST_FOUND).map(({ row, name, note }) => {
      const parts = [element("span", "name", name), element("span", "aside", note)];
      const entry = element(row === undefined ? "div" : "button", "", ...parts);
      if (row !== undefined) entry.onclick = () => goTo(row);
      return element("li", "", entry);
    }));
    const rest = matches.length - MOST_FOUND;
    byId("found-note").textContent =
      rest > 0 ? `and ${withCommas(rest)} more` : box.value.trim() && matches.length === 0 ? "Nothing matches." : "";
  };
  box.oninput = update;
  byId("scene").addEventListener("change", update);
  box.onkeydown = ({ key }) => {
    if (key === "Enter") byId("found").querySelector("li:first-child button")?.click();
  };
}
