import { Feed } from "../data/feed.js";
import { nameOf } from "../data/layout.js";
import { ints } from "../data/wire.js";
import { button, el, fill } from "../dom.js";
import { counted, percent } from "../format.js";
import { clusterOf, picture } from "../panel/item.js";
import { showTicks, tickBox } from "./tiles.js";

const PAGE = 60;
const MOST_COLUMNS = 60;
const LONGEST_CELL = 400;

/** Every one of some rows, in a table that sorts by any column. More are drawn as it scrolls. */
export class RowTable {
  #session;
  #head = el("tr");
  #body = el("tbody");
  #end = el("p.lw-nothing");
  #feed = new Feed((page, refusal) => this.#draw(page, refusal));
  #shown = null;
  #sort = null;
  #count = PAGE;
  #items = new Map();

  constructor(session, signal) {
    this.#session = session;
    this.element = el("div.lw-list.lw-rows", {}, el("table", {}, el("thead", {}, this.#head), this.#body), this.#end);
    const nearEnd = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && this.#showMore(), {
      root: this.element,
      rootMargin: "300px",
    });
    nearEnd.observe(this.#end);
    signal.addEventListener("abort", () => nearEnd.disconnect());
    session.on(["selection"], () => showTicks(this.element, session.selection), signal);
  }

  /** The table keeps its place for as long as its `subject` is the same. */
  show(subject, rows, { withGroups = false } = {}) {
    if (subject !== this.#shown?.subject) {
      [this.#count, this.element.scrollTop] = [PAGE, 0];
      this.#items.clear();
    }
    this.#shown = { subject, rows, withGroups };
    this.#refresh();
  }

  #showMore() {
    if (!this.#body.children.length || this.#count >= this.#shown.rows.length) return;
    this.#count += PAGE;
    this.#refresh();
  }

  #sortBy(column) {
    const descending = this.#sort?.key === column.key && !this.#sort.descending;
    [this.#sort, this.#count, this.element.scrollTop] = [{ ...column, descending }, PAGE, 0];
    this.#refresh();
  }

  #refresh() {
    const [{ subject, rows }, sort, count, { items, layout }] = [this.#shown, this.#sort, this.#count, this.#session];
    this.#feed.want([subject, rows.length, layout.id, sort?.key, sort?.descending, count], async () => {
      const page = (await this.#sorted(rows, sort)).slice(0, count);
      const lacking = page.filter((row) => !this.#items.has(row));
      for (let at = 0; at < lacking.length; at += PAGE) {
        const some = lacking.slice(at, at + PAGE);
        await items.load(some);
        for (const row of some) this.#items.set(row, items.get(row));
      }
      return page.map((row) => this.#items.get(row));
    });
  }

  async #sorted(rows, sort) {
    if (!sort || !rows.length) return [...rows];
    const { rankOf, title: column, descending } = sort;
    if (!rankOf) return [...ints(await this.#session.api.post("sorted", { rows: [...rows], column, descending }))];
    return [...rows].sort((a, b) => (descending ? -1 : 1) * ((rankOf(a) > rankOf(b)) - (rankOf(a) < rankOf(b))));
  }

  #columns({ fields }) {
    const [session, { withGroups }] = [this.#session, this.#shown];
    const version = () => session.layout.version;
    const own = (title, rankOf, cell) => ({ key: `own/${title}`, title, rankOf, cell });
    const field = ({ name, role }, at) => ({
      key: `field/${name}`,
      title: name,
      role,
      cell: (item) => item.fields[at].text.slice(0, LONGEST_CELL),
    });
    const confidence = (row) => version().confidence[row];
    return [
      own("Row", (row) => row, (item) => el("label", {}, tickBox(session.selection, item.row), picture(item), `${item.row}`)),
      withGroups &&
        own("Group", (row) => nameOf(version().labels[row], version()), ({ row }) => clusterOf(row, version(), session.theme)),
      own("Confidence", confidence, ({ row }) => percent(confidence(row))),
      ...fields.map(field).sort((one, other) => (other.role === "text") - (one.role === "text")).slice(0, MOST_COLUMNS),
    ].filter(Boolean);
  }

  #draw(items, refusal) {
    const { rows } = this.#shown;
    const columns = items?.length ? this.#columns(items[0]) : [];
    const heading = (column) => {
      const order = this.#sort?.key === column.key && (this.#sort.descending ? "descending" : "ascending");
      return el("th", { scope: "col", "aria-sort": order || "none" }, button("", () => this.#sortBy(column), column.title));
    };
    const cell = (item) => (column) => el("td", { "data-role": column.role ?? "" }, column.cell(item));
    const focused = [...this.#head.children].findIndex((each) => each.contains(document.activeElement));
    const ticking = this.#body.contains(document.activeElement) && document.activeElement.dataset.tick;
    fill(this.#head, columns.map(heading));
    this.#head.children[focused]?.firstChild.focus();
    fill(this.#body, (items ?? []).map((item) => el("tr", { "data-row": item.row }, columns.map(cell(item)))));
    this.#body.querySelector(`[data-tick="${ticking}"]`)?.focus({ preventScroll: true });
    const isWhole = items?.length === rows.length;
    this.#end.textContent = refusal ?? (isWhole ? `${counted(rows.length, "row")} in all.` : "Loading more rows…");
    if (refusal) this.#sort = null;
  }
}
