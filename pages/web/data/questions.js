import { isPair } from "./saved.js";

const READY_OFFERS = 3; // the questions whose groups' members are fetched ahead
const RECENT_ANSWERS = 500; // the server knew of all older ones when it chose the queue

export const pairKey = ({ a, b }) => `${Math.min(a, b)}-${Math.max(a, b)}`;

/** The choice of "Ask about" that a question falls under. */
export const kindOf = (question) => (isPair(question) ? "pairs" : "rows");

/** What a question, or an answer to one, is about. */
export const subjectOf = (asked) => (isPair(asked) ? pairKey(asked) : (asked.row ?? asked.rows[0]));

export const rowsOf = (question) => (isPair(question) ? [question.a, question.b] : [question.row]);

/** Suggested questions, fetched ahead with their items so that the next one shows at once. */
export class Questions {
  /** The server has no question left to suggest. */
  exhausted = false;

  #session;
  #queue = [];
  /** Those that the user went back from, the next one first. */
  #leftOpen = [];
  #wanted = null;
  #fetched = null;
  #fetching = false;
  #askers = 0;
  #ask = "pairs";
  #situation = null;

  constructor(session) {
    this.#session = session;
  }

  /** Choosing questions takes time, so it is done only while a screen shows them. */
  wantUntil(signal, ask = "pairs") {
    this.keepTo(ask);
    this.#askers++;
    signal.addEventListener("abort", () => this.#askers--);
  }

  /** `ask` is "pairs", "rows" or "both". */
  keepTo(ask) {
    if (ask === this.#ask) return;
    [this.#ask, this.exhausted] = [ask, false];
    if (this.#situation) this.refresh(this.#situation);
  }

  allows(question) {
    return [kindOf(question), "both"].includes(this.#ask);
  }

  /** The best one that this person has not answered, counting answers that are still on their way. */
  next() {
    const recent = this.#session.given.slice(-RECENT_ANSWERS);
    const answered = new Set(recent.filter((answer) => this.#session.isOwn(answer)).map(subjectOf));
    const junk = new Set(recent.filter(({ kind }) => kind === "junk").map(subjectOf));
    const isOpen = (question) => !answered.has(subjectOf(question)) && !rowsOf(question).some((row) => junk.has(row));
    this.#leftOpen = this.#leftOpen.filter(isOpen);
    return [...this.#leftOpen, ...this.#queue].find((question) => this.allows(question) && isOpen(question)) ?? null;
  }

  /** Puts a question back at the head of the queue, where it stays until it is answered. */
  restore(question) {
    this.#leftOpen.unshift(question);
  }

  /** Fetches a new queue unless the present one was made for `situation`. */
  async refresh(situation) {
    this.#situation = situation;
    this.#wanted = `${situation}/${this.#ask}`;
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
    const { api, items, groups, state } = this.#session;
    const queue = state.clustered ? await api.get("questions", { ask: this.#ask }) : [];
    await items.load(queue.flatMap(rowsOf));
    const soon = queue.filter(({ offered }) => offered).slice(0, READY_OFFERS);
    for (const { row, offered } of soon) await groups.loadMembers(offered, [row]);
    this.#queue = queue;
    this.#fetched = situation;
    this.exhausted = state.clustered && !queue.length;
    this.#session.announce("questions");
  }
}
