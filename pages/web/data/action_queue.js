import { Stored } from "./stored.js";

/**
 * What the user did that the server has not acknowledged, oldest first.
 *
 * Each action names its own rows and carries a key that the server stores once, so it can be
 * sent again after a lost reply or a reload.
 */
export class ActionQueue {
  // `randomUUID` is missing from a page that is served by plain HTTP beyond loopback.
  #prefix = crypto.getRandomValues(new Uint32Array(4)).join(".");
  #count = 0;
  #stored;
  /** What somebody did in this tab before another person signed in. */
  held = [];

  constructor(identity) {
    this.#stored = new Stored(identity, "actions");
    this.waiting = this.#stored.read() ?? [];
    // They would survive a reload, but not the closing of the tab.
    addEventListener("beforeunload", (event) => this.waiting.length + this.held.length && event.preventDefault());
  }

  add(action) {
    this.#keep([...this.waiting, { ...action, key: `${this.#prefix}-${++this.#count}` }]);
  }

  acknowledge(keys) {
    if (keys.length) this.#keep(this.waiting.filter(({ key }) => !keys.includes(key)));
  }

  hold(keys) {
    if (!keys.length) return;
    this.held = [...this.held, ...this.waiting.filter(({ key }) => keys.includes(key))];
    this.acknowledge(keys);
  }

  /** The server says again whose they are. */
  resendHeld() {
    this.#keep([...this.held.splice(0), ...this.waiting]);
  }

  discardHeld() {
    this.held = [];
    this.#keep(this.waiting);
  }

  #keep(actions) {
    this.waiting = actions;
    this.#stored.write([...this.held, ...actions]);
  }
}
