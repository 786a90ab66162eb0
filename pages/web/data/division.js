import { sameName, tidy } from "./groups.js";
import { floats, ints } from "./wire.js";

/** The items of so many parts' examples come with each step. */
export const COMPARED_PARTS = 12;

/**
 * A division that the user is working on. Nothing is stored until its `action` is sent.
 *
 * Rows go by their places in `layout.rows`. A step has each row's part, the rows that were `picked`
 * by hand, and what the server said of the parts.
 */
export class Division {
  #session;
  #clusters;
  #steps = [];
  /** By the number of the part. */
  #typed = new Map();

  static async of(session, clusters) {
    const { rows, x, y, present, proposed, ...rest } = await session.api.post("own-map", { clusters });
    const arrays = { rows: ints(rows), x: floats(x), y: floats(y), present: ints(present), proposed: ints(proposed) };
    const division = new Division(session, clusters, { ...rest, ...arrays });
    // Several groups are the user's work so far, which a proposal should not replace unasked.
    await division.startFrom(clusters.length > 1 ? "present" : "proposed");
    return division;
  }

  constructor(session, clusters, layout) {
    [this.#session, this.#clusters, this.layout] = [session, clusters, layout];
  }

  /** Each has its `number`, `name`, `examples` and `places`. */
  get parts() {
    const { labels, described } = this.#steps.at(-1);
    const places = Map.groupBy(labels.keys(), (place) => labels[place]);
    return described.map((part) => ({
      ...part,
      name: this.#typed.get(part.number) ?? part.name ?? part.suggested,
      places: places.get(part.number),
    }));
  }

  get canStepBack() {
    return this.#steps.length > 1;
  }

  get hasWork() {
    return this.canStepBack || this.#typed.size > 0;
  }

  /** The names of the user's groups that no part would go on as. */
  get ended() {
    return this.#steps.at(-1).ended;
  }

  /** A name that two groups would have. */
  get sharedName() {
    const names = this.parts.map(({ name }) => tidy(name)).filter(Boolean);
    const { taken } = this.#steps.at(-1);
    return names.find((name, at) => [...taken, ...names.slice(0, at)].some((other) => sameName(name, other)));
  }

  get action() {
    const [{ rows, since }, { picked }] = [this.layout, this.#steps.at(-1)];
    const rowsAt = (places) => places.map((place) => rows[place]);
    const parts = this.parts.map(({ name, places }) => ({
      name,
      rows: rowsAt(places),
      picked: rowsAt(places.filter((place) => picked.has(place))),
    }));
    return { clusters: this.#clusters, since, parts };
  }

  rename(number, name) {
    this.#typed.set(number, name);
  }

  /** From the "present" groups, or from the "proposed" parts. */
  async startFrom(which) {
    await this.#step(this.layout[which], new Set());
    this.#typed.clear();
  }

  setCount(count) {
    const { labels, picked } = this.#steps.at(-1);
    return this.#step(labels, picked, count);
  }

  /** To the part with that number, or without one to a new part. */
  move(places, number) {
    const { labels, picked } = this.#steps.at(-1);
    const [moved, used] = [labels.slice(), new Set(labels)];
    const to = number ?? [...Array(used.size + 1).keys()].find((each) => !used.has(each));
    for (const place of places) moved[place] = to;
    return this.#step(moved, new Set([...picked, ...places]));
  }

  stepBack() {
    if (this.canStepBack) this.#typed = this.#steps.pop().typedBefore;
  }

  async #step(labels, picked, count) {
    const request = { rows: [...this.layout.rows], parts: [...labels], count };
    const { parts, described, taken, ended } = await this.#session.api.post("own-map-parts", request);
    await this.#session.items.load(described.slice(0, COMPARED_PARTS).flatMap(({ examples }) => examples));
    this.#steps.push({ labels: ints(parts), picked, described, taken, ended, typedBefore: this.#typed });
    this.#typed = new Map([...this.#typed].filter(([number]) => described.some((part) => part.number === number)));
  }
}
