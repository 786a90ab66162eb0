import { sameName } from "../data/groups.js";
import { button, el } from "../dom.js";
import { LONGEST_WORDING } from "./wording_form.js";

const FIELDS = { name: "Name", description: "Description", keywords: "Keywords", parent: "Parent" };

/** A codebook's groups, one a line, to be edited before they are saved. */
export class CodebookTable {
  #body = el("tbody");
  /** Each has its `node`, its `fields`, and what was `saved` of it. */
  #lines = [];
  #onChange;

  /** `saved` has each listed group's values, in the order of the columns. */
  constructor(saved, onChange) {
    this.#onChange = onChange;
    const head = el("tr", {}, Object.values(FIELDS).map((words) => el("th", { scope: "col" }, words)), el("td"));
    this.element = el("div.lw-list.lw-codebook", {}, el("table", {}, el("thead", {}, head), this.#body));
    for (const values of saved) this.#addLine(Object.fromEntries(Object.keys(FIELDS).map((name, at) => [name, values[at]])));
    this.element.hidden = !saved.length;
  }

  get count() {
    return this.#lines.length;
  }

  /** A field that is as it was is left out, so that it undoes no colleague's edit. */
  get entries() {
    return this.#lines.map(({ fields, saved }) => {
      const edited = Object.entries(fields).filter(([name, { value }]) => name === "name" || value !== (saved[name] ?? ""));
      return Object.fromEntries(edited.map(([name, { value }]) => [name, value]));
    });
  }

  /** One whose name is there already only brings what it says of that group. */
  add(entries) {
    for (const entry of entries) {
      const known = this.#lines.find(({ fields }) => sameName(fields.name.value, entry.name));
      const { fields, node } = known ?? this.#addLine({});
      for (const [name, field] of Object.entries(fields)) {
        if (entry[name] && !field.readOnly) field.value = entry[name];
      }
      this.element.hidden = false;
      if (entry === entries.at(-1)) node.scrollIntoView({ block: "nearest" });
    }
    this.#onChange();
  }

  #addLine(saved) {
    const field = ([name, words]) => [name, el("input", { "aria-label": words, maxlength: LONGEST_WORDING, value: saved[name] ?? "" })];
    const fields = Object.fromEntries(Object.entries(FIELDS).map(field));
    // The list knows a group by its name, so another name would be another group.
    if (saved.name) Object.assign(fields.name, { readOnly: true, title: "You can rename it on the Groups screen" });
    const remove = button(".lw-tool", () => this.#remove(line), "×");
    remove.title = remove.ariaLabel = "Take it off the list";
    const cells = [...Object.values(fields), remove].map((content) => el("td", {}, content));
    const line = { node: el("tr", {}, cells), fields, saved };
    this.#lines.push(line);
    this.#body.append(line.node);
    return line;
  }

  #remove(line) {
    this.#lines = this.#lines.filter((each) => each !== line);
    line.node.remove();
    this.element.hidden = !this.count;
    this.#onChange();
  }
}
