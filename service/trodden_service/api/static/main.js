// The list of maps, whose versions say when anything else is worth asking for.

import { call } from "./api.js";
import { byId, html, update } from "./dom.js";
import { Stage } from "./stage.js";
import { Watch } from "./watch.js";

const [BUSY_POLL_MS, IDLE_POLL_MS] = [250, 1000];
const LIVE_MS = 3000; // since its last change, for which a map counts as live

const changes = new Map(); // for each name, its latest version and when that appeared
let watch = null;
let stage;

function isLive({ name, version }) {
  const known = changes.get(name);
  if (known?.version !== version) changes.set(name, { version, at: known ? performance.now() : -Infinity });
  return performance.now() - changes.get(name).at < LIVE_MS;
}

function link(listing, current) {
  const { name, kind, dim } = listing;
  const href = `#${new URLSearchParams({ map: name })}`;
  const attributes = { href, class: isLive(listing) ? "live" : "", "aria-current": name === current };
  return html("li", {}, html("a", attributes, name, html("small", {}, `${kind}, ${dim}-D`)));
}

/** False for another map, and for one that was deleted and made again under its old name. */
const continues = (before, now) =>
  ["name", "kind", "dim"].every((field) => before[field] === now?.[field]) && now.version >= before.version;

async function poll() {
  const { maps } = (await call("")).reply;
  const name = new URLSearchParams(location.hash.slice(1)).get("map") ?? watch?.listing.name ?? maps[0]?.name;
  const listing = maps.find((map) => map.name === name);
  update(byId("maps"), maps.map((map) => link(map, name)));
  if (watch && !continues(watch.listing, listing)) {
    watch.close();
    watch = null;
  }
  byId("controls").hidden = !listing;
  document.title = listing ? `${name} · Trodden` : "Trodden";
  if (!listing) {
    byId("notice").textContent = name
      ? `There is no map named ${name}.`
      : "There are no maps yet. Connect an agent, or bring a file with trodden ingest.";
    return;
  }
  watch ??= new Watch(stage, listing, (await call(`/${encodeURIComponent(name)}`)).reply);
  watch.refresh(listing);
}

/** Wait for the next poll, or less if the user picks a map. */
function pause() {
  return new Promise((resolve) => {
    onhashchange = resolve;
    setTimeout(resolve, watch && isLive(watch.listing) ? BUSY_POLL_MS : IDLE_POLL_MS);
  });
}

async function run() {
  stage = new Stage((node) => watch?.pick(node));
  byId("fit").addEventListener("click", () => stage.fit());
  byId("controls").addEventListener("change", ({ target }) => {
    if (target.id === "colour") watch?.changeColour();
    else if (target.type === "checkbox") watch?.changeLayers();
    else watch?.changeAxes();
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && watch?.clearRoute());
  while (true) {
    if (!document.hidden) await poll().then(() => report(watch?.problem), (error) => report(error.message));
    await pause();
  }
}

function report(problem) {
  byId("problem").textContent = problem ?? "";
}

run().catch((error) => report(error.message));
