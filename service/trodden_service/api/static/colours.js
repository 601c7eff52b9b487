// What each node's colour means.

export const INK = {
  ground: "#0e1319",
  text: "#e3e9f0",
  quiet: "#8f9eb0",
  rule: "#283442",
  wall: "#5d6b80",
  unknown: "#66727f",
  link: "#f08c4a",
  oneWay: "#c792ff",
  route: "#ffffff",
  agent: "#ff5c8a",
  goal: "#f5c542",
};
// Viridis, less the dark end that would vanish into the background.
export const RAMP = ["#4a4aa0", "#33709f", "#23958f", "#35b779", "#90d743", "#fde725"];
// Okabe and Ito's palette, which colour-blind readers can tell apart.
const ACTIONS = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#0072b2", "#dddddd"];
const SHADES = 256;

export const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
export const actionColour = (action) => ACTIONS[action % ACTIONS.length];

const SHADED = Array.from({ length: SHADES }, (_, shade) => {
  const place = (shade / SHADES) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(place)).map(rgb);
  return from.map((channel, at) => channel + (to[at] - channel) * (place % 1));
});

/** Returns three bytes for each node, and the range of numbers that the colours span. */
export function byNumber(numbers) {
  let [low, high, leastPositive] = [Infinity, -Infinity, Infinity];
  for (const number of numbers) {
    if (!Number.isFinite(number)) continue;
    low = Math.min(low, number);
    high = Math.max(high, number);
    if (number > 0) leastPositive = Math.min(leastPositive, number);
  }
  // Discounted values and visits both span orders of magnitude.
  const logarithmic = low >= 0 && high > 30 * leastPositive;
  const scaled = logarithmic ? (number) => Math.log(Math.max(number, leastPositive)) : (number) => number;
  const [bottom, span] = [scaled(low), scaled(high) - scaled(low)];
  const shade = (number) => SHADED[Math.floor((span ? (scaled(number) - bottom) / span : 0.5) * (SHADES - 1))];
  const unknown = rgb(INK.unknown);
  const colours = painted(numbers, (number) => (Number.isFinite(number) ? shade(number) : unknown));
  return { colours, low, high, logarithmic };
}

export function byAction(actions) {
  const palette = ACTIONS.map(rgb);
  return { colours: painted(actions, (action) => palette[action % palette.length]), actions };
}

function painted(numbers, colourOf) {
  const colours = new Uint8Array(3 * numbers.length);
  for (let node = 0; node < numbers.length; node++) {
    const colour = colourOf(numbers[node]);
    for (let channel = 0; channel < 3; channel++) colours[3 * node + channel] = colour[channel];
  }
  return colours;
}
