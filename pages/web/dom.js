/** Builds elements. Strings become text nodes, so users' text is never read as markup. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

/** Replaces a node's children, leaving out those that are false or null. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
}

export function button(selector, onclick, ...children) {
  return el(`button${selector}`, { type: "button", onclick }, ...children);
}

export const option = (value, text) => el("option", { value }, text);

/** The next step, on another screen. Review takes what it is to `ask` about. */
export function linkTo(screen, project, text, ask) {
  const href = `/${screen}?${new URLSearchParams(ask ? { project, ask } : { project })}`;
  return el("a.lw-button.lw-primary", { href }, text);
}

/** A text from its `pieces`, which are by turns plain and marked. */
export const marked = (pieces) => pieces.map((piece, at) => (at % 2 ? el("mark", {}, piece) : piece));

/** Where names are typed, the styles add the key that must be held with a character. */
export const keycap = (key) => el(/^\w$/.test(key) ? "kbd.lw-character" : "kbd", {}, key);
