const RECENT_ANSWERS = 500; // the server knew of all older ones when it chose the queue

export const pairKey = ({ a, b }) => `${Math.min(a, b)}-${Math.max(a, b)}`;

/** Suggested pairs, fetched ahead with their items so that the next one shows at once. */
export class Questions {
  /** The server has no pair left to suggest. */
  exhausted = false;

  #session;
  #queue = [];
  #wanted = null;
  #fetched = null;
  #fetching = false;
  #askers = 0;

  constructor(session) {
    this.#session = session;
  }

  /** Choosing questions takes time, so it is done only while a screen shows them. */
  wantUntil(signal) {
    this.#askers++;
    signal.addEventListener("abort", () => this.#askers--);
  }

  /** The best pair that this person has not answered, counting answers that are still on their way. */
  next() {
    const recent = this.#session.answers.slice(-RECENT_ANSWERS);
    const answered = new Set(recent.filter((answer) => this.#session.isOwn(answer)).map(pairKey));
    return this.#queue.find((question) => !answered.has(pairKey(question))) ?? null;
  }

  /** Puts a pair back at the head of the queue. */
  restore(question) {
    this.#queue.unshift(question);
  }

  /** Fetches a new queue unless the present one was made for `situation`. */
  async refresh(situation) {
    this.#wanted = situation;
    if (this.#fetching || !this.#askers) return;
    this.#fetching = true;
    try {
      while (this.#fetched !== this.#wanted) await this.#fetch(this.#wanted);
    } catch (error) {
      console.warn("The next poll asks for questions again", error);
    } finally {
      this.#fetching = false;
    }
  }

  async #fetch(situation) {
    const { api, items, state } = this.#session;
    const queue = state.clustered ? await api.get("questions") : [];
    await items.load(queue.flatMap(({ a, b }) => [a, b]));
    this.#queue = queue;
    this.#fetched = situation;
    this.exhausted = state.clustered && !queue.length;
    this.#session.announce("questions");
  }
}
