// The panel of figures and charts.

import { html, readable, svg } from "./dom.js";

const FIGURES = {
  nodes: "Nodes",
  edges: "Edges",
  observations: "Observations",
  long_links: "Long links",
  components: "Components",
  clustering: "Clustering",
};
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [232, 104, 40, 10, 88];
const BARS = 48;

export function statistics(stats) {
  const figures = Object.entries(FIGURES).map(([key, label]) =>
    html("div", {}, html("dt", {}, label), html("dd", { id: key }, readable(stats[key]))));
  const about = stats.sampled ? "about " : "";
  return [
    html("dl", {}, ...figures),
    histogram("Degrees", `mean ${readable(stats.mean_degree)}`, stats.degree_histogram),
    histogram("Path lengths", `mean ${about}${readable(stats.mean_hops)} hops`, stats.hop_histogram),
    curve("Returns", stats.returns, stats.episodes),
  ].filter(Boolean);
}

/** The share of the whole at each whole number. */
function histogram(title, note, counts) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const [total, step] = [sum(counts), Math.ceil(counts.length / BARS)];
  if (!total) return null;
  const bins = Array.from({ length: Math.ceil(counts.length / step) }, (_, bin) => sum(counts.slice(bin * step, (bin + 1) * step)));
  const [tallest, width] = [Math.max(...bins), (WIDTH - LEFT) / bins.length];
  const bars = bins.map((count, bin) => {
    const height = count && Math.max(1, (count / tallest) * (BOTTOM - TOP)); // a lone hub still shows
    const range = step === 1 ? bin : `${bin * step} to ${(bin + 1) * step - 1}`;
    const box = { x: LEFT + bin * width, y: BOTTOM - height, width: 0.85 * width, height };
    return svg("rect", box, svg("title", {}, `${range}: ${readable(count)}`));
  });
  return chart(title, note, [0, counts.length - 1], ["0", `${Math.round((100 * tallest) / total)}%`], bars);
}

/** The latest episodes' returns. */
function curve(title, returns, episodes) {
  if (!returns.length) return null;
  const [low, high] = [Math.min(...returns), Math.max(...returns)];
  const points = returns.map((earned, at) => [
    LEFT + (at / (returns.length - 1 || 1)) * (WIDTH - LEFT),
    BOTTOM - (high > low ? (earned - low) / (high - low) : 0.5) * (BOTTOM - TOP),
  ]);
  const span = [episodes - returns.length + 1, episodes];
  const line = svg("polyline", { points: points.join(" ") });
  return chart(title, `latest ${readable(returns.at(-1))}`, span, [low, high].map(readable), [line]);
}

function chart(title, note, [first, last], [lowest, highest], marks) {
  const label = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);
  const rules = [TOP, BOTTOM].map((y) => svg("line", { x1: LEFT, x2: WIDTH, y1: y, y2: y }));
  const labels = [
    label(highest, LEFT - 5, TOP + 3, "end"),
    label(lowest, LEFT - 5, BOTTOM + 3, "end"),
    label(readable(first), LEFT, HEIGHT - 3, "start"),
    label(readable(last), WIDTH, HEIGHT - 3, "end"),
  ];
  const plot = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, ...rules, ...marks, ...labels);
  return html("figure", {}, html("figcaption", {}, title, html("small", {}, note)), plot);
}
