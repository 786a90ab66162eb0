/** A value for the project of this `identity`, which outlives a reload of this tab. Without storage it is simply not kept. */
export class Stored {
  #name;
  #storage;

  /** A `lasting` one outlives the tab too. */
  constructor(identity, name, { lasting = false } = {}) {
    this.#storage = lasting ? "localStorage" : "sessionStorage";
    this.#name = `linkwise/${identity}/${name}`;
  }

  read() {
    try {
      return JSON.parse(window[this.#storage].getItem(this.#name));
    } catch {
      return null;
    }
  }

  write(value) {
    try {
      window[this.#storage].setItem(this.#name, JSON.stringify(value));
    } catch (error) {
      console.warn(`${this.#name} will not survive a reload`, error);
    }
  }
}
