import { contentsOf } from "../data/contents.js";
import { Feed } from "../data/feed.js";
import { ints } from "../data/wire.js";
import { button, el, linkTo, option } from "../dom.js";
import { counted } from "../format.js";
import { clusterOf } from "../panel/item.js";
import { FilterForm } from "./filter_form.js";
import { askWhoseKeywords } from "./keywords_dialog.js";
import { Paged } from "./paged.js";
import { SearchHits, hasSyntax, syntaxHint } from "./search_hits.js";
import { gists, showTicks, tickBox } from "./tiles.js";

const WAYS = {
  search: "Search by text or id",
  meaning: "Search by meaning only",
  filter: "Filter by a column",
  outliers: "Outliers",
  aside: "Rows set aside",
};
// A search that finds fewer rows than this goes on to list as many that are close in meaning.
const FEW = 20;

/** Lists rows, to tick or to put in a pair. `onFound(rows)` gets null when nothing is sought. */
export class Finder {
  #session;
  #hooks;
  #way;
  #similar = el("option", { value: "neighbours", hidden: "" });
  #text = el("input", { type: "search", placeholder: "Words, an id or a row number", "aria-label": "Search", "aria-describedby": "lw-syntax" });
  #syntax = syntaxHint();
  #hits = null;
  #filter;
  #count = el("small", { role: "status" });
  #tickAll = button(".lw-text-button", () => this.#session.selection.replace(this.#rows), "Tick all");
  #keep = button(".lw-text-button", () => askWhoseKeywords(this.#session, this.element, this.#found), "Save as keywords…");
  #list = new Paged();
  #feed = new Feed((found, refusal) => this.#show(found, refusal));
  #meaningFeed = new Feed((found, refusal) => this.#showClosest(found, refusal));
  #hasTexts = false;
  #rows = [];
  /** The rows that follow those of a search, and what to say of them. */
  #closest = null;
  #found = null;
  #listed = null;

  constructor(session, hooks, signal) {
    [this.#session, this.#hooks] = [session, hooks];
    const refresh = () => this.#refresh();
    const ways = Object.entries(WAYS).map(([way, words]) => option(way, words));
    this.#way = el("select", { "aria-label": "Find", onchange: refresh }, ways, this.#similar);
    const byMeaning = Object.assign(ways.find(({ value }) => value === "meaning"), { hidden: true });
    contentsOf(session).then(({ texts, genes }) => {
      [this.#hasTexts, byMeaning.hidden] = [texts, !texts];
      if (texts) this.#text.placeholder = "Words, a sentence or an id";
      if (genes) this.#text.placeholder = "A gene, words or an id";
    }, console.warn);
    this.#filter = new FilterForm(session, refresh);
    this.#text.addEventListener("input", refresh);
    const checks = linkTo("review", session.project, "Check doubtful rows", "checks");
    checks.className = "lw-text-button";
    this.element = el(
      "section.lw-finder.lw-card",
      { hidden: "", "aria-label": "Find rows" },
      this.#way,
      this.#text,
      this.#syntax,
      this.#filter.element,
      el("div.lw-title", {}, this.#count, this.#tickAll),
      this.#list.element,
      el("div.lw-finder-foot", {}, checks, this.#keep),
    );
    session.on(["change"], refresh, signal);
    session.on(["selection"], () => showTicks(this.element, session.selection), signal);
  }

  set open(open) {
    this.element.hidden = !open;
    this.#refresh();
    if (open) (this.#text.hidden ? this.#way : this.#text).focus();
  }

  showNeighbours(row) {
    Object.assign(this.#similar, { hidden: false, selected: true, textContent: `Rows like row ${row}` });
    this.#similar.dataset.row = row;
    this.#refresh();
  }

  #query() {
    const [by, text] = [this.#way.value, this.#text.value.trim()];
    if (this.element.hidden) return null;
    if (by === "search" || by === "meaning") return text ? { by, text } : null;
    if (by === "filter") return this.#filter.query && { by, ...this.#filter.query };
    return by === "neighbours" ? { by, row: this.#similar.dataset.row } : { by };
  }

  #refresh() {
    const [query, { api, situation }] = [this.#query(), this.#session];
    this.#text.hidden = !["search", "meaning"].includes(this.#way.value);
    this.#syntax.hidden = this.#way.value !== "search";
    this.#filter.element.hidden = this.#way.value !== "filter";
    const load = async () => query && { query, rows: ints(await api.get("find", query)) };
    const byMeaning = query?.by === "meaning";
    if (byMeaning && JSON.stringify(query) !== this.#listed) this.#count.textContent = "Searching…";
    this.#feed.want([query, query && !byMeaning && situation], load);
    this.#seekClosest();
  }

  #seekClosest() {
    const { by, text } = this.#found?.query ?? {};
    const isWanted = this.#hasTexts && by === "search" && this.#rows.length < FEW && /\p{L}{2}/u.test(text) && !hasSyntax(text);
    const load = async () => isWanted && ints(await this.#session.api.get("find", { by: "meaning", text }));
    if (!isWanted) this.#closest = null;
    else if (this.#closest?.text !== text) this.#closest = { text, rows: [], words: "Searching by meaning…" };
    this.#meaningFeed.want(isWanted && text, load);
  }

  #show(found, refusal) {
    this.#found = found;
    this.#rows = found?.rows ?? [];
    const text = found?.query.by === "search" && found.query.text;
    if (text !== this.#hits?.text) this.#hits = text ? new SearchHits(this.#session.api, text) : null;
    this.#seekClosest();
    const how = found?.query.by === "meaning" ? ", the closest first" : this.#closest ? " with these words" : "";
    this.#count.textContent = refusal ?? (found ? counted(this.#rows.length, "row") + how : "");
    this.#tickAll.hidden = !this.#rows.length;
    this.#keep.hidden = !(text && this.#hasTexts);
    this.#drawList();
  }

  #showClosest(found, refusal) {
    if (!this.#closest) return;
    const rows = [...(found || [])].filter((row) => !this.#rows.includes(row)).slice(0, FEW);
    Object.assign(this.#closest, { rows, words: refusal ?? (rows.length ? "Closest in meaning" : "None close in meaning") });
    this.#drawList();
  }

  #drawList() {
    const [listed, closest] = [JSON.stringify(this.#found?.query), this.#closest];
    const rows = closest ? [...this.#rows, ...closest.rows] : this.#rows;
    const draw = (shown) => {
      const entries = this.#entries(shown);
      if (closest) entries.splice(this.#rows.length, 1, el("div", {}, this.#heading(closest), entries[this.#rows.length]));
      return entries;
    };
    this.#list.show(rows, draw, listed !== this.#listed);
    this.#listed = listed;
    this.#hooks.onFound(this.#found ? rows : null);
  }

  #heading({ rows, words }) {
    const tick = button(".lw-text-button", () => this.#session.selection.add(rows), "Tick these");
    return el("div.lw-closest", {}, el("small", {}, words), rows.length > 0 && tick);
  }

  #entries(rows) {
    const { selection, layout, theme } = this.#session;
    const tool = (text, title, onclick) =>
      el("button.lw-tool", { type: "button", title, "aria-label": title, onclick }, text);
    const briefs = gists(this.#session, rows, [this.#query()?.column]);
    return (this.#hits?.around(rows.slice(0, this.#rows.length), briefs) ?? briefs).map((gist, at) => {
      const row = rows[at];
      const onpointerenter = () => this.#hooks.onPoint(row);
      return el(
        "div.lw-found",
        { onpointerenter, onpointerleave: () => this.#hooks.onPoint(null) },
        el("label", {}, tickBox(selection, row), gist),
        el(
          "footer",
          {},
          el("small", {}, `${row}`),
          clusterOf(row, layout?.version, theme),
          ["A", "B"].map((side, place) =>
            tool(side, `Row ${row} as ${side}`, () => this.#hooks.onSide(place, row)),
          ),
          tool("≈", `Rows like row ${row}`, () => this.showNeighbours(row)),
        ),
      );
    });
  }
}
