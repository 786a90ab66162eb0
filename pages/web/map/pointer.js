const DRAG_PIXELS = 8;
const AIMING_MS = 400;
const PIXELS_A_LINE = 30;
const WHEEL_PIXELS_A_DOUBLING = 500;

/** Tells clicks from drags on the map, and whether the user is aiming at something. */
export class Pointer {
  /** Where the press began, or where the last pan left it. */
  #heldAt = null;
  #dragged = false;
  #lastMoved = -Infinity;

  constructor(element, { onHover, onClick, onPan, onZoom }, signal) {
    let pans = true;
    const press = (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      [this.#heldAt, this.#dragged] = [placeIn(element, event), false];
      pans = !event.defaultPrevented; // the lasso has taken it
      element.setPointerCapture(event.pointerId);
      document.activeElement?.blur(); // so that the next key is an answer
    };
    const move = (event) => {
      const place = placeIn(element, event);
      this.#lastMoved = performance.now();
      onHover(this.#heldAt ? null : place);
      if (!this.#heldAt || !event.isPrimary) return;
      const steps = place.map((value, axis) => value - this.#heldAt[axis]);
      this.#dragged ||= Math.hypot(...steps) >= DRAG_PIXELS;
      if (!this.#dragged || !pans) return;
      this.#heldAt = place;
      onPan(...steps);
    };
    const release = (event) => {
      const place = this.#heldAt;
      this.#heldAt = null;
      if (place && !this.#dragged && event.type === "pointerup") onClick(place);
    };
    const wheel = (event) => {
      event.preventDefault();
      this.#lastMoved = performance.now();
      const pixels = event.deltaY * (event.deltaMode ? PIXELS_A_LINE : 1);
      onHover(null);
      onZoom(2 ** (-pixels / WHEEL_PIXELS_A_DOUBLING), placeIn(element, event));
    };
    const listeners = { pointerdown: press, pointermove: move, pointerup: release, pointercancel: release, wheel };
    for (const [type, listener] of Object.entries(listeners)) element.addEventListener(type, listener, { signal });
    element.addEventListener("pointerleave", () => onHover(null), { signal });
  }

  get aiming() {
    return this.#heldAt !== null || performance.now() - this.#lastMoved < AIMING_MS;
  }
}

export function placeIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}
