import { isAboutChecks } from "../data/questions.js";
import { Stored } from "../data/stored.js";
import { button, el } from "../dom.js";
import { targetControl } from "../widgets/target.js";

const VIEWS = { single: "One by one", grid: "Grid" };

/** Above the checks: the target, which rows are checked, and whether singly or in a grid. */
export class CheckBar {
  /** Null leaves it to the server, which knows what suits the data. */
  view;
  #target;
  #batch;
  #views;

  /** `onView()` hears of a new `view`, and `onAllRows()` that the batch is to be left. */
  constructor(session, signal, { onView, onAllRows }) {
    const stored = new Stored(session.identity, "check-view", { lasting: true });
    this.view = Object.hasOwn(VIEWS, stored.read()) ? stored.read() : null;
    const choice = ([view, words]) => {
      const choose = () => {
        this.view = view;
        stored.write(view);
        this.showView(view);
        onView();
      };
      return Object.assign(button("", choose, words), { value: view });
    };
    this.#views = el("div.lw-segments", { role: "group", "aria-label": "View", hidden: "" }, Object.entries(VIEWS).map(choice));
    // After a choice with the mouse, Enter must accept the check and not open the menu again.
    let isClicked = false;
    const handlers = {
      onpointerdown: () => (isClicked = true),
      onkeydown: () => (isClicked = false),
      onchange: ({ target }) => isClicked && target.blur(),
    };
    this.#target = el("div", handlers, targetControl(session, signal));
    this.#batch = el("p.lw-note-line", {}, "Only the latest batch.", button(".lw-text-button", onAllRows, "Check all rows"));
    this.element = el("div.lw-check-bar", {}, this.#target, this.#batch, this.#views);
  }

  /** The target is about the whole project, and would mislead beside one batch. */
  showFor(ask) {
    this.element.hidden = !isAboutChecks(ask);
    [this.#target.hidden, this.#batch.hidden] = [ask === "batch", ask !== "batch"];
  }

  /** `view` is the one that the server has taken. Data that fits no grid has none. */
  showView(view) {
    this.#views.hidden = !view;
    for (const node of this.#views.children) node.ariaPressed = node.value === view;
  }
}
