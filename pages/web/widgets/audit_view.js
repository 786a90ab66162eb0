import { Feed } from "../data/feed.js";
import { pairKey } from "../data/questions.js";
import { button, el, fill, keycap } from "../dom.js";
import { counted } from "../format.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { auditMeasures } from "./audit_measures.js";

const ENOUGH_PAIRS = 100;
const VERDICTS = [
  ["Same group", "S", true],
  ["Different groups", "D", false],
  ["Skip", "U", null],
];

/** The blind audit: random pairs, without their clusters, and what the verdicts show. */
export class AuditView {
  keys = {};
  #session;
  #pairView;
  #pair = null;
  #queue = [];
  #judged = [];
  /** Those that the user went back from, the next one last. */
  #leftOpen = [];
  #receipt;
  #running = false;
  #isOffered = false;
  #hasFigures = false;
  #figures = el("div.lw-measures");
  #note = el("p.lw-note-line");
  #switch = button(".lw-button", () => this.#run(!this.#running), "Start an audit");
  #asking;
  #quality = new Feed((quality) => this.#drawQuality(quality));
  #pairs = new Feed((pairs, refusal) => this.#takePairs(pairs, refusal));

  constructor(session, signal) {
    this.#session = session;
    this.#pairView = new PairView(session, signal, { blind: true });
    this.#receipt = new Receipt(session, signal, { quiet: true });
    const control = (words, key, action) => {
      this.keys[key] = action;
      return button(".lw-answer", action, el("b", {}, words), keycap(key));
    };
    const buttons = VERDICTS.map(([words, key, same]) => control(words, key, () => this.#judge(same)));
    buttons.slice(0, 2).forEach((node) => node.classList.add("lw-first"));
    this.#asking = el(
      "div.lw-asking-pair",
      { hidden: "" },
      this.#pairView.element,
      el("div.lw-answers", {}, buttons, control("Back", "Z", () => this.#back())),
      this.#receipt.element,
    );
    const title = el("div.lw-actions", {}, el("h2", {}, "How good are the clusters?"), this.#switch);
    this.element = el("section.lw-column.lw-audit.lw-card", { hidden: "" }, title, this.#note, this.#figures, this.#asking);
    session.on(["change"], () => this.#refresh(), signal);
    this.#refresh();
  }

  /** Where the audit is not offered, it shows only what an earlier one has found. */
  offer(isOffered) {
    this.#isOffered = isOffered;
    if (this.#running && !isOffered) this.#run(false);
    this.#switch.hidden = !isOffered;
    this.element.hidden = !isOffered && !this.#hasFigures;
  }

  #run(running) {
    this.#running = running;
    this.#asking.hidden = !running;
    this.#switch.textContent = running ? "Pause" : "Go on";
    this.#switch.blur();
    this.#refresh();
  }

  #refresh() {
    const { layout, api, items, acknowledged, saved } = this.#session;
    this.#switch.disabled = !layout?.version?.number;
    this.#switch.title = this.#switch.disabled ? "An audit needs a trained version. The first is on its way." : "";
    if (!layout) return;
    const situation = [layout.version?.number, acknowledged, saved.digest];
    this.#quality.want(situation, () => api.get("quality"));
    if (!this.#running) return;
    this.#pairs.want(situation, async () => {
      const pairs = await api.post("audit", {});
      await items.load(pairs.flatMap(({ a, b }) => [a, b]));
      return pairs;
    });
  }

  #takePairs(pairs, refusal) {
    this.#queue = pairs ?? [];
    if (!this.#pair) this.#show(this.#next());
    if (!this.#queue.length) this.#note.textContent = refusal ?? "Every pair has been judged.";
  }

  #next() {
    if (this.#leftOpen.length) return this.#leftOpen.pop();
    const done = new Set(this.#judged.slice(-2 * this.#queue.length - this.#session.actions.waiting.length).map(pairKey));
    return this.#queue.find((pair) => !done.has(pairKey(pair))) ?? null;
  }

  #judge(same) {
    if (!this.#running || !this.#pair) return;
    this.#judged.push(this.#pair);
    this.#session.act("audit", { ...this.#pair, same });
    this.#show(this.#next());
  }

  #back() {
    if (!this.#running) return;
    const pair = this.#session.undoStacks.done.at(-1)?.audited;
    if (!pair) return this.#receipt.hint("Your last action was not a verdict.");
    this.#session.act("undo");
    this.#judged = this.#judged.filter((each) => pairKey(each) !== pairKey(pair));
    if (this.#pair) this.#leftOpen.push(this.#pair);
    this.#show(pair);
  }

  #show(pair) {
    this.#pair = pair;
    this.#pairView.show(pair ? [pair.a, pair.b] : []);
  }

  #drawQuality(quality) {
    this.#note.dataset.tone = quality?.out_of_date ? "warn" : "";
    this.#note.textContent = note(quality);
    const isUnderWay = quality && (!quality.out_of_date || quality.newer > 0);
    if (!this.#running) this.#switch.textContent = isUnderWay ? "Go on" : "Start an audit";
    this.#hasFigures = Boolean(quality);
    this.offer(this.#isOffered);
    fill(this.#figures, auditMeasures(quality));
  }
}

function note(quality) {
  if (!quality) {
    return `Judge about ${ENOUGH_PAIRS} random pairs, without seeing their clusters. Your verdicts only measure, and never train. Once the groups have names, a spot check of rows takes its place.`;
  }
  const { pairs, version, out_of_date: isStale, moved_since: moved, newer, replaces_at: enough } = quality;
  const basis = `${counted(pairs, "pair")} of version ${version}`;
  const change = moved === null ? "the data has changed" : `${counted(moved, "row")} moved`;
  const successor = newer ? ` A new audit has ${counted(newer, "verdict")}, and takes its place at ${enough}.` : "";
  if (isStale) return `Out of date: this audit judged ${basis}, and ${change} since.${successor}`;
  return `From ${basis}, with 95% intervals. ${pairs < ENOUGH_PAIRS ? `About ${ENOUGH_PAIRS} make them useful.` : "That is enough."}`;
}
