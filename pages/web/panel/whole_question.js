import { titleOf } from "../data/groups.js";
import { button, el, fill, keycap } from "../dom.js";
import { counted } from "../format.js";
import { swatch } from "../map/legend.js";
import { clusterMarker } from "../map/palette.js";
import { gists } from "../widgets/tiles.js";
import { tableHead, tableLines, tellingColumns } from "./member_table.js";

// As for a pair, S says that the two sides are the same group, and D that they are different ones.
const ANSWERS = {
  merge: { S: ["yes", "Yes, one group", "Merge them"], D: ["no", "No, two groups", "Keep them apart"] },
  split: { S: ["no", "No, one group", "Keep it whole"], D: ["yes", "Yes, two things", "Split it like this"] },
};
const HEADINGS = { merge: "Are these two one group?", split: "Is this two things?" };
const MOST_COLUMNS = 12;

const kindOf = ({ groups }) => (groups.length === 2 ? "merge" : "split");

/** A question about whole groups: examples of its two sides in `element`, and its `buttons`. */
export class WholeQuestion {
  element = el("div.lw-whole", { hidden: "" });
  buttons = el("div.lw-answers", { hidden: "" });
  #session;
  #onAnswer;
  #question = null;
  #titles = [el("span.lw-option-heading"), el("span.lw-option-heading")];
  #decided = { S: el("span"), D: el("span") };

  /** `onAnswer(type, details)` gets the action to send. `others` are further buttons. */
  constructor(session, signal, onAnswer, ...others) {
    [this.#session, this.#onAnswer] = [session, onAnswer];
    const answer = (key, words) => button(".lw-answer", () => this.answer(key), words, keycap(key));
    const decided = Object.entries(this.#decided).map(([key, words]) => answer(key, words));
    for (const node of decided) node.classList.add("lw-first");
    fill(this.buttons, decided, el("div.lw-minor", {}, answer("U", "Unsure"), others));
    session.on(["groups", "theme"], () => this.#drawTitles(), signal);
  }

  get heading() {
    return HEADINGS[kindOf(this.#question)];
  }

  /** Without a question, it is hidden. Its rows stay as they are, whatever is refined meanwhile. */
  show(question) {
    this.#question = question;
    this.element.hidden = this.buttons.hidden = !question;
    this.element.dataset.about = question?.about ?? "";
    if (!question) return;
    for (const [key, [, words, deed]] of Object.entries(ANSWERS[kindOf(question)])) {
      fill(this.#decided[key], el("b", {}, words), el("small", {}, deed));
    }
    const members = question.sides.map(({ examples }) => examples.map((row) => this.#session.items.get(row)));
    const columns = columnsOf(members);
    this.element.style.setProperty("--columns", columns.length);
    const side = ({ examples }, at) =>
      el(
        "section",
        {},
        el("header", {}, el("span.lw-side", {}, "AB"[at]), this.#titles[at]),
        el("div.lw-table-head", {}, tableHead(members[0][0], columns, false)),
        el("div.lw-examples", { tabindex: 0 }, columns.length ? tableLines(this.#session, examples, columns) : gists(this.#session, examples)),
      );
    fill(this.element, question.sides.map(side));
    this.#drawTitles();
  }

  /** Takes S, D and U. Returns whether it did. */
  answer(key) {
    const said = key === "U" ? "unsure" : ANSWERS[kindOf(this.#question)][key]?.[0];
    const { version, groups, about } = this.#question;
    if (said) this.#onAnswer("judge", { version, groups, about, said });
    return Boolean(said);
  }

  #drawTitles() {
    if (!this.#question) return;
    const [{ groups, sides }, known] = [this.#question, this.#session.groups.all()];
    const groupOf = (cluster) => known.find((group) => group.cluster === cluster) ?? { cluster };
    sides.forEach(({ size, suggested }, at) => {
      const [group, rows] = [groupOf(groups[at] ?? groups[0]), counted(size, "row")];
      const title = suggested ?? titleOf(group);
      const name = el(group.name && !suggested ? "b" : "i", { title }, title);
      const extent = suggested && group.name ? `${rows} of ${group.name}` : rows;
      const marker = clusterMarker(group.cluster, this.#session.layout?.version, this.#session.theme);
      fill(this.#titles[at], swatch(marker), name, el("small", { title: extent }, extent));
    });
  }
}

/** Those that tell the sides apart come first. Alone, they would make any two sides look different. */
function columnsOf(members) {
  const [[first]] = members;
  const telling = tellingColumns(first, members);
  const others = telling.length ? first.fields.flatMap(({ role }, at) => (["id", "ignored"].includes(role) ? [] : [at])) : [];
  return [...new Set([...telling, ...others])].slice(0, MOST_COLUMNS);
}
