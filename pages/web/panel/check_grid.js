import { button, el, fill, keycap, marked } from "../dom.js";
import { counted } from "../format.js";
import { gists } from "../widgets/tiles.js";
import { groupHeading } from "./check_view.js";
import { picture } from "./item.js";

const STEPS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

/** One group's doubtful rows at a glance. The user marks those that do not belong, and confirms the rest. */
export class CheckGrid {
  #session;
  #grid = null;
  #heading = el("div");
  #typical = el("div.lw-members", { title: "Typical rows of this group" });
  #cells = el("div.lw-grid-cells", { role: "group", "aria-label": "Mark the rows that do not belong" });
  #words = el("b");

  /** `others` are further buttons. */
  constructor(session, signal, onConfirm, ...others) {
    this.#session = session;
    const confirm = button(".lw-answer.lw-first", onConfirm, this.#words, keycap("Enter"));
    const buttons = el("div.lw-grid-buttons", {}, confirm, others);
    const top = el("div.lw-grid-heading", {}, this.#heading, this.#typical);
    this.element = el("div.lw-grid", { hidden: "" }, top, this.#cells, buttons);
    const sizes = new ResizeObserver(() => this.#fit());
    sizes.observe(this.#cells);
    signal.addEventListener("abort", () => sizes.disconnect());
    session.on(["change", "groups", "theme"], () => this.#drawHeading(), signal);
  }

  /** Those that the user can see and has not marked. The rows that did not fit stay in the queue. */
  get confirmed() {
    return this.#grid.rows.filter((row, at) => !this.#cells.children[at].hidden && !this.#grid.strays.has(row));
  }

  /** The marks are kept in the grid's `strays`, so they are there again after Back. Null hides it. */
  show(grid) {
    this.#grid = grid;
    this.element.hidden = !grid;
    if (!grid) return;
    grid.strays ??= new Set();
    this.element.dataset.cluster = grid.group.cluster;
    fill(this.#cells, grid.rows.map((row, at) => this.#cell(row, grid.checks[at])));
    this.#cells.scrollTop = 0;
    fill(this.#typical, gists(this.#session, this.#session.groups.membersToShow(grid.group, grid.rows)));
    this.#drawHeading();
    this.#fit();
  }

  /** Takes the arrows, which move among the rows. Space then marks one. Returns whether it did. */
  press(event) {
    if (!Object.hasOwn(STEPS, event.key)) return false;
    event.preventDefault();
    const boxes = [...this.#cells.querySelectorAll("input")];
    const [across, down] = STEPS[event.key];
    const cells = [...this.#cells.children];
    const perLine = cells.filter(({ offsetTop }) => offsetTop === cells[0].offsetTop).length;
    const at = boxes.indexOf(document.activeElement);
    boxes[at < 0 ? 0 : at + across + down * perLine]?.focus();
    return true;
  }

  #cell(row, { marks, labelled_by: labelledBy }) {
    const { strays } = this.#grid;
    const onchange = ({ target }) => {
      strays[target.checked ? "add" : "delete"](row);
      this.#drawCount();
    };
    const box = el("input", { type: "checkbox", "aria-label": `Row ${row} does not belong`, onchange });
    box.checked = strays.has(row);
    const content = el("span");
    const draw = () => {
      const item = this.#session.items.get(row);
      const texts = item.fields.filter(({ role }) => role === "text");
      const passage = ({ name, text }) => el("span.lw-grid-text", {}, Object.hasOwn(marks, name) ? marked(marks[name]) : text);
      fill(content, picture(item) || texts.map(passage));
    };
    if (this.#session.items.get(row)) draw();
    else this.#session.items.load([row]).then(draw).then(() => this.#fit(), console.warn);
    const origin = labelledBy === "assistant" && el("small", { title: "The assistant chose this group" }, "assistant");
    return el("label.lw-grid-cell", { "data-row": row, title: `Row ${row}` }, box, content, origin);
  }

  /** Enter must confirm no row that lies out of sight, so only whole lines of rows are shown. */
  #fit() {
    if (!this.#grid) return;
    const cells = [...this.#cells.children];
    for (const cell of cells) cell.hidden = false;
    const isCut = ({ offsetTop, offsetHeight }) => offsetTop > cells[0].offsetTop && offsetTop + offsetHeight > this.#cells.clientHeight + 1;
    for (const cell of cells.filter(isCut)) cell.hidden = true;
    this.#drawCount();
  }

  #drawHeading() {
    if (this.#grid) fill(this.#heading, groupHeading(this.#session, this.#grid.group));
  }

  #drawCount() {
    const [right, wrong] = [this.confirmed.length, this.#grid.strays.size];
    if (!wrong) this.#words.textContent = `Confirm ${counted(right, "row")}`;
    else if (!right) this.#words.textContent = `Place the ${wrong} marked`;
    else this.#words.textContent = `Confirm ${counted(right, "row")}, then place the ${wrong} marked`;
  }
}
