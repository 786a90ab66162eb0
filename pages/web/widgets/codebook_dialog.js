import { Hindrance, Refusal } from "../data/api.js";
import { button, el } from "../dom.js";
import { counted } from "../format.js";
import { CodebookTable } from "./codebook_table.js";
import { guardEntries } from "./discarding.js";

const HEADING = "Your codebook";
const EXPLANATION =
  "List the groups that you want. With texts, each takes the rows that fit its name, description and " +
  "keywords. In any project, Review offers them.";
const PASTING = "One group on each line, with any description after a colon. Cells from a spreadsheet work too.";
const CLOSED_HELP = "Linkwise makes no other clusters, and Review asks about rows.";
const MOST_BYTES = 5e6;

/** The button that opens the codebook. */
export function codebookButton(session, signal) {
  const opener = button(".lw-text-button", () => new CodebookDialog(session).open(opener.parentElement));
  const draw = () => {
    const text = session.saved.listed.length ? "Codebook…" : "Add a codebook…";
    if (opener.textContent !== text) opener.textContent = text;
    // It would open with the list as it was before the last save.
    opener.disabled = !session.saved.digest || session.actions.waiting.some(({ type }) => type === "list-groups");
  };
  session.on(["change"], draw, signal);
  draw();
  return opener;
}

/** The server reads and checks all that is entered before the dialog closes, so a fault loses nothing. */
class CodebookDialog {
  #session;
  #table;
  #dialog;
  #pasted = el("textarea", { "aria-label": "Groups to add", placeholder: PASTING, rows: 3 });
  #closed = el("input", { type: "checkbox" });
  #count = el("p");
  #problem = el("p", { role: "alert", "data-tone": "bad", hidden: "" });
  /** The tasks run in turn, so that Save waits for a file that is being read. */
  #tasks = Promise.resolve();

  constructor(session) {
    const { saved, api } = session;
    this.#session = session;
    this.#table = new CodebookTable(saved.listed, () => this.#noteEdit());
    this.#closed.checked = saved.closed;
    this.#count.textContent = counted(saved.listed.length, "group");
    const add = () => this.#run(() => this.#addPasted());
    this.#pasted.addEventListener("input", ({ inputType }) => inputType === "insertFromPaste" && this.#pasted.value.includes("\n") && add());
    const chooser = el("input", { type: "file", hidden: "", accept: ".csv,.tsv,.txt,.xlsx,.xls,.json" });
    chooser.addEventListener("change", () => {
      const [file] = chooser.files;
      chooser.value = "";
      if (file) this.#run(() => this.#addFile(file));
    });
    const ways = [button(".lw-button", add, "Add to the list"), button(".lw-button", () => chooser.click(), "Upload a file…"), chooser];
    const download = saved.listed.length > 0 && el("a.lw-button", { href: api.address("codebook"), download: "" }, "Download the saved one");
    const cancel = button(".lw-button", () => this.#dialog.close(), "Cancel");
    const save = button(".lw-button.lw-primary", () => this.#run(() => this.#save()), "Save the codebook");
    this.#dialog = el(
      "dialog.lw-dialog.lw-card.lw-wide-dialog",
      { role: "dialog", "aria-label": HEADING, onclose: () => this.#dialog.remove() },
      el("h2", {}, HEADING),
      el("p.lw-note-line", {}, EXPLANATION),
      this.#table.element,
      el("div.lw-codebook-ways", {}, this.#pasted, el("div", {}, ways)),
      el("label.lw-closed", {}, this.#closed, "Use only these groups", el("small", {}, CLOSED_HELP)),
      this.#problem,
      el("div.lw-actions", {}, this.#count, download, cancel, save),
    );
    guardEntries(this.#dialog);
  }

  open(parent) {
    parent.append(this.#dialog);
    this.#dialog.showModal();
    this.#pasted.focus();
  }

  #noteEdit() {
    this.#count.textContent = counted(this.#table.count, "group");
    this.#dialog.dispatchEvent(new Event("input"));
  }

  #run(task) {
    const attempt = async () => {
      if (!this.#dialog.open) return;
      this.#problem.hidden = true;
      try {
        await task();
      } catch (error) {
        const isExplained = error instanceof Refusal || error instanceof Hindrance;
        this.#problem.textContent = isExplained ? error.message : "The server does not answer. Try again when it is back.";
        this.#problem.hidden = false;
      }
    };
    this.#tasks = this.#tasks.then(attempt);
  }

  #read(codebook) {
    return this.#session.api.post("read-codebook", codebook);
  }

  async #addPasted() {
    const text = this.#pasted.value;
    if (!text.trim()) return;
    this.#table.add(await this.#read({ text }));
    this.#pasted.value = this.#pasted.value.replace(text, ""); // the user may have typed on
  }

  async #addFile(file) {
    if (file.size > MOST_BYTES) throw new Refusal(`"${file.name}" is too large to be a codebook.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    this.#table.add(await this.#read({ file: file.name, content }));
  }

  async #save() {
    await this.#addPasted();
    const codebook = { entries: this.#table.entries, closed: this.#closed.checked };
    await this.#read(codebook);
    if (!this.#dialog.open) return;
    this.#session.act("list-groups", codebook);
    this.#dialog.close();
  }
}
