// Keeping one map on the stage up to date.

import { Feed } from "./api.js";
import { byAction, byNumber } from "./colours.js";
import { chosenAxes, chosenColour, chosenLayers, offerColours, resetControls } from "./controls.js";
import { byId, readable, update } from "./dom.js";
import { legend } from "./legend.js";
import { row } from "./msgpack.js";
import { Scene } from "./scene.js";
import { statistics } from "./statistics.js";

const AGENT_CHECK_MS = 10_000; // agents that fall silent leave the picture without a new version

export class Watch {
  picture = null;
  walls = null;

  constructor(stage, listing, spec) {
    Object.assign(this, { stage, listing, spec, path: `/${encodeURIComponent(listing.name)}` });
    this.feeds = {
      picture: new Feed({ share: 0.1, restSeconds: 0.2 }, (picture) => this.#setPicture(picture)),
      walls: new Feed({ share: 0.01, restSeconds: 2, bytesPerSecond: 1e5 }, (walls) => this.#setWalls(walls)),
      stats: new Feed({ share: 0.03, restSeconds: 1 }, (stats) => update(byId("statistics"), statistics(stats))),
      route: new Feed({ share: 0.02, restSeconds: 1 }, ({ routes }) => this.#setRoute(stage.route.ends, routes[0])),
    };
    resetControls(spec);
    this.feeds.stats.ask(`${this.path}/stats`);
    if (spec.kind === "navigation") this.feeds.walls.ask(`${this.path}/walls`);
    this.clearRoute();
    this.changeLayers();
    this.changeAxes();
    this.changeColour();
  }

  get problem() {
    return Object.values(this.feeds).find((feed) => feed.problem)?.problem ?? "";
  }

  close() {
    for (const feed of Object.values(this.feeds)) feed.ask(null);
    for (const id of ["statistics", "legend", "route"]) byId(id).replaceChildren();
    this.stage.show(null);
  }

  refresh(listing = this.listing) {
    this.listing = listing;
    const { picture, ...others } = this.feeds;
    const hasAgents = Object.keys(this.picture?.agents ?? {}).length > 0;
    if (hasAgents) this.agentCheck = Math.floor(performance.now() / AGENT_CHECK_MS);
    picture.refresh(`${listing.version} ${this.agentCheck}`);
    for (const feed of Object.values(others)) feed.refresh(listing.version);
    if (picture.problem && chosenColour().goal) this.#forgetGoals();
  }

  changeColour() {
    const { by, goal } = (this.colour = chosenColour());
    const query = new URLSearchParams({ values: by !== "visits", ...(goal && { goal }) });
    this.feeds.picture.ask(`${this.path}/picture?${query}`);
    this.refresh();
  }

  changeAxes() {
    this.stage.show(new Scene(this.spec, chosenAxes(this.spec)));
    this.#setWalls(this.walls);
    if (this.picture) this.#setPicture(this.picture);
  }

  changeLayers() {
    this.stage.shown = chosenLayers();
    this.stage.redraw();
  }

  /** The first node picked starts a route, and the second ends it. */
  pick(node) {
    if (node === null || this.spec.kind !== "navigation") return;
    const [{ ends }, position] = [this.stage.route, row(this.picture.positions, node)];
    const [start, end] = ends.length === 1 ? [ends[0], position] : [position];
    this.feeds.route.ask(end && `${this.path}/routes`, { starts: [start], ends: [end] });
    this.#setRoute(end ? [start, end] : [start]);
    this.refresh();
  }

  clearRoute() {
    this.feeds.route.ask(null);
    this.#setRoute([]);
  }

  /** The goal on show may have been deleted. The next picture lists those that remain. */
  #forgetGoals() {
    offerColours(this.spec, []);
    this.changeColour();
  }

  #setPicture(picture) {
    const { scene } = this.stage;
    const { by } = this.colour;
    const numbers = by === "visits" ? picture.visits : picture.values;
    this.picture = picture;
    scene.setPicture(picture, by === "action" && picture.actions ? byAction(picture.actions.data) : byNumber(numbers.data));
    offerColours(this.spec, Object.keys(picture.goals));
    update(byId("legend"), legend(scene));
    byId("notice").textContent = scene.nodes.count ? "" : "This map has no nodes yet.";
    this.stage.redraw();
  }

  #setWalls(walls) {
    this.walls = walls;
    this.stage.scene.setWalls(walls);
    this.stage.redraw();
  }

  /** `found` is undefined until the server has answered, and null if there is no way. */
  #setRoute(ends, found) {
    const prompt = ["Click two points for a route", "Now click where it ends", "Looking for a route…"][ends.length];
    const answer = found ? `Route of length ${readable(found.length)}` : "There is no way between them";
    byId("route").textContent = this.spec.kind !== "navigation" ? "" : found === undefined ? prompt : answer;
    byId("route").classList.toggle("found", found !== undefined);
    this.stage.route = { ends, found };
    this.stage.redraw();
  }
}
