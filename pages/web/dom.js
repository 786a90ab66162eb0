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

/** One that acts ignores the second half of a double click, which would land on what came next. */
export function button(selector, action, ...children) {
  const acts = /\.lw-(button|answer|choose)\b/.test(selector);
  const onclick = (event) => (!acts || event.detail < 2) && action(event);
  return el(`button${selector}`, { type: "button", onclick }, ...children);
}

export const option = (value, text) => el("option", { value }, text);

/** The next step, on another screen. */
export function linkTo(screen, project, text) {
  return el("a.lw-button.lw-primary", { href: `/${screen}?${new URLSearchParams({ project })}` }, text);
}

export const keycap = (key) => el("kbd", {}, key);
