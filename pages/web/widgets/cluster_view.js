import { Feed } from "../data/feed.js";
import { sameName } from "../data/groups.js";
import { rowsIn } from "../data/layout.js";
import { ints } from "../data/wire.js";
import { button, el, fill, option } from "../dom.js";
import { counted, percent } from "../format.js";
import { clusterMarker } from "../map/palette.js";
import { askToConfirm } from "./confirmation.js";
import { markerTable } from "./markers.js";
import { openOwnMap } from "./own_map.js";
import { RowTable } from "./row_table.js";
import { showTicks, tiles } from "./tiles.js";
import { traitPlot } from "./trait_plot.js";
import { WordingForm } from "./wording_form.js";

const NO_ROWS = "No row is in this group yet. Describe it, or put a row in it: find one on the Map, or choose the group in Review.";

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
  #ownMap = button(".lw-button", () => this.#openOwnMap(), "Own map…");
  #content = el("div.lw-list");
  #listsAll = false;
  #views = ["Overview", "All rows"].map((words, at) => button("", () => this.#setView(Boolean(at)), words));
  #table;
  #wording;
  #tools;
  #feed = new Feed((reply, refusal) => this.#draw(reply, refusal));

  /**
   * `onNamed()` asks for the next cluster, `onParts(parts)` gets the rows to show on the map,
   * and `titleOf(id)` says what to call a cluster.
   */
  constructor(session, hooks, signal) {
    [this.#session, this.#hooks] = [session, hooks];
    this.#table = new RowTable(session, signal);
    this.#wording = new WordingForm(session, signal);
    const views = el("div.lw-segments.lw-views", {}, this.#views);
    this.#tools = el("div.lw-actions", {}, views, this.#partner, this.#split, this.#ownMap, this.#lock);
    this.#ownMap.title = "Lay out these rows alone, and divide them into several groups";
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#saveName(this.#name.value.trim() || this.#cluster.suggested)) hooks.onNamed();
    };
    this.#name.addEventListener("change", () => this.#saveName(this.#name.value.trim()));
    this.#partner.addEventListener("change", ({ target: { value } }) =>
      this.#setPreview(value ? Number(value) : null),
    );
    this.element = el(
      "section.lw-profile.lw-card",
      {},
      el("form", { onsubmit }, this.#name, el("button.lw-button.lw-primary", {}, "Name it, and next")),
      this.#facts,
      this.#wording.element,
      this.#tools,
      this.#content,
      this.#table.element,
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
    this.#wording.show(cluster.cluster);
    this.#tools.hidden = !cluster.size;
    this.#name.placeholder = cluster.suggested ?? `Name cluster ${cluster.cluster}`;
    this.#lock.textContent = cluster.locked ? "Unlock" : "Lock";
    this.#lock.title = "No row leaves or joins a locked cluster";
    this.#split.disabled = this.#partner.disabled = cluster.locked;
    this.element.style.setProperty("--own", clusterMarker(cluster.cluster, this.#session.layout.version, this.#session.theme).colour);
    this.#refresh();
    if (this.#profile?.cluster === cluster.cluster && !this.#preview) this.#hooks.onParts([this.#rowsOf(cluster.cluster)]);
  }

  closePreview() {
    this.#setPreview(null);
  }

  /** Returns whether the group now has that name. */
  #saveName(name) {
    if (name === null || name === this.#name.dataset.saved) return true;
    const { cluster } = this.#cluster;
    const namesake = this.#session.groups.all().find((each) => each.hasRows && ![null, cluster].includes(each.cluster) && each.name && sameName(each.name, name));
    if (namesake) {
      this.#warnOf(namesake, cluster);
      return false;
    }
    this.#name.value = this.#name.dataset.saved = name;
    this.#session.act("rename", { cluster, name });
    return true;
  }

  #warnOf({ cluster, name }, other) {
    if (this.element.querySelector("dialog")) return;
    const consequences = ["If they are the same thing, merge them. Otherwise give this one a name of its own."];
    const words = { heading: `Another group is called “${name}”`, consequences, decline: "Choose another name", confirm: "Merge them" };
    askToConfirm(this.element, words, () => this.#session.act("fix", { kind: "merge", cluster, other }));
  }

  #openOwnMap() {
    const { cluster } = this.#cluster;
    openOwnMap(this.#session, { title: this.#hooks.titleOf(cluster), clusters: [cluster] });
  }

  #setView(listsAll) {
    this.#listsAll = listsAll;
    if (this.#preview !== null) this.#setPreview(null);
    else if (this.#profile) this.#drawProfile();
  }

  #showTable(isShown) {
    [this.#table.element.hidden, this.#content.hidden] = [!isShown, isShown];
    this.#views.forEach((view, at) => (view.ariaPressed = this.#preview === null && this.#listsAll === Boolean(at)));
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
    if (!this.#cluster || this.element.hidden) return;
    const [{ api, layout }, id, preview] = [this.#session, this.#cluster.cluster, this.#preview];
    if (!this.#cluster.size) return this.#feed.want([id], () => ({}));
    this.#feed.want([id, preview, layout.id, this.#session.saved.tree.get(id)], async () => ({
      profile: await api.get("cluster", { id }),
      halves: preview === "split" && (await api.get("split", { id })),
      other: typeof preview === "number" && (await api.get("cluster", { id: preview })),
    }));
  }

  #draw(reply, refusal) {
    if (!reply) {
      this.#showTable(false);
      this.#hooks.onParts([]);
      const back = button(".lw-button", () => this.closePreview(), "Back");
      return fill(this.#content, el("p.lw-nothing", { "data-tone": "bad" }, refusal, back));
    }
    const { profile, halves, other } = reply;
    if (!profile) return this.#drawEmpty();
    const { version } = this.#session.layout;
    const share = percent(profile.size / version.labels.length, 1);
    const nearest = profile.nearest.length ? ` Nearest: ${this.#hooks.titleOf(profile.nearest[0])}.` : "";
    this.#profile = profile;
    const path = this.#session.saved.tree.get(profile.cluster) ?? "";
    this.#facts.textContent = this.#facts.title = `${counted(profile.size, "row")}, ${share}${path && `, under ${path}`}.${nearest}`;
    const partners = profile.nearest.map((id) => option(id, this.#hooks.titleOf(id)));
    fill(this.#partner, option("", "Compare or merge…"), partners);
    this.#partner.value = other ? other.cluster : "";
    this.element.dataset.cluster = profile.cluster;
    if (halves) this.#drawSplit(halves);
    else if (other) this.#drawMerge(other);
    else this.#drawProfile();
  }

  #drawEmpty() {
    this.#profile = null;
    this.#facts.textContent = this.#facts.title = "From your codebook.";
    this.element.dataset.cluster = this.#cluster.cluster;
    this.#showTable(false);
    fill(this.#content, el("p.lw-nothing", {}, NO_ROWS));
    this.#hooks.onParts([[]]);
  }

  #drawProfile() {
    const { terms, traits, typical, borderline, cluster, learned_from: learnedFrom } = this.#profile;
    this.#showTable(this.#listsAll);
    if (this.#listsAll) this.#table.show(cluster, this.#rowsOf(cluster));
    const columns = traits.map(({ column }) => column);
    const members = (heading, rows) =>
      el("div", {}, el("h3", {}, heading), tiles(this.#session, rows, this.#session.selection, columns));
    fill(
      this.#content,
      el("p.lw-learned-from", {}, learnedFrom),
      terms.length > 0 && el("div.lw-terms", { "aria-label": "Key terms" }, terms.map((term) => el("span", {}, term))),
      markerTable(this.#session, cluster),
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
    const fix = (kind) => () => this.#fix(kind, { other: other.cluster });
    const keep = button(".lw-button", fix("apart"), "Keep them apart");
    keep.title = "No refinement will merge these two groups";
    this.#drawSides("Are these one group?", sides, keep, "Merge them", fix("merge"));
    this.#content.firstChild.after(markerTable(this.#session, this.#profile.cluster, other.cluster));
    this.#hooks.onParts([[...this.#rowsOf(this.#profile.cluster), ...this.#rowsOf(other.cluster)]]);
  }

  #drawSplit(halves) {
    const parts = halves.map(({ rows }) => ints(rows));
    const sides = halves.map(({ name, samples }, at) => ({
      heading: `${counted(parts[at].length, "row")} ${["stay", "leave"][at]}${name ? `: ${name}` : ""}`,
      samples,
    }));
    const question = "Are these two groups? For another cut, open its own map.";
    const keep = button(".lw-button", () => this.#fix("whole"), "Keep it whole");
    keep.title = "No refinement will split this group";
    this.#drawSides(question, sides, keep, "Split them", () => this.#fix("split", { rows: [...parts[1]] }));
    this.#hooks.onParts(parts);
  }

  #drawSides(question, sides, keep, words, confirm) {
    const side = ({ heading, samples }) => el("div", {}, el("h3", {}, heading), tiles(this.#session, samples));
    const cancel = button(".lw-button", () => this.closePreview(), "Cancel");
    this.#showTable(false);
    fill(
      this.#content,
      el("div.lw-actions.lw-asking", {}, el("p", {}, question), cancel, keep, button(".lw-button.lw-primary", confirm, words)),
      el("div.lw-halves", {}, sides.map(side)),
    );
  }

  #rowsOf(cluster) {
    return rowsIn(this.#session.layout.version, [cluster]);
  }
}
