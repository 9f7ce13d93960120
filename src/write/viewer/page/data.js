// Reads what `strew view` put in the page: a description in JSON, and the rows in compressed blocks.

const ARRAYS = {
  u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, u8: BigUint64Array,
  i4: Int32Array, i8: BigInt64Array, f4: Float32Array, f8: Float64Array,
};

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

async function inflate(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A block holds every row's first byte, then every row's second, and so on. */
function unpack(block, count, fields, columns, first) {
  let from = 0;
  for (const [name] of fields) {
    const width = columns[name].BYTES_PER_ELEMENT;
    const bytes = new Uint8Array(columns[name].buffer, first * width, count * width);
    for (let byte = 0; byte < width; byte++) {
      for (let to = byte; to < bytes.length; to += width) bytes[to] = block[from++];
    }
  }
}

/** Returns the description, with `rows`: a typed array for each field. */
async function loadRun() {
  if (!window.DecompressionStream) throw new Error("this browser is too old; it needs one from 2023 or later");
  const run = JSON.parse(document.getElementById("description").textContent);
  run.rows = Object.fromEntries(run.fields.map(([name, type]) => [name, new ARRAYS[type](run.shown)]));
  let first = 0;
  for (const element of document.querySelectorAll("script.rows")) {
    const count = Number(element.dataset.count);
    unpack(await inflate(fromBase64(element.textContent)), count, run.fields, run.rows, first);
    element.remove();
    first += count;
  }
  for (const panel of run.panels.filter((one) => one.shading)) {
    panel.image = Object.assign(new Image(), { src: `data:image/png;base64,${panel.shading}` });
    await panel.image.decode();
  }
  return run;
}
