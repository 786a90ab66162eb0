import { Feed } from "../data/feed.js";
import { nameOf, rowsIn } from "../data/layout.js";
import { ints } from "../data/wire.js";
import { button, el, fill, linkTo } from "../dom.js";
import { counted, number } from "../format.js";
import { MapView } from "../map/map_view.js";
import { askToConfirm } from "../widgets/confirmation.js";
import { footer } from "../widgets/footer.js";
import { ProposalForm } from "../widgets/proposal_form.js";
import { RowTable } from "../widgets/row_table.js";
import { SelectionPanel } from "../widgets/selection_panel.js";
import { shareTable } from "../widgets/share_table.js";
import { fillLines, treeLine } from "../widgets/tree_line.js";

const WAITING = "The rows are being sorted into groups. The inbox fills when the refinement is done.";
const EMPTY = "Next week's rows arrive here. Add a batch to see what went to your groups, what is doubtful, and which new groups are proposed.";
const TAKING_OUT = [
  "Its rows leave the project, with the answers about them and the groups that were made of them.",
  "What you have said about the earlier rows stays. Any roles or encoders that you changed since the batch came go back too.",
  "Undo brings it all back.",
];

/** Inbox: what became of the latest batch, and the new groups that are proposed. */
export class InboxScreen {
  #session;
  #inbox = null;
  /** What the list offers. Each has a `key`, a `name`, its `rows` and an `explanation`. */
  #parts = [];
  #chosen = null;
  /** In the table of known groups, the one whose new rows are listed. */
  #opened = null;
  #heading = el("h2", {}, "Inbox");
  #list = el("div.lw-list");
  #next = el("div.lw-next");
  #warning = el("p.lw-banner", { role: "note", "data-tone": "warn", hidden: "" });
  #explanation = el("div.lw-actions");
  #shares = el("div.lw-list.lw-rows");
  #form;
  #table;
  #map;
  #feed = new Feed((inbox, refusal) => this.#take(inbox, refusal));

  constructor(session, signal) {
    this.#session = session;
    session.isPicking = () => session.selection.rows.size > 0; // or the rows would shift between two ticks
    const undo = footer(session, signal);
    const selection = new SelectionPanel(session, signal, undo.hint);
    this.#map = new MapView(session, (row) => session.selection.tick(row, true), signal, { plain: true });
    [this.#form, this.#table] = [new ProposalForm(session, () => this.#step(1)), new RowTable(session, signal)];
    const steps = { ARROWDOWN: () => this.#step(1), ARROWUP: () => this.#step(-1) };
    this.keys = { ...undo.keys, ...selection.keys, ...steps, ESCAPE: () => session.selection.replace([]) };
    this.elements = [
      el("section.lw-column.lw-card", {}, el("div.lw-title", {}, this.#heading), this.#list, this.#next),
      el("section.lw-profile.lw-card", {}, this.#warning, this.#form.element, this.#explanation, this.#shares, this.#table.element),
      el("section.lw-column.lw-aside.lw-card", {}, selection.element, this.#map.element, undo.element),
    ];
    const load = () => (session.layout.version ? session.api.get("inbox") : null);
    const refresh = () => session.layout && this.#feed.want(session.situation, load);
    session.on(["change"], refresh, signal);
    session.on(["groups"], () => this.#inbox && this.#draw(), signal);
    this.#showOnly("Looking at the inbox…");
    refresh();
  }

  #take(inbox, refusal) {
    const { project } = this.#session;
    this.#inbox = inbox;
    this.#parts = inbox ? partsOf(inbox) : [];
    this.#heading.textContent = inbox?.batch ? `Batch ${inbox.batch}: ${counted(inbox.size, "row")}` : "Inbox";
    this.#warning.textContent = inbox?.warnings.join(" ") ?? "";
    this.#warning.hidden = !this.#warning.textContent;
    const takeOut = inbox?.canTakeOut && button(".lw-button", () => this.#askToTakeOut(), "Take this batch out…");
    const wayIn = inbox && linkTo("new-rows", project, "Bring in new rows");
    fill(this.#next, this.#parts.length > 0 && wayIn, takeOut);
    if (!this.#parts.some(({ key }) => key === this.#chosen)) this.#chosen = this.#parts[0]?.key;
    if (this.#parts.length) this.#draw();
    else this.#showOnly(refusal ?? (inbox ? EMPTY : WAITING), wayIn);
  }

  #showOnly(text, nextStep) {
    this.#form.element.hidden = this.#shares.hidden = this.#table.element.hidden = true;
    fill(this.#list);
    fill(this.#explanation, el("p.lw-nothing", {}, text), nextStep);
    this.#map.setLook({ found: null });
  }

  #step(by) {
    const next = this.#parts[this.#parts.findIndex(({ key }) => key === this.#chosen) + by];
    if (next) this.#choose(next.key);
  }

  #choose(key, opened = null) {
    [this.#chosen, this.#opened] = [key, opened];
    this.#draw();
  }

  #draw() {
    const part = this.#parts.find(({ key }) => key === this.#chosen);
    if (!part) return;
    const [{ version }, { changes, first }] = [this.#session.layout, this.#inbox];
    const proposed = new Set(this.#parts.flatMap(({ proposal, rows }) => (proposal ? [...rows] : [])));
    const isProposed = changes.some((change) => change.cluster === this.#opened && change.proposed);
    const opened = this.#opened !== null && rowsIn(version, [this.#opened]).filter((row) => row >= first && (isProposed || !proposed.has(row)));
    const isOverview = part.key === "known" && !opened;
    this.#drawList();
    this.#form.element.hidden = !part.proposal;
    [this.#shares.hidden, this.#table.element.hidden] = [!isOverview, isOverview];
    if (part.proposal) this.#form.show(part.proposal, changes.map(({ cluster }) => cluster).filter((id) => id >= 0));
    if (isOverview) fill(this.#shares, shareTable(changes, this.#session, (cluster) => this.#choose("known", cluster)));
    else this.#table.show(`${part.key}/${this.#opened}`, opened || part.rows, { withGroups: !opened });
    const back = opened && button(".lw-button", () => this.#choose("known"), "Back");
    const check = part.key === "doubtful" && linkTo("review", this.#session.project, "Check them", "batch");
    fill(this.#explanation, el("p.lw-reason", {}, opened ? `The batch's rows in ${nameOf(this.#opened, version)}.` : part.explanation), back, check);
    this.#map.setLook({ found: [...(opened || part.rows)] });
  }

  #drawList() {
    const line = (part) => treeLine({ ...part, size: part.rows.length }, { isChosen: part.key === this.#chosen, onChoose: () => this.#choose(part.key) });
    const [proposed, rest] = [true, false].map((wanted) => this.#parts.filter(({ proposal }) => Boolean(proposal) === wanted));
    const heading = proposed.length ? `${counted(proposed.length, "new group")} proposed` : "No new group is proposed";
    fillLines(this.#list, [el("h3", {}, heading), ...proposed.map(line), ...(rest.length ? [el("h3", {}, "The other rows")] : []), ...rest.map(line)]);
  }

  #askToTakeOut() {
    const { batch, first, size } = this.#inbox;
    const words = { heading: `Take out batch ${batch}?`, consequences: TAKING_OUT, decline: "Keep it", confirm: `Take out ${counted(size, "row")}` };
    askToConfirm(this.#next.parentElement, words, () => this.#session.act("take-out-batch", { rows: first + size }));
  }
}

/** `first` is the latest batch's first row. */
function whichRows({ origin }, rows, first) {
  const [all, earlier] = [counted(rows.length, "row"), rows.filter((row) => row < first).length];
  if (origin === "other") return `${all} in Other`;
  if (earlier === rows.length) return `${all} from before this batch`;
  return earlier ? `${all}, ${number(rows.length - earlier)} of them from this batch,` : `${all} of the batch`;
}

function partsOf({ batch, first, size, proposals, doubtful, changes }) {
  const proposed = proposals.map((proposal) => {
    const rows = ints(proposal.rows);
    const explanation = `${whichRows(proposal, rows, first)} are alike, and unlike your groups. The most typical come first.`;
    return { key: `proposal-${proposal.number}`, name: proposal.name, isSuggested: true, rows, explanation, proposal };
  });
  if (!batch) return proposed;
  const unsure = ints(doubtful);
  const elsewhere = new Set([...unsure, ...proposed.flatMap(({ rows }) => [...rows])]);
  const known = Array.from({ length: size }, (_, at) => first + at).filter((row) => !elsewhere.has(row));
  const [grew, shrank] = [1, -1].map((way) => number(changes.filter(({ trend }) => trend === way).length));
  const doubts = unsure.length ? "The rows likeliest to be wrong come first. Check them in turn, or tick some and say where they belong." : "No row is doubtful, but you can still check the batch.";
  return [
    ...proposed,
    { key: "doubtful", name: "Doubtful", rows: unsure, explanation: doubts },
    { key: "known", name: "Went to known groups", rows: known, explanation: `Groups whose share grew beyond chance: ${grew}. Shrank: ${shrank}. The table counts the doubtful rows too. Click a group for its new rows.` },
  ];
}
