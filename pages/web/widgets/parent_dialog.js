import { tidy } from "../data/groups.js";
import { ancestorsOf, SEPARATOR } from "../data/tree.js";
import { button, el, fill } from "../dom.js";
import { counted } from "../format.js";
import { openForm } from "./form_dialog.js";

const MOST_NAMED = 4;

/** Asks which parent these nodes go under, and calls `onChoose(path)`. A new name makes a parent. */
export function askForParent(host, nodes, tree, onChoose) {
  const moving = new Set(nodes.map(({ key }) => key));
  const isOutside = (path) => ![path, ...ancestorsOf(path, tree)].some((key) => moving.has(key));
  const possible = [...new Set(tree.values())].filter(isOutside).sort();
  const field = el("input", { "aria-label": "Parent", placeholder: "A parent's name, new or old", required: "" });
  const offers = el("div.lw-offers");
  const choose = (path) => {
    field.value = path;
    field.form.requestSubmit();
  };
  const offer = () => {
    const fitting = possible.filter((path) => path.toLowerCase().includes(tidy(field.value).toLowerCase()));
    fill(offers, fitting.map((path) => button(".lw-button", () => choose(path), path)));
  };
  field.addEventListener("input", offer);
  offer();
  const more = nodes.length - MOST_NAMED;
  const names = nodes.slice(0, MOST_NAMED).map(({ name }) => `“${name}”`).join(", ");
  const about = el("p.lw-note-line", {}, more > 0 ? `${names} and ${counted(more, "other")}` : names);
  const fields = [about, field, offers, el("small", {}, `For two new levels at once, type “Banking${SEPARATOR}Cards”.`)];
  openForm(host, { heading: "Put under a parent", confirm: "Put there" }, fields, () => onChoose(field.value));
}
