import { Feed } from "../data/feed.js";
import { ClusterView } from "../widgets/cluster_view.js";
import { footer } from "../widgets/footer.js";
import { SelectionPanel } from "../widgets/selection_panel.js";
import { button, el, fill, linkTo } from "../dom.js";
import { counted, number } from "../format.js";
import { swatch } from "../map/legend.js";
import { MapView } from "../map/map_view.js";
import { markerOf } from "../map/palette.js";

/** Clusters: go through them one by one, and name, merge, split or lock each. */
export class ClustersScreen {
  #session;
  #clusters = [];
  #chosen = null;
  #heading = el("h2", {}, "Clusters");
  #list = el("div.lw-list");
  #next = el("div.lw-next");
  #view;
  #feed = new Feed((clusters, refusal) => this.#take(clusters, refusal));

  constructor(session, signal) {
    this.#session = session;
    const onPick = (row) => this.#choose(session.layout.version?.labels[row]);
    const map = new MapView(session, onPick, signal, { plain: true });
    const onParts = (parts) => map.setLook({ found: parts.flatMap((rows) => [...rows]), marked: parts[1] ?? [] });
    const titleOf = (id) => this.#titleOf(id);
    this.#view = new ClusterView(session, { onNamed: () => this.#step(1), onParts, titleOf }, signal);
    this.#view.element.hidden = true;
    const undo = footer(session, signal);
    const selection = new SelectionPanel(session, signal, undo.hint);
    this.keys = {
      ...undo.keys,
      ...selection.keys,
      ARROWDOWN: () => this.#step(1),
      ARROWUP: () => this.#step(-1),
      ESCAPE: () => (session.selection.rows.size ? session.selection.replace([]) : this.#view.closePreview()),
    };
    this.elements = [
      el("section.lw-column.lw-card", {}, el("div.lw-title", {}, this.#heading), this.#list, this.#next),
      this.#view.element,
      el("section.lw-column.lw-aside.lw-card", {}, selection.element, map.element, undo.element),
    ];
    fill(this.#list, el("p.lw-nothing", {}, "Looking at the clusters…"));
    const refresh = () => session.layout && this.#feed.want(session.situation, () => this.#load());
    session.on(["change"], refresh, signal);
    refresh();
  }

  #load() {
    return this.#session.layout.version ? this.#session.api.get("clusters") : [];
  }

  #take(clusters, refusal) {
    this.#clusters = clusters ?? [];
    this.#view.element.hidden = !this.#clusters.length;
    if (!this.#clusters.length) {
      return fill(this.#list, el("p.lw-nothing", {}, refusal ?? "The first refinement brings them."));
    }
    this.#heading.textContent = counted(clusters.length, "cluster");
    this.#choose(clusters.some(({ cluster }) => cluster === this.#chosen) ? this.#chosen : clusters[0].cluster);
    this.#drawNextStep();
  }

  #step(by) {
    const at = this.#clusters.findIndex(({ cluster }) => cluster === this.#chosen);
    this.#choose(this.#clusters[at + by]?.cluster);
  }

  #choose(id) {
    const chosen = this.#clusters.find(({ cluster }) => cluster === id);
    if (!chosen) return;
    const [isAnother, hadFocus] = [id !== this.#chosen, this.#list.contains(document.activeElement)];
    this.#chosen = id;
    fill(this.#list, this.#clusters.map((cluster) => this.#entry(cluster)));
    const entry = this.#list.querySelector("[aria-pressed=true]");
    if (isAnother) entry.scrollIntoView({ block: "nearest" });
    if (hadFocus) entry.focus({ preventScroll: true });
    this.#view.show(chosen);
  }

  /** Its name or, as the map has only its number, that with the suggested name. */
  #titleOf(id) {
    const suggested = this.#clusters.find(({ cluster }) => cluster === id)?.suggested;
    return this.#session.layout.version.names[id] ?? (suggested ? `${id}: ${suggested}` : `Cluster ${id}`);
  }

  #entry({ cluster, size, locked }) {
    const isNamed = cluster in this.#session.layout.version.names;
    const title = this.#titleOf(cluster);
    const node = button(
      ".lw-legend-entry",
      () => this.#choose(cluster),
      swatch(markerOf(cluster, this.#session.theme)),
      el("span.lw-legend-name", { title }, isNamed ? title : el("i", {}, title)),
      el("span.lw-legend-size", {}, locked && el("b", {}, "locked "), number(size)),
    );
    node.ariaPressed = cluster === this.#chosen;
    return node;
  }

  #drawNextStep() {
    const { layout, project } = this.#session;
    const unnamed = this.#clusters.filter(({ cluster }) => !(cluster in layout.version.names));
    const offered = unnamed.filter(({ suggested }) => suggested);
    const names = Object.fromEntries(offered.map(({ cluster, suggested }) => [cluster, suggested]));
    const accept = () => this.#session.act("rename", { names });
    fill(
      this.#next,
      offered.length > 0 && button(".lw-button", accept, `Use the ${counted(offered.length, "suggested name")}`),
      !unnamed.length && linkTo("export", project, "All are named. Export"),
    );
  }
}
