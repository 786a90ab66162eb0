import { placeIn } from "./pointer.js";

/** An outline drawn by dragging, while the lasso is `on` or Shift is held. */
export class Lasso {
  on = false;
  /** In pixels. Empty between drags. */
  path = [];

  /** `onClose(path, adds)` gets the finished outline. */
  constructor(element, { onDraw, onClose }, signal) {
    const options = { signal, capture: true };
    let adds = false;
    const placeOf = (event) => placeIn(element, event);
    const press = (event) => {
      if (event.button !== 0 || !(this.on || event.shiftKey)) return;
      event.preventDefault(); // so that the drag does not pan
      adds = event.shiftKey;
      this.path = [placeOf(event)];
    };
    const drag = (event) => {
      if (!this.path.length) return;
      const [place, last] = [placeOf(event), this.path.at(-1)];
      if (Math.hypot(place[0] - last[0], place[1] - last[1]) < 5) return;
      this.path.push(place);
      onDraw();
    };
    const release = (event) => {
      const path = this.path.splice(0);
      if (path.length > 2 && event.type === "pointerup") onClose(path, adds);
      if (path.length) onDraw();
    };
    element.addEventListener("pointerdown", press, options);
    window.addEventListener("pointermove", drag, options);
    window.addEventListener("pointerup", release, options);
    window.addEventListener("pointercancel", release, options);
  }
}

/** Every row, drawn or not. The outline is painted once, so each row costs one look at a pixel. */
export function rowsInside(path, { x, y }, project, { clientWidth: width, clientHeight: height }) {
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  canvas.fill(new Path2D(`M${path.join("L")}Z`));
  const [{ data: pixels }, rows] = [canvas.getImageData(0, 0, width, height), []];
  for (let row = 0; row < x.length; row++) {
    const place = project(x[row], y[row]);
    const across = Math.floor(place[0]);
    const opacity = pixels[4 * (Math.floor(place[1]) * width + across) + 3];
    if (across >= 0 && across < width && opacity > 127) rows.push(row);
  }
  return rows;
}
