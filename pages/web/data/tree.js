import { sameName } from "./groups.js";
import { Stored } from "./stored.js";

export const SEPARATOR = " > ";

/** A node's key is a group's id, or a parent's name. */
export const isParent = (key) => typeof key === "string";

/** The parents above a node, from the top down. `parents` maps each node to its own. */
export function ancestorsOf(key, parents) {
  const parent = parents.get(key);
  return parent ? [...ancestorsOf(parent, parents), parent] : [];
}

export const parentNamed = (name, parents) => [...parents.values()].find((each) => sameName(each, name));

/**
 * The top of the tree over these groups, each of which has an `id`, a `name` and a `size`.
 * A node also has its `key`, its `depth` and the `groups` under it, and a parent its `children`.
 * Parents come first, and then the largest.
 */
export function treeOf(groups, parents) {
  const grow = (members, depth) => {
    const byParent = Map.groupBy(members, ({ id }) => ancestorsOf(id, parents)[depth]);
    const nodes = [...byParent].flatMap(([name, under]) =>
      name === undefined
        ? under.map((group) => ({ ...group, key: group.id, depth, groups: [group] }))
        : { key: name, name, depth, size: sizeOf(under), groups: under, children: grow(under, depth + 1) },
    );
    const rank = ({ key }) => (isParent(key) ? 0 : key < 0 ? 2 : 1);
    return nodes.sort((one, other) => rank(one) - rank(other) || other.size - one.size);
  };
  return grow(groups, 0);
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
