import { Hindrance, Refusal } from "../data/api.js";
import { COMPARED_PARTS, Division } from "../data/division.js";
import { button, el, fill, keycap } from "../dom.js";
import { counted, number } from "../format.js";
import { topDialog } from "../keys.js";
import { swatch } from "../map/legend.js";
import { markerOf } from "../map/palette.js";
import { PartPlot } from "../map/part_plot.js";
import { tableHead, tableLines, tellingColumns } from "../panel/member_table.js";
import { askToConfirm } from "./confirmation.js";
import { leave } from "./discarding.js";
import { gists } from "./tiles.js";

const LONGEST_NAME = 200;
const KEYED_PARTS = 9;
const MOST_LISTED = 8;
const SAFE = "Nothing changes until you divide. One Undo takes it all back.";
const HINT = "To correct a part or make one, draw round its rows. Shift adds more.";

/** Opens the groups with the ids `clusters` on a map of their own, on which the user can divide them. */
export function openOwnMap(session, { title, clusters }) {
  new OwnMap(session, title, clusters);
}

class OwnMap {
  #session;
  #life = new AbortController();
  #division = null;
  #plot;
  #selected = new Set();
  #isBusy = false;
  #trouble = null;
  #dialog;
  #facts = el("p.lw-reason");
  #body = el("div.lw-own-body");
  #count = el("input", { type: "number", min: 1, "aria-label": "Number of parts" });
  #head = el("div.lw-table-head");
  #list = el("div.lw-list");
  #selection = el("div.lw-actions.lw-own-selection");
  #note = el("p", { role: "status" });
  #back = button(".lw-button", () => this.#stepBack(), "Step back ", keycap("Z"));
  #divide = button(".lw-button.lw-primary", () => this.#finish(), "Divide");

  constructor(session, title, clusters) {
    this.#session = session;
    const oncancel = (event) => {
      event.preventDefault();
      leave(this.#dialog, this.#division?.hasWork);
    };
    const cancel = button(".lw-button", oncancel, "Cancel");
    this.#dialog = el(
      "dialog.lw-dialog.lw-card.lw-own-map",
      { role: "dialog", "aria-label": `${title}, on a map of its own`, tabindex: -1, oncancel, onclose: () => this.#life.abort() },
      el("header", {}, el("h2", {}, title), this.#facts),
      this.#body,
      el("div.lw-actions", {}, this.#note, this.#back, cancel, this.#divide),
    );
    const { signal } = this.#life;
    signal.addEventListener("abort", () => this.#dialog.remove());
    // A click on the map takes the focus out of the dialog.
    window.addEventListener("keydown", (event) => this.#press(event), { signal, capture: true });
    this.#back.disabled = this.#divide.disabled = true;
    fill(this.#body, el("p.lw-nothing", {}, "Laying out its rows…"));
    document.querySelector(".lw-screen").append(this.#dialog);
    this.#dialog.showModal();
    this.#dialog.focus();
    this.#open(clusters);
  }

  async #open(clusters) {
    try {
      this.#division = await Division.of(this.#session, clusters);
    } catch (error) {
      return fill(this.#body, el("p.lw-nothing", { "data-tone": "bad" }, explained(error)));
    }
    if (this.#life.signal.aborted) return;
    const { layout } = this.#division;
    const sampled = layout.rows.length < layout.size ? ` ${number(layout.rows.length)} are drawn, and the others follow their nearest.` : "";
    const rough = layout.isStandIn ? " It is a rough one, as UMAP is still being prepared." : "";
    this.#facts.textContent = `${counted(layout.size, "row")} on a map of their own.${rough}${sampled}`;
    this.#plot = new PartPlot(this.#session, layout, (places, adds) => this.#select(places, adds), this.#life.signal);
    fill(
      this.#body,
      el("section.lw-own-plot", {}, this.#tools(), this.#plot.element),
      el("section.lw-own-parts", {}, this.#counter(clusters.length), this.#selection, this.#head, this.#list),
    );
    this.#draw();
  }

  #tools() {
    const choose = (pans) => {
      this.#plot.pans = pans;
      modes.forEach((mode, at) => (mode.ariaPressed = Boolean(at) === pans));
    };
    const modes = ["Lasso", "Pan"].map((words, at) => button("", () => choose(Boolean(at)), words));
    choose(false);
    return el("div.lw-actions", {}, el("div.lw-segments", {}, modes), el("div.lw-segments", {}, button("", () => this.#plot.showAll(), "Fit")));
  }

  #counter(groups) {
    const { proposed, mostParts } = this.#division.layout;
    const setCount = (count) => this.#change(() => this.#division.setCount(Math.min(mostParts, Math.max(1, Math.round(count)))));
    const step = (sign, by, label) =>
      el("button.lw-button", { type: "button", "aria-label": label, "data-repeats": "", onclick: () => setCount(this.#division.parts.length + by) }, sign);
    const start = (which, words) => button(".lw-text-button", () => this.#change(() => this.#division.startFrom(which)), words);
    this.#count.addEventListener("change", () => setCount(this.#count.valueAsNumber || this.#division.parts.length));
    return el(
      "div.lw-actions",
      {},
      el("b", {}, "Parts"),
      step("−", -1, "Fewer parts"),
      this.#count,
      step("+", 1, "More parts"),
      el("p"),
      groups > 1 && start("present", `The ${number(groups)} groups`),
      start("proposed", `Proposed: ${new Set(proposed).size}`),
    );
  }

  #press(event) {
    if (!this.#dialog.isConnected) return this.#life.abort(); // the browser went to another screen
    if (topDialog() !== this.#dialog) return;
    if (!this.#division || event.target.matches("input") || event.repeat || event.altKey) return;
    const [key, isPlain] = [event.key.toUpperCase(), !event.ctrlKey && !event.metaKey];
    const part = this.#division.parts.slice(0, KEYED_PARTS)[key - 1];
    if (key === "Z") this.#stepBack();
    else if (!this.#selected.size || !isPlain) return;
    else if (key === "ESCAPE") this.#select([], false);
    else if (key === "N" || part) this.#move(part?.number);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #select(places, adds) {
    this.#selected = new Set([...(adds ? this.#selected : []), ...places]);
    this.#draw();
  }

  #move(to) {
    this.#change(async () => {
      await this.#division.move([...this.#selected], to);
      this.#selected = new Set();
    });
  }

  #stepBack() {
    this.#change(() => this.#division.stepBack());
  }

  /** One at a time, since each builds on the last. */
  async #change(change) {
    if (this.#isBusy) return;
    [this.#isBusy, this.#trouble] = [true, null];
    this.#drawState();
    try {
      await change();
    } catch (error) {
      this.#trouble = explained(error);
    }
    this.#isBusy = false;
    this.#draw();
  }

  #finish() {
    const { action, ended } = this.#division;
    const divide = () => {
      this.#session.act("divide", action);
      this.#dialog.close();
    };
    if (!ended.length) return divide();
    const consequences = [`${ending(ended)} The rows go to the parts that are shown.`, "One Undo takes it all back."];
    const words = { heading: `End ${counted(ended.length, "named group")}?`, consequences, decline: "Keep working", confirm: "Divide anyway" };
    askToConfirm(this.#dialog, words, divide);
  }

  #draw() {
    const [{ parts }, { size }] = [this.#division, this.#selected];
    const newPart = button(".lw-button", () => this.#move(), "Make a new part ", keycap("N"));
    const clear = button(".lw-text-button", () => this.#select([], false), "Clear");
    this.#count.value = parts.length;
    fill(this.#selection, size ? [el("p", {}, `${counted(size, "row")} selected`), clear, newPart] : el("p", {}, HINT));
    const members = parts.slice(0, COMPARED_PARTS).map(({ examples }) => examples.map((row) => this.#session.items.get(row)));
    const columns = tellingColumns(members[0][0], members);
    fill(this.#head, tableHead(members[0][0], columns, false));
    fill(this.#list, parts.map((part, at) => this.#entry(part, at, columns)));
    this.#drawState();
  }

  #entry(part, at, columns) {
    const oninput = ({ target }) => {
      this.#division.rename(part.number, target.value);
      this.#drawState();
    };
    const label = `Name of part ${at + 1}`;
    const name = el("input", { "aria-label": label, placeholder: "No name", value: part.name, maxlength: LONGEST_NAME, oninput });
    const move = button(".lw-button", () => this.#move(part.number), "Move here ", at < KEYED_PARTS && keycap(`${at + 1}`));
    const size = el("small", {}, counted(part.places.length, "row"));
    return el(
      "div.lw-own-part",
      {},
      el("div.lw-actions", {}, swatch(markerOf(part.number, this.#session.theme)), name, size, this.#selected.size > 0 && move),
      el("div.lw-members", {}, columns.length ? tableLines(this.#session, part.examples, columns) : gists(this.#session, part.examples)),
    );
  }

  /** All that typing a name changes, which leaves the fields as they are. */
  #drawState() {
    const { parts, sharedName, canStepBack, ended } = this.#division;
    const problem = this.#trouble ?? (sharedName && `Two groups would be called “${sharedName}”. Choose another name.`);
    this.#plot.show(parts, [...this.#selected]);
    this.#dialog.ariaBusy = this.#isBusy;
    this.#note.dataset.tone = problem ? "bad" : ended.length ? "warn" : "";
    this.#note.textContent = problem || (ended.length ? ending(ended) : SAFE);
    this.#back.disabled = !canStepBack;
    this.#divide.disabled = this.#isBusy || parts.length < 2 || Boolean(sharedName);
    this.#divide.textContent = parts.length < 2 ? "Divide" : `Divide into ${parts.length} groups`;
  }
}

function ending(names) {
  const listed = names.slice(0, MOST_LISTED).map((name) => `“${name}”`);
  if (names.length > MOST_LISTED) listed.push(`${number(names.length - MOST_LISTED)} more`);
  return `Dividing ends your ${names.length > 1 ? "groups" : "group"} ${new Intl.ListFormat("en-GB").format(listed)}.`;
}

function explained(error) {
  console.warn(error);
  return error instanceof Refusal || error instanceof Hindrance ? error.message : "The server does not answer.";
}
