import { Feed } from "./feed.js";

const MOST_PICTURES = 6;
const MOST_OTHERS = 3;
const EDITED = ["name", "description", "keywords"];

/** Names match whatever their case and spacing, as they do on the server. */
export const sameName = (one, other) => tidy(one).toLowerCase() === tidy(other).toLowerCase();

export const tidy = (name) => name.trim().replace(/\s+/g, " ");

export const titleOf = ({ cluster, name, suggested }) => name ?? suggested ?? `Cluster ${cluster}`;

/**
 * Every group that a row can be put in.
 *
 * A group has `cluster`, which is null until the server has founded it, the user's `name` or null,
 * its `description` and `keywords`, and some `members`. One from the codebook `isListed`, and may not
 * yet have rows. One of the current version also has its `size` and a `suggested` name.
 */
export class Groups {
  #session;
  #previews = new Map();
  #feed;

  constructor(session) {
    this.#session = session;
    this.#feed = new Feed((previews) => {
      this.#previews = new Map(previews?.map((preview) => [preview.cluster, preview]));
      this.addSuggestedNames();
      session.announce("groups");
    });
  }

  /** To the layouts' versions. Until a new one's own names come, its groups keep their last. */
  addSuggestedNames() {
    const suggested = new Map([...this.#previews].map(([cluster, preview]) => [cluster, preview.suggested]));
    for (const layout of [this.#session.layout, this.#session.heldLayout]) {
      if (layout?.version) layout.version.suggested = suggested;
    }
  }

  /** Previews take the server some time for each version, so only a map or a chooser asks for them. */
  wantPreviews() {
    const { layout, heldLayout, api } = this.#session;
    const newest = heldLayout ?? layout;
    if (newest?.version) this.#feed.want([newest.version.number, newest.version.names], () => api.get("groups"));
  }

  /** As they will be once the waiting actions are stored. */
  all() {
    const { saved, actions } = this.#session;
    const assigned = Map.groupBy(saved.assignments, ({ cluster }) => cluster);
    const groups = saved.groups.map(([cluster, name, description, keywords, isListed, hasRows]) => ({
      cluster,
      name,
      description,
      keywords,
      isListed,
      hasRows,
      ...(this.#previews.get(cluster) ?? { members: assigned.get(cluster)?.flatMap(({ rows }) => rows) ?? [] }),
    }));
    for (const { type, cluster, name, names = { [cluster]: name }, group, rows } of actions.waiting) {
      const renamed = type === "rename" ? groups.filter((each) => each.cluster in names) : [];
      for (const each of renamed) each.name = names[each.cluster] || null;
      const taking = type === "assign" && name && groups.find((each) => each.cluster === group);
      if (taking) taking.name ??= name;
      const founds = type === "assign" && typeof group === "string";
      if (founds && !groups.some((each) => each.name && sameName(each.name, group))) {
        groups.push({ cluster: null, name: group, members: rows, hasRows: true });
      }
    }
    for (const { type, cluster, ...edits } of actions.waiting) {
      const edited = type === "edit-group" && groups.find((each) => each.cluster === cluster);
      for (const field of edited ? EDITED : []) edited[field] = edits[field] ?? edited[field];
    }
    return groups;
  }

  /** A group that came with a question, with the name and the description that it has now. */
  current(group, all = this.all()) {
    if (group.cluster === null) return group;
    const { name = null, description, members = [] } = all.find(({ cluster }) => cluster === group.cluster) ?? {};
    return { ...group, name, description, members: group.members.length ? group.members : members };
  }

  /** For someone who is asked about these rows, and would learn nothing from seeing them again. */
  membersToShow({ members }, asked) {
    const count = this.#session.items.get(asked[0])?.picture ? MOST_PICTURES : MOST_OTHERS;
    const others = members.slice(0, MOST_PICTURES + 1).filter((row) => !asked.includes(row));
    return (others.length ? others : members).slice(0, count);
  }

  async loadMembers(groups, asked) {
    const { items } = this.#session;
    await items.load([asked[0]]);
    await items.load(groups.flatMap((group) => this.membersToShow(group, asked)));
  }

  /** What to call an assignment's group, which may have been renamed or have ended since. */
  nameFor({ cluster, name }) {
    const current = this.#session.saved.groups.find(([id]) => id === cluster);
    const suggested = this.#previews.get(cluster)?.suggested;
    return (current ? current[1] : name) || `Cluster ${cluster}${suggested ? ` (${suggested})` : ""}`;
  }
}
