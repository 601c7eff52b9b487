// The toolbar.

import { byId, html, update } from "./dom.js";

const AXES = [0, 1, 2].map((slot) => byId(`axis-${slot}`));
const GOAL = "goal:";

const option = (value, label) => html("option", { value }, label);
const reveal = (control, wanted) => (control.closest("label").hidden = !wanted);

/** Set the toolbar as a newly opened map should have it. */
export function resetControls(spec) {
  byId("view").value = spec.dim === 3 ? "3" : "2";
  AXES.forEach((select, slot) => {
    select.replaceChildren(...Array.from({ length: spec.dim }, (_, axis) => option(axis, `axis ${axis}`)));
    select.selectedIndex = slot;
  });
  reveal(byId("view"), spec.dim > 2);
  for (const id of ["show-walls", "show-links"]) reveal(byId(id), spec.kind === "navigation");
  byId("show-edges").checked = spec.kind !== "control"; // its transitions would hide its nodes
  offerColours(spec, []);
  byId("colour").value = spec.actions ? "action" : "visits";
}

export function offerColours(spec, goals) {
  const select = byId("colour");
  const chosen = select.value;
  update(select, [
    option("visits", "Visits"),
    ...(spec.actions ? [option("value", "Value"), option("action", "Best action")] : []),
    ...(spec.kind === "navigation" ? [option("value", "Value of rewards")] : []),
    ...goals.map((goal) => option(GOAL + goal, `Value: ${goal}`)),
  ]);
  select.value = chosen;
  if (!select.value) select.value = "visits";
}

/** What to colour by: visits, action or value, and for a value perhaps a goal. */
export function chosenColour() {
  const { value } = byId("colour");
  return value.startsWith(GOAL) ? { by: "value", goal: value.slice(GOAL.length) } : { by: value };
}

export function chosenAxes(spec) {
  const count = Math.min(spec.dim, Number(byId("view").value));
  AXES.forEach((select, slot) => reveal(select, spec.dim > 2 && slot < count));
  return AXES.slice(0, count).map((select) => select.selectedIndex);
}

export const chosenLayers = () =>
  Object.fromEntries(["walls", "edges", "links"].map((layer) => [layer, byId(`show-${layer}`).checked]));
