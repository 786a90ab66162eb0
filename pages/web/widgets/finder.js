import { Feed } from "../data/feed.js";
import { ints } from "../data/wire.js";
import { button, el, option } from "../dom.js";
import { counted } from "../format.js";
import { clusterOf } from "../panel/item.js";
import { FilterForm } from "./filter_form.js";
import { Paged } from "./paged.js";
import { gists, showTicks, tickBox } from "./tiles.js";

const WAYS = {
  search: "Search by text or id",
  filter: "Filter by a column",
  uncertain: "Least certain rows",
  outliers: "Outliers",
  aside: "Rows set aside",
};

/** Lists rows, to tick or to put in a pair. `onFound(rows)` gets null when nothing is sought. */
export class Finder {
  #session;
  #hooks;
  #way;
  #similar = el("option", { value: "neighbours", hidden: "" });
  #text = el("input", { type: "search", placeholder: "Words, an id or a row number", "aria-label": "Search" });
  #filter;
  #count = el("small", { role: "status" });
  #tickAll = button(".lw-text-button", () => this.#session.selection.replace(this.#rows), "Tick all");
  #list = new Paged();
  #feed = new Feed((found, refusal) => this.#show(found, refusal));
  #rows = [];
  #listed = null;

  constructor(session, hooks, signal) {
    [this.#session, this.#hooks] = [session, hooks];
    const refresh = () => this.#refresh();
    const ways = Object.entries(WAYS).map(([way, words]) => option(way, words));
    this.#way = el("select", { "aria-label": "Find", onchange: refresh }, ways, this.#similar);
    this.#filter = new FilterForm(session, refresh);
    this.#text.addEventListener("input", refresh);
    this.element = el(
      "section.lw-finder.lw-card",
      { hidden: "", "aria-label": "Find rows" },
      this.#way,
      this.#text,
      this.#filter.element,
      el("div.lw-title", {}, this.#count, this.#tickAll),
      this.#list.element,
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
    if (by === "search") return text ? { by, text } : null;
    if (by === "filter") return this.#filter.query && { by, ...this.#filter.query };
    return by === "neighbours" ? { by, row: this.#similar.dataset.row } : { by };
  }

  #refresh() {
    const [query, { api, situation }] = [this.#query(), this.#session];
    this.#text.hidden = this.#way.value !== "search";
    this.#filter.element.hidden = this.#way.value !== "filter";
    const load = async () => query && { query, rows: ints(await api.get("find", query)) };
    this.#feed.want([query, query && situation], load);
  }

  #show(found, refusal) {
    const listed = JSON.stringify(found?.query);
    this.#rows = found?.rows ?? [];
    this.#count.textContent = refusal ?? (found ? counted(this.#rows.length, "row") : "");
    this.#tickAll.hidden = !this.#rows.length;
    this.#list.show(this.#rows, (rows) => this.#entries(rows), listed !== this.#listed);
    this.#listed = listed;
    this.#hooks.onFound(found?.rows ?? null);
  }

  #entries(rows) {
    const { selection, layout, theme } = this.#session;
    const tool = (text, title, onclick) =>
      el("button.lw-tool", { type: "button", title, "aria-label": title, onclick }, text);
    return gists(this.#session, rows, [this.#query()?.column]).map((gist, at) => {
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
