// WebGL for all that there can be millions of. Moving the camera changes uniforms, never buffers.

import { INK, rgb } from "./colours.js";
import { RECTANGLE } from "./geometry.js";

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 offset;
layout(location = 1) in vec3 colour;
layout(location = 2) in vec2 corner;
uniform mat3 matrix;
uniform vec3 shift;
uniform float size, fog;
out vec3 tint;
out vec2 cell;
void main() {
  vec3 place = matrix * offset + shift;
  gl_Position = vec4(place.xy, clamp(-place.z, -0.999, 0.999), 1.0);
  gl_PointSize = size;
  tint = colour * (1.0 - fog * clamp(0.3 - place.z, 0.0, 1.0));
  cell = corner;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D cells;
uniform float size, opacity;
uniform bool textured;
in vec3 tint;
in vec2 cell;
out vec4 pixel;
void main() {
  float cover = size > 0.0 ? clamp(size * (0.5 - length(gl_PointCoord - 0.5)) + 0.25, 0.0, 1.0) : 1.0;
  if (textured) cover = texture(cells, cell).r;
  if (cover == 0.0) discard;
  pixel = vec4(tint, 1.0) * opacity * cover;
}`;

const [OFFSET, COLOUR, CORNER] = [0, 1, 2];
const UNIFORMS = ["matrix", "shift", "size", "fog", "opacity", "textured"];

export class Renderer {
  #buffers = new Map(); // by the array that each holds
  #used = new Set();
  #cells = null;

  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl2", { antialias: true }));
    if (!gl) throw new Error("The viewer needs WebGL 2, which this browser has turned off. `trodden plot` draws a map without it.");
    const program = gl.createProgram();
    for (const [type, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    this.uniforms = Object.fromEntries(UNIFORMS.map((name) => [name, gl.getUniformLocation(program, name)]));
    this.corners = new Float32Array(RECTANGLE.flat());
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    this.#setCells({ shape: [1, 1], data: new Uint8Array(1) });
  }

  /**
   * A layer is {mode, vertices, colour} with optional `ends`, `size`, `opacity` and `cells`.
   * `colour` is a hex code, or bytes for each vertex. `depth` is the map's own, in pixels.
   */
  draw(layers, camera, depth) {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(...rgb(INK.ground).map((channel) => channel / 255), 1);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl[camera.solid ? "enable" : "disable"](gl.DEPTH_TEST);
    gl.uniform1f(this.uniforms.fog, camera.solid ? 0.6 : 0);
    const halves = [camera.width / 2, camera.height / 2, depth / 2];
    const matrix = camera.matrix.map((line, at) => line.map((entry) => entry / halves[at]));
    gl.uniformMatrix3fv(this.uniforms.matrix, true, matrix.flat());
    for (const layer of layers) {
      const away = layer.vertices.origin.map((at, axis) => at - camera.target[axis]);
      const shift = matrix.map((line) => line.reduce((sum, entry, axis) => sum + entry * away[axis], 0));
      gl.uniform3fv(this.uniforms.shift, shift);
      this.#drawLayer(layer);
    }
  }

  /** Free the buffers that no frame has drawn since the last call. */
  sweep() {
    for (const [array, buffer] of this.#buffers) {
      if (this.#used.has(array)) continue;
      this.gl.deleteBuffer(buffer);
      this.#buffers.delete(array);
    }
    this.#used.clear();
  }

  #drawLayer({ mode, vertices, colour, ends, cells, size = 0, opacity = 1 }) {
    const { gl, uniforms } = this;
    const plain = typeof colour === "string";
    gl.uniform1f(uniforms.size, size * devicePixelRatio);
    gl.uniform1f(uniforms.opacity, opacity);
    gl.uniform1i(uniforms.textured, Boolean(cells));
    gl.depthMask(mode === "POINTS");
    this.#attribute(OFFSET, vertices.offsets, 3, gl.FLOAT);
    this.#attribute(COLOUR, plain ? null : colour, 3, gl.UNSIGNED_BYTE);
    this.#attribute(CORNER, cells ? this.corners : null, 2, gl.FLOAT);
    if (plain) gl.vertexAttrib3fv(COLOUR, rgb(colour).map((channel) => channel / 255));
    if (cells && cells !== this.#cells) this.#setCells(cells);
    if (!ends) return gl.drawArrays(gl[mode], 0, vertices.count);
    this.#bind(gl.ELEMENT_ARRAY_BUFFER, ends);
    gl.drawElements(gl[mode], ends.length, gl.UNSIGNED_INT, 0);
  }

  #attribute(place, array, width, type) {
    const { gl } = this;
    if (!array) return gl.disableVertexAttribArray(place);
    this.#bind(gl.ARRAY_BUFFER, array);
    gl.enableVertexAttribArray(place);
    gl.vertexAttribPointer(place, width, type, true, 0, 0);
  }

  #bind(target, array) {
    const { gl } = this;
    const isNew = !this.#buffers.has(array);
    if (isNew) this.#buffers.set(array, gl.createBuffer());
    gl.bindBuffer(target, this.#buffers.get(array));
    if (isNew) gl.bufferData(target, array, gl.STATIC_DRAW);
    this.#used.add(array);
  }

  /** A grid too large for a texture is shrunk, keeping every block that holds a wall. */
  #setCells(cells) {
    const { gl } = this;
    const [rows, columns] = cells.shape;
    const [down, across] = cells.shape.map((side) => Math.ceil(side / gl.getParameter(gl.MAX_TEXTURE_SIZE)));
    const [height, width] = [Math.ceil(rows / down), Math.ceil(columns / across)];
    const texels = new Uint8Array(width * height);
    for (let row = 0; row < rows; row++) {
      const start = Math.floor(row / down) * width;
      for (let column = 0; column < columns; column++) {
        if (cells.data[row * columns + column]) texels[start + Math.floor(column / across)] = 255;
      }
    }
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, width, height, 0, gl.RED, gl.UNSIGNED_BYTE, texels);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, side, gl.CLAMP_TO_EDGE);
    this.#cells = cells;
  }
}
