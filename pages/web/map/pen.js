import { KINDS } from "../kinds.js";
import { PAPER } from "./palette.js";

const INKS = {
  light: { paper: PAPER.light, ink: "#1b2130", accent: "#4f46e5", bad: "#d61f3c", warn: "#b45309", faint: "#8b93a1" },
  dark: { paper: PAPER.dark, ink: "#eef1f7", accent: "#a5b4fc", bad: "#ff6b81", warn: "#fbbf24", faint: "#8b93a1" },
};
const LINK_INKS = { holds: "ink", waiting: "accent", broken: "bad", outweighed: "faint" };

/** Draws links, picks and names on a canvas, which it first sizes and clears. */
export class Pen {
  #context;
  #inks;

  constructor(canvas, width, height, theme) {
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    this.#context = canvas.getContext("2d");
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#context.font = '600 12px "Source Sans", sans-serif';
    this.#context.textAlign = "center";
    this.#context.textBaseline = "middle";
    this.#inks = INKS[theme];
  }

  set opacity(opacity) {
    this.#context.globalAlpha = opacity;
  }

  /** Dots end a link that joins, bars one that parts. A soft one is dashed. */
  link(from, to, { kind, status, contradicts }) {
    const { together, soft } = KINDS[kind];
    const colour = this.#inks[LINK_INKS[status]];
    const dashes = soft ? (together ? [6, 4] : [2, 3]) : [];
    this.#line(from, to, colour, together ? 2 : 1.1, dashes);
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const [across, down] = [-6 * Math.sin(angle), 6 * Math.cos(angle)];
    for (const [x, y] of [from, to]) {
      if (together) this.#circle([x, y], 3.5, colour, this.#inks.paper, 1);
      else this.#line([x - across, y - down], [x + across, y + down], colour, 2.2);
    }
    const middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    if (status === "broken") this.#badge(middle, "×", this.#inks.bad, 7);
    else if (contradicts) this.#badge(middle, "!", this.#inks.warn, 7);
    else if (status === "waiting") this.#circle(middle, 4, this.#inks.paper, colour, 1.5);
  }

  ring(place, radius) {
    this.#circle(place, radius, null, this.#inks.ink, 1.2);
  }

  /** Many rows in one stroke. */
  rings(places, radius) {
    this.#context.beginPath();
    for (const [x, y] of places) {
      this.#context.moveTo(x + radius, y);
      this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    this.#paint(null, this.#inks.ink, 1);
  }

  outline(path) {
    this.#context.beginPath();
    for (const place of path) this.#context.lineTo(...place);
    this.#context.closePath();
    this.#paint(`${this.#inks.accent}22`, this.#inks.accent, 1.5);
  }

  /** A row on its way to another cluster. */
  traveller(place, colour) {
    this.#circle(place, 3.5, colour, this.#inks.ink, 1);
  }

  pair(places) {
    if (places[0] && places[1]) {
      this.#line(...places, this.#inks.paper, 5);
      this.#line(...places, this.#inks.accent, 2.5);
    }
    places.forEach((place, side) => {
      if (!place) return;
      const [x, y] = place;
      this.#circle([x, y], 8, null, this.#inks.paper, 6);
      this.#circle([x, y], 8, null, this.#inks.accent, 3);
      this.#badge([x + (side ? 15 : -15), y - 15], "AB"[side], this.#inks.accent, 9);
    });
  }

  widthOf(text) {
    return Math.max(20, this.#context.measureText(text).width + 12);
  }

  name([x, y], text, colour, isSuggested = false) {
    this.#context.save();
    if (isSuggested) this.#context.font = 'italic 12px "Source Sans", sans-serif';
    const width = this.widthOf(text);
    this.#context.beginPath();
    this.#context.roundRect(x - width / 2, y - 10, width, 20, 10);
    this.#paint(`${this.#inks.paper}d9`, colour, 1.5);
    this.#write([x, y], text, this.#inks.ink);
    this.#context.restore();
  }

  /** The middle square of the image, in a frame. */
  picture([x, y], image, side, colour) {
    const { naturalWidth: width, naturalHeight: height } = image;
    const [left, top, kept] = [x - side / 2, y - side / 2, Math.min(width, height)];
    if (kept) this.#context.drawImage(image, (width - kept) / 2, (height - kept) / 2, kept, kept, left, top, side, side);
    this.#context.beginPath();
    this.#context.roundRect(left, top, side, side, 3);
    this.#paint(null, this.#inks.paper, 5);
    this.#paint(null, colour, 3);
  }

  #badge(place, text, colour, radius) {
    this.#circle(place, radius, colour, this.#inks.paper, 1.5);
    this.#write(place, text, this.#inks.paper);
  }

  #write([x, y], text, colour) {
    this.#context.fillStyle = colour;
    this.#context.fillText(text, x, y + 0.5);
  }

  #line(from, to, colour, width, dashes = []) {
    this.#context.beginPath();
    this.#context.moveTo(...from);
    this.#context.lineTo(...to);
    this.#context.setLineDash(dashes);
    this.#paint(null, colour, width);
    this.#context.setLineDash([]);
  }

  #circle(place, radius, inside, outline, width) {
    this.#context.beginPath();
    this.#context.arc(...place, radius, 0, 2 * Math.PI);
    this.#paint(inside, outline, width);
  }

  #paint(inside, outline, width) {
    if (inside) {
      this.#context.fillStyle = inside;
      this.#context.fill();
    }
    this.#context.strokeStyle = outline;
    this.#context.lineWidth = width;
    this.#context.stroke();
  }
}
