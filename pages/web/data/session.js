import { ActionQueue } from "./action_queue.js";
import { Api, Hindrance, Refusal } from "./api.js";
import { Groups } from "./groups.js";
import { Items } from "./items.js";
import { fetchLayout } from "./layout.js";
import { Questions } from "./questions.js";
import { Recolouring } from "./recolouring.js";
import { isPair, Saved } from "./saved.js";
import { Selection } from "./selection.js";
import { foreseen } from "./undo_stacks.js";

const EAGER_POLL_MS = 50;
const BUSY_POLL_MS = 100;
const IDLE_POLL_MS = 1000;
const LONG_STAGE_MS = 3000;
const RECOLOURING_MS = 600;
const sessions = new Map();

/**
 * One project as the browser knows it, shared by its screens.
 *
 * Actions go out and the state comes back in one request, and one such request is under way at
 * a time, so actions keep their order and an old state never replaces a newer one.
 *
 * Events: "change" for the state and answers, "layout" for the map on screen, "act" for the
 * user's actions, "questions", "groups", "selection" and "theme".
 */
export class Session extends EventTarget {
  state = null;
  layout = null;
  /** A newer layout, kept back while `isPicking()`. */
  heldLayout = null;
  isPicking = () => false;
  theme = "light";
  selection = new Selection(() => this.announce("selection"));
  /** How many actions the server has taken. */
  acknowledged = 0;
  /** Why the last request failed, until one succeeds. */
  trouble = null;
  /** Whether trying again could end the trouble. */
  mayRecover = true;
  /** Why the server refused the last action, until the next one. */
  refusal = null;
  /** The version during which each answer arrived. A redone one is news despite its old id. */
  arrivedIn = new Map();
  saved = new Saved();

  #columns = null;
  #screens = 0;
  #polling = false;
  #stageBegan = 0;
  #actedAt = -Infinity;
  #fetchingLayout = false;
  #wake = () => {};

  static of(project, identity) {
    if (!sessions.has(identity)) sessions.set(identity, new Session(project, identity));
    return sessions.get(identity);
  }

  /** `project` is the name, which another project may take. A demo's copy comes with no `identity`. */
  constructor(project, identity) {
    super();
    this.project = project;
    this.identity = identity ?? project;
    this.api = new Api(project, identity);
    this.actions = new ActionQueue(this.identity);
    this.items = new Items(this.api);
    this.groups = new Groups(this);
    this.questions = new Questions(this);
    this.recolouring = new Recolouring(this);
  }

  /** Those of `given` that are about pairs. */
  get answers() {
    return this.actions.waiting.length ? this.given.filter(isPair) : this.saved.answers;
  }

  /** Standing answers, oldest first, as they will be once the waiting actions are stored. */
  get given() {
    if (!this.actions.waiting.length) return this.saved.given;
    const { gone, added } = this.undoStacks;
    return [...this.saved.given.filter(({ id }) => !gone.has(id)), ...added];
  }

  get undoStacks() {
    return foreseen(this.saved, this.actions.waiting);
  }

  /** One that has no id yet is still on its way from this tab. */
  isOwn({ id, by }) {
    return !id || by === this.state?.me;
  }

  /** Changes with the map on screen, the names, and the stored answers and fixes. */
  get situation() {
    return `${this.layout?.id}/${this.saved.digest}`;
  }

  async columns() {
    return (this.#columns ??= await this.api.get("columns"));
  }

  setTheme(theme) {
    this.theme = theme;
    this.announce("theme");
  }

  /** Stays in touch with the server until `signal` aborts and every action is stored. */
  follow(signal) {
    this.#screens++;
    signal.addEventListener("abort", () => this.#screens--);
    if (!this.#polling) this.#poll();
  }

  on(events, listener, signal) {
    for (const event of events) this.addEventListener(event, listener, { signal });
  }

  announce(event) {
    this.dispatchEvent(new Event(event));
  }

  act(type, details = {}) {
    this.refusal = null;
    this.actions.add({ type, ...details, by: this.state?.me });
    this.#actedAt = performance.now();
    this.#wake();
    this.announce("act");
    this.announce("change");
  }

  showHeldLayout() {
    if (!this.heldLayout) return;
    [this.layout, this.heldLayout] = [this.heldLayout, null];
    this.announce("layout");
    this.announce("change");
  }

  releaseLayout() {
    if (!this.layout || !this.isPicking()) this.showHeldLayout();
  }

  async #poll() {
    this.#polling = true;
    while (this.#screens || this.actions.waiting.length) {
      await this.#sync();
      if (this.trouble || !this.actions.waiting.length) await this.#rest();
    }
    this.#polling = false;
  }

  #rest() {
    const busy = this.state && !this.trouble && !document.hidden && !this.#isFarFromDone() && (this.state.busy || this.heldLayout);
    return new Promise((resolve) => {
      this.#wake = resolve;
      // The more people are at work, the less often each asks.
      setTimeout(resolve, Math.min(busy ? (this.state.present === 1 && this.#isAboutToRecolour() ? EAGER_POLL_MS : BUSY_POLL_MS) * this.state.present : Infinity, IDLE_POLL_MS));
    });
  }

  /** Each poll and repaint takes the processor from the training that it waits for. */
  #isFarFromDone() {
    const { state, fraction } = this.state.job;
    return state === "running" && fraction < 0.85 && performance.now() - this.#stageBegan > LONG_STAGE_MS;
  }

  /** Choosing the next questions can wait for that, as long as one is in hand. */
  #isAboutToRecolour() {
    const { busy, recolouring } = this.state;
    return busy && !recolouring && performance.now() - this.#actedAt < RECOLOURING_MS && this.questions.next() !== null;
  }

  async #sync() {
    try {
      const request = { actions: this.actions.waiting, digest: this.saved.digest };
      this.#take(await this.api.post("sync", request));
    } catch (error) {
      const isExplained = error instanceof Refusal || error instanceof Hindrance;
      this.trouble = isExplained ? error.message : "The server does not answer.";
      this.mayRecover = !(error instanceof Refusal);
    }
    this.announce("change");
  }

  #take({ acknowledged, refusals, held, state, saved }) {
    this.actions.acknowledge(acknowledged);
    this.actions.hold(held);
    if (this.state && this.state.me !== state.me) this.actions.resendHeld();
    this.acknowledged += acknowledged.length;
    this.refusal = refusals.at(-1) ?? this.refusal;
    const isRenamed = state.identity === this.identity && state.project !== this.project;
    // With other rows or columns, nothing that the page holds is still true.
    if (isRenamed || (this.state && this.state.data !== state.data)) return this.#startAfresh(isRenamed && state.project);
    this.trouble = null;
    if (this.state?.job.stage !== state.job.stage) this.#stageBegan = performance.now();
    this.state = state;
    if (saved) this.#takeAnswers(saved);
    this.recolouring.follow();
    if (!this.#isAboutToRecolour()) this.questions.refresh(`${state.layout}/${this.saved.digest}/${state.present}`);
    this.#fetchLayout();
    this.releaseLayout();
  }

  /** A session that only sends what waits must not reload the page of another project. */
  #startAfresh(newName) {
    if (!this.#screens) return;
    if (newName) location.replace(`?${new URLSearchParams({ project: newName })}`);
    else location.reload();
  }

  #takeAnswers(saved) {
    const version = (this.heldLayout ?? this.layout)?.version;
    if (version) for (const [id] of [...saved.added, ...saved.assigned]) this.arrivedIn.set(id, version.number);
    this.saved.take(saved);
  }

  async #fetchLayout() {
    const newest = this.heldLayout ?? this.layout;
    if (this.#fetchingLayout || newest?.id === this.state.layout) return;
    this.#fetchingLayout = true;
    try {
      this.heldLayout = await fetchLayout(this.api);
      this.groups.addSuggestedNames();
      this.releaseLayout();
      this.announce("change");
    } catch (error) {
      console.warn("The next poll asks for the map again", error);
    } finally {
      this.#fetchingLayout = false;
    }
  }
}
