import { button, el } from "../dom.js";
import { number } from "../format.js";

const PAGE = 30;

/** A long list, drawn a page at a time. `draw(entries)` gives their nodes. */
export class Paged {
  element = el("div.lw-list");
  #shown = PAGE;

  /** Keeps the place in the list, and the focus, unless it is `another` list. */
  show(entries, draw, another = false) {
    if (another) this.#shown = PAGE;
    const controls = () => [...this.element.querySelectorAll("button, input, select")];
    const [focused, top] = [controls().indexOf(document.activeElement), this.element.scrollTop];
    const left = entries.length - this.#shown;
    const more = () => {
      this.#shown += PAGE;
      this.show(entries, draw);
    };
    this.element.replaceChildren(...draw([...entries.slice(0, this.#shown)]));
    if (left > 0) this.element.append(button(".lw-more", more, `Show more (${number(left)} left)`));
    this.element.scrollTop = another ? 0 : top;
    if (!another) controls()[focused]?.focus({ preventScroll: true });
  }
}
