import { linksOf, statusOfAssignment, statusOfVerdict } from "../data/links.js";
import { el, fill } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { range } from "../widgets/measure.js";
import { chain } from "./receipt.js";

const SCORES = {
  acc: "Accuracy: rows in the right cluster, under the best match of clusters to true labels",
  nmi: "Normalised mutual information between clusters and true labels",
  ari: "Adjusted Rand index: agreement with the true labels over all pairs of rows",
};

/** The figures of the version on screen. `onShowMoved(on)`, if given, marks the rows that moved. */
export class Scoreboard {
  element = el("div.lw-scores");
  #session;
  #onShowMoved;
  #showingMoved = false;
  #shown = null;

  constructor(session, onShowMoved, signal) {
    this.#session = session;
    this.#onShowMoved = onShowMoved;
    session.on(["change"], () => this.#draw(), signal);
    this.#draw();
  }

  #draw() {
    const version = this.#session.layout?.version;
    const tiles = [
      ...this.#scores(),
      this.#right(),
      this.#answers(),
      this.#honoured(),
      version?.number > 1 && this.#moved(version),
      this.#errorRate(),
      this.#outweighed(),
      this.#contradictions(),
    ].filter(Boolean);
    // Replacing a tile between the press and the release of a click would lose the click.
    const markup = tiles.map((node) => node.outerHTML).join();
    if (markup !== this.#shown) fill(this.element, tiles);
    this.#shown = markup;
  }

  #scores() {
    const { truth, version } = this.#session.layout ?? {};
    if (!truth) return [];
    return Object.entries(SCORES).map(([name, meaning]) => {
      const [now, before] = [version?.scores?.[name], version?.previousScores?.[name]];
      const value = now === undefined ? "–" : percent(now, 1);
      return tile(name, name.toUpperCase(), meaning, value, before !== undefined && change(now - before));
    });
  }

  #right() {
    const { estimate, low, high, checked } = this.#session.state?.accuracy ?? {};
    const basis = checked
      ? `by a spot check of ${counted(checked, "row")}, with its 95% margin`
      : "by the model's own estimate, which can be far off. Progress measures it";
    const href = `/progress?${new URLSearchParams({ project: this.#session.project })}`;
    const isKnown = estimate !== undefined;
    const aside = isKnown && el("small", {}, el("a", { href }, checked ? range({ low, high }) : "model's estimate"));
    return tile("right", "Rows right", `About what share of the rows is in the right group, ${basis}`, isKnown ? percent(estimate) : "–", aside);
  }

  #answers() {
    const { given, answers } = this.#session;
    const all = given.reduce((count, each) => count + answersIn(each), 0);
    const { verdicts } = this.#session.saved;
    const others = verdicts.length ? `, with ${counted(verdicts.length, "verdict")} on whole groups` : "";
    const meaning = `People's answers that stand: ${counted(answers.length, "pair")} and ${counted(all - answers.length, "assignment")}${others}`;
    return tile("answers", "Answers", meaning, number(all + verdicts.length));
  }

  /** It would be taken for a score of the clusters, so it shows only as a warning. */
  #honoured() {
    const judged = [
      ...linksOf(this.#session).map(({ status }) => status),
      ...this.#session.saved.assignments.map((assignment) => statusOfAssignment(assignment, this.#session)),
      ...this.#session.saved.verdicts.map((verdict) => statusOfVerdict(verdict, this.#session)),
    ].filter((status) => status === "holds" || status === "broken");
    const held = judged.filter((status) => status === "holds").length;
    if (held === judged.length) return null;
    return tile(
      "honoured",
      "Answers honoured",
      "The share of refined answers that the clusters agree with, leaving out those that were outweighed",
      percent(held / judged.length),
      el("small", {}, `${number(held)} of ${number(judged.length)}`),
    );
  }

  #moved({ moved }) {
    const toggle = el(
      "button.lw-text-button",
      {
        type: "button",
        "aria-pressed": this.#showingMoved,
        onclick: () => {
          this.#showingMoved = !this.#showingMoved;
          this.#onShowMoved(this.#showingMoved);
          this.#draw();
        },
      },
      this.#showingMoved ? "hide" : "show",
    );
    const meaning = "Rows that changed cluster in the last refinement";
    return tile("moved", "Rows moved", meaning, number(moved.length), moved.length > 0 && this.#onShowMoved && toggle);
  }

  #errorRate() {
    const { errorRate, lastEvent } = this.#session.layout?.version ?? {};
    if (typeof errorRate !== "number" || !lastEvent || !this.#session.given.length) return null;
    const meaning = "The estimated share of answers that are mistaken. The method allows for them";
    return tile("errors", "Est. mistakes", meaning, percent(errorRate));
  }

  #outweighed() {
    const { saved, project } = this.#session;
    if (!saved.outweighed.size) return null;
    const meaning = "Answers to suggested pairs that the data and the other answers outweigh. You can insist on them";
    const see = el("a", { href: `/answers?${new URLSearchParams({ project })}#outweighed` }, "see");
    return tile("outweighed", "Outweighed", meaning, number(saved.outweighed.size), see);
  }

  #contradictions() {
    const { saved, project } = this.#session;
    const { conflicts, moreConflicts } = saved;
    if (!conflicts.length) return null;
    const chains = conflicts.slice(0, 10).map((ids) => chain(saved.among(ids), this.#session));
    const meaning = ["These answers cannot all hold:", ...chains].join("\n");
    const mend = el("a", { href: `/answers?${new URLSearchParams({ project })}` }, "mend");
    return tile("contradictions", "Contradictions", meaning, `${conflicts.length}${moreConflicts ? "+" : ""}`, mend);
  }
}

/** Rows that a person has judged one by one count singly, even if they came in one action. */
function answersIn({ kind, source, size }) {
  if (kind === "junk" || source === "assistant") return 0;
  return source === "person" ? size : 1;
}

function tile(id, name, title, value, aside) {
  const figure = el("div", {}, el("strong", {}, value), aside);
  return el("div.lw-score", { "data-score": id, title }, el("span", {}, name), figure);
}

function change(difference) {
  const points = Math.abs(100 * difference).toFixed(1);
  if (points === "0.0") return el("small", {}, "±0.0");
  return difference > 0 ? el("small.lw-up", {}, `▲ ${points}`) : el("small.lw-down", {}, `▼ ${points}`);
}
