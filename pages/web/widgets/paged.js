import { button, el } from "../dom.js";
import { number } from "../format.js";

const PAGE = 30;

/** A long list, drawn a page at a time. `draw(entries)` gives their nodes. */
export class Paged {
  element = el("div.lw-list");
  #shown = PAGE;

  /** Keeps the place in the list, and the focus with its entry's `data-key`, unless it is `another` list. */
  show(entries, draw, another = false) {
    if (another) this.#shown = PAGE;
    const controls = (entry) => [...entry.querySelectorAll("button, input, select")];
    const focused = this.element.contains(document.activeElement) && document.activeElement.closest("[data-key]");
    const [place, top] = [focused && controls(focused).indexOf(document.activeElement), this.element.scrollTop];
    const focusedText = document.activeElement.textContent;
    const left = entries.length - this.#shown;
    const more = () => {
      this.#shown += PAGE;
      this.show(entries, draw);
      controls(this.element.children[this.#shown - PAGE])[0]?.focus({ preventScroll: true });
    };
    this.element.replaceChildren(...draw([...entries.slice(0, this.#shown)]));
    if (left > 0) this.element.append(button(".lw-more", more, `Show more (${number(left)} left)`));
    this.element.scrollTop = another ? 0 : top;
    const entry = focused && !another && [...this.element.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused.dataset.key);
    const control = entry && controls(entry)[place];
    if (control?.textContent === focusedText) control.focus({ preventScroll: true });
  }
}
