// Building the page. Strings always become text nodes, so no name is ever read as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children only if they differ, so that focus and open menus survive. */
export function update(parent, children) {
  const held = parent.children;
  const same = held.length === children.length && children.every((child, at) => child.isEqualNode(held[at]));
  if (!same) parent.replaceChildren(...children);
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function readable(number) {
  if (!Number.isFinite(number)) return "–";
  const size = Math.abs(number);
  if (size >= 100 || size === 0) return WHOLE.format(number);
  return size < 1e-3 ? number.toExponential(1) : String(Number(number.toPrecision(3)));
}

/** A coordinate, with enough decimals to tell apart two that are `step` apart. */
export function coordinate(number, step) {
  return number.toFixed(Math.min(20, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))));
}
