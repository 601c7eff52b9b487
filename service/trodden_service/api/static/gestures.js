// Mouse and touch on the map.

const CLICK_PIXELS = 4; // a press that moves less is a click

export function listen(canvas, camera, { onMove, onClick, onHover }) {
  const pressed = new Map();
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    if (pressed.size === 0) travelled = 0;
    pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [pressed.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!before) return onHover(now);
    pressed.set(event.pointerId, now);
    travelled += distance(before, now);
    if (travelled < CLICK_PIXELS) return;
    const other = [...pressed.values()].find((pixel) => pixel !== now);
    const shift = [now[0] - before[0], now[1] - before[1]];
    if (other) camera.zoom((distance(now, other) + 1) / (distance(before, other) + 1), ...other);
    else if (camera.solid && event.buttons === 1 && !event.shiftKey) camera.orbit(...shift);
    else camera.pan(...shift);
    onMove();
  });

  canvas.addEventListener("pointerup", (event) => {
    const isClick = pressed.delete(event.pointerId) && travelled < CLICK_PIXELS && event.button === 0;
    if (isClick) onClick([event.offsetX, event.offsetY]);
  });

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), event.offsetX, event.offsetY);
    onMove();
  }, { passive: false });

  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => onHover(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);
