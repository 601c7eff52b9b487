// From a map's arrays to vertices on the chosen axes.

/**
 * Pick `axes` from points of `dim` coordinates. The GPU has only float32, so the vertices are
 * offsets from an origin among them.
 */
export function vertices(coordinates, dim, axes) {
  const count = coordinates.length / dim;
  const offsets = new Float32Array(3 * count);
  const [origin, low, high] = [[0, 0, 0], [0, 0, 0], [0, 0, 0]];
  axes.forEach((axis, slot) => {
    let [least, most] = [Infinity, -Infinity];
    if (axis < dim && count) origin[slot] = coordinates[axis];
    for (let point = 0; axis < dim && point < count; point++) {
      const at = coordinates[point * dim + axis];
      offsets[3 * point + slot] = at - origin[slot];
      least = Math.min(least, at);
      most = Math.max(most, at);
    }
    [low[slot], high[slot]] = [least, most];
  });
  return { offsets, origin, low, high, count };
}

/** The box round some sets of vertices. */
export function bounds(sets) {
  const corner = (side, pick) =>
    [0, 1, 2].map((slot) => pick(...sets.map((set) => set[side][slot]))).map((at) => (Number.isFinite(at) ? at : 0));
  return { low: corner("low", Math.min), high: corner("high", Math.max) };
}

/** Whether the way between two points crosses the seam of a periodic axis that is on show. */
export function seamTest(period, axes) {
  const wrapping = axes.filter((axis) => period?.[axis]);
  return (coordinates, from, to) =>
    wrapping.some((axis) => Math.abs(coordinates[from + axis] - coordinates[to + axis]) > period[axis] / 2);
}

/** The pairs of nodes to join, by the sort of edge. */
export function sortedEdges({ positions, edges, long, one_way: oneWay }, crossesSeam) {
  const sorts = { plain: [], oneWay: [], long: [] };
  const dim = positions.shape[1];
  for (let edge = 0; edge < edges.shape[0]; edge++) {
    const [source, target] = [edges.data[2 * edge], edges.data[2 * edge + 1]];
    if (crossesSeam(positions.data, source * dim, target * dim)) continue;
    (long.data[edge] ? sorts.long : oneWay.data[edge] ? sorts.oneWay : sorts.plain).push(source, target);
  }
  return Object.fromEntries(Object.entries(sorts).map(([sort, ends]) => [sort, new Uint32Array(ends)]));
}

/** Walls as triangles, or null where the chosen axes would show them edge on. */
export function wallShapes(walls, axes, radius) {
  if (walls?.triangles) {
    return axes.every((axis) => axis < 3) ? { ...vertices(walls.triangles.data, 3, axes), translucent: true } : null;
  }
  if (!walls || !axes.includes(0) || !axes.includes(1)) return null;
  if (walls.grid) return { ...vertices(gridCorners(walls.grid), 2, axes), cells: walls.grid.blocked };
  const { data } = walls.segments;
  return { ...vertices(thickened(data, radius / 8), 2, axes), outline: vertices(data, 2, axes) };
}

// A rectangle as two triangles, each corner as its place along and across.
export const RECTANGLE = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];

function gridCorners({ blocked, resolution, origin, yaw }) {
  const [rows, columns] = blocked.shape;
  return RECTANGLE.flatMap(([along, across]) => {
    const [x, y] = [along * columns * resolution, across * rows * resolution];
    return [origin[0] + x * Math.cos(yaw) - y * Math.sin(yaw), origin[1] + x * Math.sin(yaw) + y * Math.cos(yaw)];
  });
}

function thickened(segments, thickness) {
  const corners = new Float64Array(3 * segments.length);
  let filled = 0;
  for (let start = 0; start < segments.length; start += 4) {
    const [x, y] = [segments[start], segments[start + 1]];
    const [run, rise] = [segments[start + 2] - x, segments[start + 3] - y];
    const width = thickness / (Math.hypot(run, rise) || 1);
    for (const [along, across] of RECTANGLE) {
      corners[filled++] = x + along * run - (across - 0.5) * width * rise;
      corners[filled++] = y + along * rise + (across - 0.5) * width * run;
    }
  }
  return corners;
}
