// The two canvases. A frame is drawn only when something has changed.

import { Camera } from "./camera.js";
import { INK } from "./colours.js";
import { byId, coordinate, readable } from "./dom.js";
import { listen } from "./gestures.js";
import { row } from "./msgpack.js";
import { Overlay } from "./overlay.js";
import { Renderer } from "./renderer.js";

const HOVER_PIXELS = 12;
const NUMERAL_PIXELS = 13; // the smallest node that its action's number fits in
const SLOW_FRAME_MS = 50;
const STILL_MS = 250;

export class Stage {
  camera = new Camera();
  scene = null;
  shown = {};
  route = { ends: [], found: null };
  #frame = null;
  #settling = null; // a timer, while the camera moves
  #hurried = false;

  constructor(onPick) {
    const [graph, top] = [byId("graph"), byId("overlay")];
    this.renderer = new Renderer(graph);
    this.overlay = new Overlay(top);
    this.camera.reset(false);
    listen(top, this.camera, {
      onMove: () => this.#moved(),
      onHover: (pixel) => this.#describe(pixel),
      onClick: (pixel) => onPick(this.scene?.pick(this.camera, pixel, Infinity) ?? null),
    });
    new ResizeObserver(() => this.redraw()).observe(top);
    graph.addEventListener("webglcontextlost", (event) => event.preventDefault());
    graph.addEventListener("webglcontextrestored", () => {
      this.renderer = new Renderer(graph);
      this.redraw();
    });
  }

  show(scene) {
    this.scene = scene;
    this.#describe(null);
    this.fit();
  }

  fit() {
    this.camera.reset(this.scene?.axes.length === 3);
    this.redraw();
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
    });
  }

  #moved() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      [this.#settling, this.#hurried] = [null, false];
      this.redraw();
    }, STILL_MS);
    this.#describe(null);
    this.redraw();
  }

  #draw() {
    const { camera, scene } = this;
    this.#resize();
    if (scene && camera.following) camera.fit(scene.box, scene.scale);
    // A machine that cannot keep up leaves out the edges until the camera stops.
    const shown = this.#hurried ? { walls: this.shown.walls } : this.shown;
    this.renderer.draw(scene?.layers(camera, shown) ?? [], camera, (scene && Math.hypot(...scene.sides(camera))) || 1);
    this.overlay.begin(camera);
    if (scene?.nodes.count) this.#annotate();
    if (this.#settling) this.#watchPace();
    else this.renderer.sweep();
  }

  #watchPace() {
    const drawn = performance.now();
    requestAnimationFrame(() => {
      if (this.#settling && performance.now() - drawn > SLOW_FRAME_MS) this.#hurried = true;
    });
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = byId("stage");
    Object.assign(this.camera, { width, height });
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    for (const canvas of [byId("graph"), byId("overlay")]) {
      if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    }
  }

  #annotate() {
    const { camera, overlay, route, scene } = this;
    const { actions } = scene.colouring;
    if (actions && scene.nodeSize(camera) >= NUMERAL_PIXELS) {
      scene.eachNode(camera, (node, [x, y]) => {
        if (x > 0 && y > 0 && x < camera.width && y < camera.height) overlay.numeral(actions[node], [x, y]);
      });
    }
    if (camera.solid) overlay.tripod(scene.box, scene.axes);
    else overlay.rulers(scene.axes);
    overlay.route(route.found ? scene.legs(route.found) : [], route.ends.map((end) => scene.place(end)));
    overlay.marks(Object.entries(scene.picture.goals).map(([name, goal]) => [name, scene.place(goal.position)]), INK.goal);
    overlay.marks(Object.entries(scene.picture.agents).map(([name, point]) => [name, scene.place(point)]), INK.agent);
  }

  /** Describe the node under the pointer. */
  #describe(pixel) {
    const { camera, scene } = this;
    const [tip, node] = [byId("tip"), pixel && scene ? scene.pick(camera, pixel, HOVER_PIXELS) : null];
    tip.hidden = node === null;
    if (tip.hidden) return;
    const { positions, visits, values, actions } = scene.picture;
    const place = scene.place(row(positions, node));
    tip.textContent = [
      `Node ${node} at ${scene.axes.map((_, slot) => coordinate(place[slot], 1 / camera.units[slot])).join(", ")}`,
      `Visits ${readable(visits.data[node])}`,
      Number.isFinite(values.data[node]) && `Value ${readable(values.data[node])}`,
      actions && `Best action ${actions.data[node]}`,
    ].filter(Boolean).join("\n");
    tip.style.left = `${Math.min(pixel[0] + 14, camera.width - tip.offsetWidth)}px`;
    tip.style.top = `${Math.min(pixel[1] + 14, camera.height - tip.offsetHeight)}px`;
  }
}
