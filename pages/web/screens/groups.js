import { Feed } from "../data/feed.js";
import { sameName } from "../data/groups.js";
import { treeOf } from "../data/tree.js";
import { button, el, fill, linkTo } from "../dom.js";
import { counted } from "../format.js";
import { MapView } from "../map/map_view.js";
import { clusterMarker } from "../map/palette.js";
import { assistantButton } from "../widgets/assistant_button.js";
import { ClusterView } from "../widgets/cluster_view.js";
import { codebookButton } from "../widgets/codebook_dialog.js";
import { footer } from "../widgets/footer.js";
import { GroupTree } from "../widgets/group_tree.js";
import { suggestParents } from "../widgets/parent_suggestions.js";
import { ParentView } from "../widgets/parent_view.js";
import { SelectionPanel } from "../widgets/selection_panel.js";

const FEWEST_FOR_PARENTS = 4;

/** Groups: name, merge, split or lock each, and arrange them under parents. */
export class GroupsScreen {
  #session;
  #clusters = [];
  #heading = el("h2", {}, "Groups");
  #nothing = el("p.lw-nothing", {}, "Looking at the groups…");
  #next = el("div.lw-next");
  #tree;
  #clusterView;
  #parentView;
  #feed = new Feed((clusters, refusal) => this.#take(clusters, refusal));

  constructor(session, signal) {
    this.#session = session;
    session.isPicking = () => session.selection.rows.size > 0; // or the rows would shift between two ticks
    const undo = footer(session, signal);
    const assistant = el("div.lw-next", {}, assistantButton(session, signal));
    const tree = (this.#tree = new GroupTree(session, { onChoose: (node) => this.#show(node), onHint: undo.hint }));
    const map = new MapView(session, (row) => tree.choose(session.layout.version?.labels[row]), signal, { plain: true });
    const onParts = (parts) => map.setLook({ found: parts.flatMap((rows) => [...rows]), marked: parts[1] ?? [] });
    const onNamed = () => tree.step(1, { groupsOnly: true });
    this.#clusterView = new ClusterView(session, { onNamed, onParts, titleOf: (id) => this.#titleOf(id) }, signal);
    this.#parentView = new ParentView(session, { onParts, onChoose: (key) => tree.choose(key), onRenamed: (name) => tree.expect(name) }, signal);
    this.#clusterView.element.hidden = tree.element.hidden = true;
    const selection = new SelectionPanel(session, signal, undo.hint);
    const escape = () => (session.selection.rows.size ? session.selection.replace([]) : this.#clusterView.closePreview());
    this.keys = { ...undo.keys, ...selection.keys, ...tree.keys, ESCAPE: escape };
    this.elements = [
      el("section.lw-column.lw-card", {}, el("div.lw-title", {}, this.#heading, codebookButton(session, signal)), this.#nothing, tree.element, assistant, this.#next),
      this.#clusterView.element,
      this.#parentView.element,
      el("section.lw-column.lw-aside.lw-card", {}, selection.element, map.element, undo.element),
    ];
    const load = () => (session.layout.version ? session.api.get("clusters") : []);
    const refresh = () => session.layout && this.#feed.want(session.situation, load);
    session.on(["change"], refresh, signal);
    refresh();
  }

  #take(clusters, refusal) {
    const { layout, saved, theme } = this.#session;
    const isAbsent = ({ cluster }) => !clusters.some((each) => each.cluster === cluster);
    const empty = clusters?.length ? this.#session.groups.all().filter((group) => group.isListed && isAbsent(group)) : [];
    this.#clusters = [...(clusters ?? []), ...empty.map(({ cluster, name }) => ({ cluster, name, size: 0, locked: false }))];
    this.#nothing.hidden = this.#clusters.length > 0;
    this.#tree.element.hidden = !this.#clusters.length;
    if (!this.#clusters.length) {
      this.#clusterView.element.hidden = this.#parentView.element.hidden = true;
      this.#nothing.textContent = refusal ?? "The first refinement brings them.";
      return;
    }
    this.#heading.textContent = counted(this.#clusters.length, "group");
    const group = (each) => ({
      ...each,
      ...clusterMarker(each.cluster, layout.version, theme),
      id: each.cluster,
      name: this.#titleOf(each.cluster),
      isSuggested: !(each.cluster in layout.version.names),
    });
    this.#tree.show(treeOf(this.#clusters.map(group), saved.outline));
    this.#drawNextSteps();
  }

  #show(node) {
    const [view, other] = node.children ? [this.#parentView, this.#clusterView] : [this.#clusterView, this.#parentView];
    [view.element.hidden, other.element.hidden] = [false, true];
    view.show(node);
  }

  #titleOf(id) {
    const suggested = this.#clusters.find(({ cluster }) => cluster === id)?.suggested;
    return this.#session.layout.version.names[id] ?? suggested ?? `Cluster ${id}`;
  }

  #drawNextSteps() {
    const { layout, project, saved } = this.#session;
    const unnamed = this.#clusters.filter(({ cluster }) => !(cluster in layout.version.names));
    const isFree = (name) => !saved.groups.some(([, given]) => given && sameName(given, name));
    const offered = unnamed.filter(({ suggested }) => suggested && isFree(suggested));
    const names = Object.fromEntries(offered.map(({ cluster, suggested }) => [cluster, suggested]));
    const useNames = () => this.#session.act("rename", { names });
    const suggest = () => suggestParents(this.#tree.element, this.#session, (id) => this.#titleOf(id));
    const lacksParents = this.#clusters.length >= FEWEST_FOR_PARENTS && this.#clusters.some(({ cluster, name, size }) => size && !saved.tree.has(cluster) && !sameName(name, "Other"));
    fill(
      this.#next,
      lacksParents && button(".lw-button", suggest, "Suggest parents…"),
      offered.length > 0 && button(".lw-button", useNames, `Use the ${counted(offered.length, "suggested name")}`),
      !unnamed.length && linkTo("export", project, "All are named. Export"),
    );
  }
}
