// Reads the server's msgpack replies. An array arrives as {shape, data}: see trodden.protocol.wire.

const TEXT = new TextDecoder();

export function decode(buffer) {
  const view = new DataView(buffer);
  let offset = 0;

  const skip = (size) => (offset += size) - size;
  const bytes = (size) => buffer.slice(skip(size), offset);
  const number = (type, bits) => Number(view[`get${bits === 64 && type !== "Float" ? "Big" : ""}${type}${bits}`](skip(bits / 8)));
  const count = (power) => number("Uint", 8 << power);
  const text = (size) => TEXT.decode(bytes(size));
  const list = (length) => Array.from({ length }, () => value());
  const object = (length) => Object.fromEntries(Array.from({ length }, () => [value(), value()]));
  const array = (size) => arrayOf(count(0), size);

  function arrayOf(type, size) {
    const shape = Array.from({ length: count(0) }, () => view.getUint32(skip(4), true));
    const raw = bytes(size - 1 - 4 * shape.length);
    return { shape, data: type === 1 ? new Float64Array(raw) : type === 2 ? integers(raw) : new Uint8Array(raw) };
  }

  function value() {
    const tag = count(0);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return object(tag - 0x80);
    if (tag < 0xa0) return list(tag - 0x90);
    if (tag < 0xc0) return text(tag - 0xa0);
    if (tag === 0xc0) return null;
    if (tag <= 0xc3) return tag === 0xc3;
    if (tag <= 0xc6) return bytes(count(tag - 0xc4));
    if (tag <= 0xc9) return array(count(tag - 0xc7));
    if (tag <= 0xcb) return number("Float", 32 << (tag - 0xca));
    if (tag <= 0xcf) return count(tag - 0xcc);
    if (tag <= 0xd3) return number("Int", 8 << (tag - 0xd0));
    if (tag <= 0xd8) return array(1 << (tag - 0xd4));
    if (tag <= 0xdb) return text(count(tag - 0xd9));
    if (tag <= 0xdd) return list(count(tag - 0xdb));
    if (tag <= 0xdf) return object(count(tag - 0xdd));
    return tag - 0x100;
  }

  return value();
}

/** 64-bit integers as numbers, without the cost of a BigInt for each. */
function integers(raw) {
  const words = new Int32Array(raw);
  const numbers = new Float64Array(words.length / 2);
  for (let at = 0; at < numbers.length; at++) numbers[at] = words[2 * at + 1] * 2 ** 32 + (words[2 * at] >>> 0);
  return numbers;
}

export const row = ({ shape, data }, index) => Array.from(data.subarray(index * shape[1], (index + 1) * shape[1]));
