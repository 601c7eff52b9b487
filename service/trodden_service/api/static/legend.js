// The key to the colours.

import { INK, RAMP, actionColour } from "./colours.js";
import { html, readable } from "./dom.js";

const LISTED_ACTIONS = 8;

export function legend({ colouring, edges, spec, nodes }) {
  if (!nodes.count) return [];
  return [
    ...(colouring.actions ? actionKeys(spec.actions) : [rampKey(colouring)]),
    edges.long.length && key(swatch(INK.link, "stroke"), "long link"),
    edges.oneWay.length && spec.kind === "navigation" && key(swatch(INK.oneWay, "stroke"), "one way"),
  ].filter(Boolean);
}

function actionKeys(count) {
  const listed = Array.from({ length: Math.min(count, LISTED_ACTIONS) }, (_, action) => key(swatch(actionColour(action)), action));
  return [key("Action"), ...listed, count > LISTED_ACTIONS && key("and so on: zoom in for numbers")];
}

function rampKey({ low, high, logarithmic }) {
  if (low > high) return key(swatch(INK.unknown), "no values yet");
  const ramp = swatch(`linear-gradient(to right, ${RAMP})`, "ramp");
  return key(readable(low), ramp, `${readable(high)}${logarithmic ? " (log)" : ""}`);
}

const key = (...parts) => html("span", {}, ...parts);

function swatch(background, shape = "") {
  const patch = html("i", { class: shape });
  patch.style.background = background;
  return patch;
}
