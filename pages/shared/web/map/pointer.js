const DRAG_PIXELS = 8; // where Plotly starts to pan
const AIMING_MS = 400;

/** Tells clicks from drags on the map, and whether the user is aiming at something. */
export class Pointer {
  #pressedAt = null;
  #dragged = false;
  #lastMoved = -Infinity;

  constructor(element, { onHover, onClick }, signal) {
    const options = { signal, capture: true, passive: true };
    const placeOf = ({ clientX, clientY }) => {
      const { left, top } = element.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const press = (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      this.#pressedAt = placeOf(event);
      this.#dragged = false;
      document.activeElement?.blur(); // so that the next key is an answer
    };
    const hover = (event) => {
      this.#lastMoved = performance.now();
      onHover(this.#pressedAt || event.type === "wheel" ? null : placeOf(event));
    };
    const drag = (event) => {
      if (!this.#pressedAt) return;
      const [x, y] = placeOf(event);
      const distance = Math.max(Math.abs(x - this.#pressedAt[0]), Math.abs(y - this.#pressedAt[1]));
      this.#dragged ||= distance >= DRAG_PIXELS;
    };
    const release = (event) => {
      const place = this.#pressedAt;
      this.#pressedAt = null;
      if (place && !this.#dragged && event.type === "pointerup") onClick(place);
    };
    element.addEventListener("pointerdown", press, options);
    element.addEventListener("pointermove", hover, options);
    element.addEventListener("wheel", hover, options);
    element.addEventListener("pointerleave", () => onHover(null), { signal });
    // Plotly covers the page while the button is down, so these never reach `element`.
    window.addEventListener("pointermove", drag, options);
    window.addEventListener("pointerup", release, options);
    window.addEventListener("pointercancel", release, options);
  }

  get aiming() {
    return this.#pressedAt !== null || performance.now() - this.#lastMoved < AIMING_MS;
  }
}
