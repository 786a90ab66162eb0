import { el, marked } from "../dom.js";

const RETRY_MS = 1000;

/** Whether a search has quotes, a star, a minus, AND, OR or NOT, and so asks for exact words. */
export const hasSyntax = (text) => /(^|\s)(["“”„«»「『]|(AND|OR|NOT)\s|[-–]["“„«\p{L}])|\S\*(\s|$)/u.test(text);

export function syntaxHint() {
  const example = (typed, meaning) => el("span", {}, el("code", {}, typed), ` ${meaning}`);
  return el(
    "small.lw-syntax",
    { id: "lw-syntax" },
    example('"left ear"', "whole words"),
    example("burn*", "word start"),
    example("cut OR burn", "either"),
    example("-knee", "without"),
  );
}

/** Shows the parts of the listed rows that a search matched. */
export class SearchHits {
  text;
  #api;
  #byRow = new Map();

  constructor(api, text) {
    [this.#api, this.text] = [api, text];
  }

  /** A node for each gist. The first ones are those of `rows`, and also get their matches. */
  around(rows, gists) {
    const nodes = gists.map((gist) => el("span.lw-hit", {}, gist));
    const missing = rows.filter((row) => !this.#byRow.has(row));
    const draw = (row, at) => {
      const excerpts = this.#byRow.get(row) ?? [];
      nodes[at].replaceChildren(gists[at], ...excerpts.map(drawExcerpt));
    };
    const load = async () => {
      try {
        const found = await this.#api.get("matches", { text: this.text, rows: missing.join() });
        missing.forEach((row, at) => this.#byRow.set(row, found[at]));
        rows.forEach(draw);
      } catch {
        setTimeout(() => nodes[0].isConnected && load(), RETRY_MS);
      }
    };
    rows.forEach(draw);
    if (missing.length) load();
    return nodes;
  }
}

function drawExcerpt({ column, isText, pieces }) {
  if (isText) return el("span.lw-excerpt.lw-passage", { title: pieces.join("") }, marked(pieces));
  return el("span.lw-excerpt", {}, el("small", {}, `${column} `), marked(pieces));
}
