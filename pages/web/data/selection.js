/** The rows that are lassoed or ticked. */
export class Selection {
  rows = new Set();
  /** No row was taken in bulk, so none is a stray. */
  handPicked = true;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  add(rows) {
    for (const row of rows) this.rows.add(row);
    this.handPicked = !this.rows.size;
    this.#onChange();
  }

  replace(rows) {
    this.rows = new Set();
    this.add(rows);
  }

  tick(row, on) {
    if (on) this.rows.add(row);
    else this.rows.delete(row);
    this.#onChange();
  }
}
