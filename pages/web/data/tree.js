import { Stored } from "./stored.js";

export const SEPARATOR = " > ";

/** A node's key is a group's id, or a parent's path. */
export const isParent = (key) => typeof key === "string";

/** The parents above a node, from the top down. `parents` maps each node to its own. */
export function ancestorsOf(key, parents) {
  const parent = parents.get(key);
  return parent ? [...ancestorsOf(parent, parents), parent] : [];
}

/**
 * The server's `outline`, filled with these groups, each of which has an `id`, a `name` and a `size`.
 * A node also has its `key`, its `depth` and the `groups` under it, and a parent its `children`.
 */
export function treeOf(groups, outline) {
  const left = new Map(groups.map((group) => [group.id, group]));
  const filled = ({ key, name, children }, depth) => {
    const group = left.get(key);
    if (!children) return left.delete(key) ? [{ ...group, key, depth, groups: [group] }] : [];
    const own = children.flatMap((child) => filled(child, depth + 1));
    const under = own.flatMap((child) => child.groups);
    return own.length ? [{ key, name, depth, size: sizeOf(under), groups: under, children: own }] : [];
  };
  const listed = outline.flatMap((node) => filled(node, 0));
  // The map may show a group that the outline does not have yet.
  return [...listed, ...[...left.keys()].flatMap((key) => filled({ key }, 0))];
}

const sizeOf = (groups) => groups.reduce((sum, { size }) => sum + size, 0);

/** The nodes in the order of a list, without those inside a `folded` parent. */
export function flattened(nodes, folded = new Set()) {
  return nodes.flatMap((node) => {
    const isFolded = folded.has(node.key);
    return [{ ...node, isFolded }, ...(node.children && !isFolded ? flattened(node.children, folded) : [])];
  });
}

/** The nodes whose names hold the text, with their parents and all that is under them. */
export function matching(nodes, text) {
  return nodes.flatMap((node) => {
    if (node.name.toLowerCase().includes(text.toLowerCase())) return [node];
    const children = matching(node.children ?? [], text);
    return children.length ? [{ ...node, children }] : [];
  });
}

/** The parents that one list shows closed. `names` is replaced, and never changed. */
export class Folds {
  #stored;

  constructor(identity, list) {
    this.#stored = new Stored(identity, `folds/${list}`);
    this.names = new Set(this.#stored.read() ?? []);
  }

  set(name, isFolded) {
    this.#keep([...this.names].filter((each) => each !== name).concat(isFolded ? [name] : []));
  }

  /** Shows that many levels of the tree. */
  showLevels(nodes, count) {
    this.#keep(flattened(nodes).filter(({ children, depth }) => children && depth >= count - 1).map(({ key }) => key));
  }

  #keep(names) {
    this.names = new Set(names);
    this.#stored.write(names);
  }
}
