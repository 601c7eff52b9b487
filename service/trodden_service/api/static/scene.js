// One map on the chosen axes: its layers for the GPU, and where its nodes fall on the screen.

import { INK } from "./colours.js";
import { bounds, seamTest, sortedEdges, vertices, wallShapes } from "./geometry.js";
import { row } from "./msgpack.js";

export class Scene {
  constructor(spec, axes) {
    this.spec = spec;
    this.axes = axes;
    this.crossesSeam = seamTest(spec.period, axes);
    // Only a navigation map promises that its axes are comparable.
    this.scale = spec.kind === "navigation" ? [0, 1, 2].map((slot) => spec.scale?.[axes[slot]] ?? 1) : null;
    this.nodes = vertices([], spec.dim, axes);
  }

  setPicture(picture, colouring) {
    Object.assign(this, { picture, colouring });
    this.nodes = vertices(picture.positions.data, this.spec.dim, this.axes);
    this.edges = sortedEdges(picture, this.crossesSeam);
  }

  setWalls(walls) {
    this.walls = wallShapes(walls, this.axes, this.spec.radius);
  }

  /** A point of the map, on the three axes of the camera. */
  place(point) {
    return [0, 1, 2].map((slot) => point[this.axes[slot]] ?? 0);
  }

  get box() {
    const { low, high } = bounds(this.walls ? [this.nodes, this.walls] : [this.nodes]);
    const margin = this.scale?.map((scale, slot) => (slot < this.axes.length ? this.spec.radius / scale : 0));
    return {
      low: low.map((at, slot) => at - (margin?.[slot] ?? 0)),
      high: high.map((at, slot) => at + (margin?.[slot] ?? 0)),
    };
  }

  /** The lengths of the box's sides, in pixels. */
  sides(camera) {
    const { low, high } = this.box;
    return this.axes.map((_, slot) => (high[slot] - low[slot]) * camera.units[slot]);
  }

  /** A node's diameter in pixels: a fraction of the space between nodes. */
  nodeSize(camera) {
    const shareOfBox = Math.max(...this.sides(camera)) / this.nodes.count ** (1 / Math.min(2, this.axes.length));
    const spacing = this.scale ? (this.spec.radius * camera.units[0]) / this.scale[0] : shareOfBox;
    const [fraction, largest] = this.colouring?.actions ? [0.6, 20] : [0.45, 11];
    return Math.min(largest, Math.max(2, fraction * (spacing || Infinity)));
  }

  /** What to draw, from the bottom up. */
  layers(camera, shown) {
    const walls = shown.walls && this.walls ? this.#wallLayers() : [];
    if (!this.nodes.count) return walls;
    const [colour, size] = [this.colouring.colours, this.nodeSize(camera)];
    const lines = (ends, colour, opacity) => ({ mode: "LINES", vertices: this.nodes, ends, colour, opacity });
    // Long links pile up, so the more there are the fainter each is.
    const linkOpacity = Math.min(0.7, Math.max(0.1, 10 / Math.sqrt(this.edges.long.length)));
    const oneWayColour = this.scale ? INK.oneWay : colour;
    const edges = shown.edges ? [lines(this.edges.plain, colour, 0.5), lines(this.edges.oneWay, oneWayColour, this.scale ? 0.8 : 0.3)] : [];
    const links = shown.links ? [lines(this.edges.long, INK.link, linkOpacity)] : [];
    return [...walls, ...edges, ...links, { mode: "POINTS", vertices: this.nodes, colour, size }];
  }

  #wallLayers() {
    const { cells, outline, translucent } = this.walls;
    const faces = { mode: "TRIANGLES", vertices: this.walls, colour: INK.wall, cells, opacity: translucent ? 0.3 : 0.8 };
    return outline ? [faces, { mode: "LINES", vertices: outline, colour: INK.quiet }] : [faces];
  }

  /** Call `visit(node, pixel)` for every node. */
  eachNode(camera, visit) {
    const { offsets, origin, count } = this.nodes;
    const project = camera.projector();
    for (let node = 0; node < count; node++) {
      visit(node, project(origin[0] + offsets[3 * node], origin[1] + offsets[3 * node + 1], origin[2] + offsets[3 * node + 2]));
    }
  }

  /** The node nearest to a pixel, or null if none is within `reach` pixels. */
  pick(camera, [x, y], reach) {
    let [nearest, least] = [null, reach ** 2];
    this.eachNode(camera, (node, pixel) => {
      const squared = (pixel[0] - x) ** 2 + (pixel[1] - y) ** 2;
      if (squared < least) [nearest, least] = [node, squared];
    });
    return nearest;
  }

  legs({ waypoints, unverified }) {
    const dim = this.spec.dim;
    return Array.from({ length: waypoints.shape[0] - 1 }, (_, leg) => leg)
      .filter((leg) => !this.crossesSeam(waypoints.data, leg * dim, (leg + 1) * dim))
      .map((leg) => ({
        points: [leg, leg + 1].map((at) => this.place(row(waypoints, at))),
        unverified: unverified.includes(leg),
      }));
  }
}
