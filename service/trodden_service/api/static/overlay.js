// The few things drawn over the graph: axes, the route, goals, agents and the numbers of actions.

import { INK } from "./colours.js";
import { coordinate } from "./dom.js";

const TICK_PIXELS = 90;
const NAMED_MARKS = 12; // more names than this would hide the map

export class Overlay {
  constructor(canvas) {
    this.pen = canvas.getContext("2d");
  }

  begin(camera) {
    const { pen } = this;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
    this.camera = camera;
    this.project = camera.projector();
  }

  /** Ticks along the bottom and the left of a flat view. */
  rulers(axes) {
    const { target, units, width, height } = this.camera;
    axes.forEach((_, slot) => {
      const reach = ([width, height][slot] / 2 - 30) / units[slot];
      const step = roundStep(TICK_PIXELS / units[slot]);
      const first = Math.ceil((target[slot] - reach) / step);
      for (let tick = 0; tick < (2 * reach) / step && (first + tick) * step < target[slot] + reach; tick++) {
        const at = (first + tick) * step;
        const [x, y] = this.project(at, at, 0);
        this.#stroke(slot ? [[0, y], [4, y]] : [[x, height], [x, height - 4]], INK.quiet, 1);
        this.#label(coordinate(at, step), slot ? [8, y] : [x, height - 12], INK.quiet, slot ? "left" : "center");
      }
    });
  }

  /** The three edges of the map's box that meet at its lowest corner. */
  tripod({ low, high }, axes) {
    axes.forEach((axis, slot) => {
      const end = this.project(...low.with(slot, high[slot]));
      const [from, to] = [low, high].map((corner) => coordinate(corner[slot], (high[slot] - low[slot]) / 20 || 1));
      this.#stroke([this.project(...low), end], `${INK.quiet}55`, 1);
      this.#label(`axis ${axis}: ${from} to ${to}`, [end[0], end[1] + (slot === 2 ? -12 : 12)], INK.quiet, "center");
    });
  }

  route(legs, ends) {
    for (const [colour, width] of [[INK.ground, 6], [INK.route, 2.5]]) {
      for (const { points, unverified } of legs) {
        this.pen.setLineDash(unverified ? [2, 7] : []);
        this.#stroke(points.map((point) => this.project(...point)), colour, width);
      }
    }
    this.pen.setLineDash([]);
    for (const end of ends) this.#disc(this.project(...end), 5.5, INK.route);
  }

  /** Named points, such as agents or goals. */
  marks(named, colour) {
    for (const [name, point] of named) {
      const [x, y] = this.project(...point);
      this.#disc([x, y], 13, `${colour}38`, false);
      this.#disc([x, y], 6, colour);
      if (named.length <= NAMED_MARKS) this.#label(name, [x + 14, y - 10], INK.text, "left");
    }
  }

  numeral(number, [x, y]) {
    Object.assign(this.pen, { fillStyle: INK.ground, textAlign: "center" });
    this.pen.fillText(number, x, y + 1);
  }

  #stroke(pixels, strokeStyle, lineWidth) {
    const pen = Object.assign(this.pen, { strokeStyle, lineWidth });
    pen.beginPath();
    for (const pixel of pixels) pen.lineTo(...pixel);
    pen.stroke();
  }

  #disc(pixel, radius, fillStyle, outlined = true) {
    const pen = Object.assign(this.pen, { fillStyle, strokeStyle: INK.ground, lineWidth: 2 });
    pen.beginPath();
    pen.arc(...pixel, radius, 0, 2 * Math.PI);
    pen.fill();
    if (outlined) pen.stroke();
  }

  #label(text, pixel, fillStyle, textAlign) {
    const pen = Object.assign(this.pen, { fillStyle, textAlign, strokeStyle: INK.ground, lineWidth: 4 });
    pen.strokeText(text, ...pixel);
    pen.fillText(text, ...pixel);
  }
}

/** The least of 1, 2 or 5 times a power of ten that is at least `step`. */
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= step) ?? 10);
}
