import { Feed } from "../data/feed.js";
import { ints } from "../data/wire.js";
import { button, el, fill, option } from "../dom.js";
import { counted, percent } from "../format.js";
import { markerOf } from "../map/palette.js";
import { showTicks, tiles } from "./tiles.js";
import { traitPlot } from "./trait_plot.js";

/** One cluster: its name, its members, and the previews of a merge and a split. */
export class ClusterView {
  #session;
  #hooks;
  #cluster = null;
  #profile = null;
  /** Null, "split", or the id of the cluster to merge with. */
  #preview = null;
  #name = el("input.lw-name", { "aria-label": "Name", maxlength: 80 });
  #facts = el("p.lw-reason");
  #partner = el("select", { "aria-label": "Merge with" });
  #split = button(".lw-button", () => this.#setPreview("split"), "Split…");
  #lock = button(".lw-button", () => this.#fix(this.#cluster.locked ? "unlock" : "lock"));
  #content = el("div.lw-list");
  #feed = new Feed((reply, refusal) => this.#draw(reply, refusal));

  /**
   * `onNamed()` asks for the next cluster, `onParts(parts)` gets the rows to show on the map,
   * and `titleOf(id)` says what to call a cluster.
   */
  constructor(session, hooks, signal) {
    [this.#session, this.#hooks] = [session, hooks];
    const onsubmit = (event) => {
      event.preventDefault();
      this.#saveName(this.#name.value.trim() || this.#cluster.suggested);
      hooks.onNamed();
    };
    this.#name.addEventListener("change", () => this.#saveName(this.#name.value.trim()));
    this.#partner.addEventListener("change", ({ target: { value } }) =>
      this.#setPreview(value ? Number(value) : null),
    );
    this.element = el(
      "section.lw-profile.lw-card",
      {},
      el("form", { onsubmit }, this.#name, el("button.lw-button.lw-primary", {}, "Name it, and next")),
      el("div.lw-actions", {}, this.#facts, this.#partner, this.#split, this.#lock),
      this.#content,
    );
    session.on(["change"], () => this.#refresh(), signal);
    session.on(["selection"], () => showTicks(this.element, session.selection), signal);
  }

  show(cluster) {
    const isAnother = cluster.cluster !== this.#cluster?.cluster;
    const given = this.#session.layout.version.names[cluster.cluster] ?? "";
    if (isAnother) [this.#preview, this.#content.scrollTop] = [null, 0];
    if (isAnother || document.activeElement !== this.#name) this.#name.value = this.#name.dataset.saved = given;
    this.#cluster = cluster;
    this.#name.placeholder = cluster.suggested ?? `Name cluster ${cluster.cluster}`;
    this.#lock.textContent = cluster.locked ? "Unlock" : "Lock";
    this.#lock.title = "No row leaves or joins a locked cluster";
    this.#split.disabled = this.#partner.disabled = cluster.locked;
    this.element.style.setProperty("--own", markerOf(cluster.cluster, this.#session.theme).colour);
    this.#refresh();
  }

  closePreview() {
    this.#setPreview(null);
  }

  #saveName(name) {
    if (name === null || name === this.#name.dataset.saved) return;
    this.#name.value = this.#name.dataset.saved = name;
    this.#session.act("rename", { cluster: this.#cluster.cluster, name });
  }

  #fix(kind, details) {
    this.#session.act("fix", { kind, cluster: this.#cluster.cluster, ...details });
    this.#setPreview(null);
    if (this.#profile) this.#drawProfile();
  }

  #setPreview(preview) {
    this.#preview = preview;
    this.#refresh();
  }

  #refresh() {
    if (!this.#cluster) return;
    const [{ api, layout }, id, preview] = [this.#session, this.#cluster.cluster, this.#preview];
    this.#feed.want([id, preview, layout.id], async () => ({
      profile: await api.get("cluster", { id }),
      halves: preview === "split" && (await api.get("split", { id })),
      other: typeof preview === "number" && (await api.get("cluster", { id: preview })),
    }));
  }

  #draw(reply, refusal) {
    if (!reply) {
      this.#hooks.onParts([]);
      const back = button(".lw-button", () => this.closePreview(), "Back");
      return fill(this.#content, el("p.lw-nothing", { "data-tone": "bad" }, refusal, back));
    }
    const { profile, halves, other } = reply;
    const { version } = this.#session.layout;
    const share = percent(profile.size / version.labels.length, 1);
    const nearest = profile.nearest.length ? ` Nearest: ${this.#hooks.titleOf(profile.nearest[0])}.` : "";
    this.#profile = profile;
    this.#facts.textContent = this.#facts.title = `${counted(profile.size, "row")}, ${share}.${nearest}`;
    const partners = profile.nearest.map((id) => option(id, this.#hooks.titleOf(id)));
    fill(this.#partner, option("", "Merge with…"), partners);
    this.#partner.value = other ? other.cluster : "";
    this.element.dataset.cluster = profile.cluster;
    if (halves) this.#drawSplit(halves);
    else if (other) this.#drawMerge(other);
    else this.#drawProfile();
  }

  #drawProfile() {
    const { terms, traits, typical, borderline, cluster } = this.#profile;
    const columns = traits.map(({ column }) => column);
    const members = (heading, rows) =>
      el("div", {}, el("h3", {}, heading), tiles(this.#session, rows, this.#session.selection, columns));
    fill(
      this.#content,
      terms.length > 0 && el("div.lw-terms", { "aria-label": "Key terms" }, terms.map((term) => el("span", {}, term))),
      traits.length > 0 && el("div.lw-traits", {}, traits.map(traitPlot)),
      el("div.lw-halves", {}, members("Typical", typical), members("Borderline", borderline)),
    );
    this.#hooks.onParts([this.#rowsOf(cluster)]);
  }

  #drawMerge(other) {
    const sides = [this.#profile, other].map(({ cluster, size, typical }) => ({
      heading: `${counted(size, "row")} in ${this.#hooks.titleOf(cluster)}`,
      samples: typical,
    }));
    this.#drawSides("Are these one group?", sides, "Merge them", () => this.#fix("merge", { other: other.cluster }));
    this.#hooks.onParts([[...this.#rowsOf(this.#profile.cluster), ...this.#rowsOf(other.cluster)]]);
  }

  #drawSplit(halves) {
    const parts = halves.map(({ rows }) => ints(rows));
    const sides = halves.map(({ name, samples }, at) => ({
      heading: `${counted(parts[at].length, "row")} ${["stay", "leave"][at]}${name ? `: ${name}` : ""}`,
      samples,
    }));
    const question = "Are these two groups? For another cut, lasso it on the Map.";
    this.#drawSides(question, sides, "Split them", () => this.#fix("split", { rows: [...parts[1]] }));
    this.#hooks.onParts(parts);
  }

  #drawSides(question, sides, words, confirm) {
    const side = ({ heading, samples }) => el("div", {}, el("h3", {}, heading), tiles(this.#session, samples));
    const cancel = button(".lw-button", () => this.closePreview(), "Keep as it is");
    fill(
      this.#content,
      el("div.lw-actions.lw-asking", {}, el("p", {}, question), cancel, button(".lw-button.lw-primary", confirm, words)),
      el("div.lw-halves", {}, sides.map(side)),
    );
  }

  #rowsOf(cluster) {
    const { labels } = this.#session.layout.version;
    return [...labels.keys()].filter((row) => labels[row] === cluster);
  }
}
