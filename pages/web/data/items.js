const MOST_KEPT = 1000;

/** The pictures and cells of recently seen rows. */
export class Items {
  #api;
  #byRow = new Map();

  constructor(api) {
    this.#api = api;
  }

  get(row) {
    return this.#byRow.get(row);
  }

  async load(rows) {
    const missing = [...new Set(rows)].filter((row) => !this.#renew(row));
    if (!missing.length) return;
    for (const item of await this.#api.get("items", { rows: missing.join() })) {
      this.#byRow.set(item.row, item);
    }
    while (this.#byRow.size > MOST_KEPT) this.#byRow.delete(this.#byRow.keys().next().value);
  }

  /** Moves a kept row to the end of the line for being forgotten. */
  #renew(row) {
    const item = this.#byRow.get(row);
    return this.#byRow.delete(row) && this.#byRow.set(row, item);
  }
}
