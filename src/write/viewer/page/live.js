// Only in a page of `--watch`: shows the watch's state, and reloads when it has written a later edition of the page.

const POLL_MILLISECONDS = 250;
const edition = Number(document.getElementById("live").dataset.edition);
const banner = Object.assign(document.createElement("p"), { id: "watch", role: "status", hidden: true });
document.querySelector("main").append(banner);

function say(text, kind = "") {
  if (banner.textContent !== text) Object.assign(banner, { textContent: text, className: kind, hidden: !text });
}

// Layers and levels go by name, since an edit may add or remove some.
const boxes = () => [...document.querySelectorAll("#layers input, #levels input")];
const nameOf = (box) => `${box.closest("ul").id} ${box.parentElement.textContent}`;
const menus = () => [...document.querySelectorAll("select")];

function reloadKeepingTheView() {
  if (document.body.dataset.state !== "failed") {
    dispatchEvent(new Event("leaving"));
    history.replaceState({
      ticks: new Map(boxes().map((box) => [nameOf(box), box.checked])),
      choices: new Map(menus().map((menu) => [menu.id, menu.value])),
    }, "");
  }
  location.reload();
}

addEventListener("panelbuilt", () => {
  if (!history.state) return;
  const { ticks, choices } = history.state;
  for (const box of boxes()) box.checked = ticks.get(nameOf(box)) ?? box.checked;
  for (const menu of menus()) {
    menu.selectedIndex = Math.max(0, [...menu.options].findIndex(({ value }) => value === choices.get(menu.id)));
  }
});

/** Resolves to the watch's state, or to null if there is no watch. */
function readState() {
  return new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: `view.live.js?${Date.now()}` });
    window.strewWatch = resolve;
    script.onload = script.onerror = () => {
      script.remove();
      resolve(null);
    };
    document.head.append(script);
  });
}

for (let wasWatched = false; ; await new Promise((done) => setTimeout(done, POLL_MILLISECONDS))) {
  if (document.body.dataset.state === "loading") continue;
  const state = await readState();
  wasWatched ||= state !== null;
  if (state === null) say(wasWatched ? "The watch has stopped." : "");
  else if (state.edition > edition) break;
  else if (state.placing) say("Placing…");
  else say(state.failure && `${state.failure}\nThis is the last good result.`, "failure");
}
reloadKeepingTheView();
