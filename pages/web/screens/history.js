import { Feed } from "../data/feed.js";
import { ints } from "../data/wire.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { askBeforeReturn } from "../widgets/return_dialog.js";
import { tiles } from "../widgets/tiles.js";
import { button, el, fill } from "../dom.js";
import { counted, moment, number, percent } from "../format.js";
import { MapView } from "../map/map_view.js";
import { clusterLabel } from "../panel/item.js";
import { caveatMark } from "../panel/score_caveat.js";

const FLOW_SAMPLES = 6;

/** History: every version, what moved between two, and the way back to one. */
export class HistoryScreen {
  #session;
  #versions = [];
  /** The two versions to compare. Null follows the newest two. */
  #ends = { first: null, second: null };
  #head = el("div.lw-version.lw-legend-head");
  #list = new Paged();
  #summary = el("h2");
  #flows = el("div.lw-list");
  #map;
  #history = new Feed((versions) => this.#drawVersions(versions ?? []));
  #moves = new Feed((moves, refusal) => this.#drawMoves(moves, refusal));

  constructor(session, signal) {
    this.#session = session;
    this.#map = new MapView(session, () => {}, signal, { plain: true });
    const undo = footer(session, signal);
    const note = "Return brings back a version's clusters, settings, answers and data. Undo reverses it.";
    this.keys = undo.keys;
    this.elements = [
      el("section.lw-column.lw-card", {}, el("p.lw-note-line", {}, note), this.#head, this.#list.element, undo.element),
      el("section.lw-column.lw-card", {}, el("div.lw-title", {}, this.#summary), this.#map.element, this.#flows),
    ];
    session.on(["change"], () => this.#refresh(), signal);
    this.#refresh();
  }

  get #current() {
    return this.#session.layout.version?.number;
  }

  get #compared() {
    const newest = this.#versions.length;
    return { first: this.#ends.first ?? Math.max(newest - 1, 1), second: this.#ends.second ?? newest };
  }

  #refresh() {
    const { layout, api, situation } = this.#session;
    if (!layout) return;
    this.#history.want([situation, this.#session.acknowledged], () => api.get("history"));
    const ends = this.#compared;
    if (ends.second) this.#moves.want([ends, layout.id], async () => ({ ends, ...(await api.get("moved", ends)) }));
  }

  #drawVersions(versions) {
    this.#versions = versions;
    const scored = versions.some(({ acc }) => acc !== null);
    const names = ["From", "To", "Version", "When", "Pairs", "Assigned", "Fixes", "Clusters", "Moved"];
    const heads = [...names, ...(scored ? ["ACC", "NMI"] : ["", ""]), "Pin", ""];
    fill(this.#head, heads.map((name) => el("span", {}, name)));
    this.#list.show(versions.toReversed(), (some) => some.map((version) => this.#entry(version)));
    this.#refresh();
  }

  #entry({ version, copy_of: origin, method, at, answers, assignments, fixes, clusters, moved, acc, nmi, pinned, restorable, data_change: change, learned_from_labels: marked }) {
    const session = this.#session;
    const end = (name, words) => {
      const onchange = () => {
        this.#ends[name] = version;
        this.#refresh();
      };
      const radio = el("input", { type: "radio", name, "aria-label": `${words} version ${version}`, onchange });
      return Object.assign(radio, { checked: this.#compared[name] === version });
    };
    const onchange = ({ target }) => session.act("pin", { version, pinned: target.checked });
    const pin = el("input", { type: "checkbox", "aria-label": `Pin version ${version}`, onchange });
    const title = "A pinned version can be returned to however old it gets";
    const figures = [answers, assignments, fixes, clusters, moved].map(number);
    const scores = [acc, nmi].map((score) => (score === null ? "" : percent(score, 1)));
    const act = () => session.act("return", { version });
    const ask = () => askBeforeReturn(this.elements[0], version, change, act);
    const goBack = button(".lw-button", change ? ask : act, change ? "Return…" : "Return");
    const noWayBack = el("small", {}, restorable ? "current" : "labels only");
    return el(
      "div.lw-version.lw-entry",
      { "data-entry": version, "data-key": version },
      end("first", "Compare from"),
      end("second", "Compare to"),
      el("span", {}, el("b", {}, `${version} `), el("small", {}, origin ? `copy of ${origin}` : method)),
      [moment(at), ...figures, ...scores].map((text) => el("span", {}, text)),
      Object.assign(pin, { checked: pinned, disabled: !restorable, title }),
      restorable && (change || version !== this.#current) ? goBack : noWayBack,
      marked && caveatMark(),
    );
  }

  #drawMoves(moves, refusal) {
    const { layout, theme } = this.#session;
    const rows = moves ? ints(moves.rows) : [];
    const flow = ({ before, after, size, samples }) => {
      const [from, to] = [before, after].map((id) => clusterLabel(id, layout.version, theme));
      const heading = el("div.lw-sources", {}, el("b", {}, number(size)), from, "→", to);
      return el("div.lw-flow", {}, heading, tiles(this.#session, samples.slice(0, FLOW_SAMPLES)));
    };
    this.#summary.textContent =
      refusal ?? `${counted(rows.length, "row")} moved from version ${moves.ends.first} to ${moves.ends.second}`;
    this.#map.setLook({ found: rows.length ? rows : null });
    fill(this.#flows, moves?.flows.map(flow));
  }
}
