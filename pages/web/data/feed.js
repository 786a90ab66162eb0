import { Refusal } from "./api.js";

/** Keeps one reply of the server in step with what is wanted. A late reply is dropped. */
export class Feed {
  #onReply;
  #wanted = null;
  #fetched = null;
  #fetching = false;

  /** Calls `onReply(value)`, or `onReply(null, message)` for a refusal. */
  constructor(onReply) {
    this.#onReply = onReply;
  }

  /** Runs `load` unless it has run for this `situation`. Call it again at each poll. */
  async want(situation, load) {
    this.#wanted = { situation: JSON.stringify(situation), load };
    if (this.#fetching) return;
    this.#fetching = true;
    try {
      while (this.#fetched !== this.#wanted.situation) await this.#fetch(this.#wanted);
    } catch (error) {
      console.warn("The next poll asks again", error);
    } finally {
      this.#fetching = false;
    }
  }

  async #fetch({ situation, load }) {
    let reply;
    try {
      reply = [await load()];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reply = [null, error.message];
    }
    const isWanted = situation === this.#wanted.situation;
    this.#fetched = isWanted ? situation : null;
    if (isWanted) this.#onReply(...reply);
  }
}
