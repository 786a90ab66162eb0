import { isPair } from "./saved.js";

const READY_OFFERS = 3; // the questions whose groups' members are fetched ahead
const RECENT_ANSWERS = 500; // the server knew of all older ones when it chose the queue

export const pairKey = ({ a, b }) => `${Math.min(a, b)}-${Math.max(a, b)}`;

/** The choice of "Ask about" that a question falls under. */
export const kindOf = (question) => (isPair(question) ? "pairs" : isAboutChecks(question.ask) ? "checks" : "rows");

/** "batch" asks for the checks of the latest batch alone. */
export const isAboutChecks = (ask) => ask === "checks" || ask === "batch";

/** Several `rows` of one `group`, with their `checks`. A question about one row has a `row`. */
export const isGrid = (question) => "checks" in question;

/** What a question, or an answer to one, is about. */
export const subjectOf = (asked) => (isPair(asked) ? pairKey(asked) : (asked.row ?? asked.rows[0]));

export const rowsOf = (question) => (isPair(question) ? [question.a, question.b] : (question.rows ?? [question.row]));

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
  #view = null;
  #situation = null;

  constructor(session) {
    this.#session = session;
  }

  /** Choosing questions takes time, so it is done only while a screen shows them. */
  wantUntil(signal, ask = "pairs", view = null) {
    this.keepTo(ask, view);
    this.#askers++;
    signal.addEventListener("abort", () => this.#askers--);
  }

  /** `ask` is "pairs", "rows", "both", "checks" or "batch". Checks may have a `view`: "single" or "grid". */
  keepTo(ask, view = null) {
    if (ask === this.#ask && view === this.#view) return;
    [this.#ask, this.#view, this.exhausted] = [ask, view, false];
    if (this.#situation) this.refresh(this.#situation);
  }

  allows(question) {
    const kind = kindOf(question);
    // The queue may still have the Map's pairs, which a closed codebook has no need of.
    if (this.#ask === "both") return kind === "rows" || (kind === "pairs" && !this.#session.saved.closed);
    if (kind !== "checks") return kind === this.#ask;
    return question.ask === this.#ask && (!this.#view || !question.view || question.view === this.#view);
  }

  /** The best one that this person has not answered, counting answers that are still on their way. */
  next() {
    const recent = this.#session.given.slice(-RECENT_ANSWERS);
    const own = recent.filter((answer) => this.#session.isOwn(answer));
    const answered = new Set(own.filter(({ size }) => !(size > 1)).map(subjectOf));
    const junk = new Set(recent.filter(({ kind }) => kind === "junk").map(subjectOf));
    // A row that was placed among many is still worth a check, unless that was since the question came.
    const placedSince = ({ since }) => own.filter(({ id, size }) => size > 1 && !(id <= since)).flatMap(({ rows }) => rows);
    const isOpen = (question) => {
      const rows = rowsOf(question);
      if (rows.some((row) => junk.has(row))) return false;
      if (isPair(question)) return !answered.has(subjectOf(question));
      const placed = placedSince(question);
      return !rows.some((row) => answered.has(row) || placed.includes(row));
    };
    this.#leftOpen = this.#leftOpen.filter(isOpen);
    return [...this.#leftOpen, ...this.#queue].find((question) => this.allows(question) && isOpen(question)) ?? null;
  }

  /** Puts a question back at the head of the queue, where it stays until it is answered. */
  restore(question) {
    this.#leftOpen.unshift(question);
  }

  /** Drops the questions about these rows that were put back. */
  withdraw(rows) {
    this.#leftOpen = this.#leftOpen.filter((question) => !rowsOf(question).some((row) => rows.includes(row)));
  }

  /** Fetches a new queue unless the present one was made for `situation`. */
  async refresh(situation) {
    this.#situation = situation;
    this.#wanted = `${situation}/${this.#ask}/${this.#view}`;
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
    const { api, items, groups, state, saved } = this.#session;
    const [ask, view, since] = [this.#ask, this.#view, saved.digest?.[0] ?? 0];
    const queue = state.clustered ? await api.get("questions", view ? { ask, view } : { ask }) : [];
    await items.load(queue.flatMap(rowsOf));
    const soon = queue.filter(({ offered }) => offered).slice(0, READY_OFFERS);
    for (const { row, offered } of soon) await groups.loadMembers(offered, [row]);
    this.#queue = queue.map((question) => ({ ...question, ask, since }));
    this.#fetched = situation;
    this.exhausted = state.clustered && !queue.length;
    this.#session.announce("questions");
  }
}
