// Which rows are shown, and in what colours.

const HIDDEN = -1;

const PALETTE = [0xd9822b, 0x1b7f5c, 0x8db63c, 0xb5446e, 0x2f6db5, 0x7456a8,
                 0x2aa5b8, 0x8a5a33, 0xd1433a, 0xc9a50a, 0x24425f, 0xe08ab4];
const GREY = 0x8b939e;

/** In the order in which they dominate. */
const TAGS = [
  { name: "near_corner", bit: 4, rgb: 0x7456a8 },
  { name: "near_wall", bit: 1, rgb: 0xd1433a },
  { name: "near_water", bit: 8, rgb: 0x2f6db5 },
  { name: "near_road", bit: 2, rgb: 0xd9822b },
  { name: "elevated", bit: 16, rgb: 0x8a5a33 },
  { name: "open_field", bit: 32, rgb: 0x8db63c },
];

/** For each further 5% that was given up. */
const RELAXED = [0xf2c12e, 0xf0932b, 0xe5602a, 0xc9303a, 0x951a52, 0x571257];

function cssColour(rgb, brightness = 1) {
  return `rgb(${[rgb >> 16, (rgb >> 8) & 255, rgb & 255].map((part) => Math.round(part * brightness))})`;
}

/** Each gives the legend's entries, and a function from a row to its entry's index. */
const SCHEMES = {
  asset({ assets, layers, rows }) {
    const entry = (name, colour) => ({ name, rgb: Number.parseInt(colour.slice(1), 16) });
    const entries = [...assets.slice(1).map(({ name, colour }) => entry(name, colour)),
                     ...layers.map(({ name, colour }) => entry(`${name} (no asset)`, colour))];
    return [entries, (i) => (rows.asset[i] < 0 ? assets.length - 1 + rows.layer[i] : rows.asset[i])];
  },
  layer({ layers, rows }) {
    return [layers.map(({ name }, i) => ({ name, rgb: PALETTE[i % PALETTE.length] })), (i) => rows.layer[i]];
  },
  tag({ rows }) {
    const dominant = Uint8Array.from({ length: 256 }, (_, tags) => TAGS.findIndex(({ bit }) => tags & bit) + 1);
    return [[{ name: "no tag", rgb: GREY }, ...TAGS], (i) => dominant[rows.tags[i]]];
  },
  relaxation({ rows }) {
    const steps = RELAXED.map((rgb, i) => ({ name: `by up to ${5 * (i + 1)}%`, rgb }));
    // A float's 0.05 is a little over the real one, and still belongs to the first step.
    const stepOf = (share) => Math.min(Math.max(Math.ceil(share * 20 - 1e-5), 1), RELAXED.length);
    return [[{ name: "not relaxed", rgb: GREY }, ...steps], (i) => (rows.relaxed[i] > 0 ? stepOf(rows.relaxed[i]) : 0)];
  },
};

/** From the panel's settings: the scene's range of rows, each one's entry in the legend, and the counts. */
function lookOf(run, { scene, scheme, layers, levels }) {
  const [entries, entryOf] = SCHEMES[scheme](run);
  const { first, end } = run.scenes[scene];
  const kinds = new Int32Array(run.shown);
  const counts = new Uint32Array(entries.length);
  const layerCounts = new Uint32Array(layers.length);
  const levelCounts = new Uint32Array(levels.length);
  const { layer, level } = run.rows;
  for (let i = first; i < end; i++) {
    layerCounts[layer[i]]++;
    levelCounts[level[i]]++;
    kinds[i] = layers[layer[i]] && levels[level[i]] ? entryOf(i) : HIDDEN;
    if (kinds[i] !== HIDDEN) counts[kinds[i]]++;
  }
  const legend = entries.map(({ name, rgb }, i) =>
    ({ name, rgb, count: counts[i], fill: cssColour(rgb), edge: cssColour(rgb, 0.6) }));
  const ground = run.levels[Math.max(levels.lastIndexOf(true), 0)].panel;
  return { first, end, kinds, legend, layerCounts, levelCounts, ground };
}
