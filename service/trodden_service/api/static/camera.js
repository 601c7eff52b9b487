// An orthographic camera. It works in float64, so coordinates far from the origin stay sharp.

const MARGIN = 44; // pixels round a fitted map

export class Camera {
  width = 1;
  height = 1;
  target = [0, 0, 0];
  units = [1, 1, 1]; // pixels for one unit along each axis

  reset(solid) {
    Object.assign(this, { solid, following: true, yaw: solid ? -0.5 : 0, tilt: solid ? 1.05 : 0 });
  }

  /** Rows that take an offset from the target to pixels right, up and towards the viewer. */
  get matrix() {
    const [cosYaw, sinYaw] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    const [cosTilt, sinTilt] = [Math.cos(this.tilt), Math.sin(this.tilt)];
    return [
      [cosYaw, -sinYaw, 0],
      [cosTilt * sinYaw, cosTilt * cosYaw, sinTilt],
      [-sinTilt * sinYaw, -sinTilt * cosYaw, cosTilt],
    ].map((line) => line.map((entry, axis) => entry * this.units[axis]));
  }

  /** A function from three coordinates to a pixel. */
  projector() {
    const [right, up] = this.matrix;
    const { target, width, height } = this;
    const along = (line, x, y, z) => line[0] * (x - target[0]) + line[1] * (y - target[1]) + line[2] * (z - target[2]);
    return (x, y, z) => [width / 2 + along(right, x, y, z), height / 2 - along(up, x, y, z)];
  }

  /** Show a whole box. With no `scale` the axes are unrelated, and each is stretched to fill. */
  fit({ low, high }, scale) {
    const extent = low.map((start, axis) => high[axis] - start);
    const room = [this.width, this.height].map((side) => Math.max(side - 2 * MARGIN, 1));
    this.target = low.map((start, axis) => start + extent[axis] / 2);
    this.units = scale ?? extent.map((length, axis) => (this.solid ? 1 : (room[axis] ?? 1)) / (length || 1));
    const spans = this.matrix.map((line) => line.reduce((sum, entry, axis) => sum + Math.abs(entry) * extent[axis], 0));
    const factor = Math.min(room[0] / spans[0], room[1] / spans[1]);
    this.units = this.units.map((unit) => unit * (Number.isFinite(factor) ? factor : 1));
  }

  pan(right, down) {
    const [across, up] = this.matrix;
    this.target = this.target.map((at, axis) => at + (up[axis] * down - across[axis] * right) / this.units[axis] ** 2);
    this.following = false;
  }

  /** Zoom about a pixel, which stays where it is. */
  zoom(factor, x, y) {
    const [right, down] = [x - this.width / 2, y - this.height / 2];
    this.pan(-right, -down);
    this.units = this.units.map((unit) => unit * factor);
    this.pan(right, down);
  }

  orbit(right, down) {
    this.yaw += right / 200;
    this.tilt = Math.min(Math.PI, Math.max(0, this.tilt - down / 200));
    this.following = false;
  }
}
